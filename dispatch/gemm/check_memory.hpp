// The checks that each run repeats, because they depend on its pointers: none is null, and c shares no byte with an
// input. For operands that lie apart, that is a few comparisons.
#pragma once

#include "check.hpp"

ARMLET_BEGIN_DETAIL

// Whether the residual is c itself, element for element, which is allowed.
inline bool adds_in_place(const Product& product, const Addresses& at) {
  const Operand& c = product.c;
  const Operand& residual = product.residual;
  return at.residual == at.c && residual.row_stride == c.row_stride && residual.col_stride == c.col_stride &&
         residual.batch_stride == c.batch_stride;
}

inline Footprint input_footprint(const char* data, const Operand& input, Index batch, Index rows, Index cols) {
  if (!input.constant) return footprint_of(data, input, batch, rows, cols);
  return footprint_of_bytes(data - input.extent.before, input.extent.bytes);
}

inline Footprint bias_footprint(const Bias& bias, Index batch, Index count) {
  const Operand row{nullptr, 0, 1, bias.batch_stride, {}, bias.type, Origin::constant};
  return footprint_of(bias.values, row, batch, 1, bias.values ? count : 0);
}

inline bool output_overlaps_input(const Product& product, const Addresses& at) {
  const Index batch = product.batch;
  const Footprint c = footprint_of(at.c, product.c, batch, product.m, product.n);
  if (product.has_residual && !adds_in_place(product, at)) {
    if (overlap(c, footprint_of(at.residual, product.residual, batch, product.m, product.n))) return true;
  }
  return overlap(c, input_footprint(at.a, product.a, batch, product.m, product.k)) ||
         overlap(c, input_footprint(at.b, product.b, batch, product.k, product.n)) ||
         overlap(c, bias_footprint(product.row_bias, batch, product.m)) ||
         overlap(c, bias_footprint(product.col_bias, batch, product.n));
}

__attribute__((noinline, cold)) inline Status check_closely(const Product& product, const Addresses& at) {
  Status status = check_address(at.c, product.c.extent);
  if (status == Status::ok) status = check_address(at.a, product.a.extent);
  if (status == Status::ok) status = check_address(at.b, product.b.extent);
  if (status == Status::ok && product.has_residual) status = check_address(at.residual, product.residual.extent);
  if (status != Status::ok) return status;
  return output_overlaps_input(product, at) ? Status::output_overlaps_input : Status::ok;
}

// The reasons to look closer at a run. Counting them takes one branch, where asking about each would take a dozen.
ARMLET_FORCE_INLINE int count_doubts(const Product& product, const Addresses& at) {
  const Range c = range_at(at.c, product.c.extent);
  int doubts = count_doubts(at.c, c);
  doubts += count_doubts(at.a, range_at(at.a, product.a.extent), c);
  doubts += count_doubts(at.b, range_at(at.b, product.b.extent), c);
  doubts += int{may_meet(c, product.row_bias.range)};
  doubts += int{may_meet(c, product.col_bias.range)};
  return doubts;
}

inline Status check_memory(const Product& product, const Addresses& at) {
  bool is_doubtful = count_doubts(product, at) != 0;
  if (product.has_residual && !adds_in_place(product, at)) {
    const Range c = range_at(at.c, product.c.extent);
    if (count_doubts(at.residual, range_at(at.residual, product.residual.extent), c) != 0) is_doubtful = true;
  }
  return ARMLET_UNLIKELY(is_doubtful) ? check_closely(product, at) : Status::ok;
}

ARMLET_END_DETAIL
