// Carries out a NormPlan for a run of units: measure, settle the statistics, write.
//
// Plain sums of x and its square are cheapest, and right unless the mean dwarfs the deviation. Where their result
// shows that it does, the unit is measured again, around its first elements. The next unit then tries that way first,
// and keeps the result only if the plain way would have led to it: so the bits do not depend on where a task starts.
#pragma once

#include "norm_plan.hpp"

ARMLET_BEGIN_DETAIL

class NormTask {
 public:
  // With several workers, the parts of each pass run in parallel.
  NormTask(const NormPlan& plan, char* scratch, bool long_task, const Executor* executor = nullptr, Index workers = 1)
      : plan_(plan),
        kernels_(*plan.kernels),
        arrays_(plan, scratch),
        executor_(executor),
        workers_(workers),
        in_order_(runs_in_order(plan.device, plan.schedule, long_task)) {}

  void run(Index first, Index last) const {
    Channels unit = unit_at(first);
    bool measured = false, shifted = false;
    for (Index index = first; index < last; ++index) {
      shifted = (shifted && kernels_.measure && settle_around_first(unit) && mean_dwarfs_deviation(unit)) ||
                settle(unit, measured);
      const Channels next = following(unit);
      measured = index + 1 < last && plan_.overlaps && !shifted && next.count == unit.count;
      write(unit, shifted, measured ? &next : nullptr);
      unit = next;
    }
  }

 private:
  enum class Sums { plain, shifted, scaled };
  struct Channels {
    Index image, first, count;
  };

  [[nodiscard]] Channels unit_from(Index image, Index first) const {
    return {image, first, smaller(plan_.unit_channels, plan_.channels - first)};
  }
  [[nodiscard]] Channels unit_at(Index index) const {
    return index == 0 ? unit_from(0, 0)
                      : unit_from(index / plan_.units_per_image, index % plan_.units_per_image * plan_.unit_channels);
  }
  [[nodiscard]] Channels following(const Channels& unit) const {
    const Index end = unit.first + unit.count;
    return end == plan_.channels ? unit_from(unit.image + 1, 0) : unit_from(unit.image, end);
  }
  static Channels slice_of(const Channels& unit, Index offset) {
    return {unit.image, unit.first + offset, smaller(unit.count - offset, kMaxSliceChannels)};
  }
  [[nodiscard]] Index groups_in(const Channels& unit) const {
    return plan_.group_size == 1 ? unit.count : unit.count / plan_.group_size;
  }
  [[nodiscard]] Index byte_offset(const Channels& slice) const {
    return (slice.image * plan_.image_elements + slice.first * (plan_.interleaved ? 1 : plan_.spatial)) *
           bytes_of(plan_.type);
  }

  // One pass over a slice, which writes one and measures one. Either may be null.
  struct Pass {
    const NormTask& task;
    const Sweep* sweeps;  // for out-of-order and for in-order cores
    const Channels *written, *measured;
    bool has_gain;

    void run_part(Index part, bool in_order) const {
      const NormPlan& plan = task.plan_;
      const Channels &target = *(written ? written : measured), &source = *(measured ? measured : written);
      const Index first = part * plan.part_pixels, pixels = smaller(plan.part_pixels, plan.spatial - first);
      const Moments moments{task.arrays_.lanes.sums + part * plan.lanes,
                            task.arrays_.lanes.squares + part * plan.lanes};
      if (measured) zero(moments.sums, plan.lanes), zero(moments.squares, plan.lanes);

      SweepJob job;
      job.clamp = plan.clamp, job.has_gain = has_gain;
      const auto sweep_at = [&](Index element, Index lane) {
        const Index bytes = (first * plan.block + element) * bytes_of(plan.type);
        const Coefficients& all = task.arrays_.coefficients;
        job.measured = plan.x + task.byte_offset(source) + bytes;
        job.x = plan.x + task.byte_offset(target) + bytes, job.y = plan.y + task.byte_offset(target) + bytes;
        job.moments = {moments.sums + lane, moments.squares + lane};
        job.coefficients = {all.shift + lane, all.gain + lane, all.scale + lane, all.offset + lane};
        sweeps[in_order](job);
      };

      if (!plan.interleaved) {
        job.strips = (target.count + plan.block - 1) >> __builtin_ctz(static_cast<unsigned>(plan.block));
        job.strip_stride = plan.spatial * plan.block, job.row_stride = kStripLanes, job.period = plan.block;
        for (Index element = 0; element < pixels * plan.block; element += kMaxSweepRows * kStripLanes) {
          const Index count = smaller(pixels * plan.block - element, kMaxSweepRows * kStripLanes);
          job.rows = count / kStripLanes, job.tail_lanes = count % kStripLanes, job.tail_rows = job.tail_lanes > 0;
          sweep_at(element, 0);
        }
        return;
      }
      job.strip_stride = kStripLanes, job.row_stride = plan.row_pixels * plan.block;
      for (Index pixel = 0; pixel < pixels;) {
        const Index across = smaller(plan.row_pixels, pixels - pixel), width = across * target.count;
        const Index rows = smaller(larger(1, (pixels - pixel) >> __builtin_ctz(static_cast<unsigned>(plan.row_pixels))),
                                   plan.sweep_rows);
        job.strips = width / kStripLanes, job.period = kStripLanes, job.rows = rows, job.tail_rows = job.tail_lanes = 0;
        if (job.strips > 0) sweep_at(pixel * plan.block, 0);
        job.strips = 1, job.period = kTailPeriod, job.rows = 0, job.tail_rows = rows;
        for (Index lane = width & -kStripLanes; lane < width; lane += kTailPeriod) {
          job.tail_lanes = smaller(width - lane, kTailPeriod);
          sweep_at(pixel * plan.block + lane, lane);
        }
        pixel += rows * across;
      }
    }

