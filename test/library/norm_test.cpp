// instance_norm and group_norm against float64, between guard pages, on both schedules, with NaN in the padding.
#include <algorithm>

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

TEST_P(Norm, NeedsNoAlignmentBeyondTheElements) {
  for (const Layout layout : kLayouts) {
    const Normalisation norm(type, {layout, 2, 11, 37}, 0, variant);
    ASSERT_EQ(norm.run(context), Status::ok);
    std::vector<unsigned char> moved = norm.x.bytes();
    moved.insert(moved.begin(), bytes_of(type), 0);
    unsigned char* data = moved.data() + bytes_of(type);
    ASSERT_EQ(instance_norm(context, norm.shape, type, data, data, norm.options), Status::ok);
    const std::vector<unsigned char> expected = norm.y.bytes();
    EXPECT_TRUE(std::equal(expected.begin(), expected.end(), data)) << norm.describe();
  }
}

ARMLET_SUITE(NormBlocks);

// The last block of eight holds one to four channels. It is alone or follows others, and its sweeps are short or long.
TEST_P(NormBlocks, MatchesFloat64WhereHalfABlockIsPadding) {
  for (const size_t channels : {1U, 4U, 10U, 19U}) {
    for (const size_t spatial : {1U, 7U, 50U, 530U}) {
      for (const double mean : {0.0, 1.5, 40.0}) {  // which decides how the output is computed
        Normalisation norm(type, {Layout::nc8hw8, 3, channels, spatial}, 0, variant);
        norm.generate([&](size_t channel, size_t) { return mean + uniform(-1, 1) * double(1 + channel % 2); });
        norm.randomise_options();
        ASSERT_TRUE(norm.is_right(context));
      }
    }
  }
}

TEST_P(NormBlocks, MatchesFloat64AcrossEveryKindOfBlock) {
  const struct {
    size_t channels, spatial, groups;
  } shapes[] = {{2060, 3, 0}, {4110, 2, 2}, {4101, 2, 1}, {2400, 3, 800},
                {600, 21, 0}, {3, 9001, 0}, {22, 700, 2}, {1, 70001, 0}};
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
