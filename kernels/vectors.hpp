// The compiler's own vector types, and the attributes that kernels carry. docs/crash-safe-forms.md gives the reasons.
#pragma once

#include <type_traits>
#include <utility>

#include "jobs.hpp"

// The header that includes algorithms.hpp defines ARMLET_TARGET and ARMLET_UNROLL. Forced inlining without optimisation
// would give every temporary its own stack slot.
#if defined(__OPTIMIZE__)
#define ARMLET_INLINE ARMLET_TARGET ARMLET_FORCE_INLINE
#else
#define ARMLET_INLINE ARMLET_TARGET inline
#endif
#define ARMLET_KERNEL ARMLET_TARGET __attribute__((noinline))

// Unrolling is what lets an array of vectors live in registers. Unrolling any other loop only adds code.
#if defined(__clang__)
#define ARMLET_UNROLLED _Pragma("unroll")
#define ARMLET_ROLLED _Pragma("nounroll")
#else
#define ARMLET_UNROLLED _Pragma("GCC unroll 16")
#define ARMLET_ROLLED _Pragma("GCC unroll 1")
#endif
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define ARMLET_UNROLLED_FOR(i, count) ARMLET_UNROLL for (Index i = 0, i##_end = (count); i < i##_end; ++i)

#define ARMLET_LIKELY(condition) __builtin_expect(static_cast<bool>(condition), true)
#define ARMLET_UNLIKELY(condition) __builtin_expect(static_cast<bool>(condition), false)

ARMLET_BEGIN_DETAIL

// NOLINTBEGIN(modernize-use-using): GCC drops these attributes from an alias.
typedef float f32x2 __attribute__((vector_size(8)));
typedef float f32x4 __attribute__((vector_size(16)));
typedef uint16_t u16x4 __attribute__((vector_size(8)));
typedef uint16_t u16x8 __attribute__((vector_size(16)));
typedef uint32_t u32x4 __attribute__((vector_size(16)));
typedef int32_t i32x4 __attribute__((vector_size(16)));
typedef uint64_t u64x2 __attribute__((vector_size(16)));

// Memory holds its vectors at any element's address.
typedef float unaligned_f32x2 __attribute__((vector_size(8), aligned(4), may_alias));
typedef float unaligned_f32x4 __attribute__((vector_size(16), aligned(4), may_alias));
typedef uint16_t unaligned_u16x4 __attribute__((vector_size(8), aligned(2), may_alias));
typedef uint16_t unaligned_u16x8 __attribute__((vector_size(16), aligned(2), may_alias));
// NOLINTEND(modernize-use-using)

// The 128-bit vector of T, and the vector of four.
template <class T>
using Full = std::conditional_t<std::is_same_v<T, float>, f32x4, u16x8>;
template <class T>
using Four = std::conditional_t<std::is_same_v<T, float>, f32x4, u16x4>;
template <class V, class T>
inline constexpr Index kLanes = kBytes<V> / kBytes<T>;

ARMLET_FORCE_INLINE float lane_of(const float* element) { return *element; }
template <class T>
ARMLET_FORCE_INLINE uint16_t lane_of(const T* element) {
  return element->bits;
}

ARMLET_FORCE_INLINE void set_element(float* element, float lane) { *element = lane; }
template <class T>
ARMLET_FORCE_INLINE void set_element(T* element, uint16_t lane) {
  element->bits = lane;
}

inline constexpr Index kCacheLine = 64;

// 0 to Count - 1, for a fold over steps that need their number at compile time. Recursion would take longer to inline.
template <int... Numbers>
using Sequence = std::integer_sequence<int, Numbers...>;
template <int Count>
using UpTo = std::make_integer_sequence<int, Count>;

// Hides where a value came from. The compiler then steps a pointer as written, instead of deriving more of them than
// there are registers, and keeps a computation at its place in a schedule.
template <class T>
ARMLET_FORCE_INLINE T opaque(T value) {
  asm volatile("" : "+r"(value));
  return value;
}

// Has an array loaded anew. That is how a multiply-add gets a fresh copy of the addend that it overwrites: on an
// out-of-order core a load port is idle, and the vector pipe that a move takes is not.
template <class Array>
ARMLET_FORCE_INLINE Array& reloaded(Array& array) {
  asm volatile("" : "+m"(array));
  return array;
}

template <class T>
ARMLET_FORCE_INLINE T* add_bytes(T* pointer, Index bytes) {
  using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
  return reinterpret_cast<T*>(reinterpret_cast<Byte*>(pointer) + bytes);
}

// One branch for the lot, where && would make one for each.
template <class... Conditions>
ARMLET_FORCE_INLINE bool all_of(Conditions... conditions) {
  return (static_cast<unsigned>(static_cast<bool>(conditions)) & ...) != 0;
}

// A window onto this table is a mask for the first or the last bytes of a vector.
inline constexpr uint16_t kMaskTable[24] = {0,      0,      0,      0,      0,      0,      0,      0,
                                            0xFFFF, 0xFFFF, 0xFFFF, 0xFFFF, 0xFFFF, 0xFFFF, 0xFFFF, 0xFFFF};

// What only some kinds of tile arithmetic change. tile.hpp describes the rest.
struct TileDefaults {
  using Sum = f32x4;
  using Result = f32x4;
  static constexpr Index kVectorCols = 4;  // in a Result
  static constexpr Index kUnit = 1;        // consecutive K values of a column that stay together in b
  static constexpr Index kStep = 1;        // K values that one multiply_add consumes
  static constexpr Index kRowsPerA = 1;    // rows in a register of a
  static constexpr Index kSumsPerVector = 1;
  static constexpr bool kDots = false;
};

ARMLET_END_DETAIL
