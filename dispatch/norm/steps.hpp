// The small steps between the kernels that the norms of images and of rows share.
#pragma once

#include "../../kernels/contract/norm.hpp"
#include "decisions.hpp"

ARMLET_BEGIN_DETAIL
namespace norm {

// Some values of gamma or beta as floats: the caller's own, or else widened into `room`.
inline const float* floats_of(const Parameter& parameter, Span span, Widen widen, float* room) {
  if (parameter.type == Type::f32) return offset_or_null(static_cast<const float*>(parameter.values), span.start);
  widen(add_bytes(parameter.values, span.start * bytes_of(parameter.type)), room, span.count);
  return room;
}

// Settling works in whole steps, and stale scratch would raise flags.
inline void clear_last_step(const Moments& moments, Index channels) {
  if ((channels & (kStepLanes - 1)) == 0) return;
  __builtin_memset(moments.shifts + channels, 0, kStepLanes * sizeof(float));
  __builtin_memset(moments.sums + channels, 0, kStepLanes * sizeof(float));
  __builtin_memset(moments.squares + channels, 0, kStepLanes * sizeof(float));
}

inline Moments from_lane(const Moments& moments, Index lane) {
  return {moments.shifts + lane, moments.sums + lane, moments.squares + lane};
}

inline Coefficients from_byte(const Coefficients& all, Index byte) {
  return {add_bytes(all.scales, byte), add_bytes(all.offsets, byte), add_bytes(all.corrections, byte)};
}

// The first of `count` channels, from `first` on, that is hard; or `count`.
inline Index next_hard(const uint32_t* is_hard, Index first, Index count) {
  while (first < count && is_hard[first] == 0) ++first;
  return first;
}

inline constexpr Clamp kNoClamp = {0, 0, false};

}  // namespace norm
ARMLET_END_DETAIL
