#include "checks.hpp"

#include <reference/expected.hpp>

namespace test {

bool near(double value, double expected, double tolerance) {
  return reference::Expected{expected, tolerance}.admits(value, Type::f32);
}

testing::AssertionResult all_near(const std::vector<double>& values, const std::vector<double>& expected,
                                  double tolerance) {
  if (values.empty()) return testing::AssertionFailure() << "there are no values";
  for (size_t i = 0; i < values.size(); ++i) {
    const double wanted = expected[i % expected.size()];
    if (!near(values[i], wanted, tolerance)) {
      return testing::AssertionFailure() << "value " << i << " is " << values[i] << ", not " << wanted;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace test
