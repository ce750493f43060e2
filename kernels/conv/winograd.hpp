// The two transforms of Winograd's F(4x4, 3x3), between which GEMM multiplies each point by its weights.
//
// A transform is the same step along each axis: first down the columns of a square, and then along its rows. With a and
// b for the two nodes, the steps are
//
//   to points     p0 = a²b² x0 - (a² + b²) x2 + x4      p5 = a²b² x1 - (a² + b²) x3 + x5
//                 p1, p2 = (x4 - b² x2) ± a (x3 - b² x1)      p3, p4 = (x4 - a² x2) ± b (x3 - a² x1)
//   from points   yi = 0ⁱ p0 + aⁱ p1 + (-a)ⁱ p2 + bⁱ p3 + (-b)ⁱ p4, and y3 also gets p5
#pragma once

#include "lanes.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

// A step is a few short chains of arithmetic, so where there are registers for it, two lines go through it together.
inline constexpr Index kLinesAtOnce = kVectorRegisters / 16;

// One pixel or point from each of those lines.
template <class Math>
struct Abreast {
  using Vector = typename Math::Vector;
  Vector of[size_t{kLinesAtOnce}];

  // From each line's pointer, which then moves on.
  ARMLET_INLINE void read(const char* (&from)[size_t{kLinesAtOnce}], Index stride) {
    ARMLET_UNROLLED_FOR (i, kLinesAtOnce) {
      of[i] = Lanes<Math>::read(from[i]);
      hold(of[i]);
      from[i] += stride;
    }
  }
  ARMLET_INLINE void write(char* to, Index line_stride) const {
    ARMLET_UNROLLED_FOR (i, kLinesAtOnce) Lanes<Math>::write(to + i * line_stride, of[i]);
  }

  ARMLET_INLINE Abreast operator+(const Abreast& other) const {
    Abreast sum;
    ARMLET_UNROLLED_FOR (i, kLinesAtOnce) sum.of[i] = Math::add(of[i], other.of[i]);
    return sum;
  }
  ARMLET_INLINE Abreast operator-(const Abreast& other) const {
    Abreast difference;
    ARMLET_UNROLLED_FOR (i, kLinesAtOnce) difference.of[i] = Math::subtract(of[i], other.of[i]);
    return difference;
  }
  ARMLET_INLINE Abreast operator*(Vector factor) const {
    Abreast product;
    ARMLET_UNROLLED_FOR (i, kLinesAtOnce) product.of[i] = copy_of(Math::multiply(of[i], factor));
    return product;
  }
  ARMLET_INLINE void add(const Abreast& other, Vector factor) {
    ARMLET_UNROLLED_FOR (i, kLinesAtOnce) Math::multiply_add(of[i], other.of[i], factor);
  }
};

template <class Math>
class ToPoints {
 public:
  static ARMLET_INLINE void run(const ToPointsJob& shared) {
    const ToPointsJob job = shared;
    const ToPoints transform;
    const Index point_stride = job.to.point_stride;
    ARMLET_ROLLED for (Index square = 0; square < job.squares; ++square) {
      ARMLET_ROLLED for (Index next = 0; next < job.channels; next += L::kCount) {
        const Index offset = L::start_of(next, job.channels) * kBytes<typename Math::T>;
        const char* from = job.from.data + square * kSquareOutputs * job.from.col_stride + offset;
        char* to = job.to.data + square * job.to.square_stride + offset;
        alignas(16) char between[kSquareInputs * kRowBytes];
        transform.take_lines(from, job.from.col_stride, job.from.row_stride, between, kVectorBytes, kRowBytes);
        transform.take_lines(between, kRowBytes, kVectorBytes, to, kSquareInputs * point_stride, point_stride);
      }
    }
  }

 private:
  using L = Lanes<Math>;
  using Vector = typename Math::Vector;
  using Values = Abreast<Math>;
  static constexpr Index kRowBytes = kSquareInputs * kVectorBytes;
  static constexpr float kInnerSquared = kInnerNode * kInnerNode;
  static constexpr float kOuterSquared = kOuterNode * kOuterNode;

  ARMLET_INLINE ToPoints()
      : inner_(L::all(float{kInnerNode})),
        outer_(L::all(float{kOuterNode})),
        minus_inner_squared_(L::all(-kInnerSquared)),
        minus_outer_squared_(L::all(-kOuterSquared)),
        product_of_squares_(L::all(kInnerSquared * kOuterSquared)),
        minus_sum_of_squares_(L::all(-kInnerSquared - kOuterSquared)) {}

