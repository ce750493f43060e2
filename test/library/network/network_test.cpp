// The benchmarks' networks at a small size, against the same layers in float64 from end to end.
#include <gtest/gtest.h>

#include <fstream>

#include "../../../bench/network/expected.hpp"

namespace network {
namespace {

// Returns the output of the last layer.
template <class T>
std::vector<double> in_float64(const Network<T>& network) {
  const auto& steps = network.steps();
  std::vector<std::vector<double>> values(steps.size() + 1);  // by the number of a layer
  const auto image_of = [&](size_t number) {
    const armlet::Image<T>& like = number == 0 ? steps[0].x : steps[number - 1].y;
    values[number].resize(static_cast<size_t>(like.batch_stride));
    return armlet::image(values[number].data(), like.layout, 1, like.channels, like.height, like.width);
  };
  const armlet::Image<double> input = image_of(0);
  for (size_t i = 0; i < values[0].size(); ++i) input.data[i] = widen(steps[0].x.data[i]);
  for (size_t i = 0; i < steps.size(); ++i) {
    const armlet::Image<double> y = image_of(i + 1);
    for (size_t channel = 0; channel < y.channels; ++channel) {
      const ExpectedChannel<T, double> expected(steps[i], network.settings().padding, image_of(i),
                                                image_of(steps[i].layer.adds), channel);
      for (size_t pixel = 0; pixel < y.height * y.width; ++pixel) {
        element(y, channel, pixel / y.width, pixel % y.width) = expected.at(pixel / y.width, pixel % y.width);
      }
    }
  }
  return values.back();
}

// As a share of the largest output.
template <class T>
double error_of(const std::string& name, const Settings& settings) {
  std::ifstream file(ARMLET_NETWORKS "/" + name + ".csv");
  const Network<T> network(read_layers(file), settings);
  armlet::Context context;
  EXPECT_EQ(network.run(context), armlet::Status::ok);
  const std::vector<double> expected = in_float64(network);
  double largest = 0;
  double worst = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    const double error = std::abs(widen(network.steps().back().y.data[i]) - expected[i]);
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
    largest = std::max(largest, std::abs(expected[i]));
  }
  testing::Test::RecordProperty(sizeof(T) == 4 ? "f32" : "f16fast", std::to_string(worst / largest));
  return worst / largest;
}

void expect_right(const std::string& name, Settings settings) {
  EXPECT_LT(error_of<float>(name, settings), 1e-3);
  settings.accumulate = armlet::Accumulate::f16;
  EXPECT_LT(error_of<armlet::Half>(name, settings), 5e-2);
}

// At this size the residual blocks are large enough for Winograd's algorithm.
TEST(Network, OfStyleTransferMatchesFloat64) {
  expect_right("style_transfer", {20, 24, 3, armlet::PaddingMode::reflect});
}

TEST(Network, OfMobileNetV2MatchesFloat64) { expect_right("mobilenet_v2", {32, 32}); }

TEST(Network, RefusesALayerThatItCannotRun) {
  for (const char* line :
       {"pool,8,,,,,", "conv,0,3,1,1,,", "conv,8,x,1,1,,", "conv,8,3,1,1,tanh,", "conv,8,3,1,1,,2"}) {
    EXPECT_THROW(parse_layer(line, 2), std::invalid_argument) << line;
  }
}

}  // namespace
}  // namespace network
