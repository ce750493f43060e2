// The instance norm, in place.
#include <armlet/norm.hpp>

#include "norm_check.hpp"

namespace probe {
namespace {

using armlet::Layout;

// The warm-up gives each channel a deviation of gamma and a mean of beta. As in a trained network, every eighth mean is
// 5 to 12 deviations, and the rest are up to 2. A number on the command line makes all of them that many.
float* random_beta(const float* gamma, size_t channels, const Arguments& arguments) {
  auto* beta = random_buffer<float>(channels);
  for (size_t c = 0; c < channels; ++c) {
    float deviations = c % 8 == 1 ? std::copysign(5 + 7 * std::abs(beta[c]), beta[c]) : 2 * beta[c];
    if (arguments.size() > 5) deviations = std::stof(arguments[5]);
    beta[c] = deviations * gamma[c];
  }
  return beta;
}

template <class T>
Layout layout_named(const std::string& name) {
  if (name == "nchw") return Layout::nchw;
  if (name == "nhwc") return Layout::nhwc;
  return std::is_same_v<T, armlet::Half> ? Layout::nc8hw8 : Layout::nc4hw4;
}

template <class T>
int time_norm(const Arguments& arguments) {
  const size_t batch = std::stoul(arguments[2]);
  const size_t channels = std::stoul(arguments[3]);
  const size_t pixels = std::stoul(arguments[4]);
  auto image = armlet::image<T>(nullptr, layout_named<T>(arguments[1]), batch, channels, 1, pixels);
  image.data = random_buffer<T>(batch * static_cast<size_t>(image.batch_stride));
  armlet::NormOptions options;
  options.gamma = random_gamma(channels);
  options.beta = random_beta(options.gamma, channels, arguments);

  armlet::Context context;
  armlet::NormPlan plan;
  require(armlet::prepare_instance_norm(plan, image, image, options));
  // Not inlined, so that the warm-up warms the very code that is timed.
  const auto in_place = [&]() __attribute__((noinline)) { return armlet::run(context, plan, image.data, image.data); };
  const int64_t ns = time_warm(in_place);

  const size_t block = armlet::block_size(image.layout);
  const size_t checked_channels[] = {std::min<size_t>(1, channels - 1), channels - 1};
  std::vector<CheckedGroup<T>> checked;
  for (const size_t channel : checked_channels) {
    const size_t first = (batch - 1) * static_cast<size_t>(image.batch_stride) +
                         channel / block * static_cast<size_t>(image.channel_stride) + channel % block;
    checked.emplace_back(image.data + first, pixels, static_cast<size_t>(image.col_stride));
  }
  require(in_place());
  bool is_right = true;
  for (size_t i = 0; i < checked.size(); ++i) {
    is_right &= checked[i].is_right(options, reference::Centre::mean, reference::image_arithmetic(armlet::type_of<T>),
                                    [&](size_t /*pixel*/) { return checked_channels[i]; });
  }
  return report_norm(ns, is_right);
}

}  // namespace

int norm(const Arguments& arguments) {
  return with_type(arguments[0], [&](auto element) { return time_norm<decltype(element)>(arguments); });
}

}  // namespace probe
