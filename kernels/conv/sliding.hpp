// Depthwise 3x3, which waits on memory more than on arithmetic, and so works on the images where they are.
//
// One vector of channels keeps its nine weights in registers and slides along seven pixels. Each column of inputs is
// loaded once, and added to every window that holds it. The next vector then takes the same pixels, so a cache line is
// used up while it is near, whatever the strides are. A side that is padding is never read.
#pragma once

#include "lanes.hpp"
#include "move.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

// A short pixel is a line or two of the cache, so the prefetches run some pixels ahead. In a long one they fetch its
// own next channels.
template <class Math, int Stride, int Rows, bool ShortPixels>
class Sliding {
 public:
  static ARMLET_INLINE void run(const DepthwiseJob& job) {
    const Results& results = job.results;
    Sliding slide;
    slide.min_ = L::all(results.clamp.min);
    slide.max_ = L::all(results.clamp.max);
    slide.clamps_ = results.clamp.active;
    ARMLET_ROLLED for (Index col = 0; col < results.cols; col += kSlidingCols) {
      slide.take_channels(job, smaller(col, results.cols - kSlidingCols));
    }
  }

 private:
  using L = Lanes<Math>;
  using Vector = typename Math::Vector;
  static constexpr Index kTaps = 3;
  static constexpr Index kInputRows = (Rows - 1) * Stride + kTaps;
  static constexpr int kInputCols = (kSlidingCols - 1) * Stride + kTaps;
  static constexpr int kLead = kIsAArch64 ? 1 : 0;  // the columns by which the loads run ahead
  static constexpr Index kElementBytes = kBytes<typename Math::T>;
  // With one row, the loads on AArch32 leave time only for the inputs that no earlier job has read.
  static constexpr Index kFirstPrefetched = kIsAArch32 && Rows == 1 ? kTaps - Stride : 0;
  static constexpr Index kAhead = ShortPixels ? (12 + 4 * Stride) * kCacheLine : kCacheLine;

  // From one vector of channels to the next, within a run.
  static ARMLET_INLINE Index vector_stride(const Pixels& pixels) {
    return pixels.block() == L::kCount ? pixels.block_stride : kVectorBytes;
  }
  static ARMLET_INLINE Index evenly_spaced(const Pixels& pixels, Index channels) {
    return pixels.block() == L::kCount ? channels : smaller(channels, pixels.block());
  }

  // The vectors go in runs that are evenly spaced in both images.
  ARMLET_INLINE void take_channels(const DepthwiseJob& job, Index col) {
    const Results& results = job.results;
    zero_left_ = job.zeros.left && col == 0;
    zero_right_ = job.zeros.right && col + kSlidingCols == results.cols;
    weights_at_ = job.weights;
    const Index longest = evenly_spaced(job.from, evenly_spaced(results.to, results.channels));
    ARMLET_ROLLED for (Index next = 0; next < results.channels;) {
      const Index channel = L::start_of(next, results.channels);
      Index vectors = divide_by_power(smaller(longest, results.channels - channel), L::kCount);
      const bool fills_lines = !ShortPixels && job.stores_lines && vectors >= kLineVectors;
      if (fills_lines) vectors &= -kLineVectors;
      take_run(job, col, channel, vectors, fills_lines);
      next += vectors * L::kCount;
    }
  }

