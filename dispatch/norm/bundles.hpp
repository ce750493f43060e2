// The norm of an image, bundle by bundle: sample, measure, pool the channels of each group, settle and write.
#pragma once

#include "../runtime/workers.hpp"
#include "passes.hpp"

ARMLET_BEGIN_DETAIL
namespace norm {

class Bundles {
 public:
  using Decided = ImageDecisions;

  // With several `workers`, the parts of each pass run on the executor, and `scratch` has room for them all.
  Bundles(const ImageDecisions& decisions, const Call& call, char* scratch, bool in_order,
          const Executor* executor = nullptr, Index workers = 1)
      : decisions_(decisions),
        problem_(decisions.problem),
        call_(call),
        scratch_(scratch),
        passes_(decisions, call, scratch, scratch, in_order),
        executor_(executor),
        workers_(workers) {}

  // Granules are numbered through the whole batch.
  __attribute__((noinline)) void normalise(Span granules) const {
    const Blocking& blocking = decisions_.blocking;
    Index image = granules.start == 0 ? 0 : granules.start / blocking.granules;
    Index first = granules.start - image * blocking.granules;
    for (Index left = granules.count; left > 0; ++image) {
      const Index count = smaller(left, blocking.granules - first);
      const Index end = smaller((first + count) * blocking.granule, problem_.channels);
      for (Index channel = first * blocking.granule; channel < end; channel += blocking.bundle) {
        normalise_bundle(image, span_at(channel, blocking.bundle, end));
      }
      left -= count;
      first = 0;
    }
  }

 private:
  using Pass = void (Passes::*)(const Channels&, Index) const;

  struct PartJob {
    const Bundles& bundles;
    Pass pass;
    const Channels& channels;
  };

  void normalise_bundle(Index image, Span bundle) const {
    if (problem_.group_size > 1) return normalise_groups(image, bundle);
    const Channels channels{image, bundle, 0};
    measure(channels);
    settle_and_write(channels, bundle.start);
  }

  __attribute__((noinline)) void normalise_groups(Index image, Span bundle) const {
    const auto pixels = static_cast<double>(problem_.pixels());
    for (Index start = bundle.start; start < bundle.end(); start += kMaxSlice) {
      const Channels slice{image, span_at(start, kMaxSlice, bundle.end()), 0};
      measure(slice);
      for_each_group(slice, bundle.start, [&](GroupTotals& group, Span lanes, Span own) {
        if (own.start >= start) group = {static_cast<double>(passes_.moments().shifts[lanes.start]), {}, 0, {}};
        pool(group, lanes, pixels);
        if (own.end() <= slice.span.end()) conclude(group, image, own);
      });
    }
    for (Index start = bundle.start; start < bundle.end(); start += kMaxSlice) {
      const Channels slice{image, span_at(start, kMaxSlice, bundle.end()), 0};
      for_each_group(slice, bundle.start, [&](const GroupTotals& group, Span lanes, Span /*own*/) {
        set_moments(passes_.moments(), lanes, group.statistics, pixels);
      });
      settle_and_write(slice, bundle.start);
    }
  }

  [[nodiscard]] GroupTotals* groups() const {
    return reinterpret_cast<GroupTotals*>(scratch_ + decisions_.buffers.groups);
  }

  // Calls visit(totals, the group's lanes in the slice, all its channels).
  template <class Visit>
  ARMLET_FORCE_INLINE void for_each_group(const Channels& slice, Index bundle_start, Visit visit) const {
    const Index size = problem_.group_size;
    Index group = slice.span.start == bundle_start ? 0 : (slice.span.start - bundle_start) / size;
    for (Index channel = slice.span.start; channel < slice.span.end(); ++group) {
      const Span own{bundle_start + group * size, size};
      const Index end = smaller(own.end(), slice.span.end());
      visit(groups()[group], Span{channel - slice.span.start, end - channel}, own);
      channel = end;
    }
  }

  void pool(GroupTotals& group, Span lanes, double pixels) const {
    const Moments moments = passes_.moments();
    GroupTotals pooled = group;
    for (Index lane = lanes.start; lane < lanes.end(); ++lane) {
      const double distance = static_cast<double>(moments.shifts[lane]) - pooled.shift;
      const auto own_sums = static_cast<double>(moments.sums[lane]);
      const auto own_squares = static_cast<double>(moments.squares[lane]);
      const double sums = own_sums + pixels * distance;
      pooled.totals.sums += sums;
      pooled.totals.squares += own_squares + distance * (own_sums + sums);
      pooled.channel_squares += own_squares;
    }
    group = pooled;
  }

  // The test that settle makes of one channel's sums, here of the group's.
  void conclude(GroupTotals& group, Index image, Span channels) const {
    constexpr double kLeastVariance = __builtin_bit_cast(float, bits_of_power(-kTrustedRangeExponent));
    const auto count = static_cast<double>(channels.count * problem_.pixels());
    group.statistics = group.totals.statistics(group.shift, count);
    const double variance = group.statistics.variance + static_cast<double>(problem_.epsilon);
    const bool is_trusted = is_finite(variance) && variance >= kLeastVariance &&
                            group.channel_squares <= (1 << kTrustedSpreadExponent) * variance * count;
    if (!is_trusted) group.statistics = measure_carefully(call_, kX, image, channels);
  }

