// The oracle computes each result in float64, together with the error that docs/accuracy.md allows it.
//
// That pair is an Expected. Each step of an operation takes one and gives the next, so the bound of a whole operation
// is built as its result is.
#pragma once

#include <armlet/numbers.hpp>

namespace reference {

inline constexpr double kSmallestNormalFloat = 0x1p-126;

struct Expected {
  double value;
  double bound;

  // A NaN expects a NaN. An infinity of the right sign passes if the bound reaches beyond the range of `stored`.
  [[nodiscard]] bool admits(double result, armlet::Type stored) const;
};

// The relative error of one rounding to nearest: 2^-24, 2^-11 or 2^-8.
double unit_roundoff(armlet::Type type);

// The most that a value of this magnitude loses when it is rounded to `type`, underflow included.
double rounding_error(armlet::Type type, double magnitude);

// What so many roundings can do to one term: (1 + unit_roundoff)^count - 1.
double compound_error(armlet::Type type, double count);

// Adds the rounding of a float result to `type`.
Expected stored_as(armlet::Type type, Expected result);

}  // namespace reference
