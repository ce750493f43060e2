// NEON, for AArch64 and for AArch32 with and without VFPv4. portable.hpp says what an instruction set supplies.
//
// Float arithmetic is asm: on AArch32 GCC makes scalar code of the operators, and -ffast-math would regroup them
// anywhere.
#pragma once

#include "neon_formats.hpp"

#if ARMLET_HAS_NEON

#if !ARMLET_NEON_IS_OPTIONAL
#define ARMLET_NEON_TARGET
#elif !defined(__clang__)
#define ARMLET_NEON_TARGET __attribute__((target("fpu=neon")))
#else
#define ARMLET_NEON_TARGET __attribute__((target("neon,vfp3,vfp3sp,vfp3d16,vfp3d16sp,d32")))
#endif

#define ARMLET_FLOAT_OPERATION(function, aarch64, aarch32)                                                             \
  static ARMLET_INLINE f32x4 function(f32x4 a, f32x4 b) {                                                              \
    f32x4 result;                                                                                                      \
    asm(ARMLET_BY_ARCH(aarch64 " %0.4s, %1.4s, %2.4s", aarch32 ".f32 %q0, %q1, %q2") : "=w"(result) : "w"(a), "w"(b)); \
    return result;                                                                                                     \
  }
#define ARMLET_FLOAT_ESTIMATE(function, aarch64, aarch32)                                              \
  static ARMLET_INLINE f32x4 function(f32x4 value) {                                                   \
    f32x4 result;                                                                                      \
    asm(ARMLET_BY_ARCH(aarch64 " %0.4s, %1.4s", aarch32 ".f32 %q0, %q1") : "=w"(result) : "w"(value)); \
    return result;                                                                                     \
  }

ARMLET_BEGIN_DETAIL
namespace neon {

// Any instruction that adds to its first register.
template <uint32_t Opcode, class Sum, class V>
ARMLET_INLINE void accumulate(Sum& sum, V a, V b) {
  ARMLET_UPDATE(sum, ARMLET_OP3("%c3"), "w"(a), "w"(b), "n"(Opcode));
}

struct Isa {
  static constexpr bool kCompact = false;

  using HalfFormat = std::conditional_t<kIsAArch64, neon::HalfFormat, ScalarHalfFormat>;
  using BFloatFormat = neon::BFloatFormat;
  using LaneVector = std::conditional_t<kIsAArch64, f32x4, f32x2>;

  // `noinline` also keeps GCC's LTO from putting Thumb code in an ARM function.
  template <class Algorithm, class Result, class... Arguments>
  static ARMLET_NEON_TARGET __attribute__((noinline)) Result kernel(Arguments... arguments) {
    return Algorithm::run(arguments...);
  }

  ARMLET_FLOAT_OPERATION(add, "fadd", "vadd")
  ARMLET_FLOAT_OPERATION(subtract, "fsub", "vsub")
  ARMLET_FLOAT_OPERATION(multiply, "fmul", "vmul")
  ARMLET_FLOAT_OPERATION(minimum, "fmin", "vmin")
  ARMLET_FLOAT_OPERATION(maximum, "fmax", "vmax")

  // An estimate has 8 bits, and each multiplication by a correction doubles them.
  ARMLET_FLOAT_ESTIMATE(estimate_reciprocal, "frecpe", "vrecpe")
  ARMLET_FLOAT_OPERATION(reciprocal_correction, "frecps", "vrecps")
  ARMLET_FLOAT_ESTIMATE(estimate_inverse_sqrt, "frsqrte", "vrsqrte")
  ARMLET_FLOAT_OPERATION(inverse_sqrt_correction, "frsqrts", "vrsqrts")

  static ARMLET_INLINE f32x4 add_pairs(f32x4 a, f32x4 b) {
    f32x4 result;
    asm(ARMLET_BY_ARCH("faddp %0.4s, %1.4s, %2.4s", "vpadd.f32 %e0, %e1, %f1\nvpadd.f32 %f0, %e2, %f2")
        : ARMLET_BY_ARCH("=w", "=&w")(result)
        : "w"(a), "w"(b));
    return result;
  }

