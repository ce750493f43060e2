// GEMM's epilogue: the activations over whole types, the order of its steps, and the operands that it need not read.
// gemm_test.cpp combines all of its options at random.
#include <cstring>

#include "support/fixtures.hpp"

namespace test {
namespace {

constexpr Activation kActivations[] = {Activation::leaky_relu, Activation::hard_swish, Activation::sigmoid,
                                       Activation::silu,       Activation::gelu,       Activation::gelu_tanh};

// A product of no depth, which applies an activation to what c holds.
Product activation_in_place(const Kernels& kernels, Activation activation, size_t rows, size_t cols) {
  Product product({{kernels.type, kernels.type, kernels.type}, rows, cols, 0}, kernels.variant);
  product.options.residual = residual_of(product.c);
  product.options.activation = activation;
  return product;
}

std::vector<double> activate(const Kernels& kernels, Activation activation, const std::vector<double>& values) {
  Product product = activation_in_place(kernels, activation, 1, values.size());
  product.c.generate([&](size_t i) { return values[i]; });
  Context context;
  EXPECT_EQ(product.run(context), Status::ok);
  return product.c.values();
}

testing::AssertionResult leaves_in_c(const Product& product, double expected) {
  Context context;
  const Status status = product.run(context);
  if (status != Status::ok) return testing::AssertionFailure() << message(status) << product.describe();
  return all_near(product.c.values(), {expected}) << product.describe();
}

ARMLET_SUITE(EpilogueNumerics);

TEST_P(EpilogueNumerics, GeluIsZeroOrUnchangedFarFromZero) {
  for (const Activation gelu : {Activation::gelu, Activation::gelu_tanh}) {
    EXPECT_TRUE(all_near(activate(GetParam(), gelu, {-14, -100, -1500, -kInfinity}), {0}));
    const std::vector<double> large = activate(GetParam(), Activation::none, {12, 40000, 65504});
    const std::vector<double> results = activate(GetParam(), gelu, large);
    for (size_t i = 0; i < large.size(); ++i) EXPECT_NEAR(results[i] / large[i], 1, type == Type::f32 ? 3e-7 : 0);
    EXPECT_TRUE(all_near(activate(GetParam(), gelu, {kInfinity}), {kInfinity}));
  }
}

TEST_P(EpilogueNumerics, SiluDoesNotOverflow) {
  const std::vector<double> results = activate(GetParam(), Activation::silu, {12, -12, -65504, -kInfinity});
  EXPECT_NEAR(results[0], 12, type == Type::f32 ? 1e-4 : 0);
  EXPECT_NEAR(results[1], -7.37e-5, 7.37e-7);
  EXPECT_EQ(results[2], 0);
  EXPECT_EQ(results[3], 0);
}

// These values come from the definitions, by hand, so they check the oracle too.
TEST_P(EpilogueNumerics, EachActivationIsTheFunctionOfItsName) {
  const std::pair<Activation, std::vector<double>> at_minus_two_and_one[] = {
      {Activation::leaky_relu, {-0.02, 1}},          {Activation::hard_swish, {-0.3333333, 0.6666667}},
      {Activation::sigmoid, {0.1192029, 0.7310586}}, {Activation::silu, {-0.2384058, 0.7310586}},
      {Activation::gelu, {-0.0455003, 0.8413447}},   {Activation::gelu_tanh, {-0.0454023, 0.8411920}}};
  for (const auto& [activation, expected] : at_minus_two_and_one) {
    EXPECT_TRUE(all_near(activate(GetParam(), activation, {-2, 1}), expected, 1e-6 + ulp_of(type) / 2));
    EXPECT_NEAR(reference::activation_of(activation, -2, 0.01), expected[0], 1e-7);
    EXPECT_TRUE(all_near(activate(GetParam(), activation, {kNan, -kNan}), {kNan}));
  }
}

TEST_P(EpilogueNumerics, TakesTheResidualBeforeTheActivationOrAfterTheClamp) {
  for (const auto& [types, sums] : arithmetics()) {
    for (Product& product : on_every_path(types, 7, 19, 8)) {
      product.a.fill(1);
      product.b.fill(-1);
      product.use_biases();
      product.row_bias.fill(-3);
      product.col_bias.fill(-5);
      product.use_residual(Order::row_major);
      product.residual->fill(4);
      product.options.accumulate = sums;
      product.options.activation = Activation::leaky_relu;
      product.options.slope = 0.25F;
      product.options.clamp_min = -3.5F;
      EXPECT_TRUE(leaves_in_c(product, (-16 + 4) * 0.25));
      product.options.residual_last = true;
      EXPECT_TRUE(leaves_in_c(product, -3.5 + 4));
    }
  }
}

// The longer K takes several blocks, of which only the last may see the residual.
TEST_P(EpilogueNumerics, AddsToItsOwnOutputOnce) {
  for (const size_t k : {8U, 2112U}) {
    for (const bool last : {false, true}) {
      for (Product& product : on_every_path({type, type, type}, 3, 5, k)) {
        product.a.fill(1);
        product.b.fill(0.125);
        product.use_output_as_residual();
        product.c.fill(8);
        product.options.beta = 2;
        product.options.residual_last = last;
        EXPECT_TRUE(leaves_in_c(product, double(k) / 8 + 2 * 8 + 8));
      }
    }
  }
}

TEST_P(EpilogueNumerics, AlphaCountsForNothingWithoutDepth) {
  for (const double alpha : {kInfinity, kNan}) {
    for (Product& product : on_every_path({type, type, type}, 7, 19, 0)) {
      product.options.col_bias = product.col_bias.fill(2).floats();
      product.options.alpha = float(alpha);
      EXPECT_TRUE(leaves_in_c(product, 2));
      product.options.beta = 4;
      EXPECT_TRUE(leaves_in_c(product, 10));
    }
  }
}

TEST_P(EpilogueNumerics, NanInAOrBCountsForNothingWhenAlphaIsZero) {
  for (const Types& types : combinations(type)) {
    for (Product& product : on_every_path(types, 7, 19, 9)) {
      product.a.fill(kNan);
      product.b.fill(kInfinity);
      product.c.fill(2);
      product.options.row_bias = product.row_bias.fill(1).floats();
      product.options.alpha = product.spec.packing == Packing::none ? 0.0F : -0.0F;
      product.options.beta = 4;
      EXPECT_TRUE(leaves_in_c(product, 9));
    }
  }
}

TEST_P(EpilogueNumerics, DoesNotReadAOrBWhenAlphaIsZero) {
  const Reservation unreadable(page_bytes());
  Product product({{type, type, type}, 7, 19, 9}, variant);
  product.options.alpha = 0;
  Call call = product.call();
  call.a.data = unreadable.data();
  call.b.data = unreadable.data();
  ASSERT_EQ(call.multiply(context), Status::ok);
  EXPECT_TRUE(all_near(product.c.values(), {0}));
}

ARMLET_SUITE_FOR(NarrowBiases, Type::f16, Type::bf16);

// The widest has more biases than are widened at once.
TEST_P(NarrowBiases, GiveTheBitsOfTheSameValuesAsFloats) {
  for (const auto& [m, n] : {std::pair<size_t, size_t>{1, 2100}, {101, 5}, {7, 19}}) {
    for (Product& product : on_every_path({type, type, one_of({type, Type::f32})}, m, n, 8)) {
      product.use_biases_for_each(type);
      ASSERT_EQ(product.run(context), Status::ok);
      const std::vector<unsigned char> from_narrow = product.c.bytes();
      for (Tensor* bias : {&product.row_bias, &product.col_bias}) {
        const std::vector<double> values = bias->values();
        *bias = Tensor(Type::f32, 1, values.size()).generate([&](size_t i) { return values[i]; });
      }
      product.use_biases();
      product.c.fill(0);
      ASSERT_EQ(product.run(context), Status::ok);
      EXPECT_TRUE(product.c.bytes() == from_narrow) << product.describe();
    }
  }
}

ARMLET_SUITE(SlowActivations);

// Every pattern of a 16-bit type. Floats take the patterns of BFloat16 with some lower bits, and every Half.
Tensor every_value(Type type) {
  constexpr size_t kPatterns = 65536;
  Tensor all(type, 1, type == Type::f32 ? 2 * kPatterns : kPatterns);
  for (size_t bits = 0; bits < kPatterns; ++bits) {
    if (type == Type::f32) {
      static_cast<uint32_t*>(all.view.data)[bits] = uint32_t(bits << 16 | between(0, 0xFFFF));
      static_cast<float*>(all.view.data)[kPatterns + bits] = widen_one(Type::f16, uint16_t(bits));
    } else {
      static_cast<uint16_t*>(all.view.data)[bits] = uint16_t(bits);
    }
  }
  return all;
}

// A long row is all body, and rows of 7 are all tail.
TEST_P(SlowActivations, AreWithinTheirBoundsAndTheSameInBodyAndTail) {
  const Tensor inputs = every_value(type);
  const std::vector<double> before = inputs.values();
  for (const Activation activation : kActivations) {
    const Product body = activation_in_place(GetParam(), activation, 1, inputs.size());
    body.c.restore(inputs.bytes());
    ASSERT_EQ(body.run(context), Status::ok);
    EXPECT_TRUE(body.holds_result(before));

    const Product tail = activation_in_place(GetParam(), activation, inputs.size() / 7 + 1, 7);
    tail.c.restore(inputs.bytes());
    ASSERT_EQ(tail.run(context), Status::ok);
    EXPECT_EQ(std::memcmp(tail.c.view.data, body.c.view.data, inputs.memory.size()), 0) << body.describe();
  }
}

}  // namespace
}  // namespace test
