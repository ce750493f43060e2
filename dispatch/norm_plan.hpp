// Plans a norm. The tensor is cut into units: consecutive channels of one image, in whole groups. A unit is measured,
// and then written while it is still in a cache. Its pixels are cut into parts, whose sums are added in order.
// All of this depends on the problem and the device, and never on the threads.
#pragma once

#include "checks.hpp"
#include "workers.hpp"

ARMLET_BEGIN_DETAIL

// Bounds on the arrays. A group with more channels goes slice by slice.
inline constexpr Index kMaxSliceChannels = 2048, kMaxParts = 64, kMaxMomentLanes = 16384;
inline constexpr Index kMaxPlanes = 512;  // in a unit, so that its arrays stay near the core too
inline constexpr Index kMinPartBytes = 64 << 10;
// A lane's sums leave for memory after this many rows, before their rounding errors can add up.
inline constexpr Index kMaxSweepRows = 256;
// Strips that run side by side take at least and at most this many rows, to repay their set-up and to stay in L1.
inline constexpr Index kMinRowsTogether = 4, kMaxRowsTogether = 32;

struct Channels {
  Index image, first, count;
  [[nodiscard]] Channels slice(Index offset) const {
    return {image, first + offset, smaller(count - offset, kMaxSliceChannels)};
  }
};

struct NormPlan {
  const NormKernels* kernels;
  Device device;
  Schedule schedule;
  Type type;
  const char* x;
  char* y;
  const float *gamma, *beta;
  float epsilon;
  Clamp clamp;

  Index batch, channels, spatial, group_size;
  Index block;       // channels that are adjacent in memory
  bool interleaved;  // a pixel is no divisor of a strip, so strips run down the image side by side
  Index image_elements;

  Index unit_channels, units_per_image;
  bool overlaps;     // a unit is measured while the one before it is written
  Index row_pixels;  // pixels that are treated as one row, to fill whole strips
  Index sweep_rows;
  bool looks_down;  // as in SweepJob
  Index parts, part_pixels;
  Index lanes;  // in the arrays of one slice

  [[nodiscard]] Channels unit_from(Index image, Index first) const {
    return {image, first, smaller(unit_channels, channels - first)};
  }
  [[nodiscard]] Channels unit_at(Index index) const {
    const Index image = divide(index, units_per_image);
    return unit_from(image, (index - image * units_per_image) * unit_channels);
  }
  [[nodiscard]] Channels unit_after(const Channels& unit) const {
    return unit.first + unit.count == channels ? unit_from(unit.image + 1, 0)
                                               : unit_from(unit.image, unit.first + unit.count);
  }
  [[nodiscard]] Index groups_in(const Channels& unit) const { return divide(unit.count, group_size); }

  // In bytes, for channels that start a block.
  [[nodiscard]] Index offset_of(const Channels& slice) const {
    return (slice.image * image_elements + slice.first * (interleaved ? 1 : spatial)) * bytes_of(type);
  }
  [[nodiscard]] float first_element(Index image, Index channel) const {
    const Index lane = interleaved ? 0 : channel & (block - 1);
    const void* element = x + offset_of({image, channel - lane, 1}) + lane * bytes_of(type);
    if (type == Type::f32) return *static_cast<const float*>(element);
    return type == Type::f16 ? float{*static_cast<const Half*>(element)}
                             : float{*static_cast<const BFloat16*>(element)};
  }
};

// Chooses the rows that strips go down side by side.
inline void plan_rows(NormPlan& plan, Index slice) {
  // Each doubling also doubles the work between the passes, so it needs enough rows to repay it.
  const auto worth_doubling = [&](Index row) {
    return row % kStripLanes != 0 && row < 8 * kStripLanes &&
           plan.spatial >= plan.row_pixels * (row < kStripLanes ? 8 : 32);
  };
  while (slice == plan.channels && worth_doubling(plan.row_pixels * slice)) plan.row_pixels *= 2;

  // The prefetch that looks down must clear all the rows, unless it lands in the same strip, as it does if their stride
  // divides it. Wider rows are each a stream, of which an old core follows few.
  const Index stride = plan.row_pixels * plan.channels * bytes_of(plan.type);
  plan.looks_down = stride <= kPrefetchDown / kMinRowsTogether;
  Index rows = plan.looks_down                   ? kPrefetchDown / stride
               : plan.device.follows_few_streams ? kMinRowsTogether
                                                 : 2 * kMinRowsTogether;
  if (plan.looks_down && rows * stride == kPrefetchDown) {
    rows = larger(rows, smaller(plan.device.l1_bytes / 2 / stride, kMaxRowsTogether));
  }
  plan.sweep_rows = even_blocks(plan.spatial / plan.row_pixels, smaller(rows, kMaxSweepRows), 1);
}

inline void plan_units(NormPlan& plan) {
  const Index channel_bytes = plan.spatial * bytes_of(plan.type), block = plan.interleaved ? 1 : plan.block;
  Index least = plan.group_size;
  while ((least & (block - 1)) != 0) least *= 2;
  // The unit that is being measured shares the L1 cache with the two before it.
  const Index unit_bytes = plan.device.l1_bytes * 3 / 8;
  const Index most = plan.interleaved ? kMaxSliceChannels : smaller(unit_bytes / channel_bytes, kMaxPlanes);
  plan.unit_channels = even_blocks(plan.channels, larger(1, divide(most, least)) * least, least);
  plan.units_per_image = divide(plan.channels - 1, plan.unit_channels) + 1;
  plan.overlaps = !plan.interleaved && plan.unit_channels <= kMaxSliceChannels &&
                  (!plan.device.follows_few_streams || plan.unit_channels * channel_bytes <= plan.device.l1_bytes);

  const Index slice = smaller(plan.unit_channels, kMaxSliceChannels);
  plan.row_pixels = 1, plan.sweep_rows = kMaxSweepRows, plan.looks_down = false;
  if (plan.interleaved) plan_rows(plan, slice);
  plan.lanes = align_up(plan.row_pixels * slice, kStripLanes);

  plan.parts = 1, plan.part_pixels = plan.spatial;
  if (const Index wanted = slice * channel_bytes / kMinPartBytes; wanted > 1) {
    const Index parts = smaller(wanted, smaller(kMaxParts, kMaxMomentLanes / plan.lanes));
    plan.part_pixels = align_up(divide_up(plan.spatial, parts), kStripLanes);
    plan.parts = divide_up(plan.spatial, plan.part_pixels);
  }
}

// One worker's arrays.
struct NormArrays {
  Moments lanes;              // of each part and lane
  Coefficients coefficients;  // of each lane
  Moments totals;             // the rest are of each group
  float *mean, *inverse_deviation, *shift, *gain;

  static constexpr Index kSpare = kStripLanes;  // for the last vector of a loop
  static Index bytes(const NormPlan& plan) {
    return 4 * (2 * (plan.parts * plan.lanes + kSpare) + 10 * (plan.lanes + kSpare));
  }

  NormArrays(const NormPlan& plan, char* scratch) {
    auto* next = reinterpret_cast<float*>(scratch);
    const auto take = [&](Index rows) { return (next += rows * plan.lanes + kSpare) - (rows * plan.lanes + kSpare); };
    lanes = {take(plan.parts), take(plan.parts)};
    coefficients = {take(1), take(1), take(1), take(1)};
    totals = plan.group_size == 1 ? lanes : Moments{take(1), take(1)};
    mean = take(1), inverse_deviation = take(1), shift = take(1), gain = take(1);
  }
};

ARMLET_END_DETAIL
