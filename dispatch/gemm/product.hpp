// A Product is what the caller asked for, checked and put in one form: c (m x n) = a (m x k) * b (k x n), `batch`
// times. It holds sizes and strides, and the addresses of constants. Those of the other operands come with each run.
#pragma once

#include "../runtime/extent.hpp"
#include "panels.hpp"

ARMLET_BEGIN_DETAIL

// A stride that leads nowhere, such as that of a single row, has the value that suits the kernels.
struct Operand {
  const char* constant;  // the elements of packed weights, or null
  Index row_stride;
  Index col_stride;
  Index batch_stride;
  Extent extent;
  Type type;

  [[nodiscard]] ARMLET_FORCE_INLINE View at(const char* data) const {
    return {const_cast<char*>(data), row_stride, col_stride, type};
  }
  [[nodiscard]] ARMLET_FORCE_INLINE Operand transposed() const {
    return {constant, col_stride, row_stride, batch_stride, extent, type};
  }
};

struct Bias {
  const char* values;  // or null
  Index batch_stride;
  Range range;
  Type type;
};

struct Product {
  Index batch;
  Index m;
  Index n;
  Index k;
  Operand a;
  Operand b;
  Operand c;
  Operand residual;  // unset without has_residual
  Bias row_bias;
  Bias col_bias;
  float alpha;
  float beta;
  Epilogue epilogue;
  bool has_residual;
  bool b_is_in_panels;
  bool is_transposed;  // a is the caller's b, and so on

  [[nodiscard]] ARMLET_FORCE_INLINE bool is_empty() const { return c.extent.bytes == 0; }
};

// The transpose of c is the product of the transposes, in the other order.
__attribute__((noinline)) inline void transpose(Product& product) {
  const Index m = product.m;
  product.m = product.n;
  product.n = m;
  const Operand a = product.a;
  product.a = product.b.transposed();
  product.b = a.transposed();
  product.c = product.c.transposed();
  if (product.has_residual) product.residual = product.residual.transposed();
  const Bias row_bias = product.row_bias;
  product.row_bias = product.col_bias;
  product.col_bias = row_bias;
  product.is_transposed = true;
}

// Where the operands of one run start.
struct Addresses {
  const char* a;
  const char* b;
  char* c;
  const char* residual;
  const char* row_bias;
  const char* col_bias;
};

ARMLET_FORCE_INLINE Addresses locate(const Product& product, const armlet_gemm_data& data) {
  // Beside packed weights, the one operand that is left may come as `a`.
  const bool has_constant = product.a.constant || product.b.constant;
  const auto* left = static_cast<const char*>(data.a);
  const auto* right = static_cast<const char*>(data.b || !has_constant ? data.b : data.a);
  const char* a = product.is_transposed ? right : left;
  const char* b = product.is_transposed ? left : right;
  return {product.a.constant ? product.a.constant : a,
          product.b.constant ? product.b.constant : b,
          static_cast<char*>(data.c),
          static_cast<const char*>(data.residual),
          product.row_bias.values,
          product.col_bias.values};
}

// The addresses of one product of the batch.
inline Addresses in_batch(const Product& product, const Addresses& first, Index index) {
  const auto moved = [index](auto* data, const auto& operand) {
    return data ? data + index * operand.batch_stride * bytes_of(operand.type) : data;
  };
  return {moved(first.a, product.a),
          moved(first.b, product.b),
          moved(first.c, product.c),
          product.has_residual ? moved(first.residual, product.residual) : nullptr,
          moved(first.row_bias, product.row_bias),
          moved(first.col_bias, product.col_bias)};
}

ARMLET_END_DETAIL
