// The first step: from the caller's arguments to a Product, or to the reason for refusing them.
//
// Everything here follows from sizes, strides, types and options, so a plan checks it once. What depends on the
// pointers of a run is in check_memory.hpp.
#pragma once

#include "../runtime/epilogue.hpp"
#include "../runtime/footprint.hpp"
#include "product.hpp"

ARMLET_BEGIN_DETAIL

struct GemmArguments {
  size_t batch;
  const armlet_matrix& a;
  const armlet_matrix& b;
  const armlet_matrix& c;
  const armlet_gemm_options& options;
};

ARMLET_FORCE_INLINE const state::Packed* packed_of(const armlet_matrix& matrix) {
  return reinterpret_cast<const state::Packed*>(matrix.packed);
}

// The matrix that an input stands for.
ARMLET_FORCE_INLINE const armlet_matrix& unwrapped(const armlet_matrix& input) {
  return input.packed ? packed_of(input)->matrix : input;
}

ARMLET_FORCE_INLINE Footprint footprint_of(const void* data, const Operand& operand, Index batch, Index rows,
                                           Index cols) {
  return {data,
          bytes_of(operand.type),
          {{static_cast<size_t>(batch), operand.batch_stride},
           {static_cast<size_t>(rows), operand.row_stride},
           {static_cast<size_t>(cols), operand.col_stride},
           {1, 0}}};
}

ARMLET_FORCE_INLINE void take_strides(const armlet_matrix& matrix, size_t batch, Operand& operand) {
  operand.type = static_cast<Type>(matrix.type);
  operand.row_stride = matrix.rows == 1 ? 1 : matrix.row_stride;
  operand.col_stride = matrix.cols == 1 ? 1 : matrix.col_stride;
  operand.batch_stride = batch == 1 ? 0 : matrix.batch_stride;
}

// Returns false if the matrices could not fit the address space.
ARMLET_FORCE_INLINE bool take_matrix(const armlet_matrix& matrix, size_t batch, Operand& operand) {
  operand.constant = nullptr;
  take_strides(matrix, batch, operand);
  return measure({{batch, matrix.batch_stride}, {matrix.rows, matrix.row_stride}, {matrix.cols, matrix.col_stride}},
                 bytes_of(operand.type), operand.extent);
}

ARMLET_FORCE_INLINE Status check_packed(const armlet_matrix& input, Side side, size_t batch) {
  const state::Packed* packed = packed_of(input);
  if (!packed) return Status::ok;
  if (ARMLET_UNLIKELY(packed->empty())) return Status::packed_empty;
  if (ARMLET_UNLIKELY(packed->shape.side != side)) return Status::packed_wrong_side;
  if (ARMLET_UNLIKELY(packed->shape.count != 1 && packed->shape.count != batch)) return Status::packed_count_differs;
  return Status::ok;
}

ARMLET_FORCE_INLINE bool take_input(const armlet_matrix& input, size_t batch, Origin origin, Operand& operand) {
  const state::Packed* packed = packed_of(input);
  operand.origin = packed ? Origin::constant : origin;
  if (!packed) return take_matrix(input, batch, operand);
  take_strides(packed->matrix, batch, operand);
  operand.constant = static_cast<const char*>(packed->matrix.data);
  operand.extent = {static_cast<uintptr_t>(operand.constant - packed->stored), packed->stored_bytes};
  return true;
}

// As in BLAS, a and b then count for nothing, whatever they hold, and neither does alpha.
__attribute__((noinline, cold)) inline void leave_out_inputs(const GemmArguments& given, Product& product) {
  const char* never_read = "";
  product.k = 0;
  product.alpha = 1;
  product.a = {never_read, 0, 1, 0, {}, static_cast<Type>(unwrapped(given.a).type), Origin::constant};
  product.b = {never_read, 0, 0, 0, {}, static_cast<Type>(unwrapped(given.b).type), Origin::constant};
  product.b_is_in_panels = false;
}

struct GivenBias {
  const float* floats;
  const void* narrow;
  Index batch_stride;
  size_t count;
};

ARMLET_FORCE_INLINE Status check_bias(const GivenBias& given, size_t batch, Type narrow_type, Bias& bias) {
  bias = {nullptr, 0, {}, Type::f32};
  if (!given.floats && !given.narrow) return Status::ok;
  if (ARMLET_UNLIKELY(given.narrow)) {
    if (given.floats) return Status::invalid_option;
    if (narrow_type == Type::f32) return Status::unsupported_type;
    bias.type = narrow_type;
  }
  bias.values = static_cast<const char*>(given.narrow ? given.narrow : given.floats);
  bias.batch_stride = batch == 1 ? 0 : given.batch_stride;
  Extent extent;
  if (ARMLET_UNLIKELY(!measure({{batch, given.batch_stride}, {given.count, 1}}, bytes_of(bias.type), extent))) {
    return Status::size_overflow;
  }
  bias.range = range_at(bias.values, extent);
  return ARMLET_LIKELY(count_doubts(bias.values, bias.range) == 0) ? Status::ok : check_address(bias.values, extent);
}

