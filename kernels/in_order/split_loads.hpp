// Loads for in-order AArch64 cores, from which the in-order schedules are built.
//
// On a Cortex-A53 or A55 a 128-bit load stops the arithmetic for two cycles. So it is split in halves, and the upper
// one passes through an integer register, whose load issues beside a multiply-add. These loads are asm so that they
// stay where they are put, and the compiler does not know that they read memory: call before_split_loads first.
#pragma once

#include "../isa/encoding.hpp"
#include "../simd/vectors.hpp"

#if defined(__aarch64__)
ARMLET_BEGIN_DETAIL

ARMLET_INLINE void before_split_loads() { asm volatile("" : : : "memory"); }

template <class V>
ARMLET_INLINE V load_lower(const void* base, Index bytes) {
  V vector;
  asm volatile("ldr %d0, [%1, %2]" : "=w"(vector) : "r"(base), "ri"(bytes));
  return vector;
}

// The same into the register that `vector` already has.
template <class V>
ARMLET_INLINE void reload_lower(V& vector, const void* base, Index bytes) {
  ARMLET_UPDATE(vector, "ldr %d0, [%1, %2]", "r"(base), "ri"(bytes));
}

// Loads half a vector into an integer register, where it waits for `insert`.
ARMLET_INLINE uint64_t fetch(const void* base, Index bytes) {
  uint64_t fetched;
  asm volatile("ldr %0, [%1, %2]" : "=r"(fetched) : "r"(base), "ri"(bytes));
  return fetched;
}

template <class T>
ARMLET_INLINE uint64_t fetch_and_advance(const T*& from) {
  uint64_t fetched;
  const T* pointer = from;
  asm volatile("ldr %0, [%1], 8" : "=r"(fetched), "+r"(pointer));
  from = pointer;
  return fetched;
}

template <int Which, class V>
ARMLET_INLINE void insert(V& vector, uint64_t fetched) {
  ARMLET_UPDATE(vector, "ins %0.d[%c2], %1", "r"(fetched), "n"(Which));
}

ARMLET_END_DETAIL
#endif
