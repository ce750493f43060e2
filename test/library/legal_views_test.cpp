// Views that are unusual, and must not be refused.
#include "support/fixtures.hpp"

namespace test {
namespace {

// The rows overlap, so the 2^29 elements take 2 MiB. As floats apart they would pass a 32-bit address space.
TEST(LegalViews, ASlidingWindowOverALongSignal) {
  constexpr size_t kRows = 524288;
  constexpr size_t kTaps = 1024;
  std::vector<float> signal(kRows + kTaps - 1, 1);
  std::vector<float> taps(kTaps, 2);
  std::vector<float> out(kRows, 0);
  const View a{Type::f32, signal.data(), kRows, kTaps, 1, 1};
  const View b{Type::f32, taps.data(), kTaps, 1, 1, 1};
  const View c{Type::f32, out.data(), kRows, 1, 1, 1};
  // The first and the last of many shares spare an emulator the rest.
  constexpr size_t kShares = 1024;
  Context context;
  for (const size_t index : {size_t{0}, kShares - 1}) {
    ASSERT_EQ(gemm(context, a, b, c, {}, {index, kShares}), Status::ok);
  }
  EXPECT_EQ(out.front(), 2 * kTaps);
  EXPECT_EQ(out.back(), 2 * kTaps);
}

TEST(LegalViews, AnInputInTheEvenSlotsOfABufferAndTheOutputInTheOdd) {
  constexpr size_t kBatch = 1024;
  constexpr size_t kRows = 512;
  std::vector<float> buffer(kBatch * kRows * 8, 1);
  std::vector<float> twos(12, 2);
  const View a{Type::f32, buffer.data(), kRows, 4, 8, 2, 8 * kRows};
  const View b{Type::f32, twos.data(), 4, 3, 3, 1};
  const View c{Type::f32, buffer.data() + 1, kRows, 3, 6, 2, 6 * kRows};
  Context context;
  ASSERT_EQ(gemm_batched(context, kBatch, a, b, c), Status::ok);
  size_t wrong = 0;
  for (size_t i = 0; i < buffer.size(); ++i) {
    const bool is_output = i % 2 == 1 && i < kBatch * kRows * 6;
    wrong += buffer[i] != (is_output ? 8.0F : 1.0F);
  }
  EXPECT_EQ(wrong, 0U);
}

}  // namespace
}  // namespace test
