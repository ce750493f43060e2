// The 16-bit formats of NEON. simd/formats.hpp says what a format is.
#pragma once

#include "../simd/formats.hpp"
#include "encoding.hpp"

#if ARMLET_HAS_NEON
ARMLET_BEGIN_DETAIL
namespace neon {

// These move between a vector of floats and the lower half of another vector. One more bit selects the upper half.
inline constexpr uint32_t kFcvtl = opcode(0x0e217800, 0xf3b60700);
inline constexpr uint32_t kFcvtn = opcode(0x0e216800, 0xf3b60600);
inline constexpr uint32_t kShll = opcode(0x2e613800, 0xf3b60300);

#if defined(__aarch64__)
#define ARMLET_WIDEN(source) ARMLET_OP2("%c2+(%c3<<30)", "%0", "%1")
#define ARMLET_NARROW(target) ARMLET_OP2("%c2+(%c3<<30)", "%0", "%1")
#else
#define ARMLET_WIDEN(source) ARMLET_OP2("%c2+%c3", "%e0", source)
#define ARMLET_NARROW(target) ARMLET_OP2("%c2+(%c3<<12)", target, "%e1")
#endif

template <uint32_t Opcode>
struct Widens {
  static ARMLET_INLINE f32x4 widen(u16x4 four) {
    f32x4 wide;
    asm volatile(ARMLET_WIDEN("%P1") : "=w"(wide) : "w"(four), "n"(Opcode), "n"(kLower));
    return wide;
  }
  template <int Which>
  static ARMLET_INLINE f32x4 widen(u16x8 full) {
    f32x4 wide;
    asm volatile(ARMLET_WIDEN("%e1") : "=w"(wide) : "w"(full), "n"(Opcode), "n"(Which));
    return wide;
  }
};

template <uint32_t Opcode>
struct Narrows {
  static ARMLET_INLINE u16x4 narrow(f32x4 wide) {
    u16x4 four;
    asm volatile(ARMLET_NARROW("%P0") : "=w"(four) : "w"(wide), "n"(Opcode), "n"(kLower));
    return four;
  }
  static ARMLET_INLINE u16x8 narrow(f32x4 lower, f32x4 upper) { return narrow_upper(narrow_lower(lower), upper); }

  // The second waits for the first, so an in-order core wants something else between them.
  static ARMLET_INLINE u16x8 narrow_lower(f32x4 lower) {
    u16x8 full;
    asm volatile(ARMLET_NARROW("%e0") : "=w"(full) : "w"(lower), "n"(Opcode), "n"(kLower));
    return full;
  }
  static ARMLET_INLINE u16x8 narrow_upper(u16x8 full, f32x4 upper) {
    ARMLET_UPDATE(full, ARMLET_NARROW("%e0"), "w"(upper), "n"(Opcode), "n"(kUpper));
    return full;
  }
};
#undef ARMLET_WIDEN
#undef ARMLET_NARROW

// Baseline on AArch64, and part of VFPv4 on ARMv7.
struct HalfFormat : Widens<kFcvtl>, Narrows<kFcvtn> {
  using T = Half;
};

// Narrowing is for the results of arithmetic, whose NaNs are quiet. Rounding can only spoil such a NaN by carrying out
// of a full payload, which the guard undoes.
template <bool Guarded>
struct RoundedBFloatFormat : Widens<kShll> {
  using T = BFloat16;

  static ARMLET_INLINE u16x8 narrow(f32x4 lower, f32x4 upper) {
    u16x8 kept;
    u16x8 dropped;
    u16x8 is_even;
    // As asm, since GCC surrounds its own shuffles with copies.
#if defined(__aarch64__)
    asm("uzp2 %0.8h, %3.8h, %4.8h\nuzp1 %1.8h, %3.8h, %4.8h\nbic %2.16b, %5.16b, %0.16b"
        : "=&w"(kept), "=&w"(dropped), "=w"(is_even)
        : "w"(lower), "w"(upper), "w"(u16x8{} + 1));
#else
    asm("vuzp.16 %q1, %q0\nvbic %q2, %q5, %q0"
        : "=&w"(kept), "=&w"(dropped), "=w"(is_even)
        : "1"(as<u16x8>(lower)), "0"(as<u16x8>(upper)), "w"(u16x8{} + 1));
#endif
    // The top bit of `up` is set beyond the midpoint, and on it where the kept bits are odd.
    u16x8 up;
    asm(ARMLET_BY_ARCH("uqsub %0.8h, %1.8h, %2.8h", "vqsub.u16 %q0, %q1, %q2") : "=w"(up) : "w"(dropped), "w"(is_even));
    if constexpr (Guarded) {
      u16x8 rounded;
      asm(ARMLET_BY_ARCH("sqadd %0.8h, %1.8h, %2.8h", "vqadd.s16 %q0, %q1, %q2")
          : "=w"(rounded)
          : "w"(kept), "w"(up >> 15));
      return rounded > kept ? rounded : kept;
    }
    asm(ARMLET_BY_ARCH("usra %0.8h, %1.8h, 15", "vsra.u16 %q0, %q1, #15") : "+w"(kept) : "w"(up));
    return kept;
  }
  static ARMLET_INLINE u16x4 narrow(f32x4 wide) { return half_of<kLower>(narrow(wide, wide)); }
};
using BFloatFormat = RoundedBFloatFormat<true>;

// Narrows in half the instructions, by rounding a tie away from zero. That neighbour is as near as the even one.
struct QuickBFloatFormat : Widens<kShll> {
  using T = BFloat16;

  // Saturation keeps a positive NaN from carrying into the sign. A negative one carries to 0, which the maximum undoes.
  static ARMLET_INLINE u16x8 narrow(f32x4 lower, f32x4 upper) {
    u16x8 rounded;
#if defined(__aarch64__)
    u16x8 kept;
    asm("sqrshrn %0.4h, %2.4s, 16\nuzp2 %1.8h, %2.8h, %3.8h\nsqrshrn2 %0.8h, %3.4s, 16"
        : "=&w"(rounded), "=&w"(kept)
        : "w"(lower), "w"(upper));
#else
    auto dropped = as<u16x8>(lower);
    auto kept = as<u16x8>(upper);
    asm("vqrshrn.s32 %e0, %q1, #16\nvqrshrn.s32 %f0, %q2, #16\nvuzp.16 %q1, %q2"
        : "=&w"(rounded), "+w"(dropped), "+w"(kept));
#endif
    return rounded > kept ? rounded : kept;
  }
  static ARMLET_INLINE u16x4 narrow(f32x4 wide) { return half_of<kLower>(narrow(wide, wide)); }
};

}  // namespace neon
ARMLET_END_DETAIL
#endif
