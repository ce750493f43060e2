// A filter's stored bytes, the scratch that its plans need, and what convolution refuses.
#include <algorithm>
#include <cstring>

#include "support/convolution.hpp"

namespace test {
namespace {

ARMLET_CONV_SUITE(Filters);

// One for each form, with and without panels, and two with Winograd's weights.
const ConvSpec kEveryForm[] = {same_padding(2, 3, 4, 10, 2, 1, 2), same_padding(3, 3, 6, 4, 3, 2, 2),
                               same_padding(2, 3, 4, 6, 3, 1, 2),  same_padding(2, 3, 9, 9, 3, 1, 9),
                               same_padding(1, 1, 8, 9, 3),        same_padding(1, 1, 8, 2, 5)};

std::vector<unsigned char> bytes_of_filter(const AnyFilter& filter) {
  return bytes_in(filter.state().stored, filter.state().stored_bytes);
}

TEST_P(Filters, WorkFromTheCallersReadOnlyMemory) {
  for (const ConvSpec& spec : kEveryForm) {
    Convolution conv = with_random_options(spec);
    ASSERT_EQ(conv.run(), Status::ok);
    const std::vector<unsigned char> expected = conv.y.bytes();
    const GuardedMemory memory((packed_filter_size(type, spec.filter, conv.packing) + 3) / 4 * 4);
    ASSERT_EQ(pack_filter_into(type, memory.data(), memory.size(), spec.filter, conv.weights, conv.packing),
              Status::ok);
    memory.make_read_only();
    AnyFilter opened(type);
    ASSERT_EQ(open_filter(memory.data(), memory.size(), opened, conv.packing), Status::ok);
    EXPECT_EQ(bytes_of_filter(opened), bytes_of_filter(conv.filter));
    conv.reset();
    ASSERT_EQ(conv2d(context, conv.x.image, opened, conv.y.image, conv.options), Status::ok);
    EXPECT_EQ(conv.y.bytes(), expected);
  }
}

TEST_P(Filters, FromAnotherDeviceOpenOrAreRepackedWithoutLoss) {
  for (const ConvSpec& spec : kEveryForm) {
    Convolution conv(type, spec, variant);
    ASSERT_EQ(conv.prepare(), Status::ok);
    AnyFilter foreign(type);
    const FilterOptions other{conv.packing.order, Accumulate::f16, one_of({Variant::portable, Variant::automatic})};
    ASSERT_EQ(pack_filter(spec.filter, conv.weights, foreign, other), Status::ok);
    const armlet::state::Filter& stored = foreign.state();
    AnyFilter filter(type);
    ASSERT_EQ(repack_filter(stored.stored, stored.stored_bytes, filter, conv.packing), Status::ok);
    EXPECT_EQ(bytes_of_filter(filter), bytes_of_filter(conv.filter));

    const Status opened = open_filter(stored.stored, stored.stored_bytes, filter, conv.packing);
    if (opened == Status::packed_needs_repack) continue;
    ASSERT_EQ(opened, Status::ok);
    ASSERT_EQ(conv2d(context, conv.x.image, filter, conv.y.image, conv.options), Status::ok);
    EXPECT_TRUE(conv.holds_result());
  }
}

TEST_P(Filters, NarrowFloatWeights) {
  Convolution conv(type, same_padding(1, 1, 8, 9, 3), variant);
  Tensor floats(Type::f32, 9, 72);
  const std::vector<double> values = floats.randomise().values();
  conv.weights.generate([&](size_t index) { return values[index]; });
  ASSERT_EQ(conv.prepare(), Status::ok);
  AnyFilter narrowed(type);
  ASSERT_EQ(pack_filter(conv.spec.filter, floats, narrowed, conv.packing), Status::ok);
  EXPECT_EQ(bytes_of_filter(narrowed), bytes_of_filter(conv.filter));
}

TEST_P(Filters, KeepTheDirectFormAloneWhenAsked) {
  Convolution conv(type, same_padding(12, 12, 16, 32, 3), variant);
  conv.packing.direct_only = true;
  ASSERT_EQ(conv.prepare(), Status::ok);
  EXPECT_EQ(conv.algorithm(), "windows");
  EXPECT_EQ(conv.filter.state().stored_bytes, 128 + conv.weights.size() * bytes_of(type));
}

TEST(Filter, ScratchSizeBoundsEveryPlan) {
  seed_random("Filter");
  for (const FilterShape& shape : {FilterShape{8, 1024, 3, 3},
                                   {64, 1024, 3, 3},
                                   {72, 64, 3, 3},
                                   {4, 1024, 12, 12},
                                   {3, 32, 9, 9},
                                   {300, 512, 3, 3},
                                   {70, 64, 12, 12},
                                   {5, 20000, 3, 3},
                                   {2, 20000, 3, 3, 1, 2, 2},
                                   {4, 1100, 2, 33},
                                   {9000, 3, 3, 3},
                                   {300, 600, 3, 3, 1, 2, 2},
                                   {5, 1, 1, 30000},
                                   {300, 300, 256, 1, 300, 2, 2},
                                   {300, 300, 16, 16, 300, 3, 3},
                                   {20000, 20000, 3, 3, 20000}}) {
    const Type type = kTypes[between(0, 2)];
    const size_t count = shape.out_channels * shape.in_channels / shape.groups * shape.height * shape.width;
    const std::vector<float> zeros(count);
    AnyFilter filter(type);
    ASSERT_EQ(pack_filter(shape, {type, const_cast<float*>(zeros.data()), 1, count, 0, 1}, filter), Status::ok);
    for (const Layout layout : kLayouts) {
      const bool is_large = std::max(shape.in_channels, shape.out_channels) < 100;
      const bool is_small = layout == Layout::nc8hw8;  // few squares take more channels at a time
      const size_t more = is_small ? 11 : (is_large ? 1900 : 100);
      const ConvSpec spec{shape, shape.height + more / 2, shape.width + more, {}, 1, layout, layout};
      ConvOptions options;
      if (one_in(2)) options.activation = Activation::silu;
      ConvPlan plan;
      ASSERT_EQ(prepare(plan, spec.x(type), filter, spec.y(type), options), Status::ok);
      EXPECT_LE(plan.scratch_size(3), scratch_size(3)) << plan.kernel() << " to " << shape.out_channels;
    }
  }
}

class BadConv : public Seeded {
 protected:
  // The call is refused, and y keeps its bytes.
  void expect(Status refusal, const armlet_image& x, const armlet_image& y, const ConvOptions& options) {
    const std::vector<unsigned char> before = conv.y.bytes();
    EXPECT_EQ(conv2d(context, x, conv.filter, y, options), refusal);
    EXPECT_EQ(conv.y.bytes(), before);
  }
  void expect_of_size(Status refusal, size_t side, const Padding& padding) {
    armlet_image x = conv.x.image;
    x.height = x.width = side;
    expect(refusal, x, conv.y.image, {padding});
  }
  void SetUp() override { ASSERT_EQ(conv.prepare(), Status::ok); }

