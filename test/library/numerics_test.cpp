// Products on which other kernel libraries have given wrong numbers. These tests also run on a -ffast-math build.
#include "support/fixtures.hpp"

namespace test {
namespace {

testing::AssertionResult gives(const Product& product, const std::vector<double>& expected) {
  Context context;
  if (const Status status = product.run(context); status != Status::ok)
    return testing::AssertionFailure() << message(status);
  return all_near(product.c.values(), expected)
         << " at M=" << product.spec.m << " N=" << product.spec.n << " K=" << product.spec.k << " with packing "
         << int(product.spec.packing) << " and b in order " << int(product.spec.b);
}

ARMLET_SUITE(Numerics);

TEST_P(Numerics, GemmSumsBeyondTheRangeOfHalf) {
  for (const size_t m : {1U, 15U}) {
    for (Product& product : on_every_path({type, type, Type::f32}, m, 17, 33)) {
      product.a.fill(256);
      product.b.fill(256);
      EXPECT_TRUE(gives(product, {2162688}));
    }
    for (Product& product : on_every_path({type, type, type}, m, 17, 64)) {
      product.a.fill(256);
      product.b.generate([](size_t i) { return i / 17 < 32 ? 256 : -256; });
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
      c.view.rows = m;
      c.view.cols = n;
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
      product.row_bias.fill(1);
      product.col_bias.fill(2);
      EXPECT_TRUE(gives(product, {3}));
      product.options.beta = 4;
      EXPECT_TRUE(gives(product, {15}));
    }
  }
}

TEST_P(Numerics, EmptyProductsSucceedWithNullData) {
  GemmOptions options = gemm_defaults();
  options.variant = variant;
  const auto null = [&](size_t rows, size_t cols) { return View{type, nullptr, rows, cols, ptrdiff_t(cols), 1}; };
  const Tensor square(type, 4, 4);
  square.memory.make_read_only();
  EXPECT_EQ(gemm(context, null(0, 4), square, null(0, 4), options), Status::ok);
  EXPECT_EQ(gemm(context, square, null(4, 0), null(4, 0), options), Status::ok);
  EXPECT_EQ(gemm_batched(context, 0, null(4, 4), null(4, 4), null(4, 4), options), Status::ok);
  EXPECT_EQ(gemm_batched(context, 0, square, square, square, options), Status::ok);
}

TEST_P(Numerics, GemmPassesNanThroughTheClamp) {
  for (const auto& [types, accumulate] : arithmetics()) {
    for (Product& product : on_every_path(types, 9, 4, 9)) {
      const double columns[] = {kNan, kInfinity, -kInfinity, 0.25};
      product.a.fill(1);
      product.b.generate([&](size_t i) { return i < 4 ? columns[i] : 0; });
      product.options.accumulate = accumulate;
      EXPECT_TRUE(gives(product, {kNan, kInfinity, -kInfinity, 0.25}));
      product.options.clamp_min = 0;
      product.options.clamp_max = 6;
      EXPECT_TRUE(gives(product, {kNan, 6, 0, 0.25}));
      product.options.alpha = 2;
      EXPECT_TRUE(gives(product, {kNan, 6, 0, 0.5}));
    }
  }
}

TEST_P(Numerics, GemmNeverRoundsFloatActivations) {
  for (const size_t m : {1U, 15U}) {
    for (Product& product : on_every_path({Type::f32, type, Type::f32}, m, 17, 16)) {
      product.a.fill(1 + 0x1p-18);
      product.b.fill(1);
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

ARMLET_SUITE_FOR(HalfNumerics, Type::f16);

// Terms of one sign are the worst case. One running sum in half precision would be out by half at the longer K.
TEST_P(HalfNumerics, ErrorOfHalfSumsDoesNotGrowWithK) {
  for (const size_t k : {192U, 8192U}) {
    for (Product& product : on_every_path({type, type, Type::f32}, k == 192 ? 13 : 2, 8, k)) {
      product.a.randomise(0, 1);
      product.b.randomise(0, 1);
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

}  // namespace
}  // namespace test
