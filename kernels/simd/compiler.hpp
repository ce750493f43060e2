// What kernels ask of the compiler: to inline, to unroll, and to leave a schedule as it is written.
//
// A kernel is one function, made by Isa::kernel from an algorithm and all that the algorithm calls. Only that function
// carries the instruction set's target attribute, which is how one template serves both NEON and an ARMv7 without it.
// docs/crash-safe-forms.md gives the reasons.
#pragma once

#include <utility>

#include "../contract/build.hpp"
#include "../contract/types.hpp"

#if ARMLET_HAS_NEON && !defined(__ARM_NEON)
#define ARMLET_NEON_IS_OPTIONAL 1
#else
#define ARMLET_NEON_IS_OPTIONAL 0
#endif

// Forced inlining without optimisation gives every temporary its own stack slot, so it is kept for where it is needed.
#if defined(__OPTIMIZE__) || ARMLET_NEON_IS_OPTIONAL
#define ARMLET_INLINE ARMLET_FORCE_INLINE
#else
#define ARMLET_INLINE inline
#endif

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define ARMLET_UNROLLED_FOR(i, count) ARMLET_UNROLLED for (Index i = 0, i##_end = (count); i < i##_end; ++i)

ARMLET_BEGIN_DETAIL

inline constexpr Index kVectorRegisters = kIsAArch64 ? 32 : 16;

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

// The constraint for a vector register. Where NEON is optional, portable kernels keep their vectors in memory. GCC
// takes that as a second choice, but clang as its first, so there clang gets no constraint at all.
#if defined(__ARM_NEON)
#define ARMLET_VECTOR_REGISTER "w"
#elif ARMLET_NEON_IS_OPTIONAL && !defined(__clang__)
#define ARMLET_VECTOR_REGISTER "wm"
#endif

// Emits nothing, but needs the vectors in registers at this point.
template <class V>
ARMLET_INLINE void hold([[maybe_unused]] V vector) {
#if defined(ARMLET_VECTOR_REGISTER)
  asm volatile("" : : ARMLET_VECTOR_REGISTER(vector));
#endif
}
template <class V>
ARMLET_INLINE void hold([[maybe_unused]] V first, [[maybe_unused]] V second) {
#if defined(ARMLET_VECTOR_REGISTER)
  asm volatile("" : : ARMLET_VECTOR_REGISTER(first), ARMLET_VECTOR_REGISTER(second));
#endif
}

// Has the vectors loaded by this point. GCC would otherwise put each load just before its use, where it cannot join
// its neighbour in one instruction, and where an in-order core waits for it.
template <class V, size_t Count>
ARMLET_INLINE void hold_all(V (&vectors)[Count]) {
  ARMLET_UNROLLED_FOR (pair, Index{Count} / 2) hold(vectors[2 * pair], vectors[2 * pair + 1]);
}

// Keeps inputs alive past their last use. GCC would otherwise give a result the register of an input that dies, even
// where the next instruction then needs it copied to another.
template <class V, size_t Count>
ARMLET_INLINE void outlive(const V (&inputs)[Count]) {
  if constexpr (kIsAArch64) {
    ARMLET_UNROLLED_FOR (i, Index{Count}) hold(inputs[i]);
  }
}

// The copy is made at this point.
template <class V>
ARMLET_INLINE V copy_of(V vector) {
#if defined(__ARM_NEON)
  asm volatile("" : "+w"(vector));
#endif
  return vector;
}

// The address may lie beyond any buffer, so it is not formed in C++.
template <Index Bytes>
ARMLET_INLINE void prefetch([[maybe_unused]] const void* address, [[maybe_unused]] Index further = 0) {
#if ARMLET_HAS_NEON
  constexpr Index kAArch32Reach = 4096;
  constexpr Index kOffset = kIsAArch64 ? Bytes : Bytes % kAArch32Reach;  // what the instruction can add
  const uintptr_t base = reinterpret_cast<uintptr_t>(address) + static_cast<uintptr_t>(further + Bytes - kOffset);
#if defined(__aarch64__)
  asm volatile("prfm pldl1keep, [%0, %c1]" : : "r"(base), "n"(kOffset));
#else
  asm volatile("pld [%0, #%c1]" : : "r"(base), "n"(kOffset));
#endif
#endif
}

ARMLET_END_DETAIL
