// The integers in which dispatch and the kernels count, and their arithmetic.
//
// These functions are our own because an out-of-line std:: function could be the copy that was built for a newer core.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../../include/armlet/type_rules.hpp"

#define ARMLET_LIKELY(condition) __builtin_expect(static_cast<bool>(condition), true)
#define ARMLET_UNLIKELY(condition) __builtin_expect(static_cast<bool>(condition), false)

// Unrolling is what lets an array live in registers. Unrolling any other loop only adds code.
#if defined(__clang__)
#define ARMLET_UNROLLED _Pragma("unroll")
#define ARMLET_ROLLED _Pragma("nounroll")
#else
#define ARMLET_UNROLLED _Pragma("GCC unroll 32")
#define ARMLET_ROLLED _Pragma("GCC unroll 1")
#endif

ARMLET_BEGIN_DETAIL

using Index = ptrdiff_t;

template <class T>
inline constexpr Index kBytes = sizeof(T);
inline constexpr Index kCacheLine = 64;

ARMLET_FORCE_INLINE constexpr Index smaller(Index a, Index b) { return a < b ? a : b; }
ARMLET_FORCE_INLINE constexpr Index larger(Index a, Index b) { return a < b ? b : a; }
ARMLET_FORCE_INLINE constexpr Index divide_up(Index a, Index b) { return (a + b - 1) / b; }
ARMLET_FORCE_INLINE constexpr Index align_up(Index a, Index power_of_two) {
  return (a + power_of_two - 1) & -power_of_two;
}

template <class T>
ARMLET_FORCE_INLINE void exchange(T& a, T& b) {
  const T was_a = a;
  a = b;
  b = was_a;
}

// ARMv7 divides by a library call.
ARMLET_FORCE_INLINE constexpr Index divide_by_power(Index a, Index power_of_two) {
  return a >> __builtin_ctz(static_cast<unsigned>(power_of_two));
}

template <class T>
ARMLET_FORCE_INLINE T* add_bytes(T* pointer, Index bytes) {
  using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
  return reinterpret_cast<T*>(reinterpret_cast<Byte*>(pointer) + bytes);
}

ARMLET_FORCE_INLINE const float* offset_or_null(const float* values, Index offset) {
  return values ? values + offset : nullptr;
}

ARMLET_END_DETAIL