    static void claim_parts(const void* shared, Tasks& tasks, Index /*worker*/) {
      const auto& pass = *static_cast<const Pass*>(shared);
      const bool in_order = runs_in_order(pass.task.plan_.device, pass.task.plan_.schedule, true);
      for (Index part = 0, end = 0; tasks.claim(part, end);) pass.run_part(part, in_order);
    }

    void run() const {
      const Index parts = task.plan_.parts;
      if (task.workers_ > 1)
        return Tasks::run(*task.executor_, task.plan_.device, task.workers_, parts, claim_parts, this);
      // The parts that were measured last are the likeliest to be in a cache still.
      for (Index i = 0; i < parts; ++i) run_part(measured ? i : parts - 1 - i, task.in_order_);
    }
  };

  // Too short to repay a call to memset.
  static void zero(float* values, Index count) {
    for (; count > 0; count -= 8, values = opaque(values + 8)) __builtin_memset(values, 0, 32);
  }

  // Adds the sums of a slice's parts and pixels into each channel's, and those into each group's.
  void gather(float* lanes, float* totals, Index offset, Index count) const {
    if (plan_.parts > 1) kernels_.add_rows(lanes, plan_.parts, plan_.lanes);
    if (plan_.row_pixels > 1) kernels_.add_rows(lanes, plan_.row_pixels, count);
    if (plan_.group_size == 1) return;
    for (Index group = offset / plan_.group_size, channel = 0; channel < count; ++group) {
      const Index start = group * plan_.group_size - offset;
      double total = start < 0 ? totals[group] : 0;
      for (; channel < smaller(start + plan_.group_size, count); ++channel)
        total += static_cast<double>(lanes[channel]);
      totals[group] = static_cast<float>(total);
    }
  }
  void gather(Index offset, Index count) const {
    gather(arrays_.lanes.sums, arrays_.totals.sums, offset, count);
    gather(arrays_.lanes.squares, arrays_.totals.squares, offset, count);
  }

  // Gives each channel of a slice its group's value.
  void scatter(const float* groups, float* channels, Index offset, Index count) const {
    if (plan_.group_size == 1) return void(__builtin_memcpy(channels, groups, static_cast<size_t>(count) * 4));
    for (Index group = offset == 0 ? 0 : offset / plan_.group_size, channel = 0; channel < count; ++group) {
      const Index end = smaller((group + 1) * plan_.group_size - offset, count);
      for (; channel < end; ++channel) channels[channel] = groups[group];
    }
  }

  // Gives each lane its channel's value, and the padding of a blocked layout zero.
  void fill_lanes(float* channels, Index count) const {
    for (Index lanes = count; lanes < plan_.row_pixels * count; lanes *= 2) {
      for (Index i = 0; i < lanes; i += 4) __builtin_memmove(channels + lanes + i, channels + i, 16);
    }
    zero(channels + plan_.row_pixels * count, 8);
  }

  void scatter_to_lanes(const float* groups, float* lanes, Index offset, Index count) const {
    scatter(groups, lanes, offset, count);
    fill_lanes(lanes, count);
  }

  void measure(const Channels& unit, Sums sums) const {
    const Sweep sweep = sums == Sums::plain ? kernels_.measure : kernels_.measure_shifted, sweeps[] = {sweep, sweep};
    for (Index offset = 0; offset < unit.count; offset += kMaxSliceChannels) {
      const Channels slice = slice_of(unit, offset);
      if (sums != Sums::plain) scatter_to_lanes(arrays_.shift, arrays_.coefficients.shift, offset, slice.count);
      if (sums == Sums::scaled) scatter_to_lanes(arrays_.gain, arrays_.coefficients.gain, offset, slice.count);
      Pass{*this, sweeps, nullptr, &slice, sums == Sums::scaled}.run();
      gather(offset, slice.count);
    }
  }

