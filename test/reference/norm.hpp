// The norms by their definition, with the bound that docs/norm.md derives.
#pragma once

#include <vector>

#include "expected.hpp"

namespace reference {

// The instance, group and layer norms take the mean away. The RMS norm does not.
enum class Centre { mean, zero };

// Half images may be written in half precision. Everything else is computed in float32.
enum class NormArithmetic { floats, halves };
NormArithmetic image_arithmetic(armlet::Type type);

// The elements that are normalised together.
class NormGroup {
 public:
  NormGroup(const std::vector<double>& elements, double epsilon, Centre centre = Centre::mean);

  // One element's result, before the epilogue and the rounding to the output's type.
  [[nodiscard]] Expected normalised(double element, double gamma, double beta, NormArithmetic arithmetic) const;

 private:
  double mean_ = 0;
  double inverse_deviation_ = 0;
};

}  // namespace reference
