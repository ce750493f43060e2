// The fewest convolutions that run every kernel that convolution adds to GEMM's.
#include "../support/convolution.hpp"

namespace test {
namespace {

ARMLET_CONV_SUITE(EveryConvKernel);

testing::AssertionResult runs_right(Convolution conv, const char* algorithm) {
  conv.use_bias();
  conv.options.clamp_max = 1;
  const testing::AssertionResult result = conv.is_right();
  return !result || conv.algorithm() == algorithm ? result : testing::AssertionFailure() << conv.describe();
}

// Three rows of outputs take both heights of the sliding kernels, and the two layouts both kinds of prefetch.
TEST_P(EveryConvKernel, OfDepthwiseIsRight) {
  for (const Accumulate sums : kinds_of_sums()) {
    for (const size_t stride : {1U, 2U}) {
      for (const size_t kernel : {3U, 4U, 5U, 7U}) {
        ConvSpec spec = same_padding(2 * stride + 1, 7 * stride + 1, 9, 9, kernel, stride, 9);
        ASSERT_TRUE(runs_right({type, spec, variant, sums}, "depthwise"));
        spec.x_layout = Layout::nchw;
        if (kernel != 3) continue;
        ASSERT_TRUE(runs_right({type, spec, variant, sums}, "depthwise"));
      }
    }
  }
}

TEST_P(EveryConvKernel, OfWinogradIsRight) {
  for (const Accumulate sums : kinds_of_sums()) {
    ASSERT_TRUE(
        runs_right({type, same_padding(7, 11, 16, 17, 3), variant, sums}, has_winograd() ? "winograd" : "windows"));
  }
}

// Each size of pixel has a loop of its own.
TEST_P(EveryConvKernel, ThatMovesPixelsIsRight) {
  for (const size_t channels : {1U, 2U, 3U, 4U, 5U, 8U, 9U, 17U, 33U}) {
    ASSERT_TRUE(runs_right({type, same_padding(1, 6, channels, 2, 2), variant}, "folded"));
  }
}

}  // namespace
}  // namespace test
