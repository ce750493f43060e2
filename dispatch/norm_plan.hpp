// Plans a norm. The tensor is cut into units: consecutive channels of one image, in whole groups. A unit is measured,
// and then written while it is still in a cache. Its pixels are cut into parts, whose sums are added in order.
// All of this depends on the problem and the device, and never on the threads.
#pragma once

#include "checks.hpp"
#include "workers.hpp"

ARMLET_BEGIN_DETAIL

// Bounds on the arrays. A group with more channels goes slice by slice.
inline constexpr Index kMaxSliceChannels = 512, kMaxParts = 64, kMaxMomentLanes = 16384;
inline constexpr Index kMinPartBytes = 64 << 10;
// A lane's sums leave for memory after this many rows, before their rounding errors can add up.
inline constexpr Index kMaxSweepRows = 256;
// Strips that run side by side stop where their rows fill half an L1 cache, but take enough to repay their set-up.
inline constexpr Index kSweepBytes = 16 << 10, kMinSweepRows = 16;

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
  Index parts, part_pixels;
  Index lanes;  // in the arrays of one slice
};

inline void plan_units(NormPlan& plan) {
  const Index channel_bytes = plan.spatial * bytes_of(plan.type), block = plan.interleaved ? 1 : plan.block;
  Index least = plan.group_size;
  while ((least & (block - 1)) != 0) least *= 2;
  // The unit that is being measured shares the L1 cache with the two before it.
  const Index unit_bytes = plan.device.l1_bytes() * 3 / 8;
  const Index most = smaller(plan.interleaved ? kMaxSliceChannels : unit_bytes / channel_bytes, kMaxSliceChannels);
  plan.unit_channels = even_blocks(plan.channels, larger(1, most / least) * least, least);
  plan.units_per_image = divide_up(plan.channels, plan.unit_channels);
  plan.overlaps = !plan.interleaved && plan.unit_channels <= kMaxSliceChannels &&
                  (!plan.device.old || plan.unit_channels * channel_bytes <= plan.device.l1_bytes());

  const Index slice = smaller(plan.unit_channels, kMaxSliceChannels);
  plan.row_pixels = 1, plan.sweep_rows = kMaxSweepRows;
  if (plan.interleaved) {
    // Each doubling also doubles the work between the passes, so it needs enough rows to repay it.
    for (Index row = slice; slice == plan.channels && row % kStripLanes != 0 && row < 8 * kStripLanes &&
                            plan.spatial >= plan.row_pixels * (row < kStripLanes ? 8 : 32);
         row *= 2) {
      plan.row_pixels *= 2;
    }
    const Index row_bytes = plan.row_pixels * slice * bytes_of(plan.type);
    plan.sweep_rows = even_blocks(plan.spatial / plan.row_pixels,
                                  smaller(larger(kSweepBytes / row_bytes, kMinSweepRows), kMaxSweepRows), 1);
  }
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
