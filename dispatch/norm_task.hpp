// Carries out a NormPlan for a run of units: measure, settle the statistics, write.
//
// Plain sums of x and its square are cheapest, and right unless the mean dwarfs the deviation. Where their result
// shows that it does, the unit is measured again, around its first elements. The next unit then tries that way first,
// and keeps the result only if the plain way would have led to it: so the bits do not depend on where a task starts.
#pragma once

#include "norm_pass.hpp"

ARMLET_BEGIN_DETAIL

struct NormTask {
  const NormPlan& plan;
  NormArrays arrays;
  bool in_order;
  const Executor* executor = nullptr;
  Index workers = 1;  // with several, the parts of each pass run in parallel

  void run(Index first, Index last) const {
    Channels unit = plan.unit_at(first);
    bool measured = false, shifted = false;
    for (Index index = first; index < last; ++index) {
      const bool still_shifted =
          shifted && has_plain_sums() && settle_around_first(unit) && mean_dwarfs_deviation(unit);
      shifted = still_shifted || settle(unit, measured);
      const Channels next = plan.unit_after(unit);
      measured = index + 1 < last && plan.overlaps && !shifted && next.count == unit.count;
      write(unit, shifted, measured ? &next : nullptr);
      unit = next;
    }
  }

  [[nodiscard]] bool has_plain_sums() const { return plan.kernels->sweeps[kMeasure] != nullptr; }

  void run(const NormPass& pass) const {
    if (workers > 1) return Tasks::run(*executor, plan.device, workers, plan.parts, NormPass::claim_parts, &pass);
    // The parts that were measured last are the likeliest to be in a cache still.
    for (Index i = 0; i < plan.parts; ++i) pass.run_part(pass.measures() ? i : plan.parts - 1 - i, in_order);
  }

  // Adds the sums of a slice's parts and pixels into each channel's, and those into each group's.
  void gather(float* lanes, float* totals, Index offset, Index count) const {
    if (plan.parts > 1) plan.kernels->add_rows(lanes, plan.parts, plan.lanes);
    if (plan.row_pixels > 1) plan.kernels->add_rows(lanes, plan.row_pixels, count);
    if (plan.group_size == 1) return;
    for (Index group = offset / plan.group_size, channel = 0; channel < count; ++group) {
      const Index start = group * plan.group_size - offset, end = smaller(start + plan.group_size, count);
      double total = start < 0 ? totals[group] : 0;
      for (; channel < end; ++channel) total += static_cast<double>(lanes[channel]);
      totals[group] = static_cast<float>(total);
    }
  }
  void gather(Index offset, Index count) const {
    gather(arrays.lanes.sums, arrays.totals.sums, offset, count);
    gather(arrays.lanes.squares, arrays.totals.squares, offset, count);
  }

  // Gives each channel of a slice its group's value.
  float* scatter(const float* groups, float* channels, Index offset, Index count) const {
    for (Index group = offset == 0 ? 0 : offset / plan.group_size, channel = 0; channel < count; ++group) {
      const Index end = smaller((group + 1) * plan.group_size - offset, count);
      do channels[channel] = groups[group];
      while (++channel < end);
    }
    return channels;
  }

  // Gives each lane its channel's value, and the padding of a blocked layout zero.
  void fill_lanes(float* channels, Index count) const {
    for (Index lanes = count; lanes < plan.row_pixels * count; lanes *= 2) {
      for (Index i = 0; i < lanes; i += 4) __builtin_memmove(channels + lanes + i, channels + i, 16);
    }
    zero_floats(channels + plan.row_pixels * count, 8);
  }

  void measure(const Channels& unit, SweepKind kind, bool has_gain = false) const {
    const Coefficients& lanes = arrays.coefficients;
    for (Index offset = 0; offset < unit.count; offset += kMaxSliceChannels) {
      const Channels slice = unit.slice(offset);
      if (kind == kMeasureShifted) fill_lanes(scatter(arrays.shift, lanes.shift, offset, slice.count), slice.count);
      if (has_gain) fill_lanes(scatter(arrays.gain, lanes.gain, offset, slice.count), slice.count);
      run({plan, arrays, kind, slice, slice, has_gain});
      gather(offset, slice.count);
    }
  }

