// The kernels that apply each channel's coefficients to an image. contract/norm.hpp describes their job.
#pragma once

#include "writing.hpp"

ARMLET_BEGIN_DETAIL

template <class Arithmetic>
struct WriteAlong {
  using From = typename Arithmetic::From;
  using To = typename Arithmetic::To;
  using Input = typename Arithmetic::Input;
  static constexpr Index kVectorLanes = kLanes<Input, From>;
  using Work = Writing<Arithmetic, kWidestBlock / kVectorLanes>;
  static constexpr Index kLanesOfStep = Work::kLanesOfStep;

  static ARMLET_INLINE void run(const WriteJob& shared) {
    const WriteJob job = shared;
    const Patch& patch = job.patch;
    const Index steps = divide_by_power(patch.cols, kLanesOfStep);
    const Index rest = patch.cols & (kLanesOfStep - 1);
    const bool is_ragged = (rest & (kVectorLanes - 1)) != 0;
    Work work(job.clamp, kLanesOfStep);
    typename Work::OffsetMemory offsets;
    ARMLET_ROLLED for (Index row = 0; row < patch.rows; ++row) {
      const From* from = static_cast<const From*>(patch.x) + row * patch.stride;
      To* to = static_cast<To*>(job.y) + row * job.y_stride;
      work.load_block(job.coefficients, row * patch.block, patch.block, offsets);

      // The last vector moves back to fit. It is read first, since the others may overwrite a part of it.
      const auto last = load<Input>(from + patch.cols - kVectorLanes);
      work.start_at(to);
      if (steps > 0) sweep<kPrefetchNextBundle>(work, from, kLanesOfStep, steps, patch.in_order);
      ARMLET_UNROLLED_FOR (v, kStepVectors - 1) {
        if (rest < (v + 1) * kVectorLanes) continue;
        const Index at = patch.cols - rest + v * kVectorLanes;
        store(to + at, work.one(load<Input>(from + at), v));
      }
      if (is_ragged) store(to + patch.cols - kVectorLanes, work.one(last, 0));
    }
  }
};

// Strips of columns take turns on each band of rows, as they do in MeasureDown.
template <class Arithmetic>
struct WriteDown {
  using From = typename Arithmetic::From;
  using To = typename Arithmetic::To;
  using Input = typename Arithmetic::Input;
  using Vector = typename Arithmetic::Vector;
  using Coefficient = typename Arithmetic::Coefficient;
  using Work = Writing<Arithmetic, kStepVectors>;
  static constexpr Index kVectorLanes = Work::kVectorLanes;
  static constexpr Index kLanesOfStep = Work::kLanesOfStep;

  static ARMLET_INLINE void run(const WriteJob& shared) {
    const WriteJob job = shared;
    const Patch& patch = job.patch;
    Work work(job.clamp, job.y_stride);
    ARMLET_ROLLED for (Index row = 0; row < patch.rows;) {
      const Index left = patch.rows - row;
      const Index rows = left < patch.band_rows + patch.band_rows / 2 ? left : patch.band_rows;
      const From* from = static_cast<const From*>(patch.x) + row * patch.stride;
      To* to = static_cast<To*>(job.y) + row * job.y_stride;
      Index col = 0;
      ARMLET_ROLLED for (; col + kLanesOfStep <= patch.cols; col += kLanesOfStep) {
        write_strip(work, job, from + col, to + col, rows, col);
      }
      ARMLET_ROLLED for (; col < patch.cols; col += kVectorLanes)
          write_narrow(work, job, from + col, to + col, rows, col);
      row += rows;
    }
  }

 private:
  static ARMLET_INLINE void load_step(typename Arithmetic::Step& vectors, const Coefficient* from) {
    load_vectors(from, vectors);
  }

  static ARMLET_INLINE void write_strip(Work& work, const WriteJob& job, const From* from, To* to, Index rows,
                                        Index col) {
    load_step(work.lanes.scales, Work::at(job.coefficients.scales, col));
    load_step(work.lanes.offsets.held, Work::at(job.coefficients.offsets, col));
    if constexpr (Arithmetic::kHasCorrection)
      load_step(work.lanes.corrections, Work::at(job.coefficients.corrections, col));
    work.lanes.offsets.find_at(Work::at(job.coefficients.offsets, col));
    work.start_at(to);
    sweep<kPrefetchDown>(work, from, job.patch.stride, rows, job.patch.in_order);
  }

  static ARMLET_INLINE void write_narrow(Work& work, const WriteJob& job, const From* from, To* to, Index rows,
                                         Index col) {
    const Index lanes = job.patch.cols - col;
    const Coefficient* const arrays[3] = {Work::at(job.coefficients.scales, col),
                                          Work::at(job.coefficients.offsets, col),
                                          Work::at(job.coefficients.corrections, col)};
    Vector vectors[3];
    if (lanes < kVectorLanes) {
      load_first_of_each(arrays, vectors, lanes);
    } else {
      ARMLET_UNROLLED_FOR (i, 3) vectors[i] = load<Vector>(arrays[i]);
    }
    work.lanes.scales[0] = vectors[0];
    work.lanes.offsets.held[0] = vectors[1];
    work.lanes.corrections[0] = vectors[2];
    ARMLET_ROLLED for (Index row = 0; row < rows; ++row) {
      store_first(to + row * job.y_stride, work.one(load_first<Input>(from + row * job.patch.stride, lanes), 0), lanes);
    }
  }
};

ARMLET_END_DETAIL
