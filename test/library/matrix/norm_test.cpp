// The fewest norms that run every norm kernel, on both schedules. gemm_test.cpp says what this folder is for.
#include "../support/fixtures.hpp"

namespace test {
namespace {

ARMLET_SUITE(EveryNormKernel);

TEST_P(EveryNormKernel, IsRight) {
  for (const Layout layout : kLayouts) {
    for (const size_t groups : {0U, 2U}) {
      Normalisation norm(type, {layout, 1, 22, 77}, groups, variant);
      if (groups != 0) norm.randomise_options();
      ASSERT_TRUE(norm.is_right(context));
    }
  }
}

}  // namespace
}  // namespace test
