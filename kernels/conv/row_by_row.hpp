// Depthwise convolution with a window of any size, whose weights do not fit the registers.
//
// Eight neighbouring outputs keep their sums in registers while the window's rows are added in turn. Where the width
// and the stride are known, each input of a row is loaded once for all the windows that hold it.
#pragma once

#include "lanes.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

// An Across of 0 stands for any width and any stride.
template <class Math, int Across, int Stride>
class RowByRow {
 public:
  static ARMLET_INLINE void run(const DepthwiseJob& shared) {
    const DepthwiseJob job = shared;
    const Results& results = job.results;
    const Vector min = L::all(results.clamp.min);
    const Vector max = L::all(results.clamp.max);
    const char* weights = job.weights;
    ARMLET_ROLLED for (Index next = 0; next < results.channels; next += L::kCount) {
      const Index channel = larger(0, L::start_of(next, results.channels));
      const Vector bias = L::biases_at(results.biases, channel, results.channels);
      const char* from = job.from.data + channel * kBytes<typename Math::T>;
      char* to = results.to.data + results.to.offset_of(channel, kBytes<typename Math::T>);
      ARMLET_ROLLED for (Index col = 0; col < results.cols; col += kRowKernelCols) {
        ARMLET_ROLLED for (Index row = 0; row < results.rows; ++row) {
          Sums sums;
          add_window(sums, job, from + row * job.window_row_stride + col * job.window_col_stride, weights);
          ARMLET_UNROLLED_FOR (i, kRowKernelCols) sums[i] = Math::add(sums[i], bias);
          if (results.clamp.active) clamp_all<Math>(sums, min, max);
          write(sums, to + row * results.to.row_stride + col * results.to.col_stride, results, results.cols - col);
        }
      }
      weights += job.taps_down * job.taps_across * kVectorBytes;
    }
  }

 private:
  using L = Lanes<Math>;
  using Vector = typename Math::Vector;
  using Sums = Vector[size_t{kRowKernelCols}];
  static constexpr int kInputCols = (kRowKernelCols - 1) * Stride + Across;

  static ARMLET_INLINE void add_window(Sums& sums, const DepthwiseJob& job, const char* from, const char* weights) {
    ARMLET_UNROLLED_FOR (i, kRowKernelCols) sums[i] = Vector{};
    ARMLET_ROLLED for (Index rows = job.taps_down; rows > 0; --rows) {
      if constexpr (Across == 0) {
        add_any_row(sums, job, from, weights);
      } else {
        add_row(sums, from, job.from.col_stride, weights, UpTo<kInputCols>{});
      }
      from += job.from.row_stride;
      weights += job.taps_across * kVectorBytes;
    }
  }

  static ARMLET_INLINE void add_any_row(Sums& sums, const DepthwiseJob& job, const char* from, const char* weights) {
    constexpr Index kAtOnce = 4;
    ARMLET_ROLLED for (Index tap = 0; tap < job.taps_across; ++tap) {
      const Vector weight = L::read(weights + tap * kVectorBytes);
      const char* input = from + tap * job.from.col_stride;
      ARMLET_UNROLLED_FOR (part, kRowKernelCols / kAtOnce) {
        Vector inputs[size_t{kAtOnce}];
        ARMLET_UNROLLED_FOR (i, kAtOnce) inputs[i] = read_and_step(input, job.window_col_stride);
        ARMLET_UNROLLED_FOR (i, kAtOnce) Math::multiply_add(sums[part * kAtOnce + i], inputs[i], weight);
      }
    }
  }

  static ARMLET_INLINE Vector read_and_step(const char*& from, Index stride) {
    const Vector input = L::read(from);
    hold(input);
    from = opaque(from + stride);
    return input;
  }

  template <int... Columns>
  static ARMLET_INLINE void add_row(Sums& sums, const char* from, Index stride, const char* row_weights,
                                    Sequence<Columns...> /*columns*/) {
    Vector next = read_and_step(from, stride);
    Vector weights[size_t{Across}];
    ARMLET_UNROLLED_FOR (tap, Across) weights[tap] = L::read(row_weights + tap * kVectorBytes);
    hold_all(weights);
    (add_column<Columns>(sums, weights, next, from, stride), ...);
  }

  // It loads the next column first, so that an in-order core need not wait for it.
  template <int Column, class Weights>
  static ARMLET_INLINE void add_column(Sums& sums, const Weights& weights, Vector& next, const char*& from,
                                       Index stride) {
    const Vector input = next;
    if constexpr (Column + 1 < kInputCols) next = read_and_step(from, stride);
    ARMLET_UNROLLED_FOR (i, kRowKernelCols) {
      const Index tap = Column - i * Stride;
      if (tap >= 0 && tap < Across) Math::multiply_add(sums[i], input, weights[tap]);
    }
  }

  static ARMLET_INLINE void write(const Sums& sums, char* to, const Results& results, Index cols) {
    ARMLET_UNROLLED_FOR (i, kRowKernelCols) {
      if (i > 0 && ARMLET_UNLIKELY(i >= cols)) continue;
      L::write(to, sums[i]);
      to = opaque(to + results.to.col_stride);
    }
  }
};

}  // namespace conv
ARMLET_END_DETAIL
