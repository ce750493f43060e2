// The way of a hard channel: through float64, an element at a time.
//
// The square of any float is far inside the range of a double, so this is right for all finite data. It is also many
// times slower than the kernels, which is why only the channels that settle marks come here.
#pragma once

#include "../../kernels/contract/float_bits.hpp"
#include "../../kernels/contract/norm.hpp"
#include "problem.hpp"

ARMLET_BEGIN_DETAIL
namespace norm {

// From the bits, because -ffast-math assumes the answer.
inline bool is_finite(const double& value) {
  constexpr uint64_t kExponentBits = 0x7FF0000000000000;
  return (__builtin_bit_cast(uint64_t, value) & kExponentBits) != kExponentBits;
}

// Newton's method from a guess within 4%, since sqrt would need libm for its errno.
inline double inverse_sqrt(double value) {
  constexpr uint64_t kGuessBits = 0x5FE6EB50C7B537A9;
  auto root = __builtin_bit_cast(double, kGuessBits - (__builtin_bit_cast(uint64_t, value) >> 1));
  for (int step = 0; step < 4; ++step) root *= 1.5 - 0.5 * value * root * root;
  return root;
}

__attribute__((noinline)) inline double read_element(Type type, const void* element) {
  if (type == Type::f32) return static_cast<double>(*static_cast<const float*>(element));
  if (type == Type::f16) return static_cast<double>(float{*static_cast<const Half*>(element)});
  return static_cast<double>(float{*static_cast<const BFloat16*>(element)});
}

inline double read_parameter(const Parameter& parameter, Index index, double otherwise) {
  if (!parameter.values) return otherwise;
  return read_element(parameter.type, add_bytes(parameter.values, index * bytes_of(parameter.type)));
}

struct Statistics {
  double mean;
  double variance;
};

// Sums of deviations from one shift.
struct Totals {
  double sums;
  double squares;

  [[nodiscard]] Statistics statistics(double shift, double count) const {
    const double excess = sums / count;
    return {shift + excess, squares / count - excess * excess};
  }
};

__attribute__((noinline)) inline Totals sum_carefully(const Call& call, Role role, Index image, Span channels,
                                                      double shift) {
  const Problem& problem = call.problem;
  const Index step = problem.operands[role].col_stride * bytes_of(problem.type);
  Totals totals{};
  for (Index channel = channels.start; channel < channels.end(); ++channel) {
    for (Index row = 0; row < problem.height; ++row) {
      const char* first = call.at(role, {image, channel, row, 0});
      for (Index col = 0; col < problem.width; ++col) {
        const double deviation = read_element(problem.type, first + col * step) - shift;
        totals.sums += deviation;
        totals.squares += deviation * deviation;
      }
    }
  }
  return totals;
}

// Around the first element, and again around the mean if that element proves to be an outlier.
__attribute__((noinline, cold)) inline Statistics measure_carefully(const Call& call, Role role, Index image,
                                                                    Span channels) {
  constexpr double kGreatestSquaredDistance = 256;  // in variances
  const auto count = static_cast<double>(channels.count * call.problem.pixels());
  const double first = read_element(call.problem.type, call.at(role, {image, channels.start, 0, 0}));
  const Statistics rough = sum_carefully(call, role, image, channels, first).statistics(first, count);
  if (!is_finite(rough.variance)) return rough;
  if ((rough.mean - first) * (rough.mean - first) <= kGreatestSquaredDistance * rough.variance) return rough;
  return sum_carefully(call, role, image, channels, rough.mean).statistics(rough.mean, count);
}

// The moments that a measure around the float nearest to the mean would give.
inline void set_moments(const Moments& moments, Span channels, const Statistics& statistics, double count) {
  const auto shift = static_cast<float>(statistics.mean);
  const double excess = statistics.mean - static_cast<double>(shift);
  const auto sums = static_cast<float>(excess * count);
  const auto squares = static_cast<float>((statistics.variance + excess * excess) * count);
  for (Index channel = channels.start; channel < channels.end(); ++channel) {
    moments.shifts[channel] = shift;
    moments.sums[channel] = sums;
    moments.squares[channel] = squares;
  }
}

// A group with an element that is not finite gives NaN. One without any deviation or epsilon gives beta.
inline double inverse_deviation(const Statistics& statistics, const float& epsilon) {
  if (!is_finite(statistics.variance)) {
    constexpr uint64_t kQuietBit = uint64_t{1} << 51;  // makes a NaN of an infinity
    return __builtin_bit_cast(double, __builtin_bit_cast(uint64_t, statistics.variance) | kQuietBit);
  }
  if (bits_of(epsilon) == kInfinityBits) return 0;
  const double variance = statistics.variance + static_cast<double>(epsilon);
  return variance > 0 ? inverse_sqrt(variance) : 0;
}

struct CarefulWrite {
  Role source;
  Index image;
  Index channel;
  Statistics statistics;
  bool has_parameters_by_column;
  Finish finish;
};

__attribute__((noinline, cold)) inline void write_carefully(const Call& call, const CarefulWrite& job) {
  constexpr Index kChunk = 64;
  const Problem& problem = call.problem;
  const double inverse = inverse_deviation(job.statistics, problem.epsilon);
  const Index y_step = problem.operands[kY].col_stride;
  const Index residual_step = problem.operands[kResidual].col_stride;
  const bool is_contiguous = y_step == 1 && (!problem.has(kResidual) || residual_step == 1);
  float values[kChunk];
  for (Index row = 0; row < problem.height; ++row) {
    for (Index col = 0; col < problem.width; col += kChunk) {
      const Position first{job.image, job.channel, row, col};
      const Index count = smaller(kChunk, problem.width - col);
      const char* x = call.at(job.source, first);
      for (Index i = 0; i < count; ++i) {
        const Index parameter = job.has_parameters_by_column ? col + i : job.channel;
        const Index offset = i * problem.operands[job.source].col_stride * bytes_of(problem.type);
        const double normalised = (read_element(problem.type, x + offset) - job.statistics.mean) * inverse;
        values[i] = static_cast<float>(normalised * read_parameter(problem.gamma, parameter, 1) +
                                       read_parameter(problem.beta, parameter, 0));
      }
      job.finish({values, 1, call.at(kY, first), y_step, call.residual_at(first), residual_step,
                  is_contiguous ? 1 : count, is_contiguous ? count : 1, nullptr, problem.epilogue});
    }
  }
}

}  // namespace norm
ARMLET_END_DETAIL
