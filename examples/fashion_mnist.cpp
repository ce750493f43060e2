// Classifies Fashion-MNIST (Zalando Research, MIT licence) by normalised correlation, in each of armlet's types:
// instance_norm standardises every image, one gemm correlates the test images with the training images, and the best
// match gives the label.
#include <zlib.h>

#include <algorithm>
#include <armlet/armlet.hpp>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr size_t kPixels = size_t{28} * 28, kTrainingImages = 2000, kTestImages = 200;

// Reads the first bytes of data from a gzipped IDX file, whose header is a magic number and a size for each dimension.
std::vector<uint8_t> read_idx(const std::string& path, int dimensions, size_t bytes) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw std::runtime_error("cannot open " + path + "; it is in the package dataset-fashion-mnist");
  std::vector<uint8_t> header(4 + 4 * static_cast<size_t>(dimensions)), data(bytes);
  const auto read = [&](std::vector<uint8_t>& to) { return gzfread(to.data(), to.size(), 1, file.get()) == 1; };
  constexpr uint8_t kUnsignedBytes = 8;
  if (!read(header) || header[2] != kUnsignedBytes || header[3] != dimensions || !read(data))
    throw std::runtime_error(path + " is cut short, or is not a Fashion-MNIST file");
  return data;
}

struct Images {
  Images(const std::string& prefix, size_t count)
      : pixels(read_idx(prefix + "-images-idx3-ubyte.gz", 3, count * kPixels)),
        labels(read_idx(prefix + "-labels-idx1-ubyte.gz", 1, count)) {}
  std::vector<uint8_t> pixels, labels;
};

void check(armlet::Status status) {
  if (status != armlet::Status::ok) throw std::runtime_error(armlet::message(status));
}

// Gives each image a mean of 0 and a variance of 1.
template <class T>
std::vector<T> standardise(armlet::Context& context, const Images& images) {
  std::vector<T> values(images.pixels.size());
  std::transform(images.pixels.begin(), images.pixels.end(), values.begin(), [](float pixel) { return T(pixel); });
  const armlet::NormShape shape{armlet::Layout::nchw, images.labels.size(), 1, kPixels};
  check(armlet::instance_norm(context, shape, values.data(), values.data()));
  return values;
}

template <class T>
void classify(const char* type_name, const Images& training, const Images& test) {
  armlet::Context context;
  const std::vector<T> known = standardise<T>(context, training), unknown = standardise<T>(context, test);
  std::vector<float> scores(kTestImages * kTrainingImages);
  check(armlet::gemm(context, armlet::row_major(unknown.data(), kTestImages, kPixels),
                     armlet::row_major(known.data(), kTrainingImages, kPixels).transposed(),
                     armlet::row_major(scores.data(), kTestImages, kTrainingImages)));

  size_t right = 0;
  for (size_t image = 0; image < kTestImages; ++image) {
    const float* row = &scores[image * kTrainingImages];
    const auto best = static_cast<size_t>(std::max_element(row, row + kTrainingImages) - row);
    right += training.labels[best] == test.labels[image];
  }
  std::printf("%-8s %zu of %zu right, on the %s kernels\n", type_name, right, kTestImages,
              armlet::name(armlet::selected_variant(armlet::type_of<T>)));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) throw std::runtime_error("usage: fashion-mnist [dataset folder]");
  const std::string folder = argc == 2 ? argv[1] : "/usr/share/datasets/fashion-mnist";
  const Images training(folder + "/train", kTrainingImages), test(folder + "/t10k", kTestImages);
  classify<float>("float32", training, test);
  classify<armlet::Half>("float16", training, test);
  classify<armlet::BFloat16>("bfloat16", training, test);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
