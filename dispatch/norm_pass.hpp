// One pass of the norm over a slice of channels: it cuts each part of the slice into the strips that a Sweep takes.
#pragma once

#include "norm_plan.hpp"

ARMLET_BEGIN_DETAIL

// Too short to repay a call to memset. `count` is rounded up to eight.
inline void zero_floats(float* values, Index count) {
  for (; count > 0; count = opaque(count - 8), values += 8) {
    reinterpret_cast<unaligned_f32x4*>(values)[0] = reinterpret_cast<unaligned_f32x4*>(values)[1] = f32x4{};
  }
}

struct NormPass {
  const NormPlan& plan;
  const NormArrays& arrays;
  SweepKind kind;
  Channels written, measured;  // a pass that does only one of the two ignores the other
  bool has_gain = false;

  [[nodiscard]] bool measures() const { return kind <= kWriteHalvesAndMeasure; }

  void run_part(Index part, bool in_order) const {
    const Index first = part * plan.part_pixels, pixels = smaller(plan.part_pixels, plan.spatial - first);
    const Moments moments{arrays.lanes.sums + part * plan.lanes, arrays.lanes.squares + part * plan.lanes};
    if (measures()) zero_floats(moments.sums, plan.lanes), zero_floats(moments.squares, plan.lanes);

    SweepJob job;
    job.clamp = plan.clamp, job.has_gain = has_gain, job.looks_down = plan.looks_down;
    const auto sweep = [&](SweepKind with, Index element, Index lane) {
      const Index bytes = (first * plan.block + element) * bytes_of(plan.type);
      const Coefficients& all = arrays.coefficients;
      job.measured = plan.x + plan.offset_of(measured) + bytes;
      job.x = plan.x + plan.offset_of(written) + bytes, job.y = plan.y + plan.offset_of(written) + bytes;
      job.moments = {moments.sums + lane, moments.squares + lane};
      job.coefficients = {all.shift + lane, all.gain + lane, all.scale + lane, all.offset + lane};
      job.in_order = in_order && job.rows > 0;
      plan.kernels->sweeps[with](job);
    };
    plan.interleaved ? sweep_side_by_side(job, pixels, sweep) : sweep_planes(job, pixels * plan.block, sweep);
  }

  // Each block of channels is one strip, whose rows follow one another in memory.
  template <class Run>
  void sweep_planes(SweepJob& job, Index elements, const Run& sweep) const {
    job.strip_stride = plan.spatial * plan.block, job.row_stride = kStripLanes;
    const auto sweep_blocks = [&](SweepKind with, Index first, Index count) {
      const int halvings = with == kMeasureLower || with == kWriteLower;
      job.strips = count, job.period = plan.block >> halvings;
      for (Index element = 0; element < elements; element += kMaxSweepRows * kStripLanes) {
        const Index lanes = smaller(elements - element, kMaxSweepRows * kStripLanes) >> halvings;
        job.rows = lanes / kStripLanes, job.tail = {lanes % kStripLanes, kTailPeriod, kTailPeriod};
        sweep(with, first * job.strip_stride + element, first * plan.block);
      }
    };
    const Index last = divide_by_power(written.count - 1, plan.block);
    if (ARMLET_LIKELY(!skips_padding((last + 1) * plan.block - written.count))) return sweep_blocks(kind, 0, last + 1);
    if (last > 0) sweep_blocks(kind, 0, last);
    if (kind == kWriteHalves || kind == kWriteHalvesAndMeasure) sweep_blocks(kWriteHalves, last, 1);
    if (kind == kWrite || kind == kWriteAndMeasure) sweep_blocks(kWriteLower, last, 1);
    if (measures()) sweep_blocks(kMeasureLower, last, 1);
  }

  // Whether the last block, with so many channels of padding, has sweeps that convert only its lower half.
  [[nodiscard]] bool skips_padding(Index padding) const {
    return padding >= 4 && plan.kernels->sweeps[kMeasureLower] && kind != kMeasureShifted && kind != kWriteShifted;
  }

  // A row of a few pixels holds whole strips and then narrow ones. The pixels that are left over make a shorter row.
  template <class Run>
  void sweep_side_by_side(SweepJob& job, Index pixels, const Run& sweep) const {
    job.strip_stride = kStripLanes, job.row_stride = plan.row_pixels * plan.block;
    for (Index pixel = 0; pixel < pixels;) {
      const Index across = smaller(plan.row_pixels, pixels - pixel), width = across * written.count;
      const Index rows = smaller(larger(1, divide_by_power(pixels - pixel, plan.row_pixels)), plan.sweep_rows);
      job.strips = width / kStripLanes, job.period = kStripLanes, job.rows = rows, job.tail = {};
      if (job.strips > 0) sweep(kind, pixel * plan.block, 0);
      job.strips = 1, job.period = kTailPeriod, job.rows = 0;
      for (Index lane = width & -kStripLanes; lane < width; lane += kTailPeriod) {
        const Index lanes = smaller(width - lane, kTailPeriod);
        job.tail = {rows * lanes, lanes, job.row_stride};
        sweep(kind, pixel * plan.block + lane, lane);
      }
      pixel += rows * across;
    }
  }

  static void claim_parts(const void* shared, Tasks& tasks, Index /*worker*/) {
    const auto& pass = *static_cast<const NormPass*>(shared);
    const bool in_order = runs_in_order(pass.plan.device, pass.plan.schedule, true);
    for (Index part = 0, end = 0; tasks.claim(part, end);) pass.run_part(part, in_order);
  }
};

ARMLET_END_DETAIL
