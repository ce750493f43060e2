// Convolution against the oracle, on random shapes between guard pages, and on the inputs that have broken other
// libraries.
#include <algorithm>
#include <cmath>
#include <set>

#include "support/convolution.hpp"
#include "support/executors.hpp"

namespace test {
namespace {

ARMLET_CONV_SUITE(Conv);
ARMLET_CONV_SUITE(ConvNumerics);

// Adds padding, layouts and a batch to a filter, on an image that gives about so many outputs.
ConvSpec on_random_images(const FilterShape& filter, size_t rows, size_t cols) {
  ConvSpec spec{filter, 0, 0};
  spec.padding.mode = one_of({PaddingMode::zeros, PaddingMode::zeros, PaddingMode::reflect, PaddingMode::repeat});
  const auto pad = [&](size_t outputs, size_t stride, size_t reach, size_t& before, size_t& after) {
    before = one_in(2) ? reach / 2 : between(0, reach + 1);
    after = one_in(2) ? reach / 2 : between(0, reach + 1);
    const size_t padded = (outputs - 1) * stride + reach + between(1, stride);
    const size_t least = spec.padding.mode == PaddingMode::reflect ? std::max(before, after) + 1 : 1;
    return std::max(padded, before + least + after) - before - after;
  };
  spec.height =
      pad(rows, filter.stride_y, (filter.height - 1) * filter.dilation_y, spec.padding.top, spec.padding.bottom);
  spec.width =
      pad(cols, filter.stride_x, (filter.width - 1) * filter.dilation_x, spec.padding.left, spec.padding.right);
  spec.batch = one_in(4) ? 2 : 1;
  if (one_in(2)) spec.x_layout = kLayouts[between(0, 3)];
  spec.y_layout = one_in(3) ? kLayouts[between(0, 3)] : spec.x_layout;
  spec.has_gaps = one_in(3);
  return spec;
}

void randomise_steps(FilterShape& filter) {
  for (size_t* step : {&filter.stride_y, &filter.stride_x, &filter.dilation_y, &filter.dilation_x}) {
    *step = one_in(4) ? between(2, 3) : 1;
  }
}

TEST_P(Conv, IsRightForAnyKernelStrideDilationAndGroups) {
  for (size_t round = 0; round < rounds(2); ++round) {
    const size_t groups = one_in(3) ? between(2, 3) : 1;
    FilterShape filter{groups * between(1, 10), groups * between(1, 6), between(1, 4), between(1, 4), groups};
    randomise_steps(filter);
    ASSERT_TRUE(with_random_options(on_random_images(filter, between(1, 3), between(1, 13))).is_right());
  }
}

TEST_P(Conv, IsRightForDepthwiseKernelsOfAnySize) {
  for (size_t round = 0; round < rounds(2); ++round) {
    const auto channels = one_of<size_t>({2, 5, 8, 16, between(9, 20)});
    const auto side = one_of<size_t>({3, 3, 3, 5, 7, between(1, 4)});
    const size_t stride = between(1, 2);
    FilterShape filter{channels, channels, one_in(6) ? 1 : side, side, channels, stride, stride};
    if (one_in(4)) randomise_steps(filter);
    ASSERT_TRUE(
        with_random_options(on_random_images(filter, between(1, side == 3 ? 5 : 2), between(4, 15))).is_right());
  }
}

TEST_P(Conv, IsRightForPointwiseKernels) {
  for (size_t round = 0; round < rounds(1); ++round) {
    const size_t groups = one_in(4) ? 2 : 1;
    ConvSpec spec = on_random_images({groups * between(1, 20), groups * between(2, 12), 1, 1, groups}, between(1, 4),
                                     between(1, 5));
    spec.padding = {};
    ASSERT_TRUE(with_random_options(spec).is_right());
  }
}

TEST_P(Conv, IsRightByWinogradsAlgorithm) {
  std::set<std::string> algorithms;
  for (size_t round = 0; round <= rounds(1) / 5; ++round) {
    Convolution conv =
        with_random_options(on_random_images({between(15, 18), 16, 3, 3}, between(7, 8), between(10, 12)));
    ASSERT_TRUE(conv.is_right());
    algorithms.insert(conv.algorithm());
  }
  EXPECT_EQ(algorithms.count("winograd"), has_winograd() ? 1 : 0);
}

TEST_P(Conv, IsRightByWinogradsAlgorithmOnLargerKernels) {
  const ConvSpec few_inputs{{16, 4, 6, one_of<size_t>({8, 9})}, 8, 12, {2, 4, 3, 3}};
  const ConvSpec few_outputs{{4, 8, 6, 6}, 10, 13, {2, 1, 2, 3}};
  for (ConvSpec spec : {few_inputs, few_outputs}) {
    spec.padding.mode = one_of({PaddingMode::zeros, PaddingMode::reflect, PaddingMode::repeat});
    spec.x_layout = kLayouts[between(0, 3)];
    spec.y_layout = kLayouts[between(0, 3)];
    spec.has_gaps = one_in(2);
    Convolution conv = with_random_options(spec);
    ASSERT_TRUE(conv.is_right());
    const bool is_surely_faster = has_winograd() && conv.filter.state().sums == Type::f32;
    EXPECT_TRUE(conv.algorithm() == "winograd" || !is_surely_faster) << conv.describe();
  }
}

// Each takes several blocks of pixels, of channels or of K.
TEST_P(Conv, IsRightWhereAPlanHasSeveralBlocks) {
  ConvSpec deep = same_padding(1, 2, 700, 5, 2);
  ConvSpec deep_and_narrow = same_padding(2, 3, 1100, 2, 2, 2);
  ConvSpec deep_and_folded{{1, 1100, 2, 2}, 2, 4};
  ConvSpec wide = same_padding(1, 2, 2, 275, 2);
  ConvSpec long_rows{{5, 1, 1, 3}, 1, 210};
  ConvSpec long_and_folded{{2, 1, 1, 3}, 1, 210};
  ConvSpec many_channels = same_padding(1, 7, 275, 275, 3, 1, 275);
  ConvSpec many_bands = same_padding(9, 65, 4, 4, 3, 1, 4);
  for (ConvSpec* spec :
       {&deep, &deep_and_narrow, &deep_and_folded, &wide, &long_rows, &long_and_folded, &many_channels, &many_bands}) {
    spec->x_layout = spec->y_layout = kLayouts[between(0, 3)];
    ASSERT_TRUE(with_random_options(*spec).is_right());
  }
}

// Long rows of 3 channels are moved by longer words, and pixels of one cache line three rows at once. Outputs that are
// 1 KiB apart are stored a line at a time.
TEST_P(Conv, IsRightWherePixelsAreShortOrShareCacheSets) {
  for (const ConvSpec& spec : {same_padding(3, 70, 3, 5, 3, 2), same_padding(3, 12, 64 / bytes_of(type), 5, 3, 2),
                               same_padding(3, 7, 512, 512, 3, 1, 512)}) {
    Convolution conv(type, spec, variant, kinds_of_sums().back());
    conv.use_bias();
    ASSERT_TRUE(conv.is_right());
  }
}

// Runs a prepared convolution in shares, and on threads.
testing::AssertionResult keeps_its_bits(const Convolution& conv, Threads& threads) {
  const std::vector<unsigned char> alone = conv.y.bytes();
  Context context;
  const size_t shares = between(2, 7);
  conv.reset();
  for (size_t index = shares; index-- > 0;) {
    if (run_plan(context, conv.plan, conv.data(), {index, shares}) != Status::ok) return testing::AssertionFailure();
  }
  if (conv.y.bytes() != alone) return testing::AssertionFailure() << shares << " shares differ for " << conv.describe();
  conv.reset();
  Context threaded(threads.executor());
  const Status status = conv2d(threaded, conv.x.image, conv.filter, conv.y.image, conv.options);
  if (status != Status::ok || conv.y.bytes() != alone)
    return testing::AssertionFailure() << "threads differ for " << conv.describe();
  return testing::AssertionSuccess();
}

TEST(ThreadedConv, GivesTheBitsOfOneThreadOnEveryAlgorithm) {
  seed_random("ThreadedConv");
  for (const ConvSpec& spec :
       {same_padding(9, 9, 80, 90, 1), same_padding(4, 4, 64, 70, 3, 2), same_padding(8, 11, 16, 75, 3),
        same_padding(14, 14, 60, 1, 7), same_padding(45, 9, 16, 3, 9), same_padding(17, 17, 40, 40, 7, 1, 40),
        same_padding(9, 9, 64, 96, 3, 2, 2)}) {
    Convolution conv(kTypes[between(0, 2)], spec, Variant::automatic);
    conv.randomise_epilogue();
    ASSERT_EQ(conv.run(), Status::ok);
    Threads threads(3);
    EXPECT_TRUE(keeps_its_bits(conv, threads));
    EXPECT_TRUE(threads.steps > 0 || spec.filter.stride_x > 1) << conv.describe();
  }
}

// Those of a corner, of the middle of an edge, and of the centre.
std::vector<double> corner_edge_centre(const Convolution& conv) {
  const std::vector<double> outputs = conv.outputs();
  const size_t width = conv.y.image.width;
  return {outputs[0], outputs[width / 2], outputs[conv.y.image.height / 2 * width + width / 2]};
}

TEST_P(Conv, KeepsNoPointerToAnEarlierInput) {
  AnyFilter filter(type);
  ASSERT_EQ(
      pack_filter({1, 1, 3, 3}, Tensor(type, 1, 9).fill(1), filter, {WeightOrder::oihw, Accumulate::f32, variant}),
      Status::ok);
  for (const auto& [height, width, value] : {std::tuple{5U, 5U, 1.0}, {5U, 5U, 2.0}, {6U, 7U, 2.0}}) {
    Convolution images(type, same_padding(height, width, 1, 1, 3), variant);
    images.use_ones(value);
    ASSERT_EQ(conv2d(context, images.x.image, filter, images.y.image, images.options), Status::ok);
    EXPECT_TRUE(all_near(corner_edge_centre(images), {4 * value, 6 * value, 9 * value}));
  }
}

TEST_P(Conv, PadsWithZerosWhateverTheScratchHeld) {
  const GuardedMemory scratch(scratch_size(1));
  context.use_scratch(scratch.data(), scratch.size());
  for (const size_t channels : {8U, 520U, 8U}) {
    Convolution conv(type, same_padding(5, 5, channels, 5, 3), variant);
    conv.use_ones();
    ASSERT_EQ(conv.prepare(), Status::ok);
    ASSERT_EQ(run_plan(context, conv.plan, conv.data()), Status::ok);
    EXPECT_EQ(conv.outputs()[0], double(4 * channels));
  }
}

TEST_P(Conv, KeepsTheAxesApart) {
  Convolution conv(type, {{1, 1, 3, 5, 1, 1, 1, 2, 3}, 9, 13, {2, 6, 2, 6}}, variant);
  conv.use_ones();
  ASSERT_EQ(conv.run(), Status::ok);
  EXPECT_TRUE(all_near(corner_edge_centre(conv), {6, 10, 15}));
}

TEST_P(Conv, OfAnImageWithoutPixelsIsItsBias) {
  Convolution conv(type, {{5, 2, 2, 2}, 0, 0, {1, 1, 1, 2}}, variant);
  conv.use_bias();
  EXPECT_TRUE(conv.is_right());
}

TEST_P(Conv, TakesTheDirectAlgorithmWhenAsked) {
  Convolution conv(type, same_padding(12, 12, 16, 16, 3), variant);
  ASSERT_EQ(conv.prepare(), Status::ok);
  EXPECT_EQ(conv.algorithm(), has_winograd() ? "winograd" : "windows");
  conv.options.algorithm = ConvAlgorithm::direct;
  ASSERT_EQ(conv.prepare(), Status::ok);
  EXPECT_EQ(conv.algorithm(), "windows");
}

// The oracle expects an infinity or a NaN in exactly the outputs whose window holds one.
TEST_P(ConvNumerics, WinogradSpreadsNoInfinityOrNan) {
  for (const Accumulate sums : kinds_of_sums()) {
    for (const double spoiler : {kInfinity, kNan}) {
      Convolution conv(type, same_padding(7, 11, 16, 16, 3), variant, sums);
      const size_t place = between(0, 76);
      Convolution::generate(conv.x, [&](size_t channel, size_t row, size_t col) {
        return channel == 3 && row * 11 + col == place ? spoiler : uniform(-1, 1);
      });
      if (std::isnan(spoiler)) conv.use_residual(true);
      ASSERT_TRUE(conv.is_right());
      EXPECT_EQ(conv.algorithm() == "winograd", has_winograd());
    }
  }
}

TEST_P(ConvNumerics, WinogradSpreadsNoInfinityThroughTheFoldedPartsOfALargeKernel) {
  Convolution conv(type, {{4, 8, 6, 6}, 14, 17}, variant);
  Convolution::generate(
      conv.x, [](size_t channel, size_t row, size_t col) { return channel + row + col == 2 ? kInfinity : 1; });
  conv.use_residual(true);
  ASSERT_TRUE(conv.is_right());
  EXPECT_EQ(conv.algorithm() == "winograd", has_winograd());
}

// Signs that alternate in pairs give the transforms their largest values.
TEST_P(ConvNumerics, WinogradStaysFiniteAndWithinItsBoundOnLargeInputs) {
  const std::vector<double> sizes = type == Type::f16 ? std::vector{2000.0, 60000.0} : std::vector{3e38};
  for (const double size : sizes) {
    Convolution conv(type, same_padding(7, 11, 16, 16, 3), variant, kinds_of_sums().back());
    Convolution::generate(conv.x,
                          [&](size_t, size_t row, size_t col) { return (row / 2 + col / 2) % 2 == 0 ? size : -size; });
    conv.weights.randomise(-1.0 / 256, 1.0 / 256);
    conv.tolerance = reference::Tolerance::bound;
    ASSERT_TRUE(conv.is_right());
    for (const double output : conv.outputs()) ASSERT_TRUE(std::isfinite(output));
  }
}

ARMLET_SUITE_OF(SlowConv, OnConvVariant, Type::f32);

TEST_P(SlowConv, WinogradTypicallyErrsAtMostThreeTimesAsMuchAsTheDirectAlgorithm) {
  for (const size_t channels : {16U, 256U, 512U}) {
    Convolution conv(type, same_padding(8, 12, channels, 16, 3), variant);
    ASSERT_EQ(conv.run(), Status::ok);
    ASSERT_EQ(conv.algorithm(), "winograd");
    const std::vector<double> by_winograd = conv.outputs();
    conv.options.algorithm = ConvAlgorithm::direct;
    ASSERT_EQ(conv.run(), Status::ok);
    const std::vector<reference::Expected> expected = conv.expected_outputs();
    const auto error_of = [&](const std::vector<double>& outputs) {
      double squares = 0;
      for (size_t i = 0; i < outputs.size(); ++i) squares += std::pow(outputs[i] - expected[i].value, 2);
      return std::sqrt(squares);
    };
    const double ratio = error_of(by_winograd) / error_of(conv.outputs());
    RecordProperty("ratio_at_" + std::to_string(channels), std::to_string(ratio));
    EXPECT_LT(ratio, 3) << channels << " channels";
  }
}

// Small integers make every direct sum exact, so the direct algorithm stands in for the oracle, which would be slow.
TEST_P(SlowConv, WinogradIsRightInSeveralBlocksOfSquaresAndChunksOfChannels) {
  for (ConvSpec spec : {same_padding(13, 30, 12, 139, 3), same_padding(7, 11, 16, 270, 3),
                        same_padding(7, 11, 70, 16, 6), same_padding(43, 9, 8, 3, 9), same_padding(14, 98, 16, 3, 9)}) {
    spec.batch = 2;
    spec.x_layout = spec.y_layout = kLayouts[between(0, 3)];
    Convolution conv(type, spec, variant);
    Convolution::generate(conv.x, [](size_t, size_t, size_t) { return double(between(0, 4)) - 2; });
    conv.weights.generate([](size_t) { return double(between(0, 4)) - 2; });
    ASSERT_EQ(conv.run(), Status::ok);
    ASSERT_EQ(conv.algorithm(), "winograd") << conv.describe();
    const std::vector<double> by_winograd = conv.outputs();
    conv.options.algorithm = ConvAlgorithm::direct;
    ASSERT_EQ(conv.run(), Status::ok);
    EXPECT_TRUE(all_near(by_winograd, conv.outputs(), 1e-2)) << conv.describe();
  }
}

}  // namespace
}  // namespace test