  // Returns whether the sums can be trusted.
  [[nodiscard]] bool find_statistics(const Channels& unit, bool has_gain = false) const {
    const float inverse_count = 1 / static_cast<float>(plan.spatial * plan.group_size);
    return plan.kernels->statistics({arrays.totals, has_gain ? arrays.gain : nullptr, arrays.mean,
                                     arrays.inverse_deviation, plan.groups_in(unit), inverse_count, plan.epsilon});
  }

  [[nodiscard]] bool settle_around_first(const Channels& unit) const {
    for (Index group = 0, groups = plan.groups_in(unit); group < groups; ++group) {
      arrays.shift[group] = plan.first_element(unit.image, unit.first + group * plan.group_size);
    }
    measure(unit, kMeasureShifted);
    return find_statistics(unit);
  }

  // Finds each group's mean and deviation. Returns whether they are relative to a shift.
  [[nodiscard]] bool settle(const Channels& unit, bool measured) const {
    if (has_plain_sums() && !measured) measure(unit, kMeasure);
    if (ARMLET_LIKELY(has_plain_sums() && find_statistics(unit))) return false;

    // If the first element is an outlier, the mean is a better shift. If squares overflowed, a gain tames them.
    constexpr int kMaxRetries = 2;
    constexpr float kSmallGain = 0x1p-40F;
    const Index groups = plan.groups_in(unit);
    bool trusted = settle_around_first(unit), has_gain = false;
    for (int retry = 0; retry < kMaxRetries && !trusted; ++retry) {
      for (Index group = 0; group < groups; ++group) {
        if (retry == 0) arrays.gain[group] = 1;
        if (bits_of(arrays.totals.squares[group]) >= kInfinityBits) arrays.gain[group] = kSmallGain, has_gain = true;
        arrays.shift[group] += arrays.mean[group];
      }
      measure(unit, kMeasureShifted, has_gain);
      trusted = find_statistics(unit, has_gain);
      for (Index group = 0; group < groups; ++group) arrays.mean[group] /= arrays.gain[group];
    }
    return true;
  }

  // So clearly that `settle` would have come to the same shifted sums.
  [[nodiscard]] bool mean_dwarfs_deviation(const Channels& unit) const {
    for (Index group = 0, groups = plan.groups_in(unit); group < groups; ++group) {
      const float deviations = (arrays.shift[group] + arrays.mean[group]) * arrays.inverse_deviation[group];
      if (deviations * deviations > 2 * kMaxSquaredMeanInVariances) return true;
    }
    return false;
  }

  // Also measures `next`, if there is one.
  void write(const Channels& unit, bool shifted, const Channels* next) const {
    const NormKernels& kernels = *plan.kernels;
    const Coefficients& lanes = arrays.coefficients;
    for (Index offset = 0; offset < unit.count; offset += kMaxSliceChannels) {
      const Channels slice = unit.slice(offset);
      const bool grouped = plan.group_size > 1;
      const float* mean = grouped ? scatter(arrays.mean, lanes.offset, offset, slice.count) : arrays.mean;
      const float* inverse = arrays.inverse_deviation;
      if (grouped) inverse = scatter(inverse, lanes.scale, offset, slice.count);
      kernels.scaling({mean, inverse, offset_or_null(plan.gamma, slice.first), offset_or_null(plan.beta, slice.first),
                       lanes.scale, lanes.offset, slice.count});

      SweepKind kind = shifted ? kWriteShifted : next ? kWriteAndMeasure : kWrite;
      if (!shifted && kernels.narrow_scaling && kernels.narrow_scaling(lanes.scale, lanes.offset, slice.count)) {
        kind = next ? kWriteHalvesAndMeasure : kWriteHalves;
      }
      fill_lanes(lanes.scale, slice.count), fill_lanes(lanes.offset, slice.count);
      if (shifted) fill_lanes(scatter(arrays.shift, lanes.shift, offset, slice.count), slice.count);
      run({plan, arrays, kind, slice, next ? *next : slice});
    }
    if (next) gather(0, next->count);
  }
};

ARMLET_END_DETAIL
