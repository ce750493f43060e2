// The kernels that sum each channel's deviations from its shift, and their squares. contract/norm.hpp describes their
// job. Every sum is in float32, whatever the type of the elements.
#pragma once

#include "../simd/formats.hpp"
#include "../simd/partial.hpp"
#include "sweep.hpp"

ARMLET_BEGIN_DETAIL

using StepFloats = f32x4[size_t{kStepVectors}];

// What a measure makes of the elements. The RMS norm needs only their squares.
enum class Deviations { shifted, unshifted };

// The Work of a sweep that measures. Its shifts repeat after Distinct vectors.
template <class Isa, class Format, Index Distinct, Deviations Kind = Deviations::shifted, bool Keeps = false>
struct Summing {
  using Element = typename Format::T;
  static constexpr Index kPieces = kStepVectors / kWidenedVectors<Element>;
  static constexpr bool kShifts = Kind == Deviations::shifted;

  f32x4 shifts[size_t{Distinct}];
  StepFloats deviations;
  StepFloats sums;
  StepFloats squares;
  float* kept;

  ARMLET_INLINE void clear() {
    ARMLET_UNROLLED_FOR (v, kStepVectors) sums[v] = f32x4{};
    ARMLET_UNROLLED_FOR (v, kStepVectors) squares[v] = f32x4{};
  }

  ARMLET_INLINE void take(const Full<Element> (&pieces)[size_t{kPieces}]) {
    constexpr Index kParts = kWidenedVectors<Element>;
    ARMLET_UNROLLED_FOR (v, kStepVectors) deviations[v] = widen_part<Format>(pieces[v / kParts], v % kParts);
    ARMLET_UNROLLED_FOR (v, kStepVectors) deviations[v] = shifted(deviations[v], v);
    hold_all(deviations);
  }

  template <class Feed>
  ARMLET_INLINE void compute(Feed& feed) {
    ARMLET_UNROLLED_FOR (v, kStepVectors) {
      Isa::multiply_add(squares[v], deviations[v], deviations[v]);
      feed.early(v);
      if constexpr (kShifts) sums[v] = copy_of(Isa::add(sums[v], deviations[v]));
      feed.late(v);
    }
    if constexpr (Keeps) store_step(kept, kStepLanes, deviations);
  }

  ARMLET_INLINE void emit() {}

  // These two serve what is left after the last whole step, a vector at a time.
  [[nodiscard]] ARMLET_INLINE f32x4 shifted(f32x4 x, Index v) const {
    if constexpr (kShifts) return Isa::subtract(x, shifts[v % Distinct]);
    return x;
  }
  ARMLET_INLINE void add(f32x4 deviation, Index v) {
    Isa::multiply_add(squares[v], deviation, deviation);
    if constexpr (kShifts) sums[v] = Isa::add(sums[v], deviation);
  }
};

// Each row is one sweep, whose lanes are then added up by channel. `Distinct` vectors hold the widest block.
template <class Isa, class Format, Index Distinct, Deviations Kind = Deviations::shifted, bool Keeps = false>
struct MeasureAlong {
  using T = typename Format::T;
  using Work = Summing<Isa, Format, Distinct, Kind, Keeps>;

  static ARMLET_INLINE void run(const MeasureJob& shared) {
    const MeasureJob job = shared;
    const Patch& patch = job.patch;
    const Index block = Distinct == 1 ? 1 : patch.block;
    Work work;
    ARMLET_ROLLED for (Index row = 0; row < patch.rows; ++row) {
      const T* from = static_cast<const T*>(patch.x) + row * patch.stride;
      if constexpr (Keeps) work.kept = job.kept + row * patch.cols;
      if constexpr (Work::kShifts) load_repeating(work.shifts, job.moments.shifts + row * block, block);
      Index steps_left = divide_by_power(patch.cols, kStepLanes);
      bool adds = false;
      do {
        const Index steps = smaller(steps_left, kStretchSteps);
        work.clear();
        if (steps > 0) sweep(work, from, kStepLanes, steps, patch.in_order);
        from += steps * kStepLanes;
        steps_left -= steps;
        if (steps_left == 0) measure_rest(work, from, patch.cols & (kStepLanes - 1));
        report(work, job.moments.sums + row * block, job.moments.squares + row * block, block, adds);
        adds = true;
      } while (ARMLET_UNLIKELY(steps_left > 0));
    }
  }

 private:
  // The last vector moves back to fit, and its lanes that were counted before are masked.
  static ARMLET_INLINE void measure_rest(Work& work, const T* from, Index count) {
    ARMLET_UNROLLED_FOR (v, kStepVectors - 1) {
      if (count < 4 * (v + 1)) break;
      work.add(read(work, from, 4 * v, v), v);
    }
    const Index ragged = count & 3;
    if (ragged != 0) work.add(keep_last<float>(read(work, from, count - 4, 0), ragged), kStepVectors - 1);
  }

  static ARMLET_INLINE f32x4 read(Work& work, const T* from, Index at, Index v) {
    const f32x4 deviation = work.shifted(Format::widen(load<Four<T>>(from + at)), v);
    if constexpr (Keeps) store(work.kept + at, deviation);
    return deviation;
  }