  // Returns whether the sums can be trusted.
  [[nodiscard]] bool find_statistics(const Channels& unit, bool scaled) const {
    const float inverse_count = 1 / static_cast<float>(plan_.spatial * plan_.group_size);
    return kernels_.statistics({arrays_.totals, scaled ? arrays_.gain : nullptr, arrays_.mean,
                                arrays_.inverse_deviation, groups_in(unit), inverse_count, plan_.epsilon});
  }

  // Finds each group's mean and deviation. Returns whether they are relative to a shift.
  [[nodiscard]] bool settle(const Channels& unit, bool measured) const {
    if (kernels_.measure && !measured) measure(unit, Sums::plain);
    if (ARMLET_LIKELY(kernels_.measure && find_statistics(unit, false))) return false;
    // If the first element is an outlier, the mean is a better shift. If squares overflowed, a gain tames them.
    constexpr int kMaxRetries = 2;
    constexpr float kSmallGain = 0x1p-40F;
    bool trusted = settle_around_first(unit), scaled = false;
    for (int retry = 0; retry < kMaxRetries && !trusted; ++retry) {
      for (Index group = 0; group < groups_in(unit); ++group) {
        if (retry == 0) arrays_.gain[group] = 1;
        if (bits_of(arrays_.totals.squares[group]) >= kInfinityBits) arrays_.gain[group] = kSmallGain, scaled = true;
        arrays_.shift[group] += arrays_.mean[group];
      }
      measure(unit, scaled ? Sums::scaled : Sums::shifted);
      trusted = find_statistics(unit, scaled);
      for (Index group = 0; group < groups_in(unit); ++group) arrays_.mean[group] /= arrays_.gain[group];
    }
    return true;
  }

  [[nodiscard]] bool settle_around_first(const Channels& unit) const {
    for (Index group = 0; group < groups_in(unit); ++group) {
      const Index channel = unit.first + group * plan_.group_size,
                  lane = plan_.interleaved ? 0 : channel & (plan_.block - 1);
      const void* x = plan_.x + byte_offset({unit.image, channel - lane, 1}) + lane * bytes_of(plan_.type);
      arrays_.shift[group] = plan_.type == Type::f32   ? *static_cast<const float*>(x)
                             : plan_.type == Type::f16 ? float{*static_cast<const Half*>(x)}
                                                       : float{*static_cast<const BFloat16*>(x)};
    }
    measure(unit, Sums::shifted);
    return find_statistics(unit, false);
  }

  // So clearly that settle would have come to the same shifted sums.
  [[nodiscard]] bool mean_dwarfs_deviation(const Channels& unit) const {
    for (Index group = 0; group < groups_in(unit); ++group) {
      const float deviations = (arrays_.shift[group] + arrays_.mean[group]) * arrays_.inverse_deviation[group];
      if (deviations * deviations > 2 * kMaxSquaredMeanInVariances) return true;
    }
    return false;
  }

  // Also measures `next`, if there is one.
  void write(const Channels& unit, bool shifted, const Channels* next) const {
    const Coefficients& lanes = arrays_.coefficients;
    for (Index offset = 0; offset < unit.count; offset += kMaxSliceChannels) {
      const Channels slice = slice_of(unit, offset);
      ScalingJob job{arrays_.mean,
                     arrays_.inverse_deviation,
                     plan_.gamma ? plan_.gamma + slice.first : nullptr,
                     plan_.beta ? plan_.beta + slice.first : nullptr,
                     lanes.scale,
                     lanes.offset,
                     slice.count};
      if (plan_.group_size > 1) {
        scatter(job.mean, lanes.offset, offset, slice.count), job.mean = lanes.offset;
        scatter(job.inverse_deviation, lanes.scale, offset, slice.count), job.inverse_deviation = lanes.scale;
      }
      kernels_.scaling(job);
      const bool in_halves =
          !shifted && kernels_.narrow_scaling && kernels_.narrow_scaling(lanes.scale, lanes.offset, slice.count);
      fill_lanes(lanes.scale, slice.count), fill_lanes(lanes.offset, slice.count);
      if (shifted) scatter_to_lanes(arrays_.shift, lanes.shift, offset, slice.count);

      Sweep sweeps[2];
      for (int in_order = 0; in_order < 2; ++in_order) {
        const NormKernels::Writers& writers = in_halves ? kernels_.half_writers : kernels_.writers[in_order];
        sweeps[in_order] = shifted ? kernels_.write_shifted : next ? writers.write_and_measure : writers.write;
      }
      Pass{*this, sweeps, &slice, next, false}.run();
    }
    if (next) gather(0, next->count);
  }

  const NormPlan& plan_;
  const NormKernels& kernels_;
  NormArrays arrays_;
  const Executor* executor_;
  Index workers_;
  bool in_order_;
};

ARMLET_END_DETAIL
