// Copies between the caller's matrices and the layouts that tiles read and write. Part of algorithms.hpp.

inline constexpr Index kPrefetchCopy = 8 * kCacheLine, kPrefetchPanel = kCacheLine;
// A transposition writes a little of many rows, so it finishes this many before they can leave the L1 cache.
inline constexpr Index kTransposedRows = 64;

template <class From, class To, size_t Count>
ARMLET_INLINE void convert_vectors(const typename From::T* from, typename To::T* to) {
  f32x4 vectors[Count];
  load_floats<From>(from, vectors);
  store_floats<To, Count>(to, vectors);
}

template <class From, class To>
ARMLET_INLINE void convert_row(const typename From::T* from, typename To::T* to, Index count) {
  // Long steps let an in-order core convert some vectors while others load.
  constexpr Index kStep = kVectorRegisters;
  ARMLET_ROLLED for (; !kCompact && count >= kStep; count -= kStep, from += kStep, to += kStep) {
    convert_vectors<From, To, kStep / 4>(from, to);
    prefetch<kPrefetchCopy>(from);
  }
  if (!kCompact && count >= kStep / 2) {  // a row of a panel, whose neighbours are packed next
    convert_vectors<From, To, kStep / 8>(from, to);
    prefetch<kPrefetchPanel>(from);
    count -= kStep / 2, from += kStep / 2, to += kStep / 2;
  }
  ARMLET_ROLLED for (; count > 0; count -= 4, from += 4, to += 4) {
    store_first(to, To::narrow(From::widen(load_first<Four<typename From::T>>(from, count))), count);
  }
}

template <class From, class To>
ARMLET_KERNEL void convert_array(const void* from, void* to, Index count) {
  convert_row<From, To>(static_cast<const typename From::T*>(from), static_cast<typename To::T*>(to), count);
}

// From contiguous columns to contiguous rows, in blocks of 4 x 4. The last block each way moves back to fit.
template <class From, class To>
ARMLET_INLINE void convert_transposed(const CopyJob& job) {
  const Index rows = job.rows, cols = job.cols, from_stride = job.from_col_stride, to_stride = job.to_row_stride;
  const auto* source = static_cast<const typename From::T*>(job.from);
  auto* target = static_cast<typename To::T*>(job.to);
  for (Index next_row = 0; next_row < rows;) {
    const Index count = rows - next_row < 4 ? 4 : smaller(rows - next_row, kTransposedRows) & -4;
    const Index row = smaller(next_row, rows - 4);
    for (Index next_col = 0; next_col < cols; next_col += 4) {
      const Index col = smaller(next_col, cols - 4);
      const typename From::T* from[4];
      ARMLET_UNROLLED_FOR (i, 4)
        from[i] = opaque(i == 0 ? source + col * from_stride + row : from[i - 1] + from_stride);
      auto* to = target + row * to_stride + col;
      ARMLET_ROLLED for (Index left = count; left > 0; left -= 4, to = opaque(to + 4 * to_stride)) {
        f32x4 block[4];
        Four<typename From::T> loaded[4];
        ARMLET_UNROLLED_FOR (i, 4) loaded[i] = load<Four<typename From::T>>(from[i]), from[i] = opaque(from[i] + 4);
        hold_all(loaded);
        ARMLET_UNROLLED_FOR (i, 4) block[i] = From::widen(loaded[i]), prefetch<kPrefetchCopy>(from[i]);
        zip_four<4>(block);
        ARMLET_UNROLLED_FOR (i, 4) store(to + i * to_stride, To::narrow(block[i]));
      }
    }
    next_row += count;
  }
}

// Lane by lane, four at a time along the longer side. The last four repeat an element where they run out.
template <class From, class To>
ARMLET_INLINE void convert_gathered(CopyJob job) {
  if (job.cols < 4 && job.rows > job.cols) {
    job = {job.from, job.from_col_stride, job.from_row_stride, job.to, job.to_col_stride, job.to_row_stride, job.cols,
           job.rows};
  }
  ARMLET_ROLLED for (Index col = 0; col < job.cols; col += 4) {
    const auto* from = static_cast<const typename From::T*>(job.from) + col * job.from_col_stride;
    auto* to = static_cast<typename To::T*>(job.to) + col * job.to_col_stride;
    const Index last = smaller(job.cols - col, 4) - 1;
    ARMLET_ROLLED for (Index row = 0; row < job.rows; ++row, from += job.from_row_stride, to += job.to_row_stride) {
      Four<typename From::T> four{};
      ARMLET_UNROLLED_FOR (i, 4) four[i] = lane_of(from + smaller(i, last) * job.from_col_stride);
      const auto converted = To::narrow(From::widen(four));
      if (last == 3 && job.to_col_stride == 1) {
        store(to, converted);
      } else {
        ARMLET_UNROLLED_FOR (i, 4) set_element(to + smaller(i, last) * job.to_col_stride, converted[i]);
      }
    }
  }
}