  ARMLET_INLINE void take_lines(const char* from, Index from_line, Index from_step, char* to, Index to_line,
                                Index to_step) const {
    ARMLET_ROLLED for (Index line = 0; line < kSquareInputs; line += kLinesAtOnce) {
      const char* lines[size_t{kLinesAtOnce}];
      ARMLET_UNROLLED_FOR (i, kLinesAtOnce) lines[i] = from + i * from_line;
      Values x[size_t{kSquareInputs}];
      ARMLET_UNROLLED_FOR (i, kSquareInputs) x[i].read(lines, from_step);
      step(x);
      ARMLET_UNROLLED_FOR (i, kSquareInputs) x[i].write(to + i * to_step, to_line);
      from = opaque(from + kLinesAtOnce * from_line);
      to = opaque(to + kLinesAtOnce * to_line);
    }
  }

  ARMLET_INLINE void step(Values (&x)[size_t{kSquareInputs}]) const {
    Values first = x[4];
    Values inner_even = x[4];
    Values inner_odd = x[3];
    first.add(x[0], product_of_squares_);
    x[5].add(x[3], minus_sum_of_squares_);
    inner_odd.add(x[1], minus_outer_squared_);
    Values outer_odd = x[3];
    outer_odd.add(x[1], minus_inner_squared_);
    inner_even.add(x[2], minus_outer_squared_);
    Values outer_even = x[4];
    outer_even.add(x[2], minus_inner_squared_);
    first.add(x[2], minus_sum_of_squares_);
    inner_odd = inner_odd * inner_;
    outer_odd = outer_odd * outer_;
    x[5].add(x[1], product_of_squares_);
    x[0] = first;
    x[1] = inner_even + inner_odd;
    x[2] = inner_even - inner_odd;
    x[3] = outer_even + outer_odd;
    x[4] = outer_even - outer_odd;
  }

  Vector inner_;
  Vector outer_;
  Vector minus_inner_squared_;
  Vector minus_outer_squared_;
  Vector product_of_squares_;
  Vector minus_sum_of_squares_;
};

template <class Math>
class FromPoints {
 public:
  static ARMLET_INLINE Index run(const Points& shared_points, const Results& shared_results) {
    const Points points = shared_points;
    const Results results = shared_results;
    FromPoints transform(results.clamp);
    Index square = 0;
    ARMLET_ROLLED for (Index col = 0; col < results.cols; col += kSquareOutputs) {
      ARMLET_ROLLED for (Index next = 0; next < results.channels; next += L::kCount) {
        const Index channel = L::start_of(next, results.channels);
        alignas(16) char between[kSquareOutputs * kRowBytes];
        transform.take_columns(points.data + square * points.square_stride + channel * kElementBytes,
                               points.point_stride, between);
        transform.take_rows(between, results, col, channel);
      }
      if (ARMLET_UNLIKELY(transform.met_non_finite())) break;
      ++square;
    }
    return square;
  }

 private:
  using L = Lanes<Math>;
  using Vector = typename Math::Vector;
  using Values = Abreast<Math>;
  using Line = Values[size_t{kSquareInputs}];
  static constexpr Index kRowBytes = kSquareInputs * kVectorBytes;
  static constexpr Index kElementBytes = kBytes<typename Math::T>;
  static constexpr Index kPowers = kSquareOutputs - 1;

  ARMLET_INLINE explicit FromPoints(const Clamp& clamp) : min_(L::all(clamp.min)), max_(L::all(clamp.max)) {
    float inner = 1;
    float outer = 1;
    ARMLET_UNROLLED_FOR (i, kPowers) {
      inner *= kInnerNode;
      outer *= kOuterNode;
      inner_[i] = L::all(inner);
      outer_[i] = L::all(outer);
    }
    ARMLET_UNROLLED_FOR (i, kLinesAtOnce) zeros_.of[i] = Vector{};
  }

  // Leaves the outputs in the first four.
  ARMLET_INLINE void step(Line& p) const {
    const Values inner_even = p[1] + p[2];
    const Values inner_odd = p[1] - p[2];
    const Values outer_even = p[3] + p[4];
    const Values outer_odd = p[3] - p[4];
    p[0] = p[0] + inner_even;
    p[1] = inner_odd * inner_[0];
    p[2] = inner_even * inner_[1];
    p[3] = p[5];
    p[3].add(inner_odd, inner_[2]);
    p[0] = p[0] + outer_even;
    p[1].add(outer_odd, outer_[0]);
    p[2].add(outer_even, outer_[1]);
    p[3].add(outer_odd, outer_[2]);
  }

