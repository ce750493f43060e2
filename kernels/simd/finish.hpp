// The finishing kernel, which carries out an epilogue in one pass over a block. contract/epilogue.hpp describes its
// job.
//
// It takes a row several vectors at a time, and tests for each step as it goes: one test for so many elements costs
// little, and one loop serves every combination of steps. Only a residual alone is so cheap that it has its own.
#pragma once

#include "activations.hpp"
#include "formats.hpp"
#include "partial.hpp"

ARMLET_BEGIN_DETAIL

// `Math` is an instruction set, or its arithmetic on some other kind of vector.
template <class Math, class V, size_t Count>
ARMLET_INLINE void clamp_all(V (&vectors)[Count], V min, V max) {
  ARMLET_UNROLLED_FOR (i, Index{Count}) vectors[i] = Math::minimum(Math::maximum(vectors[i], min), max);
}

// Makes one row of a job whose rows follow each other without gaps.
ARMLET_INLINE void join_rows(FinishJob& job) {
  if (job.blend || (job.residual && job.residual_stride != job.cols)) return;
  if (job.values_stride != job.cols || job.to_stride != job.cols) return;
  job.cols *= job.rows;
  job.rows = 1;
}

inline constexpr Index kPrefetchResidual = 8 * kCacheLine;

template <class Isa, class Format>
struct Finisher {
  using T = typename Format::T;

  static ARMLET_INLINE void run(const FinishJob& shared) {
    FinishJob job = shared;  // a copy that no store can change, so it stays in registers
    join_rows(job);
    const bool only_adds =
        job.residual && !job.blend && job.epilogue.activation == Activation::none && !job.epilogue.residual_last;
    ARMLET_ROLLED for (Index row = 0; row < job.rows; ++row) {
      Index col = 0;
      if constexpr (!Isa::kCompact) {
        const Index whole_cols = job.cols & -(4 * kVectors);
        if (only_adds) {
          ARMLET_ROLLED for (; col < whole_cols; col += 4 * kVectors)
              finish<kVectors, true>(job, row, col, 4 * kVectors);
        }
        ARMLET_ROLLED for (; col < whole_cols; col += 4 * kVectors) finish<kVectors>(job, row, col, 4 * kVectors);
      }
      ARMLET_ROLLED for (; col < job.cols; col += 4) finish<1>(job, row, col, job.cols - col);
    }
  }

 private:
  static constexpr Index kVectors = kVectorRegisters / 8;

  // Several whole vectors, or one that has `lanes` lanes.
  template <class Source, size_t Count>
  static ARMLET_INLINE void read(f32x4 (&vectors)[Count], const typename Source::T* from, Index lanes) {
    if constexpr (Count > 1) {
      load_floats<Source>(from, vectors);
    } else {
      vectors[0] = Source::widen(load_first<Four<typename Source::T>>(from, lanes));
    }
  }

  template <class Source, size_t Count>
  static ARMLET_INLINE void add(f32x4 (&values)[Count], const typename Source::T* from, Index lanes) {
    f32x4 addends[Count];
    read<Source>(addends, from, lanes);
    ARMLET_UNROLLED_FOR (v, Index{Count}) values[v] = Isa::add(values[v], addends[v]);
  }

  template <size_t Count>
  static ARMLET_INLINE void blend(f32x4 (&values)[Count], const Blend& terms, const T* to, Index row, Index col,
                                  Index lanes) {
    if (terms.earlier) add<FloatFormat>(values, terms.earlier + row * terms.earlier_stride + col, lanes);
    const f32x4 alpha = splat(terms.alpha);
    ARMLET_UNROLLED_FOR (v, Index{Count}) values[v] = Isa::multiply(values[v], alpha);
    if (!is_zero(terms.beta)) {
      f32x4 before[Count];
      read<Format>(before, to, lanes);
      ARMLET_UNROLLED_FOR (v, Index{Count}) Isa::multiply_add(values[v], before[v], splat(terms.beta));
    }
    if (terms.biases.of_cols) add<FloatFormat>(values, terms.biases.of_cols + col, lanes);
    if (ARMLET_UNLIKELY(terms.biases.of_rows)) {
      const f32x4 bias = splat(terms.biases.of_rows[row]);
      ARMLET_UNROLLED_FOR (v, Index{Count}) values[v] = Isa::add(values[v], bias);
    }
  }

  template <Index Count, bool OnlyAdds = false>
  static ARMLET_INLINE void finish(const FinishJob& job, Index row, Index col, Index lanes) {
    const Epilogue& epilogue = job.epilogue;
    T* to = static_cast<T*>(job.to) + row * job.to_stride + col;
    const auto* residual = static_cast<const T*>(job.residual);
    const Index in_residual = row * job.residual_stride + col;

    f32x4 values[size_t{Count}];
    read<FloatFormat>(values, static_cast<const float*>(job.values) + row * job.values_stride + col, lanes);
    if constexpr (OnlyAdds) {
      prefetch<kPrefetchResidual>(residual + in_residual);
      add<Format>(values, residual + in_residual, lanes);
    } else {
      if (job.blend) blend(values, *job.blend, to, row, col, lanes);
      if (residual && !epilogue.residual_last) add<Format>(values, residual + in_residual, lanes);
      Activator<Isa, size_t{Count}>::apply(values, epilogue);
    }
    if (epilogue.clamp.active) clamp_all<Isa>(values, splat(epilogue.clamp.min), splat(epilogue.clamp.max));
    if (!OnlyAdds && residual && epilogue.residual_last) add<Format>(values, residual + in_residual, lanes);

    if constexpr (Count > 1) {
      store_floats<Format, Count>(to, values);
    } else {
      store_first(to, Format::narrow(values[0]), lanes);
    }
  }
};

ARMLET_END_DETAIL
