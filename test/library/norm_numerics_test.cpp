// Norms on which other kernel libraries have given wrong numbers. These tests also run on a -ffast-math build.
#include <algorithm>
#include <cmath>

#include "support/fixtures.hpp"

namespace test {
namespace {

double alternate(size_t index) { return index % 2 == 0 ? 1 : -1; }

// Calls check(norm) after normalising channels that each hold value_at(pixel), in every layout.
template <class Value, class Check>
void in_every_layout(const Kernels& kernels, size_t pixels, const Value& value_at, const Check& check) {
  for (const Layout layout : kLayouts) {
    SCOPED_TRACE(testing::Message() << "layout " << int(layout));
    Context context;
    Normalisation norm(kernels.type, {layout, 1, layout == Layout::nhwc ? 3U : 1U, pixels}, 0, kernels.variant);
    norm.generate([&](size_t, size_t pixel) { return value_at(pixel); });
    ASSERT_EQ(norm.run(context), Status::ok);
    check(norm);
  }
}

template <class Value>
void expect_norm(const Kernels& kernels, size_t pixels, const Value& value_at, const std::vector<double>& expected,
                 double tolerance) {
  in_every_layout(kernels, pixels, value_at, [&](const Normalisation& norm) {
    EXPECT_TRUE(all_near(norm.output(norm.shape.channels - 1), expected, tolerance));
  });
}

template <class Value>
void expect_norm_within_bound(const Kernels& kernels, size_t pixels, const Value& value_at) {
  in_every_layout(kernels, pixels, value_at, [](const Normalisation& norm) { EXPECT_TRUE(norm.holds_result()); });
}

ARMLET_SUITE(NormNumerics);

TEST_P(NormNumerics, EmptyNormsSucceedWithNullData) {
  for (const Layout layout : kLayouts)
    for (const NormShape& shape : {NormShape{layout, 0, 4, 4}, NormShape{layout, 4, 0, 4}, NormShape{layout, 4, 4, 0}})
      EXPECT_EQ(Normalisation(type, shape, 0, variant).run(context), Status::ok);
}

TEST_P(NormNumerics, NormNarrowsToNearestEven) {
  const double ulp = ulp_of(type);
  const double rounded[] = {1 + ulp, 1, 1 + 2 * ulp, kNan};
  for (const Layout layout : kLayouts) {
    for (const double mean : {0, 100}) {
      Normalisation norm(type, {layout, 1, 4, 21}, 0, variant);
      norm.generate([&](size_t, size_t pixel) { return mean + alternate(pixel); });
      norm.use_gamma_and_beta();
      norm.gamma.fill(0);
      norm.beta.generate([&](size_t i) { return 1 + ulp * (i == 0 ? 0.75 : double(i) - 0.5); });
      static_cast<uint32_t*>(norm.beta.view.data)[3] = 0x7F800001;
      ASSERT_EQ(norm.run(context), Status::ok);
      for (size_t channel = 0; channel < 4; ++channel) EXPECT_TRUE(all_near(norm.output(channel), {rounded[channel]}));
    }
  }
}

TEST_P(NormNumerics, NormOfAConstantChannelIsZero) {
  expect_norm(
      GetParam(), 3136, [](size_t) { return 1000.1; }, {0}, 0);
}

TEST_P(NormNumerics, NormOfAConstantChannelIsBetaWithoutEpsilon) {
  for (const double value : {0.0, 3.3}) {
    Normalisation norm(type, {Layout::nchw, 1, 1, 77}, 0, variant);
    norm.x.fill(value);
    norm.beta.fill(0.25);
    norm.options.beta = norm.beta.floats();
    norm.options.epsilon = 0;
    ASSERT_EQ(norm.run(context), Status::ok);
    EXPECT_TRUE(all_near(norm.output(0), {0.25})) << value;
  }
}

TEST_P(NormNumerics, NormOfOneElementIsExactlyBeta) {
  for (const Layout layout : kLayouts) {
    Normalisation norm(type, {layout, 1, 9, 1}, 0, variant);
    norm.x.fill(1234.5);
    norm.beta.fill(0.25);
    norm.options.beta = norm.beta.floats();
    ASSERT_EQ(norm.run(context), Status::ok);
    for (size_t channel = 0; channel < 9; ++channel) EXPECT_TRUE(all_near(norm.output(channel), {0.25}));
  }
}

TEST_P(NormNumerics, NormVarianceExceedsTheRangeOfHalf) {
  expect_norm(
      GetParam(), 1024, [](size_t pixel) { return 512 * alternate(pixel); }, {1, -1}, type == Type::f32 ? 1e-6 : 0);
}

TEST_P(NormNumerics, NormCountsBeyondTheDigitsOfBFloat16) {
  in_every_layout(
      GetParam(), 257, [](size_t pixel) { return pixel == 256; },
      [&](const Normalisation& norm) {
        // Epsilon takes 16 down to 15.9794, which only BFloat16 rounds back.
        if (type == Type::bf16) {
          EXPECT_EQ(norm.output(0).back(), 16);
        }
        EXPECT_TRUE(norm.holds_result());
      });
}

TEST_P(NormNumerics, NormCountsBeyondTheRangeOfHalf) {
  expect_norm(GetParam(), 65536, alternate, {1, -1}, type == Type::f32 ? 1e-5 : 0);
}

TEST_P(NormNumerics, NormTakesAMeanOf10000) {
  // The 16-bit types need a wider spread to hold more than one value there.
  const double spread = std::max(std::sqrt(3.0), 20000 * ulp_of(type));
  expect_norm_within_bound(GetParam(), 4099, [&](size_t) { return 10000 + spread * uniform(-1, 1); });
}

TEST_P(NormNumerics, NormTakesAnOutlierInTheFirstElement) {
  expect_norm_within_bound(GetParam(), 4099, [](size_t pixel) { return pixel == 0 ? 60000 : uniform(-1, 1); });
  expect_norm_within_bound(GetParam(), 4099, [](size_t pixel) { return pixel == 0 ? 0 : 1000 + uniform(-1, 1); });
}

TEST_P(NormNumerics, NormTakesTheLargestValuesThatFloatCanSquare) {
  const double largest = type == Type::f16 ? 65504 : 1.8e19;
  expect_norm_within_bound(GetParam(), 1027, [&](size_t) { return largest * uniform(-1, 1); });
  expect_norm_within_bound(GetParam(), 1027, [&](size_t) { return largest * uniform(0.9, 1); });
  expect_norm(
      GetParam(), 1027, [&](size_t) { return largest; }, {0}, 0);
}

TEST_P(NormNumerics, NormKeepsNanToItsOwnChannelAndPassesItThroughTheClamp) {
  for (const Layout layout : kLayouts) {
    for (const double poison : {kNan, kInfinity}) {
      Normalisation norm(type, {layout, 1, 6, 37}, 0, variant);
      norm.generate([&](size_t channel, size_t pixel) { return channel == 2 && pixel == 5 ? poison : uniform(-1, 1); });
      norm.options.clamp_min = 0;
      norm.options.clamp_max = 1;
      ASSERT_EQ(norm.run(context), Status::ok);
      EXPECT_TRUE(all_near(norm.output(2), {kNan}));
      EXPECT_TRUE(norm.holds_result());
    }
  }
}

ARMLET_SUITE_FOR(FloatNumerics, Type::f32);

TEST_P(FloatNumerics, NormVarianceDoesNotCancel) {
  expect_norm(
      GetParam(), 32768, [](size_t pixel) { return 100 + 0x1p-7 * alternate(pixel); }, {0.9269, -0.9269}, 1e-3);
}

ARMLET_SUITE(SlowNumerics);

TEST_P(SlowNumerics, NormOf16MillionElementsDoesNotDrift) {
  // The data repeats, so one period gives the float64 statistics of the whole, and the emulator is spared the rest.
  constexpr size_t kPeriod = 16001;
  constexpr size_t kRepeats = 1000;
  Tensor period(type, 1, kPeriod);
  const std::vector<unsigned char> bytes = period.randomise(0, 1).bytes();
  std::vector<double> expected = period.values();
  double mean = 0;
  double variance = 0;
  for (const double value : expected) mean += value / kPeriod;
  for (const double value : expected) variance += (value - mean) * (value - mean) / kPeriod;
  for (double& value : expected) value = (value - mean) / std::sqrt(variance + 1e-5);

  const GuardedMemory whole(bytes.size() * kRepeats);
  for (size_t i = 0; i < kRepeats; ++i) std::copy(bytes.begin(), bytes.end(), whole.data() + i * bytes.size());
  NormOptions options = norm_defaults();
  options.variant = variant;
  ASSERT_EQ(instance_norm(context, {Layout::nchw, 1, 1, kPeriod * kRepeats}, type, whole.data(), whole.data(), options),
            Status::ok);
  EXPECT_TRUE(std::equal(whole.data() + bytes.size(), whole.data() + whole.size(), whole.data()));
  period.restore({whole.data(), whole.data() + bytes.size()});
  EXPECT_TRUE(all_near(period.values(), expected, 1e-4 + 2 * ulp_of(type)));
}

}  // namespace
}  // namespace test
