// The counter from which threads claim their work. With the Large System Extensions it takes one instruction, and
// otherwise a loop around an exclusive load.
#pragma once

#include "encoding.hpp"

ARMLET_BEGIN_DETAIL

// Adds to the counter and returns its value from before. It orders nothing: the executor's return does that.
using FetchAdd = uint32_t (*)(uint32_t* counter, uint32_t step);

namespace exclusive {
// On AArch64 the builtin would call the compiler's outline atomics, which choose LSE by the kernel's word alone.
__attribute__((noinline)) inline uint32_t fetch_add(uint32_t* counter, uint32_t step) {
#if defined(__aarch64__)
  uint32_t before;
  uint32_t after;
  uint32_t failed;
  asm volatile("1: ldxr %w0, %3\nadd %w1, %w0, %w4\nstxr %w2, %w1, %3\ncbnz %w2, 1b"
               : "=&r"(before), "=&r"(after), "=&r"(failed), "+Q"(*counter)
               : "r"(step));
  return before;
#else
  return __atomic_fetch_add(counter, step, __ATOMIC_RELAXED);
#endif
}
}  // namespace exclusive

#if ARMLET_HAS_LSE
namespace lse {
inline constexpr uint32_t kLdadd = 0xb8200000;

// It is a template so that the compiled library can keep it in its own translation unit.
template <class Word>
__attribute__((noinline)) Word fetch_add(Word* counter, Word step) {
  Word before;
  // clang-format off
  asm volatile(ARMLET_NUMBER_REGISTERS("x")
               ".inst %c3+" ARMLET_REGISTER("%x0") "+(" ARMLET_REGISTER("%x1") "<<5)+(" ARMLET_REGISTER("%x2") "<<16)"
               : "=r"(before)
               : "r"(counter), "r"(step), "n"(uint64_t{kLdadd})
               : "memory");
  // clang-format on
  return before;
}
#if ARMLET_BIT(ARMLET_BUILDING)
extern template uint32_t fetch_add(uint32_t*, uint32_t);
#endif
}  // namespace lse
#endif

ARMLET_END_DETAIL