  template <Index Count>
  static ARMLET_INLINE void halve(Work& work) {
    ARMLET_UNROLLED_FOR (v, Count / 2) {
      if constexpr (Work::kShifts) work.sums[v] = Isa::add(work.sums[v], work.sums[v + Count / 2]);
      work.squares[v] = Isa::add(work.squares[v], work.squares[v + Count / 2]);
    }
  }

  static ARMLET_INLINE void report_four(const Work& work, Index v, float* sums, float* squares, bool adds) {
    f32x4 sum = work.sums[v];
    f32x4 square = work.squares[v];
    if (ARMLET_UNLIKELY(adds)) {
      sum = Isa::add(sum, load<f32x4>(sums));
      square = Isa::add(square, load<f32x4>(squares));
    }
    store(sums, sum);
    store(squares, square);
  }

  static ARMLET_INLINE void report(Work& work, float* sums, float* squares, Index block, bool adds) {
    if constexpr (kStepVectors == 4) halve<4>(work);
    if (block == 8) {
      ARMLET_UNROLLED_FOR (v, 2) report_four(work, v, sums + 4 * v, squares + 4 * v, adds);
      return;
    }
    halve<2>(work);
    if (block == 4) return report_four(work, 0, sums, squares, adds);
    const f32x4 pairs = Isa::add_pairs(work.sums[0], work.squares[0]);
    f32x4 both = Isa::add_pairs(pairs, pairs);
    if (ARMLET_UNLIKELY(adds)) both = Isa::add(both, f32x4{*sums, *squares, 0, 0});
    *sums = both[0];
    *squares = both[1];
  }
};

// A strip of columns, a step wide, sweeps down a band of rows. Its sums then wait in memory while the other strips take
// that band, so the patch is read nearly in the order of its addresses. A column's sums do not depend on the bands, or
// on whether it is in a whole strip.
template <class Isa, class Format>
struct MeasureDown {
  using T = typename Format::T;
  using Work = Summing<Isa, Format, kStepVectors>;

  static ARMLET_INLINE void run(const MeasureJob& shared) {
    const MeasureJob job = shared;
    const Patch& patch = job.patch;
    ARMLET_ROLLED for (Index row = 0; row < patch.rows;) {
      const Index in_stretch = row & (kStretchSteps - 1);
      const Index stretch_left = smaller(kStretchSteps - in_stretch, patch.rows - row);
      const Index rows = stretch_left < patch.band_rows + patch.band_rows / 2 ? stretch_left : patch.band_rows;
      const Band band{static_cast<const T*>(patch.x) + row * patch.stride, rows, in_stretch == 0, rows == stretch_left,
                      job.adds || row >= kStretchSteps};
      Index col = 0;
      ARMLET_ROLLED for (; col + kStepLanes <= patch.cols; col += kStepLanes) measure_strip(job, band, col);
      ARMLET_ROLLED for (; col < patch.cols; col += 4) measure_narrow(job, band, col);
      row += rows;
    }
  }

 private:
  struct Band {
    const T* x;
    Index rows;
    bool opens_stretch;
    bool closes_stretch;
    bool adds;  // the stretch's sums to those of the job
  };

  template <Index Count>
  static ARMLET_INLINE void resume(Work& work, const MeasureJob& job, const Band& band, Index col) {
    if (band.opens_stretch) return work.clear();
    const float* waiting = job.waiting + 2 * col;
    ARMLET_UNROLLED_FOR (v, Count) work.sums[v] = load<f32x4>(waiting + 4 * v);
    ARMLET_UNROLLED_FOR (v, Count) work.squares[v] = load<f32x4>(waiting + 4 * (Count + v));
  }

  template <Index Count>
  static ARMLET_INLINE void suspend(Work& work, const MeasureJob& job, const Band& band, Index col) {
    float* sums = band.closes_stretch ? job.moments.sums + col : job.waiting + 2 * col;
    float* squares = band.closes_stretch ? job.moments.squares + col : sums + 4 * Count;
    if (band.closes_stretch && band.adds) {
      ARMLET_UNROLLED_FOR (v, Count) work.sums[v] = Isa::add(work.sums[v], load<f32x4>(sums + 4 * v));
      ARMLET_UNROLLED_FOR (v, Count) work.squares[v] = Isa::add(work.squares[v], load<f32x4>(squares + 4 * v));
    }
    store_floats<FloatFormat, Count>(sums, work.sums);
    store_floats<FloatFormat, Count>(squares, work.squares);
  }

  static ARMLET_INLINE void measure_strip(const MeasureJob& job, const Band& band, Index col) {
    Work work;
    load_floats<FloatFormat>(job.moments.shifts + col, work.shifts);
    resume<kStepVectors>(work, job, band, col);
    sweep(work, band.x + col, job.patch.stride, band.rows, job.patch.in_order);
    suspend<kStepVectors>(work, job, band, col);
  }

  static ARMLET_INLINE void measure_narrow(const MeasureJob& job, const Band& band, Index col) {
    const Index lanes = job.patch.cols - col;
    Work work;
    work.shifts[0] = load_first<f32x4>(job.moments.shifts + col, lanes);
    resume<1>(work, job, band, col);
    const T* from = band.x + col;
    ARMLET_ROLLED for (Index row = 0; row < band.rows; ++row) {
      work.add(work.shifted(Format::widen(load_first<Four<T>>(from + row * job.patch.stride, lanes)), 0), 0);
    }
    suspend<1>(work, job, band, col);
  }
};

ARMLET_END_DETAIL
