// The instructions of FP16, which computes in half precision, and of FHM, whose FMLAL multiplies halves into float
// sums. Kernels that use them take everything else from neon::FusedIsa.
#pragma once

#include "neon.hpp"

#if ARMLET_HAS_FP16
ARMLET_BEGIN_DETAIL
namespace fp16 {

inline constexpr uint32_t kFadd = opcode(0x4e401400, 0xf2100d40);
inline constexpr uint32_t kFsub = opcode(0x4ec01400, 0xf2300d40);
inline constexpr uint32_t kFmul = opcode(0x6e401c00, 0xf3100d50);
inline constexpr uint32_t kFmin = opcode(0x4ec03400, 0xf2300f40);
inline constexpr uint32_t kFmax = opcode(0x4e403400, 0xf2100f40);
inline constexpr uint32_t kFmla = opcode(0x4e400c00, 0xf2100c50);
inline constexpr uint32_t kFmlaByLane = opcode(0x4f001000, 0xf3900140);
inline constexpr uint32_t kFmlal = opcode(0x4e20ec00, 0xfc200850);
inline constexpr uint32_t kFmlal2 = opcode(0x6e20cc00, 0xfc210851);
inline constexpr uint32_t kFmlalByLane = opcode(0x4f800000, 0xfe000850);

template <uint32_t Opcode>
ARMLET_INLINE u16x8 combine(u16x8 a, u16x8 b) {
  u16x8 result;
  asm volatile(ARMLET_OP3("%c3") : "=w"(result) : "w"(a), "w"(b), "n"(Opcode));
  return result;
}

// A half-precision lane can only come from v0-v15 or d0-d7, which is the "x" constraint.
#if defined(__aarch64__)
template <int Lane, uint32_t Opcode, class Sum, class B, class A>
ARMLET_INLINE void accumulate_lane(Sum& sum, B b, A a) {
#if defined(__clang__)
  // Clang's "x" takes only whole registers. Lanes that are left undefined cost nothing.
  u16x8 lanes = __builtin_shufflevector(a, a, 0, 1, 2, 3, -1, -1, -1, -1);
  if constexpr (sizeof(A) == 16) lanes = a;
#else
  const A lanes = a;
#endif
  constexpr uint32_t kLaneBits = (Lane >> 2) << 11 | (Lane & 3) << 20;
  ARMLET_UPDATE(sum, ARMLET_OP3("%c3"), "w"(b), "x"(lanes), "n"(Opcode | kLaneBits));
}
#else
template <int Lane, uint32_t Opcode, class Sum, class B>
ARMLET_INLINE void accumulate_lane(Sum& sum, B b, u16x4 a) {
  constexpr uint32_t kLaneBits = (Lane & 2) << 4 | (Lane & 1) << 3;
  if constexpr (sizeof(B) == 8) {
    ARMLET_UPDATE(sum, ARMLET_OP3_OF("%c3", "%e0", "%P1", "%P2"), "w"(b), "x"(a), "n"(Opcode | kLaneBits));
  } else {
    ARMLET_UPDATE(sum, ARMLET_OP3_OF("%c3", "%e0", "%e1", "%P2"), "w"(b), "x"(a), "n"(Opcode | kLaneBits));
  }
}
#endif

// Arithmetic on vectors of eight halves, under the names that an Isa gives to that on floats.
struct HalfMath {
  static ARMLET_INLINE u16x8 add(u16x8 a, u16x8 b) { return combine<kFadd>(a, b); }
  static ARMLET_INLINE u16x8 subtract(u16x8 a, u16x8 b) { return combine<kFsub>(a, b); }
  static ARMLET_INLINE u16x8 multiply(u16x8 a, u16x8 b) { return combine<kFmul>(a, b); }
  static ARMLET_INLINE u16x8 minimum(u16x8 a, u16x8 b) { return combine<kFmin>(a, b); }
  static ARMLET_INLINE u16x8 maximum(u16x8 a, u16x8 b) { return combine<kFmax>(a, b); }
  static ARMLET_INLINE void multiply_add(u16x8& sum, u16x8 a, u16x8 b) { neon::accumulate<kFmla>(sum, a, b); }

  // On AArch32 this is VMLA, which rounds the product before it adds: no fused form there takes a lane.
  template <int Lane, class V>
  static ARMLET_INLINE void multiply_add_lane(u16x8& sum, u16x8 b, V a) {
    accumulate_lane<Lane, kFmlaByLane>(sum, b, a);
  }

  static ARMLET_INLINE u16x8 add_pairs(u16x8 a, u16x8 b) {
    constexpr uint32_t kFaddp = 0x6e401400;  // only AArch64 has it for full vectors
    if constexpr (kIsAArch64) return combine<kFaddp>(a, b);
    return add(unzip<0>(a, b), unzip<1>(a, b));
  }
};

// Adds the products of the lower or the upper four lanes.
template <int Which>
ARMLET_INLINE void fmlal(f32x4& sum, u16x8 a, u16x8 b) {
  neon::accumulate<Which == kUpper ? kFmlal2 : kFmlal>(sum, a, b);
}
template <int Lane>
ARMLET_INLINE void fmlal_lane(f32x4& sum, u16x4 b, u16x4 a) {
  accumulate_lane<Lane, kFmlalByLane>(sum, b, a);
}

}  // namespace fp16
ARMLET_END_DETAIL
#endif
