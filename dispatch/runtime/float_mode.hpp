// The floating-point mode of a thread: how it rounds, and whether it flushes denormals to zero.
//
// Each thread has its own, and a pool's threads keep the one that they started with. A worker therefore takes the
// caller's mode while it works, or the bits of a result would depend on which thread made them.
#pragma once

#include <cstdint>

#include "../../include/armlet/namespace.hpp"

ARMLET_BEGIN_DETAIL

#if defined(__aarch64__)
inline constexpr uint32_t kFloatModeBits = 0xFFFFFFFF;  // FPCR holds no flags
inline uint32_t read_float_register() {
  uint64_t value;
  asm volatile("mrs %0, fpcr" : "=r"(value));
  return static_cast<uint32_t>(value);
}
inline void write_float_register(uint32_t value) { asm volatile("msr fpcr, %0" : : "r"(uint64_t{value}) : "memory"); }
#elif defined(__arm__) && defined(__ARM_FP)
inline constexpr uint32_t kFloatModeBits = 0x07FFFF00;  // the rest of FPSCR is flags
inline uint32_t read_float_register() {
  uint32_t value;
  asm volatile("vmrs %0, fpscr" : "=r"(value));
  return value;
}
inline void write_float_register(uint32_t value) { asm volatile("vmsr fpscr, %0" : : "r"(value) : "memory"); }
#elif defined(__SSE__)
inline constexpr uint32_t kFloatModeBits = 0xFFC0;  // the rest of MXCSR is flags
inline uint32_t read_float_register() {
  uint32_t value;
  asm volatile("stmxcsr %0" : "=m"(value));
  return value;
}
inline void write_float_register(uint32_t value) { asm volatile("ldmxcsr %0" : : "m"(value) : "memory"); }
#else
inline constexpr uint32_t kFloatModeBits = 0;
inline uint32_t read_float_register() { return 0; }
inline void write_float_register(uint32_t /*value*/) {}
#endif

inline uint32_t float_mode() { return read_float_register() & kFloatModeBits; }

// Writing the register drains the pipeline, so it is done only for a change.
inline void set_float_mode(uint32_t mode) {
  const uint32_t value = read_float_register();
  if ((value & kFloatModeBits) != mode) write_float_register((value & ~kFloatModeBits) | mode);
}

ARMLET_END_DETAIL
