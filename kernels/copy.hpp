// Copies a matrix by way of floats, so that it can change its type and its strides. Part of algorithms.hpp.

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
