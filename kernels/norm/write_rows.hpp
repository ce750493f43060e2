// The kernel that writes the rows of a matrix, each with its own coefficients and with gamma and beta for each column.
// contract/norm.hpp describes its job.
#pragma once

#include "writing.hpp"

ARMLET_BEGIN_DETAIL

// The parameters of the next columns.
template <class Arithmetic>
struct ColumnParameters {
  using Coefficient = typename Arithmetic::Coefficient;

  const Coefficient* gamma;
  const Coefficient* beta;

  ARMLET_INLINE void move_to(const WriteRowsJob& job, Index col) {
    gamma = static_cast<const Coefficient*>(job.gamma) + col;
    beta = static_cast<const Coefficient*>(job.beta) + col;
  }

  static ARMLET_INLINE void load_next(const Coefficient*& from, typename Arithmetic::Step& vectors) {
    load_vectors(from, vectors);
    if constexpr (!kIsAArch32) from = opaque(add_bytes(from, kStepVectors * kVectorBytes));
  }
};

// The arithmetic's own formula, times gamma, plus beta.
template <class Arithmetic>
struct LayerFormula : ColumnParameters<Arithmetic> {
  using Vector = typename Arithmetic::Vector;
  using Step = typename Arithmetic::Step;
  using Math = typename Arithmetic::Math;
  static constexpr bool kHasOffset = Arithmetic::kHasOffset;

  template <class Lanes>
  static ARMLET_INLINE Vector begin(const Lanes& lanes, Vector x, Index v) {
    return Arithmetic::begin(lanes, x, v);
  }

  template <class Lanes, class Feed>
  ARMLET_INLINE void end(Lanes& lanes, const Step& begun, Step& results, Feed& feed) {
    Step normalised;
    Step gammas;
    Arithmetic::end(lanes, begun, normalised, feed);
    this->load_next(this->gamma, gammas);
    if constexpr (kIsAArch64) {
      load_afresh<kStepVectors>(this->beta, results);
      this->beta = opaque(add_bytes(this->beta, kStepVectors * kVectorBytes));
    } else {
      this->load_next(this->beta, results);
    }
    ARMLET_UNROLLED_FOR (v, kStepVectors) Math::multiply_add(results[v], normalised[v], gammas[v]);
    outlive(normalised);
    outlive(gammas);
  }

  template <class Lanes>
  [[nodiscard]] ARMLET_INLINE Vector apply(const Lanes& lanes, Vector x, Index v) const {
    auto result = load<Vector>(this->beta);
    Math::multiply_add(result, Arithmetic::apply(lanes, x, v), load<Vector>(this->gamma));
    return result;
  }
};

// x * scale * gamma
template <class Arithmetic>
struct ScaleFormula : ColumnParameters<Arithmetic> {
  using Vector = typename Arithmetic::Vector;
  using Step = typename Arithmetic::Step;
  using Math = typename Arithmetic::Math;
  static constexpr bool kHasOffset = false;

  template <class Lanes>
  static ARMLET_INLINE Vector begin(const Lanes& lanes, Vector x, Index v) {
    return Math::multiply(x, lanes.scale(v));
  }

  template <class Lanes, class Feed>
  ARMLET_INLINE void end(const Lanes& /*lanes*/, const Step& begun, Step& results, Feed& feed) {
    Step gammas;
    this->load_next(this->gamma, gammas);
    multiply_step<Math>(begun, gammas, results, feed);
  }

  template <class Lanes>
  [[nodiscard]] ARMLET_INLINE Vector apply(const Lanes& lanes, Vector x, Index v) const {
    return Math::multiply(begin(lanes, x, v), load<Vector>(this->gamma));
  }
};

template <class Arithmetic, template <class> class Formula>
struct WriteEachRow {
  using From = typename Arithmetic::From;
  using To = typename Arithmetic::To;
  using Input = typename Arithmetic::Input;
  using Work = Writing<Arithmetic, 1, Formula<Arithmetic>>;
  static constexpr Index kLanesOfStep = Work::kLanesOfStep;

  static ARMLET_INLINE void run(const WriteRowsJob& shared) {
    const WriteRowsJob job = shared;
    const Patch& patch = job.write.patch;
    const Index steps = divide_by_power(patch.cols, kLanesOfStep);
    const Index last_col = patch.cols - Work::kVectorLanes;
    Work work(job.write.clamp, kLanesOfStep);
    typename Work::OffsetMemory offsets;
    ARMLET_ROLLED for (Index row = 0; row < patch.rows; ++row) {
      const From* from = static_cast<const From*>(patch.x) + row * patch.stride;
      To* to = static_cast<To*>(job.write.y) + row * job.write.y_stride;
      work.load_block(job.write.coefficients, row, 1, offsets);
      work.formula.move_to(job, 0);
      work.start_at(to);

      // The last vector moves back to fit. It is read first, since the others may overwrite a part of it.
      const auto last = load<Input>(from + last_col);
      if (steps > 0) sweep<kPrefetchNextBundle>(work, from, kLanesOfStep, steps, patch.in_order);
      ARMLET_ROLLED for (Index col = steps * kLanesOfStep; col < patch.cols; col += Work::kVectorLanes) {
        const Index at = smaller(col, last_col);
        work.formula.move_to(job, at);
        store(to + at, work.one(at == last_col ? last : load<Input>(from + at), 0));
      }
    }
  }
};

ARMLET_END_DETAIL
