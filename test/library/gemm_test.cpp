// gemm against float64. Every buffer lies against a guard page, and every product runs on both schedules.
#include "support/fixtures.hpp"

namespace test {
namespace {

ARMLET_SUITE(Gemm);

TEST_P(Gemm, MatchesFloat64OnRandomShapes) {
  for (size_t round = 0; round < rounds(12); ++round)
    ASSERT_TRUE(random_product(between(1, 26), between(1, 50), between(1, 40), 1, Order::row_major).is_right(context));
}

TEST_P(Gemm, MatchesFloat64OnPlainLayers) {
  for (size_t round = 0; round < rounds(6); ++round) {
    ProductSpec spec{{type, type, type}, between(1, 26), between(1, 50), between(1, 70)};
    spec.b = one_of({Order::row_major, Order::col_major});
    spec.packing = one_of({Packing::none, Packing::right});
    Product product(spec, variant);
    if (one_in(2)) {
      product.use_biases();
      product.options.clamp_min = 0;
    }
    if (one_in(3)) product.options.accumulate = Accumulate::f16;
    product.packs_for_other_sums = one_in(4);
    ASSERT_TRUE(product.is_right(context));
  }
}

// A dimension of 1 makes a matrix both row-major and column-major, which opens paths that random shapes seldom take.
TEST_P(Gemm, MatchesFloat64OnTheSmallestShapes) {
  const size_t sizes[] = {1, 2, 5, 9};
  for (size_t shape = 0; shape < 64; ++shape) {
    for (Product& product :
         on_every_path({type, type, type}, sizes[shape / 16], sizes[shape / 4 % 4], sizes[shape % 4])) {
      ASSERT_TRUE(product.is_right(context));
      if (type != Type::f16) continue;
      product.options.accumulate = Accumulate::f16;
      ASSERT_TRUE(product.is_right(context));
    }
  }
}

TEST_P(Gemm, TakesAnyStrides) {
  for (size_t round = 0; round < rounds(12); ++round)
    ASSERT_TRUE(random_product(between(1, 26), between(1, 40), between(0, 36), 1, Order::any).is_right(context));
}

TEST_P(Gemm, MultipliesAndBroadcastsBatches) {
  for (size_t round = 0; round < rounds(4); ++round) {
    Product product = random_product(between(1, 14), between(1, 20), between(0, 20), between(2, 4), Order::any);
    ASSERT_TRUE(product.is_right(context));
  }
}

TEST_P(Gemm, MatchesFloat64WithFewRowsOrColumns) {
  for (size_t round = 0; round < rounds(4); ++round) {
    const auto few = one_of<size_t>({1, 1, 2, 3, between(4, 9)});
    const size_t many = between(1, 70);
    const size_t k = between(1, 140);
    const Order order = one_of({Order::row_major, Order::row_major, Order::col_major, Order::any});
    ASSERT_TRUE(random_product(few, many, k, 1, order).is_right(context));
    ASSERT_TRUE(random_product(many, few, k, 1, order).is_right(context));
  }
}

TEST_P(Gemm, TakesEveryCombinationOfTypesAndPacking) {
  for (const auto& [types, accumulate] : arithmetics()) {
    for (const Packing packing : kPackings) {
      for (const size_t m : {1U, 19U}) {
        Product product({types, m, 21, 11, 1, Order::row_major, Order::col_major, Order::row_major, packing}, variant);
        product.use_biases();
        product.options.accumulate = accumulate;
        ASSERT_TRUE(product.is_right(context));
        product.packs_for_other_sums = true;
        ASSERT_TRUE(product.is_right(context));
      }
    }
  }
}

TEST_P(Gemm, StaysInsideBuffersOfSizes1To33) {
  for (size_t size = 1; size <= 33; ++size) {
    for (const Guard guard : {Guard::front, Guard::back}) {
      // M, N and K each take every size, in different orders.
      ProductSpec spec = random_product(size, size * 10 % 33 + 1, size * 7 % 33 + 1, 1, Order::row_major).spec;
      spec.guard = guard;
      Product product(spec, variant);
      product.use_biases();
      ASSERT_TRUE(product.is_right(context));
    }
  }
}

TEST_P(Gemm, NeedsNoAlignmentBeyondTheElements) {
  for (Product& product : on_every_path({type, type, type}, 13, 19, 17)) {
    // Odd sizes that end at a page give odd strides, and 16-bit data an address of 2 mod 4.
    product.spec.guard = Guard::back;
    Product odd(product.spec, variant);
    for (const Tensor* operand : {&odd.a, &odd.b, &odd.c})
      ASSERT_EQ(reinterpret_cast<uintptr_t>(operand->view.data) % (2 * bytes_of(type)), bytes_of(type));
    ASSERT_TRUE(odd.is_right(context));
  }
}

// Packs a square matrix once and wipes it, then multiplies it by operands of several sizes and both types.
void expect_packing_to_be_reusable(const Kernels& kernels, Side side) {
  const Type type = kernels.type;
  GemmOptions options;
  options.variant = kernels.variant;
  Tensor original(type, 21, 21);
  const std::vector<unsigned char> bytes = original.randomise().bytes();
  View packed = original;
  Weights weights;
  ASSERT_EQ(pack(side, packed, weights, options), Status::ok);
  original.fill(0);
  Context context;
  const bool left = side == Side::left;
  for (const size_t size : {1U, 3U, 8U, 50U}) {
    for (const Type other : {type, Type::f32}) {
      Product product(
          left ? ProductSpec{{type, other, other}, 21, size, 21} : ProductSpec{{other, type, other}, size, 21, 21},
          kernels.variant);
      Tensor& square = left ? product.a : product.b;
      square.restore(bytes);
      square.view.packed = &weights;
      ASSERT_EQ(gemm(context, product.a, product.b, product.c), Status::ok);
      ASSERT_TRUE(product.holds_result({}));
    }
  }
}

TEST_P(Gemm, UsesOnePackingForEverySizeOfTheOtherOperand) {
  expect_packing_to_be_reusable(GetParam(), Side::left);
  expect_packing_to_be_reusable(GetParam(), Side::right);
}

ARMLET_SUITE(GemmBlocks);

TEST_P(GemmBlocks, MatchesFloat64AcrossEveryKindOfBlock) {
  const struct {
    size_t m;
    size_t n;
    size_t k;
  } shapes[] = {{7, 18, 1025}, {1, 37, 2100},  {3, 9, 3100},  {50, 3, 1100}, {101, 19, 30}, {53, 35, 200},
                {1, 4099, 9},  {14, 1030, 20}, {1500, 2, 17}, {13, 70, 390}, {150, 130, 0}};
  for (size_t round = 0; round < (rounds(1) + 4) / 5; ++round)
    for (const auto& [m, n, k] : shapes)
      ASSERT_TRUE(random_product(m, n, k, 1, one_of({Order::row_major, Order::any})).is_right(context));
}

// Few rows on weights that are contiguous in K: the depths give short columns, deep ones, and several blocks of K.
// Terms of one sign are the worst case for the error bound.
TEST_P(GemmBlocks, MatchesFloat64OnDeepUnpackedWeights) {
  const struct { size_t m, n, k; } shapes[] = {{12, 11, 70}, {5, 13, 600}, {2, 9, 2100}, {1, 6, 8300}, {1, 3, 4096}};
  for (const auto& [m, n, k] : shapes) {
    for (const Types& types : combinations(type)) {
      Product product({types, m, n, k, 1, Order::row_major, Order::col_major}, variant);
      product.a.randomise(0, 1);
      product.b.randomise(0, 1);
      ASSERT_TRUE(product.is_right(context));
    }
  }
}

ARMLET_SUITE(SlowGemm);

// These fill the second-level cache and the buffer of partial sums, so each makes several tasks.
TEST_P(SlowGemm, MatchesFloat64OnLargeShapes) {
  EXPECT_TRUE(random_product(14, 270, 1030, 1, Order::row_major).is_right(context));
  EXPECT_TRUE(random_product(135, 21, 1030, 1, Order::any).is_right(context));
}

}  // namespace
}  // namespace test
