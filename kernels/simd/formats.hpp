// A format converts one element type, its T, to and from vectors of floats. An algorithm that is written over a format
// computes in float and serves every type.
//
// Each has widen(Four<T>) and narrow(f32x4). A 16-bit one also has widen<Which>(u16x8), for the lower or upper half of
// a full vector, and narrow(lower, upper). The formats here need no particular instruction set.
#pragma once

#include "memory.hpp"

ARMLET_BEGIN_DETAIL

struct FloatFormat {
  using T = float;

  static ARMLET_INLINE f32x4 widen(f32x4 four) { return four; }
  template <int Which>
  static ARMLET_INLINE f32x4 widen(f32x4 full) {
    return full;
  }
  static ARMLET_INLINE f32x4 narrow(f32x4 four) { return four; }
};

// For cores without a vector conversion: the fp16 library, lane by lane.
struct ScalarHalfFormat {
  using T = Half;

  static ARMLET_INLINE f32x4 widen(u16x4 four) {
    Half halves[4];
    float floats[4];
    store(halves, four);
    convert_four(halves, floats);
    return load<f32x4>(floats);
  }
  template <int Which>
  static ARMLET_INLINE f32x4 widen(u16x8 full) {
    return widen(half_of<Which>(full));
  }
  static ARMLET_INLINE u16x4 narrow(f32x4 wide) {
    float floats[4];
    Half halves[4];
    store(floats, wide);
    convert_four(floats, halves);
    return load<u16x4>(halves);
  }
  static ARMLET_INLINE u16x8 narrow(f32x4 lower, f32x4 upper) { return join(narrow(lower), narrow(upper)); }

 private:
  // Through memory, because functions with and without NEON do not agree on how to pass a vector.
  template <class From, class To>
  static __attribute__((noinline)) void convert_four(const From* from, To* to) {
    for (int lane = 0; lane < 4; ++lane) to[lane] = static_cast<To>(from[lane]);
  }
};

// Integer arithmetic alone, so it keeps denormals and signalling NaNs on every core.
struct IntegerBFloatFormat {
  using T = BFloat16;

  template <int Which>
  static ARMLET_INLINE f32x4 widen(u16x8 full) {
    return as<f32x4>(zip<2, Which>(u16x8{}, full));
  }
  static ARMLET_INLINE f32x4 widen(u16x4 four) { return widen<kLower>(join(four, four)); }

  static ARMLET_INLINE u16x8 narrow(f32x4 lower, f32x4 upper) {
    constexpr uint16_t kMidpoint = 0x8000;
    constexpr uint16_t kMagnitude = 0x7FFF;
    constexpr uint16_t kInfinity = 0x7F80;
    constexpr uint16_t kQuiet = 0x40;
    const u16x8 kept = unzip<1>(as<u16x8>(lower), as<u16x8>(upper));
    const u16x8 dropped = unzip<0>(as<u16x8>(lower), as<u16x8>(upper));
    // Each comparison gives -1. It rounds up beyond the midpoint, and on it where the kept bits are odd.
    const auto rounds_up = as<u16x8>((dropped | (kept & 1)) > kMidpoint);
    const auto is_nan = as<u16x8>(((kept & kMagnitude) - as<u16x8>(dropped != 0)) > kInfinity);
    return (is_nan & (kept | kQuiet)) | (~is_nan & (kept - rounds_up));
  }
  static ARMLET_INLINE u16x4 narrow(f32x4 wide) { return half_of<kLower>(narrow(wide, wide)); }
};

// Picks a format by its element type.
template <class T, class ForHalf, class ForBFloat16>
using PickFormat = std::conditional_t<std::is_same_v<T, float>, FloatFormat,
                                      std::conditional_t<std::is_same_v<T, Half>, ForHalf, ForBFloat16>>;

// A full vector of T widens to one vector of floats, or to two.
template <class T>
inline constexpr Index kWidenedVectors = kBytes<float> / kBytes<T>;

template <class Format>
ARMLET_INLINE f32x4 widen_part(Full<typename Format::T> full, Index which) {
  return which == kUpper ? Format::template widen<kUpper>(full) : Format::template widen<kLower>(full);
}

// Vectors of floats from and to consecutive elements.
template <class Format, size_t Count>
ARMLET_INLINE void load_floats(const typename Format::T* from, f32x4 (&vectors)[Count]) {
  using T = typename Format::T;
  constexpr Index kParts = kWidenedVectors<T>;
  Full<T> loaded[Count / kParts];
  load_vectors(from, loaded);
  ARMLET_UNROLLED_FOR (v, Index{Count}) vectors[v] = widen_part<Format>(loaded[v / kParts], v % kParts);
}

template <class Format, Index Count>
ARMLET_INLINE void store_floats(typename Format::T* to, const f32x4* vectors) {
  constexpr Index kPairs = sizeof(*to) == 2 ? Count / 2 : 0;
  if constexpr (kPairs > 0) {
    u16x8 pairs[size_t{kPairs}];
    ARMLET_UNROLLED_FOR (pair, kPairs) pairs[pair] = Format::narrow(vectors[2 * pair], vectors[2 * pair + 1]);
    ARMLET_UNROLLED_FOR (pair, kPairs) store(to + 8 * pair, pairs[pair]);
  }
  ARMLET_UNROLLED_FOR (v, Count - 2 * kPairs) store(to + 4 * (2 * kPairs + v), Format::narrow(vectors[2 * kPairs + v]));
}

ARMLET_END_DETAIL
