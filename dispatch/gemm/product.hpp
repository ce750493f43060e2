// A Product is what the caller asked for, checked and put in one form: c (m x n) = a (m x k) * b (k x n), `batch`
// times. It holds sizes and strides, and the addresses of constants. Those of the other operands come with each run.
#pragma once

#include "../runtime/extent.hpp"
#include "panels.hpp"

ARMLET_BEGIN_DETAIL

// Where a run finds the address of an input. Beside packed weights, the caller's b may also come as `a`.
enum class Origin { given_a, given_b, given_either, constant };

// A stride that leads nowhere, such as that of a single row, has the value that suits the kernels.
struct Operand {
  const char* constant;  // the elements of packed weights, or null
  Index row_stride;
  Index col_stride;
  Index batch_stride;
  Extent extent;
  Type type;
  Origin origin;  // of a and b alone

  [[nodiscard]] ARMLET_FORCE_INLINE View at(const char* data) const {
    return {const_cast<char*>(data), row_stride, col_stride, type};
  }
  ARMLET_FORCE_INLINE void transpose() { exchange(row_stride, col_stride); }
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

  // Whether the rows of c and of the residual are contiguous.
  [[nodiscard]] ARMLET_FORCE_INLINE bool has_rows() const {
    return c.col_stride == 1 && (!has_residual || residual.col_stride == 1);
  }
  [[nodiscard]] ARMLET_FORCE_INLINE bool is_empty() const { return c.extent.bytes == 0; }
};

// The transpose of c is the product of the transposes, in the other order.
__attribute__((noinline)) inline void transpose(Product& product) {
  exchange(product.m, product.n);
  exchange(product.a, product.b);
  exchange(product.row_bias, product.col_bias);
  product.a.transpose();
  product.b.transpose();
  product.c.transpose();
  if (product.has_residual) product.residual.transpose();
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
  const void* const left = data.a;
  const void* const right = data.b;
  const auto address_of = [left, right](const Operand& input) {
    const void* const by_origin[] = {left, right, right ? right : left, input.constant};
    return static_cast<const char*>(by_origin[static_cast<int>(input.origin)]);
  };
  return {address_of(product.a),      address_of(product.b),
          static_cast<char*>(data.c), static_cast<const char*>(data.residual),
          product.row_bias.values,    product.col_bias.values};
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
