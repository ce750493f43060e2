// The kernels that apply each channel's coefficients to an image. contract/norm.hpp describes their job.
//
// Every lane goes through the same formula wherever it is, so a result does not depend on how a patch was cut.
#pragma once

#include "arithmetic.hpp"

ARMLET_BEGIN_DETAIL

// The Work of a sweep that writes.
template <class Arithmetic, Index Distinct>
struct Writing {
  using Element = typename Arithmetic::From;
  using Vector = typename Arithmetic::Vector;
  static constexpr Index kPieces = Arithmetic::kPiecesIn;

  Outlet<Arithmetic> outlet;
  Index to_stride;
  typename Arithmetic::To* to;
  LaneCoefficients<Vector, Distinct> lanes;
  typename Arithmetic::Step begun;
  typename Arithmetic::Step results;

  ARMLET_INLINE Writing(const Clamp& clamp, Index step_stride) : outlet(clamp), to_stride(step_stride) {}

  ARMLET_INLINE void take(const Full<Element> (&pieces)[size_t{kPieces}]) {
    Arithmetic::begin(lanes, pieces, begun);
    hold_all(begun);
  }
  template <class Feed>
  ARMLET_INLINE void compute(Feed& feed) {
    Arithmetic::end(lanes, begun, results, feed);
  }
  ARMLET_INLINE void emit() { outlet.emit(results, to, to_stride); }

  // One vector, as the one at place `v` of a step.
  [[nodiscard]] ARMLET_INLINE auto one(typename Arithmetic::Input x, Index v) const {
    return outlet.finished(Arithmetic::apply(lanes, x, v));
  }
};

template <class Arithmetic>
struct WriteAlong {
  using From = typename Arithmetic::From;
  using To = typename Arithmetic::To;
  using Input = typename Arithmetic::Input;
  using Coefficient = typename Arithmetic::Coefficient;
  static constexpr Index kVectorLanes = kLanes<Input, From>;
  static constexpr Index kLanesOfStep = kStepVectors * kVectorLanes;
  static constexpr Index kWidestBlock = 8;
  using Work = Writing<Arithmetic, kWidestBlock / kVectorLanes>;

  static ARMLET_INLINE void run(const WriteJob& shared) {
    const WriteJob job = shared;
    const Patch& patch = job.patch;
    const Index steps = divide_by_power(patch.cols, kLanesOfStep);
    const Index rest = patch.cols & (kLanesOfStep - 1);
    const bool is_ragged = (rest & (kVectorLanes - 1)) != 0;
    Work work(job.clamp, kLanesOfStep);
    decltype(work.lanes.offsets.held) offsets;
    ARMLET_ROLLED for (Index row = 0; row < patch.rows; ++row) {
      const From* from = static_cast<const From*>(patch.x) + row * patch.stride;
      To* to = static_cast<To*>(job.y) + row * job.y_stride;
      const Index first = row * patch.block;
      load_repeating(work.lanes.scales, static_cast<const Coefficient*>(job.coefficients.scales) + first, patch.block);
      load_repeating(work.lanes.offsets.held, static_cast<const Coefficient*>(job.coefficients.offsets) + first,
                     patch.block);
      load_repeating(work.lanes.corrections, static_cast<const Coefficient*>(job.coefficients.corrections) + first,
                     patch.block);
      work.lanes.offsets.store_in(offsets);

      // The last vector moves back to fit. It is read first, since the others may overwrite a part of it.
      const auto last = load<Input>(from + patch.cols - kVectorLanes);
      work.to = to;
      if (steps > 0) sweep(work, from, kLanesOfStep, steps, patch.in_order);
      ARMLET_UNROLLED_FOR (v, kStepVectors - 1) {
        if (rest < (v + 1) * kVectorLanes) break;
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
  static constexpr Index kVectorLanes = kLanes<Input, From>;
  static constexpr Index kLanesOfStep = kStepVectors * kVectorLanes;
  using Work = Writing<Arithmetic, kStepVectors>;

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
  static ARMLET_INLINE const Coefficient* at(const void* coefficients, Index col) {
    return static_cast<const Coefficient*>(coefficients) + col;
  }

  static ARMLET_INLINE void load_step(typename Arithmetic::Step& vectors, const Coefficient* from) {
    load_vectors(from, vectors);
  }

  static ARMLET_INLINE void write_strip(Work& work, const WriteJob& job, const From* from, To* to, Index rows,
                                        Index col) {
    load_step(work.lanes.scales, at(job.coefficients.scales, col));
    load_step(work.lanes.offsets.held, at(job.coefficients.offsets, col));
    load_step(work.lanes.corrections, at(job.coefficients.corrections, col));
    work.lanes.offsets.stored = at(job.coefficients.offsets, col);
    work.to = to;
    sweep(work, from, job.patch.stride, rows, job.patch.in_order);
  }

  static ARMLET_INLINE void write_narrow(Work& work, const WriteJob& job, const From* from, To* to, Index rows,
                                         Index col) {
    const Index lanes = job.patch.cols - col;
    const Coefficient* const arrays[3] = {at(job.coefficients.scales, col), at(job.coefficients.offsets, col),
                                          at(job.coefficients.corrections, col)};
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