  static ARMLET_INLINE void multiply_add(f32x4& sum, f32x4 a, f32x4 b) {
    ARMLET_UPDATE(sum, ARMLET_BY_ARCH("fmla %0.4s, %1.4s, %2.4s", "vmla.f32 %q0, %q1, %q2"), "w"(a), "w"(b));
  }

#if defined(__aarch64__)
  template <int Lane>
  static ARMLET_INLINE void multiply_add_lane(f32x4& sum, f32x4 b, f32x4 a) {
    ARMLET_UPDATE(sum, "fmla %0.4s, %1.4s, %2.s[%c3]", "w"(b), "w"(a), "n"(Lane));
  }
#else
  // A lane can only come from d0-d15, which is the "t" constraint.
  template <int Lane>
  static ARMLET_INLINE void multiply_add_lane(f32x4& sum, f32x4 b, f32x2 a) {
    ARMLET_UPDATE(sum, "vmla.f32 %q0, %q1, %P2[%c3]", "w"(b), "t"(a), "n"(Lane));
  }
  template <int Lane>
  static ARMLET_INLINE void multiply_add_lane(f32x4& sum, f32x4 b, f32x4 a) {
    multiply_add_lane<Lane % 2>(sum, b, as<f32x2>(half_of<Lane / 2>(as<u16x8>(a))));
  }
#endif

  template <size_t Count>
  static ARMLET_INLINE void divide_all(f32x4 (&values)[Count], const f32x4 (&divisors)[Count]) {
    f32x4 inverse[Count];
    f32x4 correction[Count];
    ARMLET_UNROLLED_FOR (v, Index{Count}) inverse[v] = estimate_reciprocal(divisors[v]);
    ARMLET_UNROLLED_FOR (step, 2) {
      ARMLET_UNROLLED_FOR (v, Index{Count}) correction[v] = reciprocal_correction(divisors[v], inverse[v]);
      ARMLET_UNROLLED_FOR (v, Index{Count}) inverse[v] = multiply(inverse[v], correction[v]);
    }
    ARMLET_UNROLLED_FOR (v, Index{Count}) values[v] = multiply(values[v], inverse[v]);
  }

  template <size_t Count>
  static ARMLET_INLINE void inverse_sqrt_all(f32x4 (&roots)[Count], const f32x4 (&values)[Count]) {
    f32x4 correction[Count];
    ARMLET_UNROLLED_FOR (v, Index{Count}) roots[v] = estimate_inverse_sqrt(values[v]);
    ARMLET_UNROLLED_FOR (step, 2) {
      ARMLET_UNROLLED_FOR (v, Index{Count}) correction[v] = multiply(values[v], roots[v]);
      ARMLET_UNROLLED_FOR (v, Index{Count}) correction[v] = inverse_sqrt_correction(correction[v], roots[v]);
      ARMLET_UNROLLED_FOR (v, Index{Count}) roots[v] = multiply(roots[v], correction[v]);
    }
  }
};

// NEON with fused multiply-adds and vector conversion of halves. On AArch64 that is all NEON.
#if defined(__aarch64__)
using FusedIsa = Isa;
#else
// VFMA has no form that takes a lane, so multiply_add_lane stays as it is.
struct FusedIsa : Isa {
  using HalfFormat = neon::HalfFormat;

  static ARMLET_INLINE void multiply_add(f32x4& sum, f32x4 a, f32x4 b) {
    constexpr uint32_t kVfma = opcode(0, 0xf2000c50);
    accumulate<kVfma>(sum, a, b);
  }
};
#endif

}  // namespace neon
ARMLET_END_DETAIL

#undef ARMLET_FLOAT_OPERATION
#undef ARMLET_FLOAT_ESTIMATE
#endif
