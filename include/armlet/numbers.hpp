// The element types: float, and two of 16 bits.
//
// The 16-bit ones hold integers, because compilers crash on vectors of __fp16 and __bf16. They have no arithmetic: they
// only store a float's value, and convert on request.
#pragma once

#include <fp16.h>

#include <cstdint>

#include "namespace.hpp"

ARMLET_BEGIN_TYPES

// IEEE binary16. Narrowing rounds to nearest even and keeps NaN.
struct Half {
  uint16_t bits;

  Half() = default;
  ARMLET_FORCE_INLINE explicit Half(const float& value) : bits(fp16_ieee_from_fp32_value(value)) {
    // -ffast-math folds away the multiplication by which the fp16 library overflows to infinity.
    const auto wide = __builtin_bit_cast(uint32_t, value);
    const uint32_t magnitude = wide & 0x7FFFFFFF;
    if (magnitude >= 0x47800000 && magnitude <= 0x7F800000)
      bits = static_cast<uint16_t>((wide >> 16 & 0x8000) | 0x7C00);
  }
  ARMLET_FORCE_INLINE explicit operator float() const { return fp16_ieee_to_fp32_value(bits); }
};

// The upper half of a float32. Narrowing rounds to nearest even and keeps NaN.
struct BFloat16 {
  uint16_t bits;

  BFloat16() = default;
  ARMLET_FORCE_INLINE explicit BFloat16(const float& value) {
    const auto wide = __builtin_bit_cast(uint32_t, value);
    const bool is_nan = (wide & 0x7FFFFFFF) > 0x7F800000;
    bits = static_cast<uint16_t>((is_nan ? wide | 0x400000 : wide + 0x7FFF + (wide >> 16 & 1)) >> 16);
  }
  ARMLET_FORCE_INLINE explicit operator float() const { return __builtin_bit_cast(float, uint32_t{bits} << 16); }
};

enum class Type { f32 = ARMLET_F32, f16 = ARMLET_F16, bf16 = ARMLET_BF16 };

// The Type of float, Half or BFloat16.
template <class T>
ARMLET_HIDDEN inline constexpr Type type_of = T::is_not_float_half_or_bfloat16;
template <class T>
ARMLET_HIDDEN inline constexpr Type type_of<const T> = type_of<T>;
template <>
ARMLET_HIDDEN inline constexpr Type type_of<float> = Type::f32;
template <>
ARMLET_HIDDEN inline constexpr Type type_of<Half> = Type::f16;
template <>
ARMLET_HIDDEN inline constexpr Type type_of<BFloat16> = Type::bf16;

ARMLET_END_TYPES
