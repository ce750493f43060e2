// A convolution is timed warm, as a network of one layer. A whole network is timed on its first run. Packing and
// planning are not timed.
#include <fstream>

#include "../../network/expected.hpp"
#include "probe.hpp"

namespace probe {
namespace {

using armlet::Layout;

// The scoreboard's mode is `packed`, which means NHWC.
Layout layout_named(const std::string& name) {
  if (name == "nchw") return Layout::nchw;
  if (name == "nc4hw4") return Layout::nc4hw4;
  return name == "nc8hw8" ? Layout::nc8hw8 : Layout::nhwc;
}

template <class T>
int check(const network::Network<T>& network, int64_t ns) {
  const armlet::Image<T>& y = network.steps().back().y;
  Error error;
  for (int sample = 0; sample < 64; ++sample) {
    const auto pick = [&](size_t size) {
      return sample < 2 ? static_cast<size_t>(sample) * (size - 1) : random_bits() % size;
    };
    const size_t channel = pick(y.channels);
    const size_t row = pick(y.height);
    const size_t col = pick(y.width);
    error.add(widen(network::element(y, channel, row, col)), network::expected_at(network, channel, row, col));
  }
  return error.report(ns, network::tolerance_of(network));
}

int time_layers(const Arguments& arguments, const std::vector<network::Layer>& layers, network::Settings settings,
                bool warms) {
  if (arguments[0] == "f16fast") settings.accumulate = armlet::Accumulate::f16;
  settings.layout = layout_named(arguments[1]);
  return with_type(arguments[0], [&](auto element) {
    const network::Network<decltype(element)> network(layers, settings);
    armlet::Context context;
    const auto run = [&] { return network.run(context); };
    return check(network, warms ? time_warm(run) : time_once(run));
  });
}

}  // namespace

int conv(const Arguments& arguments) {
  const auto number = [&](size_t index) { return std::stoul(arguments[index]); };
  const network::Layer layer{network::Operation::conv, number(5), number(6), number(7), number(8)};
  return time_layers(arguments, {layer}, {number(2), number(3), number(4)}, true);
}

int whole_network(const Arguments& arguments) {
  std::ifstream file(arguments[4]);
  network::Settings settings{std::stoul(arguments[2]), std::stoul(arguments[2])};
  if (arguments[3] == "reflect") settings.padding = armlet::PaddingMode::reflect;
  return time_layers(arguments, network::read_layers(file), settings, false);
}

}  // namespace probe
