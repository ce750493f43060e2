// The instructions of BF16, which all multiply bfloat16 numbers into float sums. Kernels that use them take everything
// else from neon::FusedIsa.
#pragma once

#include "neon.hpp"

#if ARMLET_HAS_BF16
ARMLET_BEGIN_DETAIL
namespace bf16 {

inline constexpr uint32_t kBfcvtn = opcode(0x0ea16800, 0xf3b60640);
inline constexpr uint32_t kBfdot = opcode(0x6e40fc00, 0xfc000d40);
inline constexpr uint32_t kBfdotByLane = opcode(0x4f40f000, 0xfe000d40);
inline constexpr uint32_t kBfmmla = opcode(0x6e40ec00, 0xfc000c40);
inline constexpr uint32_t kBfmlalb = opcode(0x2ec0fc00, 0xfc300810);
inline constexpr uint32_t kBfmlalt = opcode(0x6ec0fc00, 0xfc300850);

// BFCVTN can flush denormals, so the conversion of arrays goes by integers instead.
struct Format : neon::Widens<neon::kShll>, neon::Narrows<kBfcvtn> {
  using T = BFloat16;
};

// Adds to each sum the products of two neighbouring lanes.
ARMLET_INLINE void bfdot(f32x4& sum, u16x8 a, u16x8 b) { neon::accumulate<kBfdot>(sum, a, b); }

// The same, with one pair of lanes of `a` for all four sums.
#if defined(__aarch64__)
using LanePairs = u16x8;
template <int Pair>
ARMLET_INLINE void bfdot_lane(f32x4& sum, u16x8 b, LanePairs a) {
  constexpr uint32_t kLaneBits = (Pair >> 1) << 11 | (Pair & 1) << 21;
  ARMLET_UPDATE(sum, ARMLET_OP3("%c3"), "w"(b), "w"(a), "n"(kBfdotByLane | kLaneBits));
}
#else
using LanePairs = u16x4;
template <int Pair>
ARMLET_INLINE void bfdot_lane(f32x4& sum, u16x8 b, LanePairs a) {
  constexpr uint32_t kLaneBits = Pair << 5;
  ARMLET_UPDATE(sum, ARMLET_OP3_OF("%c3", "%e0", "%e1", "%P2"), "w"(b), "t"(a), "n"(kBfdotByLane | kLaneBits));
}
#endif

// `a` is two rows of four, `b` two columns of four, and the sum their 2 x 2 product, row by row.
ARMLET_INLINE void bfmmla(f32x4& sum, u16x8 a, u16x8 b) { neon::accumulate<kBfmmla>(sum, a, b); }

// These add the products of the even, or the odd, lanes. They round as FMLA does.
ARMLET_INLINE void bfmlal_even(f32x4& sum, u16x8 a, u16x8 b) { neon::accumulate<kBfmlalb>(sum, a, b); }
ARMLET_INLINE void bfmlal_odd(f32x4& sum, u16x8 a, u16x8 b) { neon::accumulate<kBfmlalt>(sum, a, b); }

}  // namespace bf16
ARMLET_END_DETAIL
#endif
