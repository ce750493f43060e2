// instance_norm and group_norm against float64, between guard pages, on both schedules, with NaN in the padding.
#include "support/fixtures.hpp"

namespace test {
namespace {

ARMLET_SUITE(Norm);

TEST_P(Norm, MatchesFloat64ForInstances) {
  for (size_t round = 0; round < rounds(2); ++round) {
    for (const Layout layout : kLayouts) {
      Normalisation norm(type, {layout, between(1, 3), between(1, 36), between(1, one_in(4) ? 150 : 30)}, 0, variant);
      norm.randomise_options();
      ASSERT_TRUE(norm.is_right(context));
    }
  }
}

TEST_P(Norm, MatchesFloat64ForGroups) {
  for (size_t round = 0; round < rounds(2); ++round) {
    for (const Layout layout : kLayouts) {
      const size_t groups = between(1, 6);
      Normalisation norm(type, {layout, between(1, 3), groups * between(1, 10), between(1, 40)}, groups, variant);
      norm.randomise_options();
      ASSERT_TRUE(norm.is_right(context));
    }
  }
}

TEST_P(Norm, StaysInsideBuffersOfSizes1To33) {
  for (size_t size = 1; size <= 33; ++size) {
    for (const Layout layout : kLayouts) {
      for (const Guard guard : {Guard::front, Guard::back}) {
        Normalisation norm(type, {layout, 1, size, size * 10 % 33 + 1}, 0, variant, guard);
        norm.use_gamma_and_beta();
        ASSERT_TRUE(norm.is_right(context));
      }
    }
  }
}

ARMLET_SUITE(NormBlocks);

TEST_P(NormBlocks, MatchesFloat64AcrossEveryKindOfBlock) {
  const struct {
    size_t channels, spatial, groups;
  } shapes[] = {{1030, 3, 0}, {1030, 5, 2}, {1539, 2, 1}, {1200, 3, 400}, {3, 9001, 0}, {22, 700, 2}, {1, 70001, 0}};
  for (const auto& [channels, spatial, groups] : shapes) {
    for (const Layout layout : kLayouts) {
      if (channels == 1 && layout == Layout::nc8hw8) continue;  // seven eighths of it would be padding
      Normalisation norm(type, {layout, spatial < 10 ? 2U : 1U, channels, spatial}, groups, variant);
      norm.randomise_options();
      ASSERT_TRUE(norm.is_right(context));
    }
  }
}

}  // namespace
}  // namespace test
