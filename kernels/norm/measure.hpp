// The kernels that measure a patch, along its rows or down its columns. contract/norm.hpp describes their job.
#pragma once

#include "../simd/partial.hpp"
#include "summing.hpp"

ARMLET_BEGIN_DETAIL

// Each row is one sweep, whose lanes are then added up by channel.
template <class Parts>
struct MeasureAlong {
  using Isa = typename Parts::Isa;
  using Format = typename Parts::Format;
  using T = typename Format::T;
  static constexpr bool kServesBlocks = Parts::kShifts && !Parts::kKeeps;  // the others are for matrices alone
  using Work = Summing<Parts, kServesBlocks ? kWidestBlock / 4 : 1>;

  static ARMLET_INLINE void run(const MeasureJob& shared) {
    const MeasureJob job = shared;
    const Patch& patch = job.patch;
    const Index block = kServesBlocks ? patch.block : 1;
    Work work;
    typename decltype(work.shifts)::Memory shifts;
    ARMLET_ROLLED for (Index row = 0; row < patch.rows; ++row) {
      const T* from = static_cast<const T*>(patch.x) + row * patch.stride;
      if constexpr (Parts::kKeeps) work.kept = job.kept + row * patch.cols;
      if constexpr (Parts::kShifts) load_repeating(work.shifts.held, job.moments.shifts + row * block, block);
      if constexpr (Parts::kShifts && Parts::kIsFused) work.shifts.store_in(shifts);
      Index steps_left = divide_by_power(patch.cols, kStepLanes);
      bool adds = false;
      do {
        const Index steps = smaller(steps_left, kStretchSteps);
        if (ARMLET_UNLIKELY(steps == 0)) {
          work.clear();
        } else {
          work.start_with(from);
          if (steps > 1) sweep<kPrefetchAlong>(work, from + kStepLanes, kStepLanes, steps - 1, patch.in_order);
        }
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
      if (count < 4 * (v + 1)) continue;
      work.add(read(work, from, 4 * v, v), v);
    }
    const Index ragged = count & 3;
    if (ragged != 0) work.add(keep_last<float>(read(work, from, count - 4, 0), ragged), kStepVectors - 1);
  }

  static ARMLET_INLINE f32x4 read(Work& work, const T* from, Index at, Index v) {
    const f32x4 x = Format::widen(load<Four<T>>(from + at));
    if constexpr (Parts::kKeeps) store(work.kept + at, x);
    return work.shifted(x, v);
  }

  template <Index Count>
  static ARMLET_INLINE void halve(Work& work) {
    ARMLET_UNROLLED_FOR (v, Count / 2) {
      if constexpr (Parts::kShifts) work.sums[v] = Isa::add(work.sums[v], work.sums[v + Count / 2]);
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
    report_channel<Isa>(work.sums[0], work.squares[0], sums, squares, adds);
  }
};

// A strip of columns, a step wide, sweeps down a band of rows. Its sums then wait in memory while the other strips take
// that band, so the patch is read nearly in the order of its addresses. A column's sums do not depend on the bands, or
// on whether it is in a whole strip.
template <class Parts>
struct MeasureDown {
  using Isa = typename Parts::Isa;
  using Format = typename Parts::Format;
  using T = typename Format::T;
  using Work = Summing<Parts, kStepVectors>;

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
      f32x4 earlier_sums[size_t{Count}];
      f32x4 earlier_squares[size_t{Count}];
      load_floats<FloatFormat>(sums, earlier_sums);
      load_floats<FloatFormat>(squares, earlier_squares);
      ARMLET_UNROLLED_FOR (v, Count) work.sums[v] = Isa::add(work.sums[v], earlier_sums[v]);
      ARMLET_UNROLLED_FOR (v, Count) work.squares[v] = Isa::add(work.squares[v], earlier_squares[v]);
    }
    store_floats<FloatFormat, Count>(sums, work.sums);
    store_floats<FloatFormat, Count>(squares, work.squares);
  }

  static ARMLET_INLINE void measure_strip(const MeasureJob& job, const Band& band, Index col) {
    Work work;
    load_floats<FloatFormat>(job.moments.shifts + col, work.shifts.held);
    work.shifts.find_at(job.moments.shifts + col);
    resume<kStepVectors>(work, job, band, col);
    sweep<kPrefetchDown>(work, band.x + col, job.patch.stride, band.rows, job.patch.in_order);
    suspend<kStepVectors>(work, job, band, col);
  }

  static ARMLET_INLINE void measure_narrow(const MeasureJob& job, const Band& band, Index col) {
    const Index lanes = job.patch.cols - col;
    Work work;
    work.shifts.held[0] = load_first<f32x4>(job.moments.shifts + col, lanes);
    resume<1>(work, job, band, col);
    const T* from = band.x + col;
    ARMLET_ROLLED for (Index row = 0; row < band.rows; ++row) {
      work.add(work.shifted(Format::widen(load_first<Four<T>>(from + row * job.patch.stride, lanes)), 0), 0);
    }
    suspend<1>(work, job, band, col);
  }
};

ARMLET_END_DETAIL
