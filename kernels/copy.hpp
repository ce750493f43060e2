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

// Reads contiguous columns four at a time, and hands Block a vector from each. Block::store_rows writes the first
// `rows` of them, and Block::kUnit rows share a step of to_row_stride. The last four columns move back to fit, unless
// Block::kHasRoom for whole fours.
template <class Block>
ARMLET_INLINE void transpose(const CopyJob& job) {
  using Vector = typename Block::Vector;
  using From = typename Block::From;
  constexpr Index kRows = kLanes<Vector, From>, kStrip = kTransposedRows * 4 / kBytes<From> * Block::kUnit;
  const Index stride = job.to_row_stride, from_stride = job.from_col_stride;
  ARMLET_ROLLED for (Index row = 0; row < job.rows; row += kStrip) {
    ARMLET_ROLLED for (Index next = 0; next < job.cols; next = opaque(next + 4)) {
      const Index col = Block::kHasRoom ? next : smaller(next, job.cols - 4);
      const From* from[4] = {static_cast<const From*>(job.from) + col * from_stride + row};
      ARMLET_UNROLLED_FOR (i, 3)
        from[i + 1] = opaque(from[i] + (Block::kHasRoom && col + i + 1 >= job.cols ? 0 : from_stride));
      auto* to = static_cast<typename Block::To*>(job.to) + row / Block::kUnit * stride + col * job.to_col_stride;
      Vector columns[4];
      Index left = smaller(job.rows - row, kStrip);
      ARMLET_ROLLED for (; left >= kRows;
                         left = opaque(left - kRows), to = opaque(to + kRows / Block::kUnit * stride)) {
        ARMLET_UNROLLED_FOR (i, 4) columns[i] = load<Vector>(from[i]), from[i] = opaque(from[i] + kRows);
        hold_all(columns);
        ARMLET_UNROLLED_FOR (i, 4) prefetch<kPrefetchCopy>(from[i]);
        Block::store_rows(columns, to, job, kRows);
      }
      if (left == 0) continue;
      load_first_of_each(from, columns, left);
      Block::store_rows(columns, to, job, left);
    }
  }
}

template <class FromFormat, class ToFormat>
struct ConvertedBlock {
  using From = typename FromFormat::T;
  using To = typename ToFormat::T;
  using Vector = Four<From>;
  static constexpr Index kUnit = 1;
  static constexpr bool kHasRoom = false;

  static ARMLET_INLINE void store_rows(const Vector (&columns)[4], To* to, const CopyJob& job, Index rows) {
    f32x4 block[4];
    ARMLET_UNROLLED_FOR (i, 4) block[i] = FromFormat::widen(columns[i]);
    zip_four<4>(block);
    ARMLET_UNROLLED_FOR (i, 4) {
      if (i == 0 || i < rows) store(to + i * job.to_row_stride, ToFormat::narrow(block[i]));
    }
  }
};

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
ARMLET_KERNEL void convert_matrix(const CopyJob& shared) {
  const CopyJob job = shared;
  const auto* from = static_cast<const typename From::T*>(job.from);
  auto* to = static_cast<typename To::T*>(job.to);
  Index rows = job.rows, cols = job.cols;
  if (!kCompact && ARMLET_LIKELY(opaque(all_of(job.to_col_stride == 1, job.from_row_stride == 1,
                                               job.from_col_stride != 1, cols >= 4)))) {
    transpose<ConvertedBlock<From, To>>(job);
  } else if (!kCompact && all_of(job.to_col_stride == 1, job.from_col_stride == 1)) {
    const Index from_stride = job.from_row_stride, to_stride = job.to_row_stride;
    if (from_stride == cols && to_stride == cols) cols *= rows, rows = 1;
    for (Index row = 0; row < rows; ++row) convert_row<From, To>(from + row * from_stride, to + row * to_stride, cols);
  } else {
    convert_gathered<From, To>(job);
  }
}
