// Comparisons that the tests of every operation use.
#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "api.hpp"

ARMLET_BEGIN_TYPES
// GoogleTest finds this by its name.
inline void PrintTo(Status status, std::ostream* out) { *out << message(status); }
ARMLET_END_TYPES

namespace test {

inline constexpr double kNan = __builtin_nan("");
inline constexpr double kInfinity = __builtin_inf();

// A NaN expects a NaN.
bool near(double value, double expected, double tolerance);

// Whether every value is near the expected ones, which repeat.
testing::AssertionResult all_near(const std::vector<double>& values, const std::vector<double>& expected,
                                  double tolerance = 0);

}  // namespace test
