// The NEON variants, for AArch64 and for ARMv7 with and without VFPv4.
// Float arithmetic is asm too: on AArch32, GCC makes scalar code of it, and -ffast-math would regroup it anywhere.
#pragma once

#include "encoding.hpp"
#include "portable.hpp"  // first, because it defines the macros below in its own way

#if ARMLET_HAS_NEON
// These stay defined for the variants that extend this one.
#define ARMLET_TARGET ARMLET_NEON_TARGET
#define ARMLET_UNROLL ARMLET_UNROLLED

ARMLET_BEGIN_DETAIL
namespace neon {

inline constexpr bool kCompact = false;

#define ARMLET_FLOAT_OPERATION(function, aarch64, aarch32)                                                             \
  ARMLET_INLINE f32x4 function(f32x4 a, f32x4 b) {                                                                     \
    f32x4 result;                                                                                                      \
    asm(ARMLET_BY_ARCH(aarch64 " %0.4s, %1.4s, %2.4s", aarch32 ".f32 %q0, %q1, %q2") : "=w"(result) : "w"(a), "w"(b)); \
    return result;                                                                                                     \
  }
ARMLET_FLOAT_OPERATION(add, "fadd", "vadd")
ARMLET_FLOAT_OPERATION(subtract, "fsub", "vsub")
ARMLET_FLOAT_OPERATION(multiply, "fmul", "vmul")
ARMLET_FLOAT_OPERATION(minimum, "fmin", "vmin")
ARMLET_FLOAT_OPERATION(maximum, "fmax", "vmax")
ARMLET_FLOAT_OPERATION(newton_factor, "frsqrts", "vrsqrts")
#undef ARMLET_FLOAT_OPERATION

ARMLET_INLINE f32x4 add_pairs(f32x4 a, f32x4 b) {
  f32x4 result;
  asm(ARMLET_BY_ARCH("faddp %0.4s, %1.4s, %2.4s", "vpadd.f32 %e0, %e1, %f1\nvpadd.f32 %f0, %e2, %f2")
      : ARMLET_BY_ARCH("=w", "=&w")(result)
      : "w"(a), "w"(b));
  return result;
}

// The estimate has 8 bits, and each step doubles them.
ARMLET_INLINE f32x4 inverse_sqrt(f32x4 value) {
  f32x4 root;
  asm(ARMLET_BY_ARCH("frsqrte %0.4s, %1.4s", "vrsqrte.f32 %q0, %q1") : "=w"(root) : "w"(value));
  ARMLET_UNROLLED_FOR (step, 2) root = multiply(root, newton_factor(multiply(value, root), root));
  return root;
}

// A word, and zeros after it. GCC would clear the register first and then insert.
// Volatile, or GCC moves the load above the test that says the word exists.
template <class Word>
ARMLET_INLINE u16x8 load_lowest(const void* from) {
  const auto& bytes = *static_cast<const char(*)[sizeof(Word)]>(from);
  u16x8 vector{};
#if defined(__aarch64__)
  if constexpr (sizeof(Word) == 2) asm volatile("ldr %h0, %1" : "=w"(vector) : "m"(bytes));
  if constexpr (sizeof(Word) == 4) asm volatile("ldr %s0, %1" : "=w"(vector) : "m"(bytes));
  if constexpr (sizeof(Word) == 8) asm volatile("ldr %d0, %1" : "=w"(vector) : "m"(bytes));
#else
  if constexpr (sizeof(Word) == 2) asm volatile("vld1.16 {%e0[0]}, [%1]" : "+w"(vector) : "r"(from), "m"(bytes));
  if constexpr (sizeof(Word) == 4) asm volatile("vld1.32 {%e0[0]}, [%1]" : "+w"(vector) : "r"(from), "m"(bytes));
  if constexpr (sizeof(Word) == 8) asm volatile("vld1.8 {%e0}, [%1]" : "+w"(vector) : "r"(from), "m"(bytes));
#endif
  return vector;
}

// Emits nothing, but needs the vectors in registers at this point.
template <class V>
ARMLET_INLINE void hold(V vector) {
  asm volatile("" : : "w"(vector));
}
template <class V>
ARMLET_INLINE void hold(V first, V second) {
  asm volatile("" : : "w"(first), "w"(second));
}
// The copy is made at this point.
template <class V>
ARMLET_INLINE V copy_of(V vector) {
  asm volatile("" : "+w"(vector));
  return vector;
}

// The address may lie beyond any buffer, so it is not formed in C++.
template <Index Bytes>
ARMLET_INLINE void prefetch(const void* address, Index further = 0) {
  constexpr Index kNear = ARMLET_BY_ARCH(Bytes, Bytes % 4096);  // what the instruction can add
  asm volatile(ARMLET_BY_ARCH("prfm pldl1keep, [%0, %c1]", "pld [%0, #%c1]")
               :
               : "r"(reinterpret_cast<uintptr_t>(address) + static_cast<uintptr_t>(further + Bytes - kNear)),
                 "n"(kNear));
}

#include "algorithms.hpp"

// Any instruction that adds to its first register.
template <uint32_t Opcode, class Sum, class V>
ARMLET_INLINE void accumulate(Sum& sum, V a, V b) {
  ARMLET_UPDATE(sum, ARMLET_OP3("%c3"), "w"(a), "w"(b), "n"(Opcode));
}

#include "neon_formats.hpp"

#if defined(__aarch64__)
// clang-format off
#include "split_loads.hpp"
#include "split_tile.hpp"
#include "split_sweep.hpp"
// clang-format on

struct SplitLoads : SplitSweep {
  template <class Ops, int Rows, int Vectors>
  using SmallLoop =
      PlainLoop<Ops, Rows, Vectors, std::conditional_t<Ops::kDots || Rows * Vectors >= 8, SplitB<Ops>, Ops>>;
  template <class Ops, int Rows, int Vectors>
  using Loop =
      std::conditional_t<(Rows >= 4 && Vectors >= 2), SplitLoop<Ops, Rows, Vectors>, SmallLoop<Ops, Rows, Vectors>>;
};

// 6 x 16: 24 registers of sums, 6 of a and 2 of b.
struct Isa {
  using Lanes = Isa;
  using LaneVector = f32x4;
  using InOrder = SplitLoads;
  using FloatSizes = Sizes<123456, 123456, 12346, 123456>;
  using WideningSizes = Sizes<14, 0, 0, 12345>;
  using DotSizes = Sizes<123>;
  using FloatDotSizes = Sizes<123, 123>;