  Convolution conv{Type::f32, same_padding(4, 4, 2, 2, 3), Variant::automatic};
};

TEST_F(BadConv, RefusesAKernelLargerThanThePaddedInput) {
  expect_of_size(Status::kernel_exceeds_input, 2, {});
  conv.spec.filter.dilation_y = conv.spec.filter.dilation_x = 2;
  ASSERT_EQ(pack_filter(conv.spec.filter, conv.weights, conv.filter), Status::ok);
  expect_of_size(Status::kernel_exceeds_input, 4, {});
}

TEST_F(BadConv, RefusesPaddingThatTheInputCannotSupply) {
  expect_of_size(Status::padding_exceeds_input, 2, {2, 2, 2, 2, PaddingMode::reflect});
  expect_of_size(Status::padding_exceeds_input, 0, {3, 3, 3, 3, PaddingMode::repeat});
  expect_of_size(Status::size_overflow, 4, {SIZE_MAX, 1, 3, 1});
  expect_of_size(Status::invalid_option, 4, {1, 1, 1, 1, static_cast<PaddingMode>(3)});
}

TEST_F(BadConv, RefusesImagesOfOtherSizes) {
  for (size_t armlet_image::*size :
       {&armlet_image::batch, &armlet_image::channels, &armlet_image::height, &armlet_image::width}) {
    armlet_image y = conv.y.image;
    --(y.*size);
    expect(Status::output_shape_differs, conv.x.image, y, conv.options);
    ConvOptions options = conv.options;
    options.residual.image = y;
    options.residual.is_given = true;
    expect(Status::residual_shape_differs, conv.x.image, conv.y.image, options);
  }
  armlet_image x = conv.x.image;
  x.channels = 1;
  expect(Status::input_channels_differ, x, conv.y.image, conv.options);
}

TEST_F(BadConv, RefusesMemoryThatIsMissingOrOverlaps) {
  expect(Status::null_data, conv.spec.x(Type::f32), conv.y.image, conv.options);
  expect(Status::null_data, conv.x.image, conv.spec.y(Type::f32), conv.options);
  expect(Status::output_overlaps_input, conv.y.image, conv.y.image, conv.options);
  armlet_image y = conv.y.image;
  y.row_stride = 2;
  expect(Status::output_overlaps_itself, conv.x.image, y, conv.options);
  y.row_stride = PTRDIFF_MAX;
  expect(Status::size_overflow, conv.x.image, y, conv.options);
  ConvOptions options = conv.options;
  options.bias = conv.y.floats();
  expect(Status::output_overlaps_input, conv.x.image, conv.y.image, options);
  options = conv.options;
  options.residual.image = conv.y.image;
  options.residual.image.row_stride = 0;
  options.residual.is_given = true;
  expect(Status::output_overlaps_input, conv.x.image, conv.y.image, options);
  EXPECT_EQ(run_plan(context, conv.plan, conv.data(), {1, 1}), Status::invalid_share);
  EXPECT_EQ(run_plan(context, ConvPlan{}, conv.data()), Status::plan_empty);
  conv.filter = AnyFilter(Type::f32);
  expect(Status::filter_empty, conv.x.image, conv.y.image, conv.options);
}

TEST_F(BadConv, RefusesImpossibleFiltersAndKeepsTheEarlierOne) {
  const std::vector<unsigned char> before = bytes_of_filter(conv.filter);
  const auto pack = [&](const FilterShape& shape) { return pack_filter(shape, conv.weights, conv.filter); };
  EXPECT_EQ(pack({0, 2, 3, 3}), Status::invalid_filter_shape);
  EXPECT_EQ(pack({2, 2, 3, 3, 1, 0}), Status::invalid_filter_shape);
  EXPECT_EQ(pack({2, 2, 3, 3, 0}), Status::invalid_groups);
  EXPECT_EQ(pack({3, 2, 3, 3, 2}), Status::invalid_groups);
  EXPECT_EQ(pack({1 << 20, 1 << 20, 1 << 20, 1 << 20}), Status::size_overflow);
  EXPECT_EQ(pack_filter(conv.spec.filter, {Type::f32, nullptr, 0, 0, 0, 0}, conv.filter), Status::null_data);
  EXPECT_EQ(bytes_of_filter(conv.filter), before);
  std::vector<unsigned char> memory(before.size() + 1);
  EXPECT_EQ(pack_filter_into(Type::f32, memory.data(), before.size() - 1, conv.spec.filter, conv.weights),
            Status::memory_too_small);
  EXPECT_EQ(pack_filter_into(Type::f32, memory.data() + 1, before.size(), conv.spec.filter, conv.weights),
            Status::memory_misaligned);
}

TEST_F(BadConv, RefusesStoredBytesThatAreCutShortOrDamaged) {
  const Tensor weights = Tensor(Type::f32, 8, 72).fill(1);
  ASSERT_EQ(pack_filter({8, 8, 3, 3}, weights, conv.filter), Status::ok);
  const std::vector<unsigned char> sound = bytes_of_filter(conv.filter);
  const auto winograd = size_t(conv.filter.state().winograd.stored - conv.filter.state().stored);
  AnyFilter filter(Type::f32);
  for (const size_t bytes : {size_t{0}, size_t{63}, size_t{100}, winograd - 1, winograd + 63, sound.size() - 1}) {
    EXPECT_EQ(open_filter(sound.data(), bytes, filter), Status::packed_truncated) << bytes;
  }
  for (const size_t header : {size_t{0}, size_t{64}, winograd}) {
    for (size_t at = header; at < header + 64; ++at) {
      std::vector<unsigned char> damaged = sound;
      damaged[at] ^= 1;
      ASSERT_EQ(open_filter(damaged.data(), damaged.size(), filter), Status::packed_damaged) << at;
    }
  }
  // Each header is sound, but they belong to different filters.
  ASSERT_EQ(pack_filter({8, 4, 3, 3}, weights, conv.filter), Status::ok);
  std::vector<unsigned char> mixed = sound;
  std::memcpy(mixed.data(), conv.filter.state().stored, 64);
  EXPECT_EQ(open_filter(mixed.data(), mixed.size(), filter), Status::packed_damaged);
  AnyFilter halves(Type::f16);
  EXPECT_EQ(open_filter(sound.data(), sound.size(), halves), Status::unsupported_type);
  EXPECT_TRUE(filter.state().empty());
}

// The bytes of version 1, written out from docs/packed-weights.md: a 1x2 kernel of 1 and 10, in the folded form.
TEST(Filter, OfTheFirstStoredVersionStaysReadable) {
  const uint32_t stored[] = {0x6C6D7261, 0x46437465, 1,          0,          1,     1, 1, 2, 1, 1, 1, 1,  1, 0, 0,
                             0x77698464, 0x6C6D7261, 0x57507465, 1,          0x100, 1, 0, 1, 0, 2, 0, 16, 4, 1, 8,
                             64,         0xD97D573A, 0x3F800000, 0x41200000, 0,     0};
  AnyFilter filter(Type::f32);
  ASSERT_EQ(repack_filter(stored, sizeof stored, filter), Status::ok);
  Convolution images(Type::f32, {{1, 1, 1, 2}, 1, 3}, Variant::automatic);
  Convolution::generate(images.x, [](size_t, size_t, size_t col) { return col + 1; });
  Context context;
  ASSERT_EQ(conv2d(context, images.x.image, filter, images.y.image), Status::ok);
  EXPECT_TRUE(all_near(images.outputs(), {21, 32}));
}

}  // namespace
}  // namespace test
