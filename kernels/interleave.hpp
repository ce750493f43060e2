// Packs 16-bit elements into the units of a panel, and unpacks them. Part of algorithms.hpp.

// Copies 16-bit elements so that Unit consecutive rows of a column stay together, padding the last unit with zeros.
// to_row_stride leads from unit to unit. Columns are written in fours, so `to` needs room for that. Where Unit is 4,
// to_col_stride may set pairs of columns apart.
template <Index Unit>
struct Interleave {
  using T = uint16_t;

  // Eight rows of four contiguous columns.
  struct Block {
    using From = T;
    using To = T;
    using Vector = u16x8;
    static constexpr Index kUnit = Unit;
    static constexpr bool kHasRoom = true;

    static ARMLET_INLINE void store_rows(u16x8 (&block)[4], T* to, const CopyJob& job, Index rows) {
      if constexpr (Unit < 4) zip_four<2 * Unit>(block);
      ARMLET_UNROLLED_FOR (i, 8 / Unit) {
        if (i > 0 && i * Unit >= rows) return;
        T* unit = to + i * job.to_row_stride;
        if constexpr (Unit == 1) store(unit, i % 2 ? half_of<1>(block[i / 2]) : half_of<0>(block[i / 2]));
        if constexpr (Unit == 2) store(unit, block[i]);
        if constexpr (Unit == 4) {
          store(unit, i ? zip<8, 1>(block[0], block[1]) : zip<8, 0>(block[0], block[1]));
          store(unit + 2 * job.to_col_stride, i ? zip<8, 1>(block[2], block[3]) : zip<8, 0>(block[2], block[3]));
        }
      }
    }
  };

  // One unit of eight columns, from contiguous rows.
  static ARMLET_INLINE void copy_unit(const T* from, Index from_stride, T* to, Index col_stride) {
    u16x8 rows[size_t{Unit}];
    ARMLET_UNROLLED_FOR (i, Unit) {
      const T* row = opaque(from + i * from_stride);
      rows[i] = load<u16x8>(row), prefetch<kPrefetchPanel>(row);
    }
    if constexpr (Unit == 1) store(to, rows[0]);
    if constexpr (Unit == 2) store(to, zip<2, 0>(rows[0], rows[1])), store(to + 8, zip<2, 1>(rows[0], rows[1]));
    if constexpr (Unit == 4) {
      zip_four<2>(rows);
      ARMLET_UNROLLED_FOR (pair, 4) store(to + 2 * pair * col_stride, rows[pair]);
    }
  }

  // Rows from `first` on, of one column.
  static ARMLET_INLINE void copy_elements(const CopyJob& job, Index first, Index col) {
    const T* from = static_cast<const T*>(job.from) + col * job.from_col_stride;
    T* to =
        static_cast<T*>(job.to) + (col & -2) * job.to_col_stride + col % 2 * Unit + first / Unit * job.to_row_stride;
    ARMLET_ROLLED for (Index row = first; row < job.rows; row += Unit, to += job.to_row_stride) {
      ARMLET_UNROLLED_FOR (i, Unit) to[i] = i == 0 || row + i < job.rows ? from[(row + i) * job.from_row_stride] : 0;
    }
  }

  static ARMLET_KERNEL void run(const CopyJob& shared) {
    const CopyJob job = shared;
    if (!kCompact && ARMLET_LIKELY(all_of(job.from_row_stride == 1, job.from_col_stride != 1)))
      return transpose<Block>(job);
    const auto* from = static_cast<const T*>(job.from);
    auto* to = static_cast<T*>(job.to);
    const Index rows = job.rows & -Unit, done_cols = !kCompact && job.from_col_stride == 1 ? job.cols & -8 : 0;
    ARMLET_ROLLED for (Index row = 0; row < rows; row += Unit, to += job.to_row_stride) {
      ARMLET_ROLLED for (Index col = 0; col < done_cols; col += 8) {
        copy_unit(from + row * job.from_row_stride + col, job.from_row_stride, to + col * job.to_col_stride,
                  job.to_col_stride);
      }
    }
    ARMLET_ROLLED for (Index col = rows < job.rows ? 0 : done_cols; col < job.cols; ++col) {
      copy_elements(job, col < done_cols ? rows : 0, col);
    }
  }
};

// Widens a panel of units to a panel of floats. Both are dense, and a multiple of four columns wide.
template <class Ops>
struct Unpack {
  static ARMLET_KERNEL void run(const CopyJob& job) {
    const auto* from = static_cast<const typename Ops::B*>(job.from);
    const Index rows = job.rows, cols = job.cols;
    for (Index row = 0; row < rows; row += Ops::kUnit) {
      float* to = static_cast<float*>(job.to) + row * cols;
      for (Index col = 0; col < cols; col += 4, from += 4 * Ops::kUnit) {
        ARMLET_UNROLLED_FOR (step, Ops::kUnit) {
          if (row + step < rows) store(to + step * cols + col, Ops::load_b(from, 0, step));
        }
      }
    }
  }
};