  static ARMLET_INLINE void multiply_add(f32x4& sum, f32x4 a, f32x4 b) {
    ARMLET_UPDATE(sum, "fmla %0.4s, %1.4s, %2.4s", "w"(a), "w"(b));
  }
  template <int Lane>
  static ARMLET_INLINE void multiply_add_lane(f32x4& sum, f32x4 b, f32x4 a) {
    ARMLET_UPDATE(sum, "fmla %0.4s, %1.4s, %2.s[%c3]", "w"(b), "w"(a), "n"(Lane));
  }
};
using FusedIsa = Isa;

template <class T>
using Recipe = WideningRecipe<Isa, FormatOf<T, HalfFormat, BFloatFormat>, FormatOf<T, HalfFormat, IntegerBFloatFormat>>;
template <class T>
using FusedRecipe = Recipe<T>;
#else

// 6 x 8: 12 registers of sums, 6 half registers of a and 1 of b.
struct Isa {
  using Lanes = Isa;
  using LaneVector = f32x2;
  using InOrder = NoInOrderSchedule;
  using FloatSizes = Sizes<123456, 123456>;
  using WideningSizes = Sizes<14, 12345>;
  using DotSizes = Sizes<123>;
  using FloatDotSizes = DotSizes;

  static ARMLET_INLINE void multiply_add(f32x4& sum, f32x4 a, f32x4 b) {
    ARMLET_UPDATE(sum, "vmla.f32 %q0, %q1, %q2", "w"(a), "w"(b));
  }
  // A lane can only come from d0-d15, which is the "t" constraint.
  template <int Lane>
  static ARMLET_INLINE void multiply_add_lane(f32x4& sum, f32x4 b, f32x2 a) {
    ARMLET_UPDATE(sum, "vmla.f32 %q0, %q1, %P2[%c3]", "w"(b), "t"(a), "n"(Lane));
  }
  template <int Lane>
  static ARMLET_INLINE void multiply_add_lane(f32x4& sum, f32x4 b, f32x4 a) {
    multiply_add_lane<Lane % 2>(sum, b, as<f32x2>(half_of<Lane / 2>(as<u16x8>(a))));
  }
};

// VFMA has no form that takes a lane, so the tiles that need one are those of Isa.
struct FusedIsa : Isa {
  static ARMLET_INLINE void multiply_add(f32x4& sum, f32x4 a, f32x4 b) { accumulate<opcode(0, 0xf2000c50)>(sum, a, b); }
};

template <class T>
using Recipe = WideningRecipe<Isa, FormatOf<T, ScalarHalfFormat, BFloatFormat>,
                              FormatOf<T, ScalarHalfFormat, IntegerBFloatFormat>>;
template <class T>
using FusedRecipe =
    WideningRecipe<FusedIsa, FormatOf<T, HalfFormat, BFloatFormat>, FormatOf<T, HalfFormat, IntegerBFloatFormat>>;
#endif

}  // namespace neon

#if ARMLET_BUILDING
extern template struct Kernels<neon::Recipe<float>>;
extern template struct Kernels<neon::Recipe<Half>>;
extern template struct Kernels<neon::Recipe<BFloat16>>;
extern template struct Kernels<neon::FusedRecipe<float>>;
extern template struct Kernels<neon::FusedRecipe<Half>>;
extern template struct Kernels<neon::FusedRecipe<BFloat16>>;
#endif
ARMLET_END_DETAIL
#endif
