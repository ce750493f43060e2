// The general epilogue, for what a tile does not do as it stores: alpha, beta, and sums that were made in parts.
// Keeping it out of the tiles keeps each of them small. Part of algorithms.hpp.

template <class Isa>
struct Finisher {
  // Adds `scale` times four whole vectors, or one with `count` lanes.
  template <size_t Count>
  static ARMLET_INLINE void add_scaled(f32x4 (&total)[Count], const float* from, f32x4 scale, Index count) {
    f32x4 vectors[Count] = {load_first<f32x4>(from, count)};
    if constexpr (Count > 1) load_pieces(from, vectors);
    ARMLET_UNROLLED_FOR (v, Index{Count}) Isa::multiply_add(total[v], vectors[v], scale);
  }

  template <size_t Count>
  static ARMLET_INLINE void finish_columns(const FinishJob& job, Index col, Index count) {
    const f32x4 alpha = splat(job.alpha), beta = splat(job.beta);
    const f32x4 min = splat(job.epilogue.clamp.min), max = splat(job.epilogue.clamp.max);
    const bool reads_c = (__builtin_bit_cast(uint32_t, job.beta) << 1) != 0;
    f32x4 bias[Count] = {};
    if (job.epilogue.col_bias) add_scaled(bias, job.epilogue.col_bias + col, splat(1), count);
    ARMLET_ROLLED for (Index row = 0; row < job.rows; ++row) {
      float* c = job.c + row * job.c_stride + col;
      reloaded(bias);
      f32x4 total[Count];
      ARMLET_UNROLLED_FOR (v, Index{Count}) total[v] = bias[v];
      add_scaled(total, job.sums + row * job.sums_stride + col, alpha, count);
      if (opaque(job.earlier)) add_scaled(total, job.earlier + row * job.earlier_stride + col, alpha, count);
      if (opaque(reads_c)) add_scaled(total, c, beta, count);
      if (ARMLET_UNLIKELY(opaque(job.epilogue.row_bias))) {
        ARMLET_UNROLLED_FOR (v, Index{Count}) total[v] = add(total[v], splat(job.epilogue.row_bias[row]));
      }
      if (ARMLET_UNLIKELY(opaque(job.epilogue.clamp.active))) clamp_all(total, min, max);
      ARMLET_UNROLLED_FOR (v, Index{Count}) store_first(c + 4 * v, total[v], count);
    }
  }

  static ARMLET_KERNEL void run(const FinishJob& shared) {
    const FinishJob job = shared;  // a copy that stores to c cannot change, so it stays in registers
    Index col = 0;
    for (; col + 16 <= job.cols; col += 16) finish_columns<4>(job, col, 16);
    for (; col < job.cols; col += 4) finish_columns<1>(job, col, job.cols - col);
  }
};
