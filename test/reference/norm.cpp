#include "norm.hpp"

#include <cmath>

namespace reference {

NormArithmetic image_arithmetic(armlet::Type type) {
  if (type == armlet::Type::f32) return NormArithmetic::floats;
  return type == armlet::Type::f16 ? NormArithmetic::halves : NormArithmetic::floats_to_bfloat16;
}

NormArithmetic row_arithmetic(armlet::Type type, bool has_gamma16) {
  return type == armlet::Type::f16 && !has_gamma16 ? NormArithmetic::floats_to_half : image_arithmetic(type);
}

NormGroup::NormGroup(const std::vector<double>& elements, double epsilon, Centre centre) {
  const auto count = static_cast<double>(elements.size());
  // Around the first element, so that a constant group has no deviation at all.
  const double shift = centre == Centre::mean ? elements.front() : 0;
  double sum = 0;
  for (const double element : elements) sum += element - shift;
  mean_ = centre == Centre::mean ? shift + sum / count : 0;
  double squares = 0;
  for (const double element : elements) squares += (element - mean_) * (element - mean_);
  const double variance = squares / count + epsilon;
  if (variance > 0) inverse_deviation_ = 1 / std::sqrt(variance);
  if (!std::isfinite(squares)) inverse_deviation_ = std::nan("");
}

Expected NormGroup::normalised(double element, double gamma, double beta, NormArithmetic arithmetic) const {
  const double z = (element - mean_) * inverse_deviation_;
  const double value = gamma * z + beta;
  const double reach = 1 + std::abs(z);
  double bound = (1e-4 * std::abs(gamma) + 0x1p-109) * reach + 0x1p-22 * std::abs(beta);
  if (arithmetic == NormArithmetic::floats_to_half) bound += 0x1p-11 * std::abs(gamma);
  if (arithmetic == NormArithmetic::floats_to_bfloat16) bound += (0x1p-8 + 0x1p-10 * reach) * std::abs(gamma);
  if (arithmetic == NormArithmetic::halves) {
    bound += 0x1p-11 * std::abs(value) + (0x1p-9 * std::abs(gamma) + 0x1p-14) * reach + 0x1p-20 * std::abs(beta);
  }
  return {value, bound};
}

}  // namespace reference