__attribute__((noinline)) inline Status check_residual(const armlet_matrix& residual, const GemmArguments& given,
                                                       Operand& operand) {
  if (residual.packed) return Status::unsupported_layout;
  if (residual.type != given.c.type) return Status::unsupported_type;
  if (residual.rows != given.c.rows || residual.cols != given.c.cols) return Status::residual_shape_differs;
  return take_matrix(residual, given.batch, operand) ? Status::ok : Status::size_overflow;
}

ARMLET_FORCE_INLINE bool output_overlaps_itself(const Product& product) {
  const Operand& c = product.c;
  const bool has_rows_apart = c.col_stride == 1 && (product.m == 1 || c.row_stride >= product.n);
  const bool has_cols_apart = c.row_stride == 1 && c.col_stride >= product.m;
  if (ARMLET_LIKELY(product.batch == 1 && (has_rows_apart || has_cols_apart)) || product.is_empty()) return false;
  return overlaps_itself(footprint_of(nullptr, c, product.batch, product.m, product.n));
}

ARMLET_FORCE_INLINE Status check_shapes(const GemmArguments& given) {
  if (const Status status = check_packed(given.a, Side::left, given.batch); status != Status::ok) return status;
  if (const Status status = check_packed(given.b, Side::right, given.batch); status != Status::ok) return status;
  const armlet_matrix& a = unwrapped(given.a);
  const armlet_matrix& b = unwrapped(given.b);
  if (ARMLET_UNLIKELY(a.cols != b.rows)) return Status::inner_dimensions_differ;
  if (ARMLET_UNLIKELY(a.rows != given.c.rows || b.cols != given.c.cols)) return Status::output_shape_differs;
  return Status::ok;
}

ARMLET_FORCE_INLINE Status check_options(const GemmArguments& given, Type narrow_type, Product& product) {
  const armlet_gemm_options& options = given.options;
  if (ARMLET_UNLIKELY(!is_up_to(options.accumulate, ARMLET_F16))) return Status::unsupported_type;
  if (ARMLET_UNLIKELY(!is_up_to(options.activations, ARMLET_ACTIVATIONS_ROUNDED))) return Status::invalid_option;
  product.alpha = options.alpha;
  product.beta = options.beta;
  product.has_residual = options.residual != nullptr;
  const GivenBias of_rows{options.row_bias, options.row_bias16, options.row_bias_stride, given.c.rows};
  const GivenBias of_cols{options.col_bias, options.col_bias16, options.col_bias_stride, given.c.cols};
  Status status = check_epilogue(options, static_cast<Type>(given.c.type), product.epilogue);
  if (ARMLET_LIKELY(status == Status::ok)) status = check_bias(of_rows, given.batch, narrow_type, product.row_bias);
  if (ARMLET_LIKELY(status == Status::ok)) status = check_bias(of_cols, given.batch, narrow_type, product.col_bias);
  if (ARMLET_UNLIKELY(status != Status::ok) || !options.residual) return status;
  return check_residual(*options.residual, given, product.residual);
}

// `narrow_type` is the product's 16-bit type, or float if it has none.
ARMLET_FORCE_INLINE Status check(const GemmArguments& given, Type narrow_type, Product& product) {
  if (const Status status = check_shapes(given); ARMLET_UNLIKELY(status != Status::ok)) return status;
  if (const Status status = check_options(given, narrow_type, product); ARMLET_UNLIKELY(status != Status::ok)) {
    return status;
  }
  product.batch = static_cast<Index>(given.batch);
  product.m = static_cast<Index>(given.c.rows);
  product.n = static_cast<Index>(given.c.cols);
  product.k = static_cast<Index>(unwrapped(given.a).cols);
  product.is_transposed = false;
  product.b_is_in_panels = given.b.packed && packed_of(given.b)->shape.layout.panel_cols != 0;

  if (ARMLET_UNLIKELY(!take_matrix(given.c, given.batch, product.c))) return Status::size_overflow;
  const Origin origin_of_b = given.a.packed ? Origin::given_either : Origin::given_b;
  if (ARMLET_UNLIKELY(product.k == 0 || is_zero(product.alpha))) {
    leave_out_inputs(given, product);
  } else if (ARMLET_UNLIKELY(!take_input(given.a, given.batch, Origin::given_a, product.a) ||
                             !take_input(given.b, given.batch, origin_of_b, product.b))) {
    return Status::size_overflow;
  }
  return ARMLET_UNLIKELY(output_overlaps_itself(product)) ? Status::output_overlaps_itself : Status::ok;
}

ARMLET_END_DETAIL
