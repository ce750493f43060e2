// The instruction set of every core: the compiler's own 128-bit vectors, which become SSE on x86-64 and scalar code on
// an ARMv7 without NEON.
//
// Each algorithm takes an instruction set as its template parameter `Isa`, and this one shows all that it must supply:
// float arithmetic, the formats of the 16-bit types, and `kernel`, which makes a function of an algorithm.
#pragma once

#include "../contract/float_bits.hpp"
#include "../simd/formats.hpp"

// Beside the NEON kernels, these serve only ARMLET_DISABLE and a few old cores, so small code beats fast code.
#if ARMLET_HAS_NEON
#define ARMLET_PORTABLE_KERNEL __attribute__((noinline, cold))
#else
#define ARMLET_PORTABLE_KERNEL __attribute__((noinline))
#endif

ARMLET_BEGIN_DETAIL
namespace portable {

struct Isa {
  static constexpr bool kCompact = ARMLET_HAS_NEON;

  using HalfFormat = ScalarHalfFormat;
  using BFloatFormat = IntegerBFloatFormat;
  using LaneVector = f32x4;  // the register from which multiply_add_lane best takes a lane

  // The pointer that this is assigned to decides the result and the arguments.
  template <class Algorithm, class Result, class... Arguments>
  static ARMLET_PORTABLE_KERNEL Result kernel(Arguments... arguments) {
    return Algorithm::run(arguments...);
  }

  static ARMLET_INLINE f32x4 add(f32x4 a, f32x4 b) { return as_written(a + b); }
  static ARMLET_INLINE f32x4 subtract(f32x4 a, f32x4 b) { return as_written(a - b); }
  static ARMLET_INLINE f32x4 multiply(f32x4 a, f32x4 b) { return as_written(a * b); }
  static ARMLET_INLINE f32x4 add_pairs(f32x4 a, f32x4 b) {
    return add(f32x4{a[0], a[2], b[0], b[2]}, f32x4{a[1], a[3], b[1], b[3]});
  }

  // Either may round the product before it adds.
  static ARMLET_INLINE void multiply_add(f32x4& sum, f32x4 a, f32x4 b) {
    sum = as_written(as_written(sum) + as_written(a) * as_written(b));
  }
  template <int Lane>
  static ARMLET_INLINE void multiply_add_lane(f32x4& sum, f32x4 b, f32x4 a) {
    multiply_add(sum, b, shuffle<Lane, Lane, Lane, Lane>(a, a));
  }

  // A NaN value stays.
  static ARMLET_INLINE f32x4 minimum(f32x4 value, f32x4 limit) { return replace_if(value > limit, value, limit); }
  static ARMLET_INLINE f32x4 maximum(f32x4 value, f32x4 limit) { return replace_if(value < limit, value, limit); }

  // Within a few roundings, for divisors that are normal and have a normal reciprocal.
  template <size_t Count>
  static ARMLET_INLINE void divide_all(f32x4 (&values)[Count], const f32x4 (&divisors)[Count]) {
    ARMLET_UNROLLED_FOR (v, Index{Count}) values[v] = as_written(values[v] / divisors[v]);
  }

  // Newton's method from a guess within 4%, since sqrt would need libm for its errno.
  template <size_t Count>
  static ARMLET_INLINE void inverse_sqrt_all(f32x4 (&roots)[Count], const f32x4 (&values)[Count]) {
    constexpr uint32_t kGuessBits = 0x5F375A86;
    ARMLET_UNROLLED_FOR (v, Index{Count}) roots[v] = as<f32x4>(kGuessBits - (as<u32x4>(values[v]) >> 1));
    ARMLET_ROLLED for (int step = 0; step < 3; ++step) {
      ARMLET_UNROLLED_FOR (v, Index{Count})
        roots[v] = multiply(roots[v], 1.5F - 0.5F * multiply(multiply(values[v], roots[v]), roots[v]));
    }
  }

 private:
  // Hides a value from -ffast-math, which would regroup the sums around it, and take NaN times zero for zero.
  static ARMLET_INLINE f32x4 as_written(f32x4 value) {
#if defined(__FAST_MATH__) && defined(__SSE2__)
    asm("" : "+x"(value));
#elif defined(__FAST_MATH__)
    asm("" : "+m"(value));
#endif
    return value;
  }

  static ARMLET_INLINE f32x4 replace_if(i32x4 condition, f32x4 value, f32x4 limit) {
    const auto bits = as<u32x4>(value);
    const auto replaced = as<u32x4>(condition) & as<u32x4>((bits & ~kSignBit) <= kInfinityBits);
    return as<f32x4>((replaced & as<u32x4>(limit)) | (~replaced & bits));
  }
};

}  // namespace portable
ARMLET_END_DETAIL
