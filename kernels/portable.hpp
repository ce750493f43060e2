// The variant for every core: the compiler's own 128-bit vectors, which become SSE on x86-64 and scalar code on an
// ARMv7 without NEON.
#pragma once

#include "encoding.hpp"
#include "vectors.hpp"

// Beside the NEON kernels, this variant serves only ARMLET_DISABLE and a few old cores, so small code is worth more
// than fast code.
#if ARMLET_HAS_NEON
#define ARMLET_TARGET __attribute__((cold))
#define ARMLET_UNROLL ARMLET_ROLLED
#else
#define ARMLET_TARGET
#define ARMLET_UNROLL ARMLET_UNROLLED
#endif

ARMLET_BEGIN_DETAIL
namespace portable {

inline constexpr bool kCompact = ARMLET_BIT(ARMLET_HAS_NEON);

// Hides a result from -ffast-math, which would regroup the sums and undo the norm's shift.
ARMLET_INLINE f32x4 rounded(f32x4 value) {
#if defined(__FAST_MATH__) && defined(__SSE2__)
  asm("" : "+x"(value));
#elif defined(__FAST_MATH__)
  asm("" : "+m"(value));
#endif
  return value;
}

ARMLET_INLINE f32x4 add(f32x4 a, f32x4 b) { return rounded(a + b); }
ARMLET_INLINE f32x4 subtract(f32x4 a, f32x4 b) { return rounded(a - b); }
ARMLET_INLINE f32x4 multiply(f32x4 a, f32x4 b) { return rounded(a * b); }
ARMLET_INLINE f32x4 add_pairs(f32x4 a, f32x4 b) {
  return add(f32x4{a[0], a[2], b[0], b[2]}, f32x4{a[1], a[3], b[1], b[3]});
}

// A NaN value stays.
ARMLET_INLINE f32x4 replace_if(i32x4 condition, f32x4 value, f32x4 limit) {
  const auto bits = reinterpret_cast<i32x4>(value);
  const i32x4 replaced = condition & ((bits & 0x7FFFFFFF) <= 0x7F800000);
  return reinterpret_cast<f32x4>((replaced & reinterpret_cast<i32x4>(limit)) | (~replaced & bits));
}
ARMLET_INLINE f32x4 minimum(f32x4 value, f32x4 limit) { return replace_if(value > limit, value, limit); }
ARMLET_INLINE f32x4 maximum(f32x4 value, f32x4 limit) { return replace_if(value < limit, value, limit); }

// Newton's method from a guess within 4%, since sqrt would need libm for its errno.
ARMLET_INLINE f32x4 inverse_sqrt(f32x4 value) {
  auto root = reinterpret_cast<f32x4>(0x5F375A86U - (reinterpret_cast<u32x4>(value) >> 1));
  ARMLET_UNROLLED_FOR (step, 3) root = multiply(root, 1.5F - 0.5F * multiply(multiply(value, root), root));
  return root;
}

template <class Word>
ARMLET_INLINE u16x8 load_lowest(const void* from) {
  u16x8 vector{};
  __builtin_memcpy(&vector, from, sizeof(Word));
  return vector;
}

template <class... V>
ARMLET_INLINE void hold(V... /*vectors*/) {}
template <class V>
ARMLET_INLINE V copy_of(V vector) {
  return vector;
}

template <Index Bytes>
ARMLET_INLINE void prefetch(const void* /*address*/, Index /*further*/ = 0) {}

#include "algorithms.hpp"

struct Isa {
  using Lanes = Isa;
  using LaneVector = f32x4;
  using InOrder = NoInOrderSchedule;

  using FloatSizes = Sizes<1, 14>;
  using DotSizes = Sizes<1>;
  using FloatDotSizes = DotSizes;
  using WideningSizes = FloatSizes;

  static ARMLET_INLINE void multiply_add(f32x4& sum, f32x4 a, f32x4 b) { sum = rounded(sum + a * b); }
  template <int Lane>
  static ARMLET_INLINE void multiply_add_lane(f32x4& sum, f32x4 b, f32x4 a) {
    multiply_add(sum, b, shuffle<Lane, Lane, Lane, Lane>(a, a));
  }
};

template <class T>
using Recipe = WideningRecipe<Isa, FormatOf<T, ScalarHalfFormat, IntegerBFloatFormat>>;

}  // namespace portable

#if ARMLET_BUILDING
extern template struct Kernels<portable::Recipe<float>>;
extern template struct Kernels<portable::Recipe<Half>>;
extern template struct Kernels<portable::Recipe<BFloat16>>;
#endif
ARMLET_END_DETAIL

#undef ARMLET_TARGET
#undef ARMLET_UNROLL
