// The compiler's own vector types, and the ways to rearrange their lanes.
//
// 16-bit numbers travel in integer vectors, since compilers crash on vectors of __fp16 and __bf16. Integer arithmetic
// uses the plain operators. Float arithmetic is an instruction set's business: see kernels/isa/portable.hpp.
#pragma once

#include <type_traits>

#include "compiler.hpp"

ARMLET_BEGIN_DETAIL

// NOLINTBEGIN(modernize-use-using): GCC drops these attributes from an alias.
typedef float f32x2 __attribute__((vector_size(8)));
typedef float f32x4 __attribute__((vector_size(16)));
typedef uint16_t u16x4 __attribute__((vector_size(8)));
typedef uint16_t u16x8 __attribute__((vector_size(16)));
typedef uint32_t u32x4 __attribute__((vector_size(16)));
typedef int32_t i32x4 __attribute__((vector_size(16)));
typedef uint64_t u64x2 __attribute__((vector_size(16)));
// NOLINTEND(modernize-use-using)

inline constexpr Index kVectorBytes = 16;

// The 128-bit vector of T, and the vector of four.
template <class T>
using Full = std::conditional_t<std::is_same_v<T, float>, f32x4, u16x8>;
template <class T>
using Four = std::conditional_t<std::is_same_v<T, float>, f32x4, u16x4>;
template <class V, class T>
inline constexpr Index kLanes = kBytes<V> / kBytes<T>;

// The same bits as another type.
template <class To, class From>
ARMLET_INLINE To as(From vector) {
  return reinterpret_cast<To>(vector);
}

ARMLET_INLINE f32x4 splat(const float& value) {
  // Until it is inlined into a kernel that has NEON, GCC would build a vector of floats lane by lane.
  if constexpr (ARMLET_NEON_IS_OPTIONAL) return as<f32x4>(u32x4{} + __builtin_bit_cast(uint32_t, value));
  return f32x4{value, value, value, value};
}

template <int... Lanes, class V>
ARMLET_INLINE V shuffle(V a, V b) {
#if defined(__clang__)
  return __builtin_shufflevector(a, b, Lanes...);
#else
  return __builtin_shuffle(a, b, decltype(a == b){Lanes...});
#endif
}

inline constexpr int kLower = 0;
inline constexpr int kUpper = 1;

// Interleaves the lower or the upper halves of two vectors, so many bytes at a time.
template <int Bytes, int Which, class V>
ARMLET_INLINE V zip(V a, V b) {
  constexpr int kAt = Which * 8 / Bytes;
  if constexpr (Bytes == 8) return as<V>(shuffle<kAt, kAt + 2>(as<u64x2>(a), as<u64x2>(b)));
  if constexpr (Bytes == 4) return as<V>(shuffle<kAt, kAt + 4, kAt + 1, kAt + 5>(as<u32x4>(a), as<u32x4>(b)));
  if constexpr (Bytes == 2) {
    return as<V>(shuffle<kAt, kAt + 8, kAt + 1, kAt + 9, kAt + 2, kAt + 10, kAt + 3, kAt + 11>(a, b));
  }
}

// The even or the odd lanes of two vectors.
template <int Odd>
ARMLET_INLINE u16x8 unzip(u16x8 a, u16x8 b) {
  return shuffle<Odd, Odd + 2, Odd + 4, Odd + 6, Odd + 8, Odd + 10, Odd + 12, Odd + 14>(a, b);
}

// Interleaves four vectors, so many bytes at a time. With 4 bytes, that transposes a 4 x 4 matrix.
template <int Bytes, class V>
ARMLET_INLINE void zip_four(V (&v)[4]) {
  const V lower[2] = {zip<Bytes, kLower>(v[0], v[2]), zip<Bytes, kLower>(v[1], v[3])};
  const V upper[2] = {zip<Bytes, kUpper>(v[0], v[2]), zip<Bytes, kUpper>(v[1], v[3])};
  v[0] = zip<Bytes, kLower>(lower[0], lower[1]);
  v[1] = zip<Bytes, kUpper>(lower[0], lower[1]);
  v[2] = zip<Bytes, kLower>(upper[0], upper[1]);
  v[3] = zip<Bytes, kUpper>(upper[0], upper[1]);
}

template <int Which>
ARMLET_INLINE u16x4 half_of(u16x8 vector) {
  return as<u16x4, uint64_t>(as<u64x2>(vector)[Which]);
}

ARMLET_INLINE u16x8 join(u16x4 lower, u16x4 upper) {
#if defined(__clang__)
  return __builtin_shufflevector(lower, upper, 0, 1, 2, 3, 4, 5, 6, 7);
#else
  return as<u16x8>(u64x2{as<uint64_t>(lower), as<uint64_t>(upper)});
#endif
}

ARMLET_END_DETAIL
