#include "activations.hpp"

#include <algorithm>
#include <cmath>

namespace reference {
namespace {

using armlet::Activation;

// A row of the table in docs/accuracy.md.
struct Accuracy {
  double relative;
  double absolute;
  double steepest;  // the largest magnitude of the derivative
};

Accuracy accuracy_of(Activation activation, double slope) {
  constexpr double kTiny = 2e-33;
  switch (activation) {
    case Activation::none: break;
    case Activation::leaky_relu: return {6e-8, kTiny, std::max(1.0, std::abs(slope))};
    case Activation::hard_swish: return {3e-7, kTiny, 1.5};
    case Activation::sigmoid: return {8e-6, kTiny, 0.25};
    case Activation::silu: return {8e-6, kTiny, 1.1};
    case Activation::gelu:
    case Activation::gelu_tanh: return {1.5e-6, 4e-7, 1.13};
  }
  return {0, 0, 1};
}

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

// Where the gate is shut, even minus infinity gives 0.
double gated(double x, double gate) { return gate == 0 ? 0 : x * gate; }

// With one rounding to float.
Expected plus(Expected x, double addend) {
  if (addend == 0) return x;
  const double sum = x.value + addend;
  if (!std::isfinite(sum)) return {sum, 0};
  const double flushed_addend = kSmallestNormalFloat;
  return {sum, x.bound + flushed_addend + rounding_error(armlet::Type::f32, std::abs(sum) + x.bound)};
}

}  // namespace

double activation_of(Activation activation, double x, double slope) {
  constexpr double kRootOfTwoOverPi = 0.7978845608028654;
  constexpr double kCubic = 0.044715;
  switch (activation) {
    case Activation::none: break;
    case Activation::leaky_relu: return x < 0 ? slope * x : x;
    case Activation::hard_swish: return gated(x, std::clamp((x + 3) / 6, 0.0, 1.0));
    case Activation::sigmoid: return sigmoid(x);
    case Activation::silu: return gated(x, sigmoid(x));
    case Activation::gelu: return gated(x, std::erfc(-x / std::sqrt(2.0)) / 2);
    case Activation::gelu_tanh: return gated(x, sigmoid(2 * kRootOfTwoOverPi * (x + kCubic * x * x * x)));
  }
  return x;
}

Expected activated(Activation activation, Expected x, double slope) {
  const Accuracy accuracy = accuracy_of(activation, slope);
  const double value = activation_of(activation, x.value, slope);
  if (!std::isfinite(value)) return {value, 0};
  const double inherited = accuracy.steepest * x.bound;
  return {value, inherited + accuracy.relative * (std::abs(value) + inherited) + accuracy.absolute};
}

Expected finished(Expected result, double residual, const Epilogue& epilogue, armlet::Type output) {
  if (!epilogue.residual_last) result = plus(result, residual);
  result = activated(epilogue.activation, result, epilogue.slope);
  result.value = std::clamp(result.value, epilogue.clamp_min, epilogue.clamp_max);
  if (epilogue.residual_last) result = plus(result, residual);
  return stored_as(output, result);
}

}  // namespace reference
