// The norms by their definition, with the bound that docs/norm.md derives.
#pragma once

#include <vector>

#include "expected.hpp"

namespace reference {

// The instance, group and layer norms take the mean away. The RMS norm does not.
enum class Centre { mean, zero };

// The least exact way in which a result may be written.
enum class NormArithmetic { floats, floats_to_half, floats_to_bfloat16, halves };
NormArithmetic image_arithmetic(armlet::Type type);
NormArithmetic row_arithmetic(armlet::Type type, bool has_gamma16);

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
