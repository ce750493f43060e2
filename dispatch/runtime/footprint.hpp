// An operand's footprint is the exact set of bytes that its elements cover.
//
// Operands may interleave without sharing a byte, as the two halves of a concatenation do, so whether they overlap is a
// question about sums of strides. The answers here are exact.
#pragma once

#include "extent.hpp"

ARMLET_BEGIN_DETAIL

inline constexpr int kMaxRank = 5;

// The operand has passed `measure`.
struct Footprint {
  const void* data;
  Index element_bytes;
  Axis axes[kMaxRank] = {};
};

inline Footprint footprint_of_bytes(const void* start, size_t bytes) { return {start, 1, {{bytes, 1}}}; }

// A set of byte offsets: every sum of step * stride over its directions, with each step from 0 to that direction's
// last.
class Lattice {
 public:
  // Keeps the directions in order of falling stride, and merges equal ones.
  __attribute__((noinline)) void add(uintptr_t stride, uintptr_t last_step) {
    if (stride == 0 || last_step == 0) return;
    reach_ += stride * last_step;
    int at = 0;
    while (at < count_ && directions_[at].stride > stride) ++at;
    if (at == count_ || directions_[at].stride != stride) {
      for (int i = count_++; i > at; --i) directions_[i] = directions_[i - 1];
      directions_[at] = {stride, 0};
    }
    directions_[at].last_step += last_step;
  }

  [[nodiscard]] uintptr_t reach() const { return reach_; }
  [[nodiscard]] bool holds(uintptr_t offset) const { return search(offset, 0, reach_); }

 private:
  // Tries each step in one direction that leaves an offset which the later directions, with their `reach`, might hold.
  [[nodiscard]] __attribute__((noinline, cold)) bool search(uintptr_t offset, int at, uintptr_t reach) const {
    if (offset > reach) return false;
    if (at == count_) return true;
    if (falls_in_a_gap(offset, at, reach)) return false;
    const auto [stride, last_step] = directions_[at];
    const uintptr_t later_reach = reach - stride * last_step;
    uintptr_t step = offset > later_reach ? (offset - later_reach - 1) / stride + 1 : 0;
    for (; step <= last_step && step * stride <= offset; ++step) {
      if (search(offset - step * stride, at + 1, later_reach)) return true;
    }
    return false;
  }

  // Long strides land only on multiples of their common divisor, from which the short ones may not reach the offset.
  // This settles operands that interleave without trying their steps one by one.
  [[nodiscard]] bool falls_in_a_gap(uintptr_t offset, int at, uintptr_t reach) const {
    uintptr_t divisor = 0;
    for (; at < count_; ++at) {
      divisor = common_divisor(directions_[at].stride, divisor);
      reach -= directions_[at].stride * directions_[at].last_step;
      if (offset % divisor > reach) return true;
    }
    return false;
  }

  static uintptr_t common_divisor(uintptr_t a, uintptr_t b) { return b == 0 ? a : common_divisor(b, a % b); }

  struct Direction {
    uintptr_t stride;
    uintptr_t last_step;
  };
  Direction directions_[2 * kMaxRank + 1] = {};
  int count_ = 0;
  uintptr_t reach_ = 0;
};

ARMLET_FORCE_INLINE uintptr_t stride_bytes(const Footprint& operand, const Axis& axis) {
  if (axis.count <= 1) return 0;
  return static_cast<uintptr_t>((axis.stride < 0 ? -axis.stride : axis.stride) * operand.element_bytes);
}

// Two elements meet if some axis moves forward, and the later axes move back by as much. The operand is not empty.
__attribute__((noinline, cold)) inline bool overlaps_itself(const Footprint& operand) {
  for (int first = 0; first < kMaxRank; ++first) {
    const Axis& forward = operand.axes[first];
    Lattice moves;
    for (int later = first + 1; later < kMaxRank; ++later) {
      moves.add(stride_bytes(operand, operand.axes[later]), 2 * (operand.axes[later].count - 1));
    }
    const uintptr_t back = moves.reach() / 2;
    const uintptr_t stride = stride_bytes(operand, forward);
    if (forward.count == 1 || back < stride) continue;
    moves.add(stride, forward.count - 2);
    if (moves.holds(back - stride)) return true;
  }
  return false;
}

// Adds an operand's bytes, counted from its lowest, and returns their range.
__attribute__((noinline, cold)) inline Range add_bytes_of(const Footprint& operand, Lattice& lattice) {
  Extent extent;
  measure(operand.axes, operand.element_bytes, extent);
  if (extent.bytes == 0) return {};
  lattice.add(1, static_cast<uintptr_t>(operand.element_bytes - 1));
  for (const Axis& axis : operand.axes) lattice.add(stride_bytes(operand, axis), axis.count - 1);
  return range_at(operand.data, extent);
}

// Counting one's bytes up from its lowest, and the other's down from its highest, makes one lattice of both.
__attribute__((noinline, cold)) inline bool overlap(const Footprint& a, const Footprint& b) {
  Lattice both;
  const Range first = add_bytes_of(a, both);
  const Range second = add_bytes_of(b, both);
  if (first.bytes == 0 || second.bytes == 0 || !may_meet(first, second)) return false;
  return both.holds(second.start + second.bytes - 1 - first.start);
}

ARMLET_END_DETAIL
