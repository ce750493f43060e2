// The fewest products that run every GEMM kernel, on both schedules.
//
// The tests in this folder are part of the suite, and are also what each cell of scripts/matrix runs, so they must stay
// quick. unrun_kernels.py names any kernel that they miss.
#include "../support/fixtures.hpp"

namespace test {
namespace {

ARMLET_SUITE(EveryGemmKernel);

// Long enough for one pass of each unrolled loop, and with a remainder for every unit.
constexpr size_t kDepthForEveryLoop = 37;

// These are the usual calls, with alpha 1 and beta 0, whose tiles write straight to c.
testing::AssertionResult layer_is_right(Context& context, const ProductSpec& spec, Accumulate sums, Variant variant) {
  Product product(spec, variant);
  product.options.accumulate = sums;
  if (one_in(2)) product.use_biases();
  if (one_in(2)) product.options.clamp_min = 0;
  return product.is_right(context);
}

// With the others, only the copies and the stores differ.
bool has_tiles_of_its_own(const Types& types) { return types.a == types.c && types.b == types.narrowest(); }

TEST_P(EveryGemmKernel, OfOuterProductsIsRight) {
  for (const auto& [types, sums] : arithmetics()) {
    if (!has_tiles_of_its_own(types)) continue;
    for (size_t m = 1; m <= 6; ++m) {
      for (const size_t n : {3U, 4U, 7U, 11U, 16U, 32U}) {
        if (n == 32 && sums != Accumulate::f16) continue;  // only half sums have so wide a tile
        ProductSpec spec{types, m, n, kDepthForEveryLoop};
        spec.packing = Packing::right;
        ASSERT_TRUE(layer_is_right(context, spec, sums, variant));
      }
    }
  }
}

TEST_P(EveryGemmKernel, OfDotProductsIsRight) {
  for (const auto& [types, sums] : arithmetics()) {
    if (!has_tiles_of_its_own(types)) continue;
    for (size_t m = 1; m <= 3; ++m) {
      const ProductSpec spec{types, m, 11, kDepthForEveryLoop, 1, Order::row_major, Order::col_major};
      ASSERT_TRUE(layer_is_right(context, spec, sums, variant));
    }
  }
}

TEST_P(EveryGemmKernel, ThatCopiesOrFinishesIsRight) {
  for (const auto& [types, sums] : arithmetics()) {
    std::vector<Product> products = on_every_path(types, 13, 17, 9);
    // Packed weights cannot be transposed to suit c, so the results are copied to it.
    constexpr Order kRows = Order::row_major;
    products.push_back({{types, 13, 17, 9, 1, kRows, kRows, Order::col_major, Packing::right}, variant});
    for (Product& product : products) {
      product.options.accumulate = sums;
      if (product.spec.b == Order::col_major) product.options.activations = Activations::rounded;
      ASSERT_TRUE(product.is_right(context));
    }
    Product fused({types, 2, 37, 5}, variant);
    fused.use_biases_for_each(type);
    fused.use_output_as_residual();
    fused.options.accumulate = sums;
    fused.options.clamp_max = 3;
    ASSERT_TRUE(fused.is_right(context));
    fused.options.alpha = 0.5F;
    fused.options.beta = 2;
    for (const Activation activation : {Activation::hard_swish, Activation::silu, Activation::gelu}) {
      fused.options.activation = activation;
      ASSERT_TRUE(fused.is_right(context));
    }
  }
}

// Under -ffast-math, clang 22 makes garbage of an infinity that a function returns.
TEST(EveryBuild, HasInfiniteLimitsByDefault) {
  EXPECT_EQ(gemm_defaults().clamp_min, -kInfinity);
  EXPECT_EQ(gemm_defaults().clamp_max, kInfinity);
  EXPECT_EQ(c_gemm_defaults().clamp_min, -kInfinity);
  EXPECT_EQ(c_gemm_defaults().clamp_max, kInfinity);
}

// This executor takes the paths of several threads, the work counter among them, without needing any.
TEST(EveryKernel, ThatCountsTasksIsRight) {
  const auto run = [](void* steps, void (*task)(void*, size_t), void* argument, size_t count) {
    ++*static_cast<int*>(steps);
    for (size_t i = 0; i < count; ++i) task(argument, i);
  };
  int steps = 0;
  Context context{{run, &steps, 3}};
  Product product({kFloats, 84, 80, 80}, Variant::automatic);
  product.use_outer_product();
  ASSERT_EQ(product.run(context), Status::ok);
  EXPECT_GT(steps, 0);
  EXPECT_TRUE(product.holds_outer_product());
}

}  // namespace
}  // namespace test
