// The general epilogue, for what a tile does not do as it stores: alpha, beta, and sums that were made in parts.
// Keeping it out of the tiles keeps each of them small. Part of algorithms.hpp.

template <class Isa, class SumsFormat, class Narrow>
struct Finisher {
  // Four whole vectors, or one with `count` lanes.
  template <class Format, size_t Count>
  static ARMLET_INLINE void read(const typename Format::T* from, f32x4 (&vectors)[Count], Index count) {
    if constexpr (Count == 1) vectors[0] = Format::widen(load_first<Four<typename Format::T>>(from, count));
    if constexpr (Count > 1) load_floats<Format>(from, vectors);
  }

  template <class Format, size_t Count>
  static ARMLET_INLINE void add_scaled(f32x4 (&total)[Count], const typename Format::T* from, f32x4 scale,
                                       Index count) {
    f32x4 vectors[Count];
    read<Format>(from, vectors, count);
    ARMLET_UNROLLED_FOR (v, Index{Count}) Isa::multiply_add(total[v], vectors[v], scale);
  }

  template <class Format, size_t Count>
  static ARMLET_INLINE void finish_columns(const FinishJob& job, Index col, Index count) {
    const f32x4 alpha = splat(job.alpha), beta = splat(job.beta);
    const f32x4 min = splat(job.epilogue.clamp.min), max = splat(job.epilogue.clamp.max);
    const bool reads_c = (__builtin_bit_cast(uint32_t, job.beta) << 1) != 0;
    f32x4 bias[Count] = {};
    if (job.epilogue.col_bias) read<FloatFormat>(job.epilogue.col_bias + col, bias, count);
    for (Index row = 0; row < job.rows; ++row) {
      const auto* sums = static_cast<const typename SumsFormat::T*>(job.sums) + row * job.sums_stride + col;
      auto* c = static_cast<typename Format::T*>(job.c) + row * job.c_stride + col;
      f32x4 total[Count];
      ARMLET_UNROLLED_FOR (v, Index{Count}) total[v] = bias[v];
      // The sums are in scratch memory, which has room for a whole vector.
      add_scaled<SumsFormat>(total, sums, alpha, 4);
      if constexpr (sizeof(*sums) == 2) {
        for (Index i = 1; i < job.intervals; ++i)
          add_scaled<SumsFormat>(total, sums + i * job.interval_stride, alpha, 4);
      }
      if (job.earlier) add_scaled<FloatFormat>(total, job.earlier + row * job.earlier_stride + col, alpha, count);
      if (reads_c) add_scaled<Format>(total, c, beta, count);
      if (job.epilogue.row_bias) {
        ARMLET_UNROLLED_FOR (v, Index{Count}) total[v] = add(total[v], splat(job.epilogue.row_bias[row]));
      }
      if (job.epilogue.clamp.active) clamp_all(total, min, max);
      if constexpr (Count == 1) store_first(c, Format::narrow(total[0]), count);
      if constexpr (Count > 1) store_floats<Format, Count>(c, total);
    }
  }

  template <class Format>
  static ARMLET_INLINE void finish_matrix(const FinishJob& job) {
    Index col = 0;
    for (; col + 16 <= job.cols; col += 16) finish_columns<Format, 4>(job, col, 16);
    for (; col < job.cols; col += 4) finish_columns<Format, 1>(job, col, job.cols - col);
  }

  static ARMLET_KERNEL void run(const FinishJob& shared) {
    const FinishJob job = shared;  // a copy that stores to c cannot change, so it stays in registers
    if (sizeof(typename Narrow::T) == 2 && job.narrows) return finish_matrix<Narrow>(job);
    finish_matrix<FloatFormat>(job);
  }
};