// Any strides on either side.
template <class From, class To>
ARMLET_KERNEL void convert_matrix(const CopyJob& job) {
  const auto* from = static_cast<const typename From::T*>(job.from);
  auto* to = static_cast<typename To::T*>(job.to);
  Index rows = job.rows, cols = job.cols;
  if (!kCompact && ARMLET_LIKELY(opaque(all_of(job.to_col_stride == 1, job.from_row_stride == 1,
                                               job.from_col_stride != 1, rows >= 4, cols >= 4)))) {
    convert_transposed<From, To>(job);
  } else if (!kCompact && all_of(job.to_col_stride == 1, job.from_col_stride == 1)) {
    const Index from_stride = job.from_row_stride, to_stride = job.to_row_stride;
    if (from_stride == cols && to_stride == cols) cols *= rows, rows = 1;
    for (Index row = 0; row < rows; ++row) convert_row<From, To>(from + row * from_stride, to + row * to_stride, cols);
  } else {
    convert_gathered<From, To>(job);
  }
}

// Copies 16-bit elements so that Unit consecutive rows of a column stay together, padding the last unit with zeros.
// to_row_stride leads from unit to unit. Columns are written in fours, so `to` needs room for that. Where Unit is 4,
// to_col_stride may set pairs of columns apart.
template <Index Unit>
struct Interleave {
  using T = uint16_t;

  // Eight rows of four contiguous columns.
  static ARMLET_INLINE void copy_block(const T* (&from)[4], T* to, Index stride, Index col_stride) {
    u16x8 block[4];
    ARMLET_UNROLLED_FOR (i, 4) block[i] = load<u16x8>(from[i]), from[i] = opaque(from[i] + 8);
    hold_all(block);
    ARMLET_UNROLLED_FOR (i, 4) prefetch<kPrefetchCopy>(from[i]);
    if constexpr (Unit < 4) zip_four<2 * Unit>(block);
    ARMLET_UNROLLED_FOR (i, 4) {
      const Index first = i & 2;
      if (Unit == 1)
        store(to + 2 * i * stride, half_of<0>(block[i])), store(to + (2 * i + 1) * stride, half_of<1>(block[i]));
      if (Unit == 2) store(to + i * stride, block[i]);
      if (Unit == 4)
        store(to + i % 2 * stride + first * col_stride,
              i % 2 ? zip<8, 1>(block[first], block[first + 1]) : zip<8, 0>(block[first], block[first + 1]));
    }
  }

  // The last block of rows moves back to fit.
  static ARMLET_INLINE void copy_columns(const CopyJob& job, const T* source, T* target, Index rows) {
    const Index stride = job.to_row_stride, col_stride = job.to_col_stride, from_stride = job.from_col_stride;
    ARMLET_ROLLED for (Index next = 0; next < rows;) {
      const Index row = smaller(next, rows - 8), count = smaller(rows - row, 2 * kTransposedRows * Unit) & -8;
      ARMLET_ROLLED for (Index col = 0; col < job.cols; col += 4) {
        const T* from[4] = {source + col * from_stride + row};
        ARMLET_UNROLLED_FOR (i, 3) from[i + 1] = from[i] + (-Index{col + i + 1 < job.cols} & from_stride);
        T* to = target + row / Unit * stride + col * col_stride;
        ARMLET_ROLLED for (Index left = count; left > 0; left -= 8, to = opaque(to + 8 / Unit * stride))
            copy_block(from, to, stride, col_stride);
      }
      next = row + count;
    }
  }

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
    const auto* from = static_cast<const T*>(job.from);
    auto* to = static_cast<T*>(job.to);
    const Index rows = job.rows & -Unit;
    Index done_cols = 0;
    if (!kCompact && job.from_row_stride == 1 && rows >= 8) {
      copy_columns(job, from, to, rows);
      done_cols = job.cols;
    } else if (!kCompact && job.from_col_stride == 1) {
      done_cols = job.cols & -8;
      ARMLET_ROLLED for (Index row = 0; row < rows; row += Unit, to += job.to_row_stride) {
        ARMLET_ROLLED for (Index col = 0; col < done_cols; col += 8) {
          copy_unit(from + row * job.from_row_stride + col, job.from_row_stride, to + col * job.to_col_stride,
                    job.to_col_stride);
        }
      }
    }
    ARMLET_ROLLED for (Index col = rows < job.rows ? 0 : done_cols; col < job.cols; ++col)
        copy_elements(job, col < done_cols ? rows : 0, col);
  }
};

// Widens a panel of units to a panel of floats. Both are dense, and a multiple of four columns wide.
template <class Ops>
struct Unpack {
  template <int Step = 0>
  static ARMLET_INLINE void widen_unit(const typename Ops::B* from, float* to, Index stride, Index rows) {
    store(to + Step * stride, Ops::template load_b<Step>(from));
    if constexpr (Step + 1 < Ops::kUnit) {
      if (Step + 1 < rows) widen_unit<Step + 1>(from, to, stride, rows);
    }
  }
  static ARMLET_KERNEL void run(const CopyJob& job) {
    const auto* from = static_cast<const typename Ops::B*>(job.from);
    const Index rows = job.rows, cols = job.cols;
    for (Index row = 0; row < rows; row += Ops::kUnit) {
      float* to = static_cast<float*>(job.to) + row * cols;
      for (Index col = 0; col < cols; col += 4, from += 4 * Ops::kUnit) widen_unit(from, to + col, cols, rows - row);
    }
  }
};
