#include "gemm.hpp"

#include <algorithm>
#include <cmath>

namespace reference {
namespace {

using armlet::Type;
using armlet::Variant;

constexpr double kTypicalFloatError = 2e-6;
constexpr double kTypicalHalfError = 2e-3;

bool is_subnormal(double value) { return std::abs(value) < kSmallestNormalFloat; }

// The terms before any rounding of the sums.
struct Sum {
  double value = 0;
  double magnitude = 0;
  double input_error = 0;  // from factors that are flushed or rounded
};

Sum dot_product(const Terms& terms, const Arithmetic& arithmetic) {
  Sum sum;
  for (size_t step = 0; step < terms.depth; ++step) {
    const double a = terms.a[step];
    const double b = terms.b[step * terms.b_stride];
    const double product = a * b;
    sum.value += product;
    sum.magnitude += std::abs(product);
    if (arithmetic.flushes && (is_subnormal(a) || is_subnormal(b))) {
      sum.input_error += std::abs(product);
    } else if (arithmetic.rounded_a != Type::f32) {
      sum.input_error += rounding_error(arithmetic.rounded_a, std::abs(a)) * std::abs(b);
    } else if (arithmetic.rounded_b != Type::f32) {
      sum.input_error += rounding_error(arithmetic.rounded_b, std::abs(b)) * std::abs(a);
    }
  }
  return sum;
}

// An operand whose scale is 0 is not read.
void add_scaled(Sum& total, const Sum& part, double scale, const Arithmetic& arithmetic) {
  if (scale == 0) return;
  const bool is_lost = arithmetic.flushes && is_subnormal(scale);
  total.value += scale * part.value;
  total.magnitude += std::abs(scale) * part.magnitude;
  total.input_error += std::abs(scale) * (is_lost ? part.magnitude : part.input_error);
}

Sum single(double value, const Arithmetic& arithmetic) {
  const double magnitude = std::abs(value);
  return {value, magnitude, arithmetic.flushes && is_subnormal(value) ? magnitude : 0};
}

// The share of the sum of magnitudes that roundings can take.
double relative_error(double depth, const Arithmetic& arithmetic) {
  const bool sums_halves = arithmetic.sums == Type::f16;
  const double in_float = compound_error(Type::f32, std::min(depth, 2048.0) + std::ceil(depth / 1024) + 8);
  const double in_half = sums_halves ? compound_error(Type::f16, std::min(depth, 256.0) + 4) : 0;
  const double worst = (1 + in_float) * (1 + in_half) - 1;
  if (arithmetic.tolerance == Tolerance::bound) return worst;
  return std::min(worst, sums_halves ? kTypicalHalfError : kTypicalFloatError);
}

double underflow_error(double depth, double alpha, const Arithmetic& arithmetic) {
  const double in_float = (2 * depth + 8) * rounding_error(Type::f32, 0);
  const double in_half = arithmetic.sums == Type::f16 ? (depth + 2) * rounding_error(Type::f16, 0) : 0;
  return (in_float + in_half) * std::max(1.0, std::abs(alpha));
}

bool flushes_subnormals(Variant variant) {
#if defined(__arm__)
  return variant != Variant::portable;
#else
  return variant == Variant::bf16_bfdot || variant == Variant::bf16_bfmmla;
#endif
}

}  // namespace

Arithmetic arithmetic_of(Type a, Type b, Type c, const armlet::GemmOptions& options, Variant variant) {
  const bool may_round = options.activations == armlet::Activations::rounded;
  const Type rounded_a = may_round && a == Type::f32 ? b : Type::f32;
  const Type rounded_b = may_round && b == Type::f32 ? a : Type::f32;
  const bool has_half_sums = variant == Variant::neon_fp16 || variant == Variant::neon_fhm;
  const bool sums_halves = has_half_sums && options.accumulate == armlet::Accumulate::f16 && (a == b || may_round);
  return {sums_halves ? Type::f16 : Type::f32, rounded_a, rounded_b, c, flushes_subnormals(variant)};
}

Expected gemm_element(const Terms& terms, const armlet::GemmOptions& options, const Arithmetic& arithmetic) {
  const double alpha = terms.depth == 0 ? 0 : options.alpha;
  Sum sum;
  add_scaled(sum, dot_product(terms, arithmetic), alpha, arithmetic);
  add_scaled(sum, single(terms.c, arithmetic), options.beta, arithmetic);
  add_scaled(sum, single(terms.row_bias, arithmetic), 1, arithmetic);
  add_scaled(sum, single(terms.col_bias, arithmetic), 1, arithmetic);

  const auto depth = static_cast<double>(terms.depth);
  const double relative = relative_error(depth, arithmetic);
  const double absolute = sum.input_error + underflow_error(depth, alpha, arithmetic);
  // An infinite term leaves nothing to round.
  const double bound = std::isfinite(sum.magnitude) ? relative * sum.magnitude + (1 + relative) * absolute : 0;
  return finished({sum.value, bound}, terms.residual, epilogue_of(options), arithmetic.output);
}

}  // namespace reference