  static void run_part(const void* shared, Index worker, Index part) {
    const auto& job = *static_cast<const PartJob*>(shared);
    const Bundles& bundles = job.bundles;
    const bool in_order = runs_in_order(this_device(), bundles.problem_.schedule, true);
    char* own = bundles.scratch_ + worker * bundles.decisions_.buffers.bytes;
    (Passes(bundles.decisions_, bundles.call_, bundles.scratch_, own, in_order).*job.pass)(job.channels, part);
  }

  __attribute__((noinline)) void run_in_parallel(Pass pass, const Channels& channels) const {
    const PartJob job{*this, pass, channels};
    Workers::run(*executor_, workers_, decisions_.blocking.parts, run_part, &job);
  }

  __attribute__((noinline)) void measure(const Channels& channels) const {
    const Selection& selection = decisions_.selection;
    const Blocking& blocking = decisions_.blocking;
    const Moments moments = passes_.moments();
    const Index count = channels.span.count;
    const Index padded = align_up(count, problem_.block);
    const char* first = call_.at(kX, {channels.image, channels.span.start, 0, 0});
    selection.kernels->sample(
        decisions_.sample_job(first, padded, selection.adjacent, problem_.operands[kX].channel_stride, moments.shifts));
    repeat(moments.shifts, count * kBytes<float>, blocking.pile);

    if (workers_ > 1) {
      run_in_parallel(&Passes::measure_part, channels);
    } else {
      for (Index part = 0; part < blocking.parts; ++part) passes_.measure_part(channels, part);
    }
    if (blocking.segments == 1) return;
    for (Index i = 0; i < count; ++i) {
      Totals all{};
      for (Index part = 0; part < blocking.parts; ++part) {
        all.sums += passes_.totals(channels, part)[i].sums;
        all.squares += passes_.totals(channels, part)[i].squares;
      }
      moments.sums[i] = static_cast<float>(all.sums);
      moments.squares[i] = static_cast<float>(all.squares);
    }
  }

  __attribute__((noinline)) void settle_and_write(const Channels& channels, Index bundle_start) const {
    const Selection& selection = decisions_.selection;
    const Buffers& buffers = decisions_.buffers;
    const Widen widen = selection.kernels->widen;
    const SettleJob job{
        passes_.moments(),
        floats_of(problem_.gamma, channels.span, widen, reinterpret_cast<float*>(scratch_ + buffers.gamma)),
        floats_of(problem_.beta, channels.span, widen, reinterpret_cast<float*>(scratch_ + buffers.beta)),
        channels.span.count,
        decisions_.inverse_pixels,
        problem_.epsilon,
        passes_.coefficients(),
        reinterpret_cast<uint32_t*>(scratch_ + buffers.is_hard)};
    // Settling works in whole steps, and stale scratch would raise flags.
    if ((job.channels & (kStepLanes - 1)) != 0) clear_step(from_lane(job.moments, job.channels));
    if (ARMLET_UNLIKELY(selection.writer->settle(job))) return write_around_hard_channels(channels, bundle_start, job);
    write(channels);
  }

  __attribute__((noinline)) void write(const Channels& channels) const {
    const Blocking& blocking = decisions_.blocking;
    if (blocking.pile > 1 && channels.span.count == problem_.channels) {
      const Coefficients coefficients = passes_.coefficients();
      const Index bytes = problem_.channels * bytes_of(decisions_.selection.writer->arithmetic);
      repeat(coefficients.scales, bytes, blocking.pile);
      repeat(coefficients.offsets, bytes, blocking.pile);
      repeat(coefficients.corrections, bytes, blocking.pile);
    }
    if (workers_ > 1) return run_in_parallel(&Passes::write_part, channels);
    // The parts that were measured last are the likeliest to be in a cache still.
    const bool goes_back = channels.span.count * problem_.pixels() * bytes_of(problem_.type) > this_device().l2_bytes;
    for (Index i = 0; i < blocking.parts; ++i) passes_.write_part(channels, goes_back ? blocking.parts - 1 - i : i);
  }

  [[nodiscard]] Statistics careful_statistics(Index image, Index channel, Index bundle_start) const {
    if (problem_.group_size > 1) return groups()[(channel - bundle_start) / problem_.group_size].statistics;
    return measure_carefully(call_, kX, image, {channel, 1});
  }

  // Most hard channels only had a bad shift, and rejoin the others once they have been measured in float64.
  __attribute__((noinline, cold)) void write_around_hard_channels(const Channels& channels, Index bundle_start,
                                                                  const SettleJob& job) const {
    const Index start = channels.span.start;
    const Index count = channels.span.count;
    for (Index lane = next_hard(job.is_hard, 0, count); lane < count; lane = next_hard(job.is_hard, lane + 1, count)) {
      const Statistics statistics = careful_statistics(channels.image, start + lane, bundle_start);
      set_moments(job.moments, {lane, 1}, statistics, static_cast<double>(problem_.pixels()));
    }
    decisions_.selection.writer->settle(job);
    for (Index lane = 0; lane <= count;) {
      const Index hard = next_hard(job.is_hard, lane, count);
      write({channels.image, {start + lane, hard - lane}, lane});
      if (hard < count) {
        write_carefully(
            call_, {kX, channels.image, start + hard, careful_statistics(channels.image, start + hard, bundle_start),
                    false, decisions_.selection.kernels->finish});
      }
      lane = hard + 1;
    }
  }

  const ImageDecisions& decisions_;
  const Problem& problem_;
  const Call& call_;
  char* scratch_;
  Passes passes_;
  const Executor* executor_;
  Index workers_;
};

}  // namespace norm
ARMLET_END_DETAIL
