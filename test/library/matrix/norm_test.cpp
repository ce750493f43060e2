// The fewest norms that run every norm kernel, on both schedules. gemm_test.cpp says what this folder is for.
#include "../support/fixtures.hpp"

namespace test {
namespace {

ARMLET_SUITE(EveryNormKernel);

// Several steps of any kernel, and then whole vectors and a ragged one.
constexpr size_t kLengthForEveryLoop = 111;

// 35 channels are whole strips and a narrow one, and end in a sparse block.
TEST_P(EveryNormKernel, OfImagesIsRight) {
  for (const Layout layout : kLayouts) {
    for (const bool is_staged : {false, true}) {
      Normalisation norm(type, {layout, 1, is_staged ? 12U : 35U, kLengthForEveryLoop}, is_staged ? 2 : 0, variant);
      norm.randomise_options();
      if (is_staged) norm.use_residual();
      if (is_staged && type != Type::f32) norm.use_16_bit_parameters();
      ASSERT_TRUE(norm.is_right(context));
    }
  }
}

TEST_P(EveryNormKernel, OfRowsIsRight) {
  for (const NormKind kind : kRowNorms) {
    Normalisation norm(type, kind, 3, kLengthForEveryLoop, variant);
    norm.options.gamma = norm.gamma.floats();
    ASSERT_TRUE(norm.is_right(context));

    Normalisation narrow(type, kind, 3, kLengthForEveryLoop, variant);
    if (type != Type::f32) narrow.use_16_bit_parameters();
    narrow.options.beta16 = {};
    narrow.use_skip(true);
    ASSERT_TRUE(narrow.is_right(context));
    narrow.use_residual();
    ASSERT_TRUE(narrow.is_right(context));
  }
}

}  // namespace
}  // namespace test
