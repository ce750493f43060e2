// The norms, in place.
#include <armlet/norm.hpp>

#include "probe.hpp"

namespace probe {
namespace {

template <class T>
int time_norm(const std::string& layout_name, size_t batch, size_t channels, size_t spatial) {
  using armlet::Layout;
  const Layout blocked = std::is_same_v<T, armlet::Half> ? Layout::nc8hw8 : Layout::nc4hw4;
  const Layout layout = layout_name == "nchw" ? Layout::nchw : layout_name == "nhwc" ? Layout::nhwc : blocked;
  const size_t block = layout == Layout::nchw     ? 1
                       : layout == Layout::nhwc   ? channels
                       : layout == Layout::nc4hw4 ? 4
                                                  : 8;
  const size_t blocks = (channels + block - 1) / block, count = batch * blocks * spatial * block;
  const T* x = random_buffer<T>(count);
  T* y = random_buffer<T>(count);
  armlet::NormOptions options;
  auto* gamma = random_buffer<float>(channels);
  for (size_t c = 0; c < channels; ++c) gamma[c] = 1 + gamma[c] / 2;  // the warm-up's output is the timed input
  options.gamma = gamma;
  options.beta = random_buffer<float>(channels);

  armlet::Context context;
  const auto in_place = [&] {
    return armlet::instance_norm(context, {layout, batch, channels, spatial}, y, y, options);
  };
  const int64_t ns = time_warm(in_place);
  std::memcpy(y, x, count * sizeof(T));
  require(in_place());

  Error error;
  for (const size_t channel : {size_t{0}, channels - 1}) {
    const size_t first = ((batch - 1) * blocks + channel / block) * spatial * block + channel % block;
    double sum = 0, squares = 0;
    for (size_t s = 0; s < spatial; ++s) {
      const double value = widen(x[first + s * block]);
      sum += value;
      squares += value * value;
    }
    const auto positions = static_cast<double>(spatial);
    const double mean = sum / positions,
                 scale = options.gamma[channel] / std::sqrt(squares / positions - mean * mean + options.epsilon);
    for (int sample = 0; sample < 32; ++sample) {
      const size_t at = first + (sample ? random_bits() % spatial : spatial - 1) * block;
      error.add(widen(y[at]), (widen(x[at]) - mean) * scale + options.beta[channel]);
    }
  }
  return error.report(ns, 2 * kTolerance<T>);
}

}  // namespace

int norm(const Arguments& arguments) {
  return with_type(arguments[0], [&](auto element) {
    return time_norm<decltype(element)>(arguments[1], std::stoul(arguments[2]), std::stoul(arguments[3]),
                                        std::stoul(arguments[4]));
  });
}

}  // namespace probe
