// What a product takes besides its operands. With the residual first, as in ResNet, and with it last:
//
//   c = clamp(activation(alpha * a * b + beta * c + row_bias + col_bias + residual))
//   c = clamp(activation(alpha * a * b + beta * c + row_bias + col_bias)) + residual
#pragma once

#include "matrix.hpp"
#include "options.hpp"

ARMLET_BEGIN_TYPES

// A matrix of the type and size of c, or none. It may be c itself.
struct ResidualMatrix {
  ARMLET_FORCE_INLINE constexpr ResidualMatrix() = default;
  template <class T>
  ARMLET_FORCE_INLINE ResidualMatrix(const Matrix<T>& residual, ptrdiff_t batch_stride = 0)
      : matrix(untyped(residual, batch_stride)), is_given(true) {}

  armlet_matrix matrix{};
  bool is_given = false;
};

struct GemmOptions {
  float alpha = 1;                  // 0: a and b are not read
  float beta = 0;                   // 0: c is not read
  const float* row_bias = nullptr;  // one value for each row of c
  const float* col_bias = nullptr;  // one value for each column of c
  float clamp_min = kNoClampMin;
  float clamp_max = kNoClampMax;
  Accumulate accumulate = Accumulate::f32;
  Variant variant = Variant::automatic;
  Schedule schedule = Schedule::automatic;
  Activations activations = Activations::exact;
  Activation activation = Activation::none;
  float slope = 0.01F;       // of leaky_relu
  Values16 row_bias16 = {};  // instead of row_bias
  Values16 col_bias16 = {};
  ptrdiff_t row_bias_stride = 0;  // in elements, from one product of a batch to the next
  ptrdiff_t col_bias_stride = 0;
  ResidualMatrix residual = {};
  bool residual_last = false;
};

// The same options as the C ABI holds them. They point into `options`.
ARMLET_FORCE_INLINE armlet_gemm_options untyped(const GemmOptions& options) {
  return {sizeof(armlet_gemm_options),
          options.alpha,
          options.beta,
          options.row_bias,
          options.col_bias,
          options.clamp_min,
          options.clamp_max,
          static_cast<int>(options.accumulate),
          static_cast<int>(options.variant),
          static_cast<int>(options.schedule),
          static_cast<int>(options.activations),
          static_cast<int>(options.activation),
          options.slope,
          options.row_bias16.data,
          options.col_bias16.data,
          options.row_bias_stride,
          options.col_bias_stride,
          options.residual.is_given ? &options.residual.matrix : nullptr,
          options.residual_last};
}

ARMLET_END_TYPES
