// What a framework asks of the norms: images with strides, the epilogue, plans and shares, and clear refusals.
#include <algorithm>

#include "support/executors.hpp"
#include "support/fixtures.hpp"

namespace test {
namespace {

// Nests the axes in any order, with gaps and in either direction.
armlet_image with_random_strides(armlet_image image) {
  const size_t block = armlet::block_size(static_cast<Layout>(image.layout));
  std::pair<ptrdiff_t*, size_t> axes[] = {{&image.col_stride, image.width},
                                          {&image.row_stride, image.height},
                                          {&image.channel_stride, (image.channels + block - 1) / block},
                                          {&image.batch_stride, image.batch}};
  if (image.layout == ARMLET_NHWC) std::rotate(axes, axes + 2, axes + 3);
  if (one_in(3)) std::swap(axes[between(0, 3)], axes[between(0, 3)]);
  size_t covered = block;
  for (const auto& [stride, count] : axes) {
    if (one_in(3)) covered += between(1, 5);
    *stride = ptrdiff_t(covered) * (one_in(8) ? -1 : 1);
    covered *= count;
  }
  return image;
}

Normalisation random_norm(Type type, Variant variant, size_t most_pixels) {
  const auto kind = one_of({NormKind::instance, NormKind::instance, NormKind::group, NormKind::layer, NormKind::rms});
  const size_t groups = between(1, 12);
  const size_t channels = groups * between(1, 7);
  const size_t pixels = between(1, most_pixels);
  const NormShape shape{kLayouts[between(0, 3)], between(1, 3), channels, pixels};
  Normalisation norm = kind == NormKind::layer || kind == NormKind::rms
                           ? Normalisation(type, kind, channels, pixels, variant)
                           : Normalisation(type, shape, kind == NormKind::group ? groups : 0, variant);
  norm.randomise_options();
  if (one_in(2)) norm.randomise_epilogue();
  return norm;
}

ARMLET_SUITE(NormInAFramework);

TEST_P(NormInAFramework, TakesTheImagesOfNcnnAndMnnAndOfAConcatenation) {
  armlet_image ncnn = dense_image(type, Layout::nchw, 1, 5, 7, 7);
  ncnn.channel_stride = 56;
  armlet_image mnn = dense_image(type, Layout::nc4hw4, 2, 10, 3, 5);
  mnn.batch_stride = 15 * 4;
  mnn.channel_stride = 2 * 15 * 4;
  armlet_image slice = dense_image(type, Layout::nhwc, 2, 50, 6, 6);
  slice.channels = 19;
  for (const armlet_image& view : {ncnn, mnn, slice}) {
    const armlet_image dense =
        dense_image(type, Layout(view.layout), view.batch, view.channels, view.height, view.width);
    for (const NormCall& views :
         {NormCall{NormKind::instance, 0, view, view}, NormCall{NormKind::instance, 0, dense, view},
          NormCall{NormKind::group, 1, view, dense}}) {
      Normalisation norm(views, variant);
      norm.randomise_options();
      EXPECT_TRUE(norm.is_right(context));
    }
  }
}

TEST_P(NormInAFramework, MatchesFloat64WithAnyStrides) {
  for (size_t round = 0; round < rounds(4); ++round) {
    const size_t groups = between(1, 5);
    const armlet_image dense =
        dense_image(type, kLayouts[round % 4], between(1, 2), groups * between(1, 5), between(1, 4), between(1, 20));
    const armlet_image x = with_random_strides(dense);
    Normalisation norm(
        {one_of({NormKind::instance, NormKind::group}), groups, x, one_in(2) ? x : with_random_strides(dense)},
        variant);
    norm.randomise_options();
    if (one_in(3)) norm.randomise_epilogue();
    ASSERT_TRUE(norm.is_right(context));
  }
}

TEST_P(NormInAFramework, FusesAnyEpilogue) {
  for (size_t round = 0; round < rounds(2); ++round) {
    // The first four are more than the staging buffer holds.
    const NormShape shape{kLayouts[round % 4], 1, round < 4 ? 3 : between(1, 40), round < 4 ? 3075 : between(1, 120)};
    Normalisation norm(type, shape, 0, variant);
    norm.randomise_options();
    norm.randomise_epilogue();
    if (round < 4) norm.use_residual();
    ASSERT_TRUE(norm.is_right(context));
  }
}

TEST_P(NormInAFramework, AddsToTheOutputItself) {
  for (const NormKind kind : {NormKind::instance, NormKind::layer}) {
    Normalisation norm({kind, 0, dense_rows(type, 3, 38), dense_rows(type, 3, 38)}, variant);
    norm.generate([](size_t, size_t pixel) { return pixel % 2 == 0 ? 9 : 1; });
    norm.y.fill(10);
    norm.options.clamp_min = 0;
    norm.options.residual = as_input(kind, norm.y.image);
    norm.options.residual_last = true;
    ASSERT_EQ(normalise(context, norm.call(), norm.options), Status::ok);
    EXPECT_TRUE(all_near(norm.y.values(), {11, 10}, 1e-5));
  }
}

TEST_P(NormInAFramework, APlanGivesTheBitsOfOneCallInTheScratchThatItAsksFor) {
  for (size_t round = 0; round < rounds(2); ++round) {
    const Normalisation norm = random_norm(type, variant, 100);
    ASSERT_EQ(norm.run(context), Status::ok);
    const std::vector<unsigned char> expected = norm.y.bytes();
    NormCall without_data = norm.call();
    without_data.x.data = nullptr;
    without_data.y.data = nullptr;
    NormPlan prepared;
    ASSERT_EQ(prepare(prepared, without_data, norm.options), Status::ok);
    const NormPlan plan = prepared;
    prepared = {};
    const GuardedMemory scratch(plan.scratch_size());
    Context own;
    own.use_scratch(scratch.data(), scratch.size());
    norm.reset();
    ASSERT_EQ(run_plan(own, plan, norm.data()), Status::ok);
    ASSERT_EQ(norm.y.bytes(), expected) << norm.describe();
  }
}

TEST_P(NormInAFramework, SharesInAnyOrderGiveTheBitsOfOneCall) {
  for (size_t round = 0; round < rounds(2); ++round) {
    const Normalisation norm = random_norm(type, variant, 100);
    ASSERT_EQ(norm.run(context), Status::ok);
    const std::vector<unsigned char> expected = norm.y.bytes();
    const size_t count = one_of({2U, 3U, 7U, 100U});
    norm.reset();
    for (size_t index = count; index-- > 0;) {
      ASSERT_EQ(normalise(context, norm.call(), norm.options, {index, count}), Status::ok);
    }
    ASSERT_EQ(norm.y.bytes(), expected) << count << " shares" << norm.describe();
  }
}

TEST_P(NormInAFramework, EachShareDoesItsPartOfTheChannels) {
  for (const Layout layout : kLayouts) {
    const Normalisation norm(type, {layout, 1, 128, 9}, 0, variant);
    norm.reset();
    ASSERT_EQ(normalise(context, norm.call(), norm.options, {1, 4}), Status::ok);
    for (size_t channel = 0; channel < 128; ++channel) {
      EXPECT_EQ(near(norm.output(channel)[0], kNan, 0), channel / 32 != 1) << channel << norm.describe();
    }
  }
}

TEST_P(NormInAFramework, APlanNamesTheWayThatAShapeTakes) {
  const auto kernel_for = [&](const Normalisation& norm) {
    NormPlan plan;
    EXPECT_EQ(prepare(plan, norm.call(), norm.options), Status::ok);
    return std::string(plan.kernel());
  };
  const std::string arithmetic = variant == Variant::neon_fp16 || variant == Variant::neon_fhm ? "halves" : "floats";
  for (const Layout layout : kLayouts) {
    const std::string way = layout == Layout::nhwc ? "down, " : "along, ";
    Normalisation norm(type, {layout, 1, 16, 49}, 0, variant);
    norm.options.clamp_min = 0;
    EXPECT_EQ(kernel_for(norm), way + arithmetic);
    norm.options.activation = Activation::silu;
    EXPECT_EQ(kernel_for(norm), way + "staged");
  }
  EXPECT_EQ(kernel_for({type, {Layout::nchw, 1, 16, 7}, 0, variant}), "down, " + arithmetic);
  for (const NormKind kind : kRowNorms) {
    Normalisation norm(type, kind, 2, 64, variant);
    norm.use_gamma_and_beta();
    EXPECT_EQ(kernel_for(norm), "rows, floats");
    if (type != Type::f32) norm.use_16_bit_parameters();
    EXPECT_EQ(kernel_for(norm), "rows, " + arithmetic);
    norm.use_residual();
    EXPECT_EQ(kernel_for(norm), "rows, staged");
    EXPECT_EQ(kernel_for({type, kind, 2, 3, variant}), "rows, float64");
  }
}

class ThreadedNorm : public Seeded {};

TEST_F(ThreadedNorm, WorkersAndTheCallersOwnThreadsGiveTheBitsOfOneThread) {
  Threads threads(3);
  Context shared(threads.executor());
  std::vector<Normalisation> norms;
  norms.emplace_back(Type::f32, NormKind::layer, 130, 700, Variant::automatic);
  norms.emplace_back(Type::f16, NormKind::rms, 130, 700, Variant::automatic);
  norms.emplace_back(Type::f32, NormShape{Layout::nhwc, 1, 3, 40001}, 0, Variant::automatic);
  norms.emplace_back(Type::f16, NormShape{Layout::nc8hw8, 1, 3, 40001}, 0, Variant::automatic);
  norms.emplace_back(Type::bf16, NormShape{Layout::nhwc, 1, 96, 1000}, 4, Variant::automatic);
  for (Normalisation& norm : norms) {
    norm.randomise_options();
    norm.randomise_epilogue();
    ASSERT_EQ(norm.run(context), Status::ok);
    const std::vector<unsigned char> expected = norm.y.bytes();
    const size_t steps_before = threads.steps;
    ASSERT_EQ(norm.run(shared), Status::ok);
    EXPECT_GT(threads.steps, steps_before) << norm.describe();
    EXPECT_EQ(norm.y.bytes(), expected) << norm.describe();

    NormPlan plan;
    ASSERT_EQ(prepare(plan, norm.call(), norm.options), Status::ok);
    norm.reset();
    threads.for_each(3, [&](size_t index) {
      Context own;
      EXPECT_EQ(run_plan(own, plan, norm.data(), {index, 3}), Status::ok);
    });
    EXPECT_EQ(norm.y.bytes(), expected) << norm.describe();
  }
}

// Everything lies in read-only memory, so a refusal that writes is a crash.
class RefusedNorm : public Seeded {
 protected:
  RefusedNorm() { memory.memory.make_read_only(); }

