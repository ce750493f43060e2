// The kernel that writes the rows of a matrix, each with its own coefficients and with gamma and beta for each column.
// contract/norm.hpp describes its job. It reads the floats that the measure kept, so an element is widened only once.
#pragma once

#include "arithmetic.hpp"

ARMLET_BEGIN_DETAIL

// The Work of its sweep. Unless it `Centres`, there is no correction and no beta.
template <class Isa, class Writer, bool Centres>
struct WritingRow {
  using Arithmetic = FloatArithmetic<Isa, FloatFormat, Writer>;
  using Element = float;
  using Step = typename Arithmetic::Step;
  static constexpr Index kPieces = kStepVectors;

  Outlet<Arithmetic> outlet;
  f32x4 scale;
  f32x4 correction;
  const float* gamma;
  const float* beta;
  typename Writer::T* to;
  Step begun;
  Step results;

  ARMLET_INLINE explicit WritingRow(const Clamp& clamp) : outlet(clamp) {}

  ARMLET_INLINE void take(const Step& x) {
    ARMLET_UNROLLED_FOR (v, kStepVectors)
      begun[v] = Centres ? Isa::subtract(x[v], correction) : Isa::multiply(x[v], scale);
    hold_all(begun);
  }

  template <class Feed>
  ARMLET_INLINE void compute(Feed& feed) {
    Step gammas;
    load_next(gamma, gammas);
    ARMLET_UNROLLED_FOR (v, kStepVectors) {
      if constexpr (Centres) begun[v] = copy_of(Isa::multiply(begun[v], scale));
      feed.early(v);
    }
    if constexpr (Centres) load_next(beta, results);
    ARMLET_UNROLLED_FOR (v, kStepVectors) {
      if constexpr (Centres) Isa::multiply_add(results[v], begun[v], gammas[v]);
      if constexpr (!Centres) results[v] = copy_of(Isa::multiply(begun[v], gammas[v]));
      feed.late(v);
    }
  }

  ARMLET_INLINE void emit() { outlet.emit(results, to, kStepLanes); }

  [[nodiscard]] ARMLET_INLINE auto one(f32x4 x, const WriteRowsJob& job, Index col) const {
    const auto gammas = load<f32x4>(job.gamma + col);
    if constexpr (!Centres) return outlet.finished(Isa::multiply(Isa::multiply(x, scale), gammas));
    auto result = load<f32x4>(job.beta + col);
    Isa::multiply_add(result, Isa::multiply(Isa::subtract(x, correction), scale), gammas);
    return outlet.finished(result);
  }

 private:
  static ARMLET_INLINE void load_next(const float*& from, Step& vectors) {
    load_vectors(from, vectors);
    if constexpr (!kIsAArch32) from = opaque(from + kStepLanes);
  }
};

template <class Isa, class Writer, bool Centres>
struct WriteEachRow {
  using To = typename Writer::T;

  static ARMLET_INLINE void run(const WriteRowsJob& shared) {
    const WriteRowsJob job = shared;
    const Patch& patch = job.write.patch;
    const Index steps = divide_by_power(patch.cols, kStepLanes);
    WritingRow<Isa, Writer, Centres> work(job.write.clamp);
    ARMLET_ROLLED for (Index row = 0; row < patch.rows; ++row) {
      const float* from = static_cast<const float*>(patch.x) + row * patch.stride;
      To* to = static_cast<To*>(job.write.y) + row * job.write.y_stride;
      work.scale = splat(static_cast<const float*>(job.write.coefficients.scales)[row]);
      work.correction = splat(static_cast<const float*>(job.write.coefficients.corrections)[row]);
      work.gamma = job.gamma;
      work.beta = job.beta;
      work.to = to;

      // The last vector moves back to fit. It is read first, since the others may overwrite a part of it.
      const Index last_col = patch.cols - 4;
      const auto last = load<f32x4>(from + last_col);
      if (steps > 0) sweep(work, from, kStepLanes, steps, patch.in_order);
      ARMLET_ROLLED for (Index col = steps * kStepLanes; col < patch.cols; col += 4) {
        const Index at = smaller(col, last_col);
        store(to + at, work.one(at == last_col ? last : load<f32x4>(from + at), job, at));
      }
    }
  }
};

ARMLET_END_DETAIL
