// Which kernel and which path a shape takes. These are only the choices that a user is promised, and none of the
// thresholds that tuning may move.
#include "../../dispatch/gemm/decisions.hpp"
#include "../../dispatch/runtime/plans.hpp"
#include "support/fixtures.hpp"

namespace test {
namespace {

using armlet::detail::Form, armlet::detail::PathOfB, armlet::detail::PathOfC;

struct Path {
  explicit Path(const Product& product) {
    GemmPlan plan;
    EXPECT_EQ(product.call().prepare(plan), Status::ok);
    kernel = plan.kernel();
    if (!plan.empty()) decisions = armlet::detail::decisions_in<armlet::detail::GemmDecisions>(plan);
  }

  std::string kernel;
  armlet::detail::GemmDecisions decisions{};
};

class Shapes : public OnVariant {
 protected:
  // 64 rows on packed weights.
  [[nodiscard]] Product layer(const Types& types, size_t m = 64) const {
    ProductSpec spec{types, m, 64, 64};
    spec.packing = Packing::right;
    return {spec, variant};
  }

  // The kernel for many rows of the type by itself.
  [[nodiscard]] std::string own_kernel(Accumulate sums) const {
    const bool has_half_sums = variant == Variant::neon_fp16 || variant == Variant::neon_fhm;
    if (has_half_sums && sums == Accumulate::f16) return "fmla";
    if (variant == Variant::neon_fhm) return "fmlal";
    if (variant == Variant::bf16_bfdot) return "bfdot";
    return variant == Variant::bf16_bfmmla ? "bfmmla" : "float";
  }
};

ARMLET_SUITE_OF(Paths, Shapes, Type::f32, Type::f16, Type::bf16);

TEST_P(Paths, ALayerTakesItsVariantsOwnInstruction) {
  for (const Accumulate sums : {Accumulate::f32, Accumulate::f16}) {
    for (const Packing packing : {Packing::none, Packing::right, Packing::left}) {
      Product product = layer({type, type, type});
      product.spec.packing = packing;
      product.options.accumulate = sums;
      EXPECT_EQ(Path(product).kernel, own_kernel(sums)) << product.describe();
    }
  }
}

TEST_P(Paths, FloatActivationsTakeThatInstructionOnlyIfTheyMayBeRounded) {
  for (const Accumulate sums : {Accumulate::f32, Accumulate::f16}) {
    Product product = layer({Type::f32, type, Type::f32});
    product.options.accumulate = sums;
    EXPECT_EQ(Path(product).kernel, "float");
    product.options.activations = Activations::rounded;
    // FMLAL is no faster than float arithmetic, so it is not worth the loss.
    EXPECT_EQ(Path(product).kernel, own_kernel(sums) == "fmlal" ? "float" : own_kernel(sums));
  }
}

TEST_P(Paths, PackedWeightsAreNeverRounded) {
  Product product = layer({type, Type::f32, Type::f32});
  product.options.activations = Activations::rounded;
  product.options.accumulate = Accumulate::f16;
  EXPECT_EQ(Path(product).kernel, "float");
}

TEST_P(Paths, ALayerWithABiasAndReluGoesStraightFromItsTilesToC) {
  for (const size_t m : {1U, 64U}) {
    Product product = layer({type, type, type}, m);
    product.use_biases();
    product.options.clamp_min = 0;
    const Path path(product);
    EXPECT_NE(path.decisions.selection.path_of_c, PathOfC::finished);
    EXPECT_TRUE(path.decisions.selection.kernel_adds_biases);
    if (path.decisions.selection.kernel->b != type) continue;  // it has to widen
    EXPECT_EQ(path.decisions.selection.path_of_b, PathOfB::packed);
    EXPECT_EQ(path.decisions.selection.path_of_c, PathOfC::direct);
  }
}

TEST_P(Paths, AnActivationOrAResidualKeepsTheKernel) {
  Product product = layer({type, type, type});
  product.options.activation = Activation::gelu;
  product.use_residual(Order::row_major);
  const Path path(product);
  EXPECT_EQ(path.kernel, own_kernel(Accumulate::f32));
  EXPECT_EQ(path.decisions.selection.path_of_c, PathOfC::finished);
}

TEST_P(Paths, AColumnMajorProductIsTransposedAndNotCopied) {
  constexpr Order kCols = Order::col_major;
  const Path path(Product({{type, type, type}, 64, 32, 16, 1, kCols, kCols, kCols}, variant));
  EXPECT_TRUE(path.decisions.product.is_transposed);
  EXPECT_EQ(path.decisions.product.c.col_stride, 1);
  EXPECT_EQ(path.decisions.product.a.col_stride, 1);
}

// The portable kernels beside NEON are only the smallest set that serves every product.
TEST_P(Paths, AVectorByUnpackedWeightsReadsThemWhereTheyAre) {
  if (variant == Variant::portable && built(Variant::neon, type)) return;
  const Types types{type, type, type};
  const Product vector_first({types, 1, 256, 256, 1, Order::row_major, Order::col_major}, variant);
  const Product weights_first({types, 256, 1, 256}, variant);
  for (const Product* product : {&vector_first, &weights_first}) {
    const Path path(*product);
    EXPECT_EQ(path.decisions.selection.kernel->form, Form::dot_products) << product->describe();
    EXPECT_EQ(path.decisions.selection.path_of_b, PathOfB::in_place) << product->describe();
  }
}

}  // namespace
}  // namespace test