  ARMLET_INLINE void take_run(const DepthwiseJob& job, Index col, Index channel, Index vectors, bool fills_lines) {
    const Pixels& to = job.results.to;
    char* output = to.data + col * to.col_stride + to.offset_of(channel, kElementBytes);
    alignas(kVectorBytes) char lines[Rows * kSlidingCols * kCacheLine];
    ARMLET_UNROLLED_FOR (row, Rows)
      to_[row] = fills_lines ? lines + row * kSlidingCols * kCacheLine : output + row * to.row_stride;
    to_col_stride_ = fills_lines ? kCacheLine : to.col_stride;

    const Pixels& from = job.from;
    const Index skipped = zero_left_ ? 1 : 0;
    const char* input = from.data + (col * Stride + skipped) * from.col_stride + from.offset_of(channel, kElementBytes);
    const Index rewind = vector_stride(from) - (kInputCols - 1 - skipped) * from.col_stride;
    Index rewinds[size_t{kInputRows}];
    ARMLET_UNROLLED_FOR (row, kInputRows) {
      const bool is_padding = is_zeros(job.zeros, row);
      from_[row] = is_padding ? reinterpret_cast<const char*>(kZeros) : input + row * from.row_stride;
      steps_[row] = is_padding ? 0 : from.col_stride;
      rewinds[row] = is_padding ? 0 : rewind;
    }
    const Index to_rewind = vector_stride(to) - (kSlidingCols - 1) * to_col_stride_;
    const float* biases = job.results.biases ? job.results.biases + channel : reinterpret_cast<const float*>(kZeros);
    const Index bias_step = job.results.biases ? L::kCount : 0;
    ARMLET_ROLLED for (; vectors > 0; --vectors) {
      const auto* weights = reinterpret_cast<const typename Math::T*>(weights_at_);
      load_vectors(weights, weights_);
      prefetch<4 * kCacheLine>(weights);
      prefetch<5 * kCacheLine>(weights);
      weights_at_ = opaque(weights_at_ + kTaps * kTaps * kVectorBytes);
      bias_ = Math::load_bias(biases, L::kCount);
      take_columns(UpTo<kInputCols>{});
      if (fills_lines && (vectors & (kLineVectors - 1)) == 1) {
        store_lines(lines, output, to);
        output += kCacheLine;
        ARMLET_UNROLLED_FOR (row, Rows) to_[row] -= kCacheLine;
      }
      biases += bias_step;
      ARMLET_UNROLLED_FOR (row, kInputRows) from_[row] = opaque(from_[row] + rewinds[row]);
      ARMLET_UNROLLED_FOR (row, Rows) to_[row] = opaque(to_[row] + to_rewind);
    }
  }

  static ARMLET_INLINE void store_lines(const char* lines, char* corner, const Pixels& to) {
    const Index col_stride = to.col_stride;
    ARMLET_ROLLED for (Index row = 0; row < Rows; ++row) {
      char* pixel = corner + row * to.row_stride;
      ARMLET_UNROLLED_FOR (col, kSlidingCols) {
        move_vectors<kLineVectors>(lines, pixel);
        lines += kCacheLine;
        pixel += col_stride;
      }
    }
  }

  static ARMLET_INLINE bool is_zeros(const ZeroEdges& zeros, Index row) {
    return (row == 0 && zeros.top) || (row == kInputRows - 1 && zeros.bottom);
  }

  // The window that has this input column under this tap, or -1.
  static constexpr Index window_with(Index column, Index tap) {
    const Index start = column - tap;
    return start >= 0 && start % Stride == 0 && start / Stride < kSlidingCols ? start / Stride : -1;
  }

  template <int... Columns>
  ARMLET_INLINE void take_columns(Sequence<Columns...> /*columns*/) {
    if constexpr (kLead > 0) load_column<0>();
    (take_column<Columns>(), ...);
    add_bias<kSlidingCols - 1>();
    clamp<kSlidingCols - 1>();
    write<kSlidingCols - 1>();
  }

  template <int Column>
  ARMLET_INLINE void load_column() {
    constexpr bool kMayBePadding = Column == 0 || Column == kInputCols - 1;
    if (kMayBePadding && ARMLET_UNLIKELY(Column == 0 ? zero_left_ : zero_right_)) {
      ARMLET_UNROLLED_FOR (row, kInputRows) inputs_[Column][row] = Vector{};
    } else {
      ARMLET_UNROLLED_FOR (row, kInputRows) {
        inputs_[Column][row] = L::read(from_[row]);
        hold(inputs_[Column][row]);
      }
      if constexpr (kMayBePadding) do_chores<Column>(UpTo<2 * kInputRows>{});
    }
  }

