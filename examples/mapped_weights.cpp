// What a framework does with a linear layer. When it converts a model, it packs the weights into a file. When it loads
// the model, it maps that file and plans the layer. For each input, each of its own threads then runs one share.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <armlet/armlet.hpp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

namespace {

constexpr size_t kTokens = 5;
constexpr size_t kInputs = 384;
constexpr size_t kOutputs = 200;
constexpr size_t kThreads = 4;

void require(bool holds, const char* reason) {
  if (holds) return;
  static_cast<void>(std::fprintf(stderr, "%s\n", reason));
  std::_Exit(1);
}
void require(armlet::Status status) { require(armlet::succeeded(status), armlet::message(status)); }

// The model has float weights, one row for each output. The file holds them as halves.
void convert_model(const char* path) {
  std::vector<float> weights(kOutputs * kInputs);
  for (size_t i = 0; i < weights.size(); ++i) {
    const size_t output = i / kInputs;
    weights[i] = static_cast<float>(output % 7 + 1) / 2;
  }
  const auto matrix = armlet::row_major(weights.data(), kOutputs, kInputs).transposed();

  std::vector<char> bytes(armlet::packed_size<armlet::Half>(matrix));
  require(armlet::pack_into<armlet::Half>(bytes.data(), bytes.size(), matrix));
  std::FILE* file = std::fopen(path, "wb");
  require(file && std::fwrite(bytes.data(), bytes.size(), 1, file) == 1 && std::fclose(file) == 0,
          "cannot write the file");
}

// The pages stay clean, so the system can drop them and share them between processes.
armlet::Packed<armlet::Half> load_model(const char* path) {
  const int file = open(path, O_RDONLY);
  const auto bytes = static_cast<size_t>(lseek(file, 0, SEEK_END));
  const void* mapped = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, file, 0);
  require(mapped != MAP_FAILED, "cannot map the file");  // NOLINT(performance-no-int-to-ptr)
  close(file);

  armlet::Packed<armlet::Half> packed;
  const armlet::Status status = armlet::open_packed(mapped, bytes, packed);
  const bool is_from_another_device = status == armlet::Status::packed_needs_repack;
  require(is_from_another_device ? armlet::repack(mapped, bytes, packed) : status);
  return packed;
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 2, "usage: mapped-weights FILE_TO_WRITE");
  convert_model(argv[1]);
  const armlet::Packed<armlet::Half> weights = load_model(argv[1]);

  std::vector<float> x(kTokens * kInputs, 0.1F);
  std::vector<float> y(kTokens * kOutputs);
  armlet::GemmOptions options;
  options.activation = armlet::Activation::silu;
  armlet::GemmPlan plan;
  require(armlet::prepare(plan, armlet::row_major(x.data(), kTokens, kInputs), weights,
                          armlet::row_major(y.data(), kTokens, kOutputs), options));

  std::vector<armlet::Context> contexts(kThreads);
  std::vector<std::thread> threads;
  for (size_t index = 0; index < kThreads; ++index) {
    threads.emplace_back([&, index] {
      require(armlet::run(contexts[index], plan, x.data(), y.data(), {index, kThreads}));
    });
  }
  for (std::thread& thread : threads) thread.join();
  std::printf("kernel \"%s\": y[0] = %.3g, y[1] = %.3g\n", plan.kernel(), y[0], y[1]);

  std::vector<float> alone(y.size());
  require(armlet::run(contexts[0], plan, x.data(), alone.data()));
  require(std::memcmp(y.data(), alone.data(), y.size() * sizeof(float)) == 0, "the shares differ from one call");
  std::printf("%zu shares give the bits of one call\n", kThreads);
}
