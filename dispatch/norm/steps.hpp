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

// Too short to repay a call to memset.
inline void clear_step(const Moments& moments) {
  typedef uint64_t Word __attribute__((aligned(4), may_alias));  // NOLINT(modernize-use-using): GCC would drop these
  for (Index lane = 0; lane < kStepLanes; lane += 2) {
    *reinterpret_cast<Word*>(moments.shifts + lane) = 0;
    *reinterpret_cast<Word*>(moments.sums + lane) = 0;
    *reinterpret_cast<Word*>(moments.squares + lane) = 0;
  }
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
