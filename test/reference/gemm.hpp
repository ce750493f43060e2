// One element of a product in float64, with the bound that docs/accuracy.md derives.
#pragma once

#include <armlet/gemm_options.hpp>
#include <cstddef>

#include "activations.hpp"

namespace reference {

// The bound holds for any data. The typical error is what remains of it when the roundings are independent.
enum class Tolerance { bound, typical };

// What the bound depends on, besides the data.
struct Arithmetic {
  armlet::Type sums;
  armlet::Type rounded_a;  // the type to which a float operand may be rounded, or f32
  armlet::Type rounded_b;
  armlet::Type output;
  bool flushes;  // float and bfloat16 inputs that are subnormal may count as zero
  Tolerance tolerance = Tolerance::bound;
};

// For a call with these types and options that `variant` serves. It is not Variant::automatic.
Arithmetic arithmetic_of(armlet::Type a, armlet::Type b, armlet::Type c, const armlet::GemmOptions& options,
                         armlet::Variant variant);

// Everything that one element of c is made from. What the product lacks is 0.
struct Terms {
  const double* a;  // a row
  const double* b;  // a column, b_stride apart
  size_t b_stride;
  size_t depth;
  double c;
  double row_bias;
  double col_bias;
  double residual;
};

// Of the options, it reads only the numbers and the activation.
Expected gemm_element(const Terms& terms, const armlet::GemmOptions& options, const Arithmetic& arithmetic);

}  // namespace reference