  [[nodiscard]] armlet_image at(size_t offset) const {
    armlet_image view = dense_rows(Type::f16, 4, 10);
    view.data = static_cast<const uint16_t*>(memory.view.data) + offset;
    return view;
  }
  Status status_of(NormKind kind, const armlet_image& y, const NormOptions& options = {}, Share share = {}) {
    return normalise(context, {kind, 0, at(0), y}, options, share);
  }

  const Tensor memory{Type::f16, 1, 1000};
};

TEST_F(RefusedNorm, AnOutputOfAnotherShapeOrOneThatOverlaps) {
  for (const NormKind kind : {NormKind::instance, NormKind::layer, NormKind::rms}) {
    armlet_image y = at(100);
    y.width = 9;
    EXPECT_EQ(status_of(kind, y), Status::output_shape_differs);
    y = at(100);
    y.channel_stride = 9;
    EXPECT_EQ(status_of(kind, y), Status::output_overlaps_itself);
    y = at(0);
    y.channel_stride = 11;
    EXPECT_EQ(status_of(kind, y), Status::output_overlaps_input);
    EXPECT_EQ(status_of(kind, at(39)), Status::output_overlaps_input);
    EXPECT_EQ(status_of(kind, at(100), {}, {2, 2}), Status::invalid_share);
  }
}

TEST_F(RefusedNorm, ALayoutThatDiffersOrRowsWithGaps) {
  armlet_image y = at(100);
  y.layout = ARMLET_NHWC;
  EXPECT_EQ(status_of(NormKind::instance, y), Status::unsupported_layout);
  y = at(100);
  y.col_stride = 4;
  y.channel_stride = 1;
  EXPECT_EQ(status_of(NormKind::layer, y), Status::unsupported_layout);
}

TEST_F(RefusedNorm, AResidualThatDoesNotFit) {
  for (const NormKind kind : {NormKind::instance, NormKind::layer}) {
    const auto status_with = [&](const armlet_image& residual, NormKind given_as) {
      NormOptions options;
      options.residual = as_input(given_as, residual);
      return status_of(kind, at(100), options);
    };
    armlet_image residual = at(200);
    EXPECT_EQ(status_with(residual, kind == NormKind::layer ? NormKind::instance : NormKind::layer),
              Status::invalid_option);
    EXPECT_EQ(status_with(at(101), kind), Status::output_overlaps_input);
    residual.data = nullptr;
    EXPECT_EQ(status_with(residual, kind), Status::null_data);
    residual.channels = 3;
    EXPECT_EQ(status_with(residual, kind), Status::residual_shape_differs);
    residual.type = ARMLET_BF16;
    EXPECT_EQ(status_with(residual, kind), Status::unsupported_type);
  }
}

TEST_F(RefusedNorm, ParametersOfAnotherTypeOrGivenTwice) {
  const float floats[10] = {};
  NormOptions options;
  options.gamma16 = as_values16(Type::bf16, at(200).data);
  EXPECT_EQ(status_of(NormKind::instance, at(100), options), Status::unsupported_type);
  options.gamma16 = as_values16(Type::f16, at(139).data);
  EXPECT_EQ(status_of(NormKind::rms, at(100), options), Status::output_overlaps_input);
  options.gamma = floats;
  EXPECT_EQ(status_of(NormKind::rms, at(100), options), Status::invalid_option);
}

TEST_F(RefusedNorm, ASumWithoutASkipOrOneThatWouldOverwriteAnInput) {
  constexpr NormKind kKind = NormKind::layer;
  NormOptions options;
  options.sum.given = as_input(kKind, at(300));
  EXPECT_EQ(status_of(kKind, at(100), options), Status::invalid_option);
  options.skip.given = as_input(kKind, at(301));
  EXPECT_EQ(status_of(NormKind::instance, at(100), options), Status::invalid_option);
  EXPECT_EQ(status_of(kKind, at(100), options), Status::output_overlaps_input);
  options.skip.given = as_input(kKind, at(200));
  options.residual = as_input(kKind, at(300));
  EXPECT_EQ(status_of(kKind, at(100), options), Status::output_overlaps_input);
  options.sum = {};
  EXPECT_EQ(status_of(kKind, at(300), options), Status::output_overlaps_input);
}

TEST_F(RefusedNorm, APlanThatIsEmptyOrRunsOnBadPointers) {
  const auto pointer = [&](size_t offset) { return const_cast<void*>(at(offset).data); };
  for (const NormKind kind : {NormKind::instance, NormKind::rms}) {
    NormPlan plan;
    EXPECT_EQ(run_plan(context, plan, {pointer(0), pointer(100)}), Status::plan_empty);
    ASSERT_EQ(prepare(plan, {kind, 0, at(0), at(100)}), Status::ok);
    EXPECT_EQ(run_plan(context, plan, {nullptr, pointer(100)}), Status::null_data);
    EXPECT_EQ(run_plan(context, plan, {pointer(0), nullptr}), Status::null_data);
    EXPECT_EQ(run_plan(context, plan, {pointer(1), pointer(0)}), Status::output_overlaps_input);
  }
}

}  // namespace
}  // namespace test