  // The rows reach their next lines in different passes, so that the prefetches do not all miss at once.
  template <int... Row>
  static ARMLET_INLINE void read_columns(Line& p, const char* from, Index point_stride, Sequence<Row...> /*rows*/) {
    const char* lines[size_t{kLinesAtOnce}];
    ARMLET_UNROLLED_FOR (i, kLinesAtOnce) lines[i] = opaque(from + i * point_stride);
    (read_row<kCacheLine + Row % 4 * kVectorBytes>(p[Row], lines, kSquareInputs * point_stride), ...);
  }

  template <Index Ahead>
  static ARMLET_INLINE void read_row(Values& values, const char* (&lines)[size_t{kLinesAtOnce}], Index stride) {
    values.read(lines, 0);
    ARMLET_UNROLLED_FOR (i, kLinesAtOnce) {
      prefetch<Ahead>(lines[i]);
      lines[i] = opaque(lines[i] + stride);
    }
  }

  ARMLET_INLINE void take_columns(const char* from, Index point_stride, char* to) const {
    ARMLET_ROLLED for (Index col = 0; col < kSquareInputs; col += kLinesAtOnce) {
      Line p;
      read_columns(p, from + col * point_stride, point_stride, UpTo<kSquareInputs>{});
      step(p);
      ARMLET_UNROLLED_FOR (i, kSquareOutputs) p[i].write(to + i * kRowBytes + col * kVectorBytes, kVectorBytes);
    }
  }

  ARMLET_INLINE void take_rows(const char* from, const Results& results, Index col, Index channel) {
    const Vector bias = L::biases_at(results.biases, channel);
    char* to = results.to.data + col * results.to.col_stride + results.to.offset_of(channel, kElementBytes);
    ARMLET_ROLLED for (Index row = 0; row < results.rows; row += kLinesAtOnce) {
      const char* lines[size_t{kLinesAtOnce}];
      ARMLET_UNROLLED_FOR (i, kLinesAtOnce) lines[i] = from + (row + i) * kRowBytes;
      Line y;
      ARMLET_UNROLLED_FOR (i, kSquareInputs) y[i].read(lines, kVectorBytes);
      step(y);
      ARMLET_UNROLLED_FOR (i, kSquareOutputs) {
        ARMLET_UNROLLED_FOR (line, kLinesAtOnce) y[i].of[line] = Math::add(y[i].of[line], bias);
      }
      ARMLET_UNROLLED_FOR (i, kSquareOutputs) zeros_.add(y[i], Vector{});
      if (results.clamp.active) {
        ARMLET_UNROLLED_FOR (i, kSquareOutputs) clamp_all<Math>(y[i].of, min_, max_);
      }
      ARMLET_UNROLLED_FOR (line, kLinesAtOnce) {
        if (line > 0 && ARMLET_UNLIKELY(row + line >= results.rows)) continue;
        write_row(y, line, to, results.to.col_stride, results.cols - col);
        to += results.to.row_stride;
      }
    }
  }

  static ARMLET_INLINE void write_row(const Line& y, Index line, char* to, Index stride, Index cols) {
    ARMLET_UNROLLED_FOR (i, kSquareOutputs) {
      if (i > 0 && ARMLET_UNLIKELY(i >= cols)) continue;
      L::write(to + i * stride, y[i].of[line]);
    }
  }

  // Every output has been multiplied by zero and added to zeros_, which an infinity or a NaN has made a NaN.
  [[nodiscard]] ARMLET_INLINE bool met_non_finite() const {
    constexpr uint64_t kTopsOfExponents = 0x4000400040004000;
    const u64x2 bits = as<u64x2>(zeros_.of[0]) | as<u64x2>(zeros_.of[kLinesAtOnce - 1]);
    return ((bits[0] | bits[1]) & kTopsOfExponents) != 0;
  }

  Vector inner_[size_t{kPowers}];
  Vector outer_[size_t{kPowers}];
  Vector min_;
  Vector max_;
  Values zeros_;
};

}  // namespace conv
ARMLET_END_DETAIL
