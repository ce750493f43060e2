// Inputs on which other kernel libraries have given wrong numbers. These tests also run on a -ffast-math build.
#include <algorithm>
#include <cmath>

#include "support/fixtures.hpp"

namespace test {
namespace {

double alternate(size_t index) { return index % 2 == 0 ? 1 : -1; }

testing::AssertionResult gives(const Product& product, const std::vector<double>& expected) {
  Context context;
  if (const Status status = product.run(context); status != Status::ok)
    return testing::AssertionFailure() << message(status);
  return all_near(product.c.values(), expected)
         << " at M=" << product.spec.m << " N=" << product.spec.n << " K=" << product.spec.k << " with packing "
         << int(product.spec.packing) << " and b in order " << int(product.spec.b);
}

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

ARMLET_SUITE(Numerics);

TEST_P(Numerics, GemmSumsBeyondTheRangeOfHalf) {
  for (const size_t m : {1U, 15U}) {
    for (Product& product : on_every_path({type, type, Type::f32}, m, 17, 33)) {
      product.a.fill(256), product.b.fill(256);
      EXPECT_TRUE(gives(product, {2162688}));
    }
    for (Product& product : on_every_path({type, type, type}, m, 17, 64)) {
      product.a.fill(256), product.b.generate([](size_t i) { return i / 17 < 32 ? 256 : -256; });
      EXPECT_TRUE(gives(product, {0}));
    }
  }
}

TEST_P(Numerics, GemmIgnoresNanInOutputWhenBetaIsZero) {
  Tensor ones(type, 33, 33);
  ones.fill(1);
  Tensor c(type, 33, 33);
  const std::vector<unsigned char> nans = c.bytes();
  GemmOptions options = gemm_defaults();
  options.variant = variant;
  for (size_t m = 1; m <= 33; ++m) {
    for (size_t n = 1; n <= 33; ++n) {
      c.restore(nans);
      c.view.rows = m, c.view.cols = n;
      options.beta = n % 2 == 0 ? 0.0F : -0.0F;
      ASSERT_EQ(gemm(context, {type, ones.view.data, m, 5, 5, 1}, {type, ones.view.data, 5, n, 33, 1}, c, options),
                Status::ok);
      ASSERT_TRUE(all_near(c.values(), {5})) << m << " x " << n;
    }
  }
}

TEST_P(Numerics, GemmOfNoDepthGivesTheBiasesAndBetaTimesC) {
  for (const Types& types : combinations(type)) {
    for (Product& product : on_every_path(types, 7, 19, 0)) {
      product.use_biases();
      product.row_bias.fill(1), product.col_bias.fill(2);
      EXPECT_TRUE(gives(product, {3}));
      product.options.beta = 4;
      EXPECT_TRUE(gives(product, {15}));
    }
  }
}

TEST_P(Numerics, EmptyProblemsSucceedWithNullData) {
  GemmOptions options = gemm_defaults();
  options.variant = variant;
  const auto null = [&](size_t rows, size_t cols) { return View{type, nullptr, rows, cols, ptrdiff_t(cols), 1}; };
  const Tensor square(type, 4, 4);
  square.memory.make_read_only();
  EXPECT_EQ(gemm(context, null(0, 4), square, null(0, 4), options), Status::ok);
  EXPECT_EQ(gemm(context, square, null(4, 0), null(4, 0), options), Status::ok);
  EXPECT_EQ(gemm_batched(context, 0, null(4, 4), null(4, 4), null(4, 4), options), Status::ok);
  EXPECT_EQ(gemm_batched(context, 0, square, square, square, options), Status::ok);
  for (const Layout layout : kLayouts)
    for (const NormShape& shape : {NormShape{layout, 0, 4, 4}, NormShape{layout, 4, 0, 4}, NormShape{layout, 4, 4, 0}})
      EXPECT_EQ(Normalisation(type, shape, 0, variant).run(context), Status::ok);
}

TEST_P(Numerics, GemmPassesNanThroughTheClamp) {
  for (const auto& [types, accumulate] : arithmetics()) {
    for (Product& product : on_every_path(types, 9, 4, 9)) {
      const double columns[] = {kNan, kInfinity, -kInfinity, 0.25};
      product.a.fill(1), product.b.generate([&](size_t i) { return i < 4 ? columns[i] : 0; });
      product.options.accumulate = accumulate;
      EXPECT_TRUE(gives(product, {kNan, kInfinity, -kInfinity, 0.25}));
      product.options.clamp_min = 0, product.options.clamp_max = 6;
      EXPECT_TRUE(gives(product, {kNan, 6, 0, 0.25}));
      product.options.alpha = 2;
      EXPECT_TRUE(gives(product, {kNan, 6, 0, 0.5}));
    }
  }
}

TEST_P(Numerics, GemmNeverRoundsFloatActivations) {
  for (const size_t m : {1U, 15U}) {
    for (Product& product : on_every_path({Type::f32, type, Type::f32}, m, 17, 16)) {
      product.a.fill(1 + 0x1p-18), product.b.fill(1);
      EXPECT_TRUE(gives(product, {16 + 0x1p-14}));
    }
  }
}

// The sum is zero, so each value reaches the narrowing store unchanged.
TEST_P(Numerics, GemmNarrowsToNearestEven) {
  const double ulp = ulp_of(type);
  const auto signalling_nan = __builtin_bit_cast(float, 0x7F800001);
  const float values[] = {float(1 + 0.75 * ulp), float(1 + 0.5 * ulp), float(1 + 1.5 * ulp), signalling_nan};
  for (const size_t m : {1U, 15U}) {
    for (Product& product : on_every_path({type, type, type}, m, 20, 9)) {
      product.a.fill(0);
      for (size_t col = 0; col < 20; ++col) static_cast<float*>(product.col_bias.view.data)[col] = values[col % 4];
      product.options.col_bias = product.col_bias.floats();
      for (const float alpha : {1.0F, 2.0F}) {
        product.options.alpha = alpha;
        EXPECT_TRUE(gives(product, {1 + ulp, 1, 1 + 2 * ulp, kNan}));
      }
    }
  }
}

TEST_P(Numerics, NormNarrowsToNearestEven) {
  const double ulp = ulp_of(type), rounded[] = {1 + ulp, 1, 1 + 2 * ulp, kNan};
  for (const Layout layout : kLayouts) {
    for (const double mean : {0, 100}) {
      Normalisation norm(type, {layout, 1, 4, 21}, 0, variant);
      norm.generate([&](size_t, size_t pixel) { return mean + alternate(pixel); });
      norm.use_gamma_and_beta();
      norm.gamma.fill(0), norm.beta.generate([&](size_t i) { return 1 + ulp * (i == 0 ? 0.75 : double(i) - 0.5); });
      static_cast<uint32_t*>(norm.beta.view.data)[3] = 0x7F800001;
      ASSERT_EQ(norm.run(context), Status::ok);
      for (size_t channel = 0; channel < 4; ++channel) EXPECT_TRUE(all_near(norm.output(channel), {rounded[channel]}));
    }
  }
}

TEST_P(Numerics, NormOfAConstantChannelIsZero) {
  expect_norm(
      GetParam(), 3136, [](size_t) { return 1000.1; }, {0}, 0);
}

TEST_P(Numerics, NormOfAConstantChannelIsBetaWithoutEpsilon) {
  for (const double value : {0.0, 3.3}) {
    Normalisation norm(type, {Layout::nchw, 1, 1, 77}, 0, variant);
    norm.x.fill(value), norm.beta.fill(0.25);
    norm.options.beta = norm.beta.floats(), norm.options.epsilon = 0;
    ASSERT_EQ(norm.run(context), Status::ok);
    EXPECT_TRUE(all_near(norm.output(0), {0.25})) << value;
  }
}

TEST_P(Numerics, NormOfOneElementIsExactlyBeta) {
  for (const Layout layout : kLayouts) {
    Normalisation norm(type, {layout, 1, 9, 1}, 0, variant);
    norm.x.fill(1234.5), norm.beta.fill(0.25);
    norm.options.beta = norm.beta.floats();
    ASSERT_EQ(norm.run(context), Status::ok);
    for (size_t channel = 0; channel < 9; ++channel) EXPECT_TRUE(all_near(norm.output(channel), {0.25}));
  }
}

TEST_P(Numerics, NormVarianceExceedsTheRangeOfHalf) {
  expect_norm(
      GetParam(), 1024, [](size_t pixel) { return 512 * alternate(pixel); }, {1, -1}, type == Type::f32 ? 1e-6 : 0);
}

TEST_P(Numerics, NormCountsBeyondTheDigitsOfBFloat16) {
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

TEST_P(Numerics, NormCountsBeyondTheRangeOfHalf) {
  expect_norm(GetParam(), 65536, alternate, {1, -1}, type == Type::f32 ? 1e-5 : 0);
}

TEST_P(Numerics, NormTakesAMeanOf10000) {
  // The 16-bit types need a wider spread to hold more than one value there.
  const double spread = std::max(std::sqrt(3.0), 20000 * ulp_of(type));
  expect_norm_within_bound(GetParam(), 4099, [&](size_t) { return 10000 + spread * uniform(-1, 1); });
}

TEST_P(Numerics, NormTakesAnOutlierInTheFirstElement) {
  expect_norm_within_bound(GetParam(), 4099, [](size_t pixel) { return pixel == 0 ? 60000 : uniform(-1, 1); });
  expect_norm_within_bound(GetParam(), 4099, [](size_t pixel) { return pixel == 0 ? 0 : 1000 + uniform(-1, 1); });
}

TEST_P(Numerics, NormTakesTheLargestValuesThatFloatCanSquare) {
  const double largest = type == Type::f16 ? 65504 : 1.8e19;
  expect_norm_within_bound(GetParam(), 1027, [&](size_t) { return largest * uniform(-1, 1); });
  expect_norm_within_bound(GetParam(), 1027, [&](size_t) { return largest * uniform(0.9, 1); });
  expect_norm(
      GetParam(), 1027, [&](size_t) { return largest; }, {0}, 0);
}

TEST_P(Numerics, NormKeepsNanToItsOwnChannelAndPassesItThroughTheClamp) {
  for (const Layout layout : kLayouts) {
    for (const double poison : {kNan, kInfinity}) {
      Normalisation norm(type, {layout, 1, 6, 37}, 0, variant);
      norm.generate([&](size_t channel, size_t pixel) { return channel == 2 && pixel == 5 ? poison : uniform(-1, 1); });
      norm.options.clamp_min = 0, norm.options.clamp_max = 1;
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

ARMLET_SUITE_FOR(HalfNumerics, Type::f16);

// Terms of one sign are the worst case. One running sum in half precision would be out by half at the longer K.
TEST_P(HalfNumerics, ErrorOfHalfSumsDoesNotGrowWithK) {
  for (const size_t k : {192U, 8192U}) {
    for (Product& product : on_every_path({type, type, Type::f32}, k == 192 ? 13 : 2, 8, k)) {
      product.a.randomise(0, 1), product.b.randomise(0, 1);
      product.options.accumulate = Accumulate::f16;
      ASSERT_EQ(product.run(context), Status::ok);
      const std::vector<double> results = product.c.values();
      const std::vector<reference::Expected> expected = product.expected();
      for (size_t i = 0; i < results.size(); ++i) {
        ASSERT_NEAR(results[i] / expected[i].value, 1, k == 192 ? 8e-3 : 2e-3) << product.describe();
      }
    }
  }
}

ARMLET_SUITE(SlowNumerics);

TEST_P(SlowNumerics, NormOf16MillionElementsDoesNotDrift) {
  // The data repeats, so one period gives the float64 statistics of the whole, and the emulator is spared the rest.
  constexpr size_t kPeriod = 16001, kRepeats = 1000;
  Tensor period(type, 1, kPeriod);
  const std::vector<unsigned char> bytes = period.randomise(0, 1).bytes();
  std::vector<double> expected = period.values();
  double mean = 0, variance = 0;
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
