// How the norm of an image is cut up. It depends on the problem alone, so the bits never depend on threads or shares.
//
// Channels are cut into granules, the fewest that hold whole groups and whole blocks; shares and tasks are runs of
// them. A bundle is the granules that are measured together and then written while they are still in a cache. A bundle
// with more channels than the arrays hold goes slice by slice.
//
// Pixels are cut into segments, each of which is one job for a kernel. A part is a run of segments, for one thread.
#pragma once

#include "../runtime/scratch.hpp"
#include "careful.hpp"
#include "select.hpp"

ARMLET_BEGIN_DETAIL
namespace norm {

inline constexpr Index kMaxSlice = 512;
inline constexpr Index kMaxPile = 32;
inline constexpr Index kStagedFloats = 1536;

// Offsets in a worker's scratch. Each of the first has four bytes for each lane of a slice.
struct Buffers {
  Index shifts;
  Index sums;
  Index squares;
  Index scales;
  Index offsets;
  Index corrections;
  Index is_hard;
  Index gamma;
  Index beta;
  Index waiting;
  Index staged;
  Index totals;  // of each part and channel
  Index groups;
  Index bytes;
};

struct Blocking {
  Index granule;
  Index granules;  // of one image
  Index bundle;
  Index pile;  // pixels that count as one row of a patch, so that a few channels fill whole steps
  Index band_rows;
  Index segment_pixels;
  Index row_segments;
  Index segments;
  Index parts;
};

// What a group's channels add up to, around the shift of its first.
struct GroupTotals {
  double shift;
  Totals totals;
  double channel_squares;  // each around its own shift, which is what the rounding errors are relative to
  Statistics statistics;
};

// Each doubling also doubles the work between the passes, so it needs enough pixels to repay it.
inline Index choose_pile(const Problem& problem, const Selection& selection) {
  constexpr Index kMostPiledChannels = 64;
  constexpr Index kMostLanes = 256;
  constexpr Index kLeastRows = 8;
  if (selection.goes_along || !selection.is_gapless || problem.channels >= kMostPiledChannels) return 1;
  const Index step_lanes = kStepLanes * kBytes<float> / bytes_of(selection.writer->arithmetic);
  Index pile = 1;
  while ((pile * problem.channels & (step_lanes - 1)) != 0 && 2 * pile * problem.channels <= kMostLanes &&
         2 * pile * kLeastRows <= problem.width) {
    pile *= 2;
  }
  return pile;
}

// A band ends where the prefetch begins, so the next band arrives while this one is worked on. Where the stride
// divides that distance, a strip prefetches its own rows, so a band may be taller; and as tall as a stretch if a
// step is wide enough not to need its cache line again.
inline Index choose_band_rows(const Problem& problem, Index pile) {
  constexpr Index kLeastRows = 4;
  const Index stride = pile * problem.operands[kX].col_stride * bytes_of(problem.type);
  if (stride <= 0) return kStretchSteps;
  const bool divides = (stride & (stride - 1)) == 0 && stride <= kPrefetchDown;
  if (divides && kStepLanes * kBytes<float> == kCacheLine) return kStretchSteps;
  return larger(kLeastRows, (divides ? 2 : 1) * kPrefetchDown / stride);
}

inline void cut_channels(const Problem& problem, const Selection& selection, Blocking& blocking) {
  constexpr Index kSmallBundleBytes = 16 << 10;
  constexpr Index kLargeBundleBytes = 128 << 10;
  constexpr Index kEnoughChannels = 32;
  const bool has_channels_last = selection.adjacent > problem.block;
  const Index aligned = has_channels_last ? kCacheLine / bytes_of(problem.type) : problem.block;
  blocking.granule = problem.group_size;
  while ((blocking.granule & (aligned - 1)) != 0 && blocking.granule < problem.channels) blocking.granule *= 2;
  if (blocking.pile > 1 || blocking.granule > problem.channels) blocking.granule = problem.channels;
  blocking.granules = divide_up(problem.channels, blocking.granule);

  Index most = kMaxSlice;
  if (!has_channels_last) {
    // Sharing the cost of a bundle among enough channels is worth more than staying in the L1 cache.
    const Index channel_bytes = problem.pixels() * bytes_of(problem.type);
    most = smaller(kMaxSlice, kSmallBundleBytes / channel_bytes & -kStepLanes);
    if (most < kEnoughChannels) most = smaller(kEnoughChannels, kLargeBundleBytes / channel_bytes);
  }
  blocking.bundle = larger(1, most / blocking.granule) * blocking.granule;
}

inline void cut_pixels(const Problem& problem, const Selection& selection, Blocking& blocking) {
  constexpr Index kLeastPartBytes = 64 << 10;
  constexpr Index kMaxTotals = 16384;
  constexpr Index kMaxParts = 64;
  const Index slice = smaller(smaller(blocking.bundle, problem.channels), kMaxSlice);
  const Index pixel_bytes = slice * bytes_of(problem.type);
  if (selection.goes_along) {
    blocking.segment_pixels = divide_by_power(kMaxMeasuredSteps * kStepLanes, problem.block);
  } else {
    // Shorter segments make more parts, but each ends in float64.
    constexpr Index kLeastRows = 8 * kStretchSteps;
    const Index rows = align_up(kLeastPartBytes / (blocking.pile * pixel_bytes), kStretchSteps);
    blocking.segment_pixels = blocking.pile * smaller(kMaxMeasuredSteps, larger(kLeastRows, rows));
  }
  blocking.row_segments = (problem.width - 1) / blocking.segment_pixels + 1;
  blocking.segments = problem.height * blocking.row_segments;
  const Index repaid_parts = larger(1, problem.pixels() / divide_up(kLeastPartBytes, pixel_bytes));
  blocking.parts = smaller(smaller(repaid_parts, blocking.segments), smaller(kMaxParts, kMaxTotals / slice));
}

inline Blocking block(const Problem& problem, const Selection& selection) {
  Blocking blocking;
  blocking.pile = choose_pile(problem, selection);
  blocking.band_rows = selection.goes_along ? 0 : choose_band_rows(problem, blocking.pile);
  cut_channels(problem, selection, blocking);
  cut_pixels(problem, selection, blocking);
  return blocking;
}

inline Buffers lay_out(const Problem& problem, const Blocking& blocking) {
  const Index bundle = smaller(blocking.bundle, problem.channels);
  const Index slice = smaller(bundle, kMaxSlice);
  const Index array_bytes = (slice * blocking.pile + kStepLanes) * kBytes<float>;
  ScratchLayout layout;
  Buffers buffers;
  buffers.shifts = layout.add(array_bytes);
  buffers.sums = layout.add(array_bytes);
  buffers.squares = layout.add(array_bytes);
  buffers.scales = layout.add(array_bytes);
  buffers.offsets = layout.add(array_bytes);
  buffers.corrections = layout.add(array_bytes);
  buffers.is_hard = layout.add(array_bytes);
  buffers.gamma = layout.add(problem.gamma.type == Type::f32 ? 0 : array_bytes);
  buffers.beta = layout.add(problem.beta.type == Type::f32 ? 0 : array_bytes);
  buffers.waiting = layout.add(blocking.band_rows == 0 ? 0 : 2 * array_bytes);
  buffers.staged = layout.add(problem.needs_finish() ? (kStagedFloats + kLeastAlong) * kBytes<float> : 0);
  buffers.totals = layout.add(blocking.segments == 1 ? 0 : blocking.parts * slice * kBytes<Totals>);
  buffers.groups = layout.add(problem.group_size == 1 ? 0 : bundle / problem.group_size * kBytes<GroupTotals>);
  buffers.bytes = layout.bytes();
  return buffers;
}

}  // namespace norm
ARMLET_END_DETAIL
