// The walk behind every copy whose source is contiguous down its columns, and whose target along its rows.
//
// It reads four columns at a time, a vector from each, and hands them to a Writer, which has:
//   From, To, Vector                      the element types, and the vector that it takes from a column
//   kUnit                                 the rows that share one step of to_row_stride
//   kPadsColumns                          whether the target has room for whole fours of columns, to be filled with
//                                         repeats. If not, the last four move back to fit
//   write(columns, to, job, rows)         stores the first `rows` rows
#pragma once

#include "../contract/copy.hpp"
#include "partial.hpp"

ARMLET_BEGIN_DETAIL

inline constexpr Index kPrefetchCopy = 8 * kCacheLine;

template <class Writer>
ARMLET_INLINE void transpose_four_columns(const CopyJob& job, Index row, Index rows, Index col) {
  using Vector = typename Writer::Vector;
  using From = typename Writer::From;
  constexpr Index kRows = kLanes<Vector, From>;
  const Index stride = job.to_row_stride;
  const From* from[4] = {static_cast<const From*>(job.from) + col * job.from_col_stride + row};
  ARMLET_UNROLLED_FOR (i, 3) {
    const bool repeats = Writer::kPadsColumns && col + i + 1 >= job.cols;
    from[i + 1] = opaque(from[i] + (repeats ? 0 : job.from_col_stride));
  }
  auto* to = static_cast<typename Writer::To*>(job.to) + row / Writer::kUnit * stride + col * job.to_col_stride;
  Vector columns[4];
  ARMLET_ROLLED for (; rows >= kRows; rows = opaque(rows - kRows)) {
    ARMLET_UNROLLED_FOR (i, 4) {
      columns[i] = load<Vector>(from[i]);
      from[i] = opaque(from[i] + kRows);
    }
    hold_all(columns);
    ARMLET_UNROLLED_FOR (i, 4) prefetch<kPrefetchCopy>(from[i]);
    Writer::write(columns, to, job, kRows);
    to = opaque(to + kRows / Writer::kUnit * stride);
  }
  if (rows == 0) return;
  load_first_of_each(from, columns, rows);
  Writer::write(columns, to, job, rows);
}

template <class Writer>
ARMLET_INLINE void transpose(const CopyJob& job) {
  // Four columns are a little of each row of the target, so rows are finished before they can leave the L1 cache.
  constexpr Index kBandBytes = 256;
  constexpr Index kBand = kBandBytes / kBytes<typename Writer::From> * Writer::kUnit;
  ARMLET_ROLLED for (Index row = 0; row < job.rows; row += kBand) {
    ARMLET_ROLLED for (Index col = 0; col < job.cols; col = opaque(col + 4)) {
      transpose_four_columns<Writer>(job, row, smaller(job.rows - row, kBand),
                                     Writer::kPadsColumns ? col : smaller(col, job.cols - 4));
    }
  }
}

ARMLET_END_DETAIL