  // The window that the column before completed is finished between the multiply-adds, so nothing waits for it.
  template <int Column>
  ARMLET_INLINE void take_column() {
    constexpr Index kComplete = window_with(Column, kTaps);
    if constexpr (Column + kLead < kInputCols) load_column<Column + kLead>();
    add_bias<kComplete>();
    add_taps<Column, 0>(UpTo<kTaps * Rows>{});
    clamp<kComplete>();
    add_taps<Column, 1>(UpTo<kTaps * Rows>{});
    write<kComplete>();
    add_taps<Column, 2>(UpTo<kTaps * Rows>{});
  }

  template <int Column, int... Chores>
  ARMLET_INLINE void do_chores(Sequence<Chores...> /*chores*/) {
    (do_chore<Column, Chores>(), ...);
  }

  // Each row prefetches, and then steps on. The rows reach their next lines in different passes, so that the prefetches
  // do not all miss at once.
  template <int Column, Index Chore>
  ARMLET_INLINE void do_chore() {
    constexpr Index kRow = Chore / 2;
    if constexpr (kRow >= kFirstPrefetched && kRow < kInputRows && Chore % 2 == 0)
      prefetch<kAhead + kRow % 4 * kVectorBytes>(from_[kRow]);
    if constexpr (kRow < kInputRows && Chore % 2 == 1 && Column + 1 < kInputCols)
      from_[kRow] = opaque(from_[kRow] + steps_[kRow]);
  }

  template <int Column, Index Down, int... Turns>
  ARMLET_INLINE void add_taps(Sequence<Turns...> /*turns*/) {
    (add_tap<Column, Down, kTaps - 1 - Turns / Rows, Turns % Rows>(), ...);
  }

  // A chore follows each turn, so that an in-order core can issue it beside a multiply-add.
  template <int Column, Index Down, Index Across, Index Row>
  ARMLET_INLINE void add_tap() {
    constexpr Index kWindow = window_with(Column, Across);
    const Vector input = inputs_[Column][Row * Stride + Down];
    if constexpr (kWindow >= 0 && Down == 0 && Across == 0) {
      sums_[kWindow][Row] = copy_of(Math::multiply(input, weights_[0]));
    } else if constexpr (kWindow >= 0) {
      Math::multiply_add(sums_[kWindow][Row], input, weights_[Down * kTaps + Across]);
    }
    if constexpr (Column + kLead > 0 && Column + kLead + 1 < kInputCols)
      do_chore<Column + kLead, (Down * kTaps + kTaps - 1 - Across) * Rows + Row>();
  }

  template <Index Window>
  ARMLET_INLINE void add_bias() {
    if constexpr (Window >= 0) {
      ARMLET_UNROLLED_FOR (row, Rows) sums_[Window][row] = copy_of(Math::add(sums_[Window][row], bias_));
    }
  }

  template <Index Window>
  ARMLET_INLINE void clamp() {
    if constexpr (Window >= 0) {
      if (ARMLET_LIKELY(clamps_)) clamp_all<Math>(sums_[Window], min_, max_);
    }
  }

  template <Index Window>
  ARMLET_INLINE void write() {
    if constexpr (Window >= 0) {
      ARMLET_UNROLLED_FOR (row, Rows) {
        L::write(to_[row], sums_[Window][row]);
        if (Window + 1 < kSlidingCols) to_[row] = opaque(to_[row] + to_col_stride_);
      }
    }
  }

  Vector weights_[size_t{kTaps * kTaps}];
  Vector inputs_[size_t{kInputCols}][size_t{kInputRows}];
  Vector sums_[size_t{kSlidingCols}][size_t{Rows}];
  Vector bias_;
  Vector min_;
  Vector max_;
  const char* from_[size_t{kInputRows}];
  const char* weights_at_;
  Index steps_[size_t{kInputRows}];
  char* to_[size_t{Rows}];
  Index to_col_stride_;
  bool clamps_;
  bool zero_left_;
  bool zero_right_;
};

}  // namespace conv
ARMLET_END_DETAIL
