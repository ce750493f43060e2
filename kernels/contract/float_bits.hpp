// Questions about a float that are answered from its bits, because -ffast-math assumes that infinity and NaN never
// occur, and flush-to-zero hides denormals from a comparison.
#pragma once

#include "types.hpp"

ARMLET_BEGIN_DETAIL

inline constexpr uint32_t kSignBit = 0x80000000;
inline constexpr uint32_t kInfinityBits = 0x7F800000;
inline constexpr uint32_t kOneBits = 0x3F800000;
inline constexpr int kFractionBits = 23;

// The bits of 2^exponent.
constexpr uint32_t bits_of_power(int exponent) { return static_cast<uint32_t>(127 + exponent) << kFractionBits; }

ARMLET_FORCE_INLINE uint32_t bits_of(const float& value) { return __builtin_bit_cast(uint32_t, value); }
ARMLET_FORCE_INLINE uint32_t magnitude_bits(const float& value) { return bits_of(value) & ~kSignBit; }

ARMLET_FORCE_INLINE bool is_nan(const float& value) { return magnitude_bits(value) > kInfinityBits; }
ARMLET_FORCE_INLINE bool is_zero(const float& value) { return magnitude_bits(value) == 0; }
ARMLET_FORCE_INLINE bool is_one(const float& value) { return bits_of(value) == kOneBits; }

// An integer that sorts as the floats do. A NaN ranks beyond the infinity of its sign.
ARMLET_FORCE_INLINE int32_t rank_of(const float& value) {
  const auto magnitude = static_cast<int32_t>(magnitude_bits(value));
  return (bits_of(value) & kSignBit) != 0 ? -magnitude : magnitude;
}

ARMLET_END_DETAIL
