// The fewest norms that run every norm kernel, on both schedules. gemm_test.cpp says what this folder is for.
#include "../support/fixtures.hpp"

namespace test {
namespace {

ARMLET_SUITE(EveryNormKernel);

// With an activation, the results pass through floats in scratch, which other kernels write.
constexpr Activation kDirectAndStaged[] = {Activation::none, Activation::silu};

TEST_P(EveryNormKernel, OfImagesIsRight) {
  for (const Layout layout : kLayouts) {
    for (const Activation activation : kDirectAndStaged) {
      Normalisation norm(type, {layout, 1, 22, 77}, one_of({0U, 2U}), variant);
      if (one_in(2)) norm.randomise_options();
      norm.options.activation = activation;
      ASSERT_TRUE(norm.is_right(context));
    }
  }
}

TEST_P(EveryNormKernel, OfRowsIsRight) {
  for (const NormKind kind : kRowNorms) {
    for (const Activation activation : kDirectAndStaged) {
      Normalisation norm(type, kind, 3, 151, variant);
      norm.options.activation = activation;
      ASSERT_TRUE(norm.is_right(context));
      norm.use_gamma_and_beta();
      norm.use_skip(true);
      ASSERT_TRUE(norm.is_right(context));
    }
  }
}

}  // namespace
}  // namespace test
