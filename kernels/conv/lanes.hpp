// A `Math` is the arithmetic of a convolution kernel: a Vector of T, and the operations of an instruction set on it.
// Each kernel is written once over it. This file also has the steps that the kernels share.
#pragma once

#include "../contract/conv.hpp"
#include "../gemm/fp16_kernels.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

template <class Isa>
struct FloatLanes : Isa, FloatSums<Isa, FloatFormat> {
  using T = float;
  using Vector = f32x4;
};

#if ARMLET_HAS_FP16
struct HalfLanes : fp16::HalfMath {
  using T = Half;
  using Vector = u16x8;
  static constexpr Index kVectorCols = fp16::FmlaOps::kVectorCols;

  static ARMLET_INLINE Vector as_result(f32x4 floats) { return fp16::FmlaOps::as_result(floats); }
  static ARMLET_INLINE Vector load_bias(const float* bias, Index count) {
    return fp16::FmlaOps::load_bias(bias, count);
  }
};
#endif

template <class Math>
struct Lanes {
  using T = typename Math::T;
  using Vector = typename Math::Vector;
  static constexpr Index kCount = Math::kVectorCols;

  static ARMLET_INLINE Vector all(const float& value) { return Math::as_result(splat(value)); }
  static ARMLET_INLINE Vector read(const char* from) { return load<Vector>(reinterpret_cast<const T*>(from)); }
  static ARMLET_INLINE void write(char* to, Vector vector) { store(reinterpret_cast<T*>(to), vector); }

  // Where the vector for these channels starts: the last one moves back to fit.
  static ARMLET_INLINE Index start_of(Index channel, Index channels) { return smaller(channel, channels - kCount); }

  static ARMLET_INLINE Vector biases_at(const float* biases, Index channel, Index count = kCount) {
    return biases ? Math::load_bias(biases + channel, count) : Vector{};
  }
};

}  // namespace conv
ARMLET_END_DETAIL
