// The norms at the ends of the range, against the worst case of their bound, and beside NaN and stale scratch.
#include <cfenv>
#include <cmath>
#include <reference/norm.hpp>

#include "support/fixtures.hpp"

namespace test {
namespace {

// Three channels or rows, by every way of measuring: each layout, a group norm, and both norms of rows.
std::vector<Normalisation> every_way(Type type, Variant variant, size_t pixels) {
  std::vector<Normalisation> all;
  for (const Layout layout : kLayouts) all.emplace_back(type, NormShape{layout, 1, 3, pixels}, 0, variant);
  all.emplace_back(type, NormShape{Layout::nchw, 1, 3, pixels}, 1, variant);
  for (const NormKind kind : kRowNorms) all.emplace_back(type, kind, 3, pixels, variant);
  return all;
}

double sign_of_pixel(size_t pixel) { return pixel % 2 == 0 ? 1 : -1; }
double largest_of(Type type) { return type == Type::f16 ? 65504 : 0x1p127 * (2 - ulp_of(type)); }

// The pixels from which dispatch/norm/decisions.hpp takes a channel's shift.
bool is_sampled(size_t pixel, size_t pixels) {
  const auto at = [pixels](double fraction) { return size_t(fraction * double(pixels)); };
  return pixel == at(0.2113) || pixel == at(0.5477) || pixel == at(0.8161);
}

ARMLET_SUITE(NormExtremes);

TEST_P(NormExtremes, ValuesThatFloatCannotSquareGivePlusAndMinusOne) {
  for (const double value : {type == Type::f16 ? 300 : 1e30, largest_of(type)}) {
    for (Normalisation& norm : every_way(type, variant, value == 1e30 || value == 300 ? 4096 : 66)) {
      norm.generate([&](size_t, size_t pixel) { return value * sign_of_pixel(pixel); });
      ASSERT_EQ(norm.run(context), Status::ok);
      EXPECT_TRUE(all_near(norm.output(2), {1, -1}, 2 * ulp_of(type))) << value << norm.describe();
    }
  }
}

TEST_P(NormExtremes, EveryMagnitudeIsRightWithoutEpsilon) {
  const int least = type == Type::f16 ? -20 : -100;
  const int most = type == Type::f16 ? 15 : 127;
  for (Normalisation& norm : every_way(type, variant, 37)) {
    norm.use_gamma_and_beta();
    norm.options.epsilon = 0;
    for (int exponent = most; exponent >= least; exponent -= int(between(1, type == Type::f16 ? 4 : 20))) {
      const double mean = one_of({0.0, 0.9});
      norm.generate([&](size_t, size_t) { return std::ldexp(mean + uniform(-1, 1) * (1 - mean), exponent); });
      ASSERT_EQ(norm.run(context), Status::ok);
      ASSERT_TRUE(norm.holds_result()) << "2^" << exponent;
    }
  }
}

TEST_P(NormExtremes, EveryMagnitudeOfGammaIsRight) {
  for (Normalisation& norm : every_way(type, variant, 37)) {
    norm.options.gamma = norm.gamma.floats();
    for (size_t round = 0; round < rounds(1); ++round) {
      const double deviation = std::pow(10, type == Type::f16 ? uniform(-3, 4.5) : uniform(-10, 14));
      norm.generate([&](size_t, size_t) { return deviation * uniform(-1, 1); });
      norm.gamma.generate([](size_t) { return std::pow(10, one_in(2) ? uniform(-8, 5) : uniform(-37, 37)); });
      ASSERT_EQ(norm.run(context), Status::ok);
      ASSERT_TRUE(norm.holds_result()) << deviation;
    }
  }
}

// Each side of where 16-bit types stop taking the mean as one float, and far beyond.
TEST_P(NormExtremes, TheBoundDoesNotGrowWithTheMean) {
  for (Normalisation& norm : every_way(type, variant, 301)) {
    norm.use_gamma_and_beta();
    for (const double deviations : {3.99, 12.0, 1000.0, 2040.0, 2060.0, 5000.0, 1e6}) {
      // A few elements that differ by one step of the type make any ratio of mean to deviation.
      const double share = std::min(0.5, std::pow(1 / (deviations * ulp_of(type)), 2));
      const double step = std::max(2 / deviations, ulp_of(type));
      norm.generate([&](size_t, size_t) { return 64 * (uniform(0, 1) < share ? 1 + step : 1); });
      ASSERT_EQ(norm.run(context), Status::ok);
      ASSERT_TRUE(norm.holds_result()) << deviations;
    }
  }
}

// The shift is as far from the mean as is trusted, and then farther. Two values alone make every rounding lean one way.
TEST_P(NormExtremes, TheBoundHoldsForTheWorstShifts) {
  constexpr size_t kPixels = 1031;
  for (Normalisation& norm : every_way(type, variant, kPixels)) {
    norm.options.epsilon = 0;
    for (const double distance : {2.6, 2.7, 8.5, 9.0, 30.0, 3000.0}) {
      const double scale = uniform(1, 2);
      norm.generate([&](size_t, size_t pixel) {
        return scale * (is_sampled(pixel, kPixels) ? distance : sign_of_pixel(pixel / 64));
      });
      ASSERT_EQ(norm.run(context), Status::ok);
      ASSERT_TRUE(norm.holds_result()) << distance;
    }
  }
}

TEST_P(NormExtremes, AHardChannelLeavesTheBitsOfTheOthers) {
  for (size_t round = 0; round < rounds(3); ++round) {
    const size_t group_size = one_of({1U, 1U, 3U});
    const size_t channels = group_size * between(2, 12);
    const size_t pixels = between(1, one_in(3) ? 300 : 40);
    const bool takes_rows = group_size == 1 && one_in(3);
    Normalisation norm =
        takes_rows ? Normalisation(type, kRowNorms[round % 2], channels, pixels, variant)
                   : Normalisation(type, {kLayouts[round % 4], 1, channels, pixels}, channels / group_size, variant);
    norm.randomise_options();
    if (one_in(3)) norm.randomise_epilogue();
    ASSERT_EQ(norm.run(context), Status::ok);
    std::vector<std::vector<double>> before;
    for (size_t channel = 0; channel < channels; ++channel) before.push_back(norm.output(channel));

    const size_t victim = between(0, channels - 1);
    const size_t at = norm.x.index_of(0, victim, between(0, pixels - 1));
    const std::vector<double> values = norm.x.values();
    const double poison = one_of({kNan, kInfinity, largest_of(type) / 2});
    norm.x.generate([&](size_t i) { return i == at ? poison : values[i]; });
    ASSERT_EQ(norm.run(context), Status::ok);
    ASSERT_TRUE(norm.holds_result());
    for (size_t channel = 0; channel < channels; ++channel) {
      if (channel / group_size == victim / group_size) continue;
      ASSERT_EQ(norm.output(channel), before[channel])
          << "channel " << channel << " beside " << victim << norm.describe();
    }
  }
}

TEST_P(NormExtremes, ANanInGammaStaysANanWhateverItsPayload) {
  for (Normalisation& norm : every_way(type, variant, 21)) {
    norm.use_gamma_and_beta();
    auto* bits = static_cast<uint32_t*>(norm.gamma.view.data);
    bits[0] = 0xFFFFFFFF;
    bits[2] = 0x7FFFFFFF;
    EXPECT_TRUE(norm.is_right(context));
  }
}

// Scratch of a few KiB is on the stack, so that is filled too.
__attribute__((noinline)) void fill_the_stack_with(uint32_t word) {
  volatile uint32_t words[4096];
  for (volatile uint32_t& each : words) each = word;
}

TEST_P(NormExtremes, OrdinaryDataRaisesNoFlagWhateverTheScratchHolds) {
  constexpr uint32_t kSignallingNan = 0x7F817D01;  // as a float, and in its lower half as a Half
  std::vector<uint32_t> scratch(32 << 10);
  context.use_scratch(scratch.data(), scratch.size() * sizeof scratch[0]);
  for (size_t round = 0; round < rounds(4); ++round) {
    const size_t groups = round < 4 ? 3 : one_of({0U, 0U, 3U});
    const NormShape shape{kLayouts[round % 4], 1, round < 4 ? 501 : 3 * between(1, 14),
                          round < 4 ? 7 : between(1, 300)};
    Normalisation norm = round % 5 == 4
                             ? Normalisation(type, kRowNorms[round % 2], shape.channels, shape.spatial, variant)
                             : Normalisation(type, shape, groups, variant);
    norm.x.randomise(-30, 40);  // the padding too
    if (one_in(4)) norm.x.fill(one_of({0.0, 300.0}));
    norm.randomise_options();
    norm.in_place = false;
    if (one_in(3)) norm.randomise_epilogue();
    std::fill(scratch.begin(), scratch.end(), kSignallingNan);
    const NormCall call = norm.call();
    fill_the_stack_with(kSignallingNan);
    std::feclearexcept(FE_ALL_EXCEPT);
    ASSERT_EQ(normalise(context, call, norm.options), Status::ok);
    ASSERT_EQ(std::fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO), 0) << norm.describe();
  }
}

// The figures of docs/norm.md, with a margin for chance.
TEST_P(NormExtremes, TheTypicalErrorIsAsDocumented) {
  constexpr size_t kChannels = 16;
  constexpr size_t kPixels = 1000;
  const double allowed = type == Type::f32 ? 2.5 : type == Type::f16 ? 0.45 : 0.25;
  for (const Layout layout : {Layout::nchw, Layout::nhwc}) {
    for (const double mean : {0.0, 10.0}) {
      Normalisation norm(type, {layout, 1, kChannels, kPixels}, 0, variant);
      norm.generate([&](size_t, size_t) { return mean + uniform(-1, 1) + uniform(-1, 1) + uniform(-1, 1); });
      ASSERT_EQ(norm.run(context), Status::ok);
      const std::vector<double> x = norm.x.values();
      double squares = 0;
      for (size_t channel = 0; channel < kChannels; ++channel) {
        std::vector<double> elements(kPixels);
        for (size_t pixel = 0; pixel < kPixels; ++pixel) elements[pixel] = x[norm.x.index_of(0, channel, pixel)];
        const reference::NormGroup group(elements, norm.options.epsilon);
        const std::vector<double> y = norm.output(channel);
        for (size_t pixel = 0; pixel < kPixels; ++pixel) {
          squares += std::pow(y[pixel] - group.normalised(elements[pixel], 1, 0, {}).value, 2);
        }
      }
      EXPECT_LE(std::sqrt(squares / (kChannels * kPixels)) / ulp_of(type), allowed) << mean << norm.describe();
    }
  }
}

ARMLET_SUITE_FOR(FloatNormExtremes, Type::f32);

// Sums of x and of its square lose most here: every rounding leans one way, and the variance lies in a few elements.
TEST_P(FloatNormExtremes, AMeanJustUnderFourDeviationsIsWithinTheBound) {
  for (Normalisation& norm : every_way(type, variant, 2048)) {
    norm.options.epsilon = 0;
    norm.generate([](size_t, size_t pixel) { return pixel % 256 == 0 ? 20.5462303 : 4.01150417; });
    ASSERT_EQ(norm.run(context), Status::ok);
    ASSERT_TRUE(norm.holds_result());
    if (norm.kind != NormKind::rms) {
      EXPECT_NEAR(norm.output(0)[0], std::sqrt(255.0), 5e-5 * (1 + std::sqrt(255.0)));
    }
  }
}

TEST_P(FloatNormExtremes, TinyDeviationsGivePlusAndMinusOneWithoutEpsilon) {
  for (Normalisation& norm : every_way(type, variant, 64)) {
    if (norm.kind == NormKind::rms) continue;
    norm.generate([](size_t, size_t pixel) { return 1e-16 + 1e-20 * sign_of_pixel(pixel); });
    norm.options.epsilon = 0;
    ASSERT_EQ(norm.run(context), Status::ok);
    EXPECT_TRUE(all_near(norm.output(2), {1, -1}, 1e-6)) << norm.describe();
  }
}

ARMLET_SUITE_FOR(HalfNormExtremes, Type::f16);

TEST_P(HalfNormExtremes, SquaresAreNotSummedInHalf) {
  Tensor ones(type, 1, 4099);
  ones.fill(1);
  for (const NormKind kind : kRowNorms) {
    for (const double value : {300, 60000, -300}) {
      for (const bool has_gamma16 : {false, true}) {
        const bool alternates = value < 0;
        Normalisation norm(type, kind, 2, alternates ? 4096 : 4099, variant);
        norm.generate([&](size_t, size_t col) { return alternates ? 300 * sign_of_pixel(col) : value; });
        if (has_gamma16) norm.options.gamma16 = as_values16(type, ones.view.data);
        ASSERT_EQ(norm.run(context), Status::ok);
        const double first = alternates || kind == NormKind::rms ? 1 : 0;
        EXPECT_TRUE(all_near(norm.output(1), {first, alternates ? -1 : first}, has_gamma16 ? first * ulp_of(type) : 0))
            << value << norm.describe();
      }
    }
  }
}

}  // namespace
}  // namespace test
