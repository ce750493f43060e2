// layer_norm and rms_norm against float64, between guard pages and on both schedules.
#include "support/fixtures.hpp"

namespace test {
namespace {

ARMLET_SUITE(RowNorm);

TEST_P(RowNorm, MatchesFloat64WithAnyRowStrides) {
  for (size_t round = 0; round < rounds(4); ++round) {
    const armlet_image dense = dense_rows(type, between(1, one_in(4) ? 70 : 6), between(1, one_in(4) ? 200 : 50));
    NormCall views{kRowNorms[round % 2], 0, dense, dense};
    views.x.channel_stride = (dense.channel_stride + ptrdiff_t(between(0, 9))) * one_of({1, 1, -1, 0});
    views.y.channel_stride = (dense.channel_stride + ptrdiff_t(between(0, 9))) * one_of({1, 1, -1});
    Normalisation norm(views, variant);
    norm.randomise_options();
    if (one_in(2)) norm.randomise_epilogue();
    ASSERT_TRUE(norm.is_right(context));
  }
}

TEST_P(RowNorm, StaysInsideRowsOfLengths1To41) {
  for (size_t cols = 1; cols <= 41; ++cols) {
    for (const NormKind kind : kRowNorms) {
      Normalisation norm(type, kind, 2, cols, variant, cols % 3 == 0 ? Guard::front : Guard::back);
      norm.use_gamma_and_beta();
      if (type != Type::f32 && one_in(2)) norm.use_16_bit_parameters();
      norm.in_place = one_in(2);
      ASSERT_TRUE(norm.is_right(context));
    }
  }
}

TEST_P(RowNorm, TakesRowsLongerThanOneJob) {
  for (const NormKind kind : kRowNorms) {
    for (const bool is_staged : {false, true}) {
      Normalisation norm(type, kind, is_staged ? 1 : 2, 16385 + between(0, 3), variant);
      norm.use_gamma_and_beta();
      if (type != Type::f32) norm.use_16_bit_parameters();
      if (is_staged) norm.use_residual();
      norm.in_place = true;
      ASSERT_EQ(norm.run(context), Status::ok);
      ASSERT_TRUE(norm.holds_result());
    }
  }
}

TEST_P(RowNorm, GivesARowTheSameBitsAmongAnyOthers) {
  for (const NormKind kind : kRowNorms) {
    Normalisation norm(type, kind, 37, 77, variant);
    norm.randomise_options();
    ASSERT_EQ(norm.run(context), Status::ok);
    const std::vector<unsigned char> together = norm.y.bytes();
    norm.reset();
    NormCall call = norm.call();
    call.x.channels = 1;
    call.y.channels = 1;
    for (size_t row = 0; row < 37; ++row) {
      ASSERT_EQ(normalise(context, call, norm.options), Status::ok);
      for (armlet_image* view : {&call.x, &call.y})
        view->data = static_cast<const char*>(view->data) + 77 * bytes_of(type);
    }
    EXPECT_EQ(norm.y.bytes(), together) << norm.describe();
  }
}

// A transformer block keeps its running sum in one buffer.
TEST_P(RowNorm, WritesTheSumOverTheSkipOrOverX) {
  for (const NormKind kind : kRowNorms) {
    for (const bool is_over_x : {false, true}) {
      Normalisation norm(type, kind, 3, 36, variant);
      ImageTensor skip(norm.x.image, Guard::either);
      norm.generate([](size_t, size_t col) { return col % 2 == 0 ? 5 : 1; });
      skip.fill(-3);
      const ImageTensor& sum = is_over_x ? norm.x : skip;
      norm.options.skip.given = as_input(kind, skip.image);
      norm.options.sum.given = as_input(kind, sum.image);
      ASSERT_EQ(norm.run(context), Status::ok);
      EXPECT_TRUE(all_near(sum.values(), {2, -2}));
      EXPECT_TRUE(all_near(norm.y.values(), {1, -1}, 1e-5));
    }
  }
}

}  // namespace
}  // namespace test
