// The thread's floating-point control register, for which <cfenv> offers only the rounding.
#pragma once

#include <cstdint>

namespace test {

// The control bits of FPCR, FPSCR or MXCSR.
inline uint32_t floating_point_mode() {
#if defined(__aarch64__)
  uint64_t mode = 0;
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return static_cast<uint32_t>(mode);
#elif defined(__arm__)
  uint32_t mode = 0;
  asm volatile("vmrs %0, fpscr" : "=r"(mode));
  return mode & 0x07FFFF00;
#else
  return __builtin_ia32_stmxcsr() & 0xFFC0;
#endif
}

inline void flush_to_zero() {
#if defined(__aarch64__)
  asm volatile("msr fpcr, %0" : : "r"(uint64_t{floating_point_mode() | 1U << 24}));
#elif defined(__arm__)
  asm volatile("vmsr fpscr, %0" : : "r"(floating_point_mode() | 1U << 24));
#else
  __builtin_ia32_ldmxcsr(floating_point_mode() | 0x8040);
#endif
}

}  // namespace test
