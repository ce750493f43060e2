#include "expected.hpp"

#include <algorithm>
#include <cmath>

namespace reference {
namespace {

// The least magnitude that rounds to infinity.
double overflow_threshold(armlet::Type type) {
  const double top = type == armlet::Type::f16 ? 0x1p15 : 0x1p127;
  return top * (2 - unit_roundoff(type));
}

}  // namespace

bool Expected::admits(double result, armlet::Type stored) const {
  if (std::isnan(value)) return std::isnan(result);
  if (std::isinf(value)) return result == value;
  if (std::isinf(result)) return (result > 0 ? value : -value) + bound >= overflow_threshold(stored);
  return std::abs(result - value) <= bound;
}

double unit_roundoff(armlet::Type type) {
  if (type == armlet::Type::f32) return 0x1p-24;
  return type == armlet::Type::f16 ? 0x1p-11 : 0x1p-8;
}

double rounding_error(armlet::Type type, double magnitude) {
  // Half has gradual underflow on every core. The other two may be flushed to zero.
  const double underflow = type == armlet::Type::f16 ? 0x1p-25 : kSmallestNormalFloat;
  return std::max(unit_roundoff(type) * magnitude, underflow);
}

double compound_error(armlet::Type type, double count) { return std::expm1(count * std::log1p(unit_roundoff(type))); }

Expected stored_as(armlet::Type type, Expected result) {
  if (type != armlet::Type::f32) result.bound += rounding_error(type, std::abs(result.value) + result.bound);
  return result;
}

}  // namespace reference
