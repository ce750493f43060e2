// A view is a place in a matrix whose type is known only as the program runs. Dispatch moves views to the corner of a
// block, and hands pairs of them to the copying kernels.
#pragma once

#include "../../kernels/contract/gemm.hpp"

ARMLET_BEGIN_DETAIL

// Strides count elements.
struct View {
  char* data;
  Index row_stride;
  Index col_stride;
  Type type;

  [[nodiscard]] ARMLET_FORCE_INLINE View from(Index row, Index col) const {
    return {data + (row * row_stride + col * col_stride) * bytes_of(type), row_stride, col_stride, type};
  }
  [[nodiscard]] ARMLET_FORCE_INLINE View transposed() const { return {data, col_stride, row_stride, type}; }
  [[nodiscard]] ARMLET_FORCE_INLINE float* floats() const { return reinterpret_cast<float*>(data); }
};

ARMLET_FORCE_INLINE void copy(Copy kernel, const View& from, const View& to, Index rows, Index cols) {
  kernel({from.data, from.row_stride, from.col_stride, to.data, to.row_stride, to.col_stride, rows, cols});
}

// The kernel that copies an operand. Its target's rows must be contiguous.
ARMLET_FORCE_INLINE Copy operand_copier(const GemmKernels& kernels, Type from, Type to) {
  if (to == Type::f32) return from == Type::f32 ? kernels.copy_floats : kernels.widen;
  return from == Type::f32 ? kernels.narrow_operand : kernels.copy_narrow;
}

// Lines of a multiple of this many bytes compete for a few sets of the L1 cache.
inline constexpr Index kSetConflictBytes = 2 << 10;

ARMLET_FORCE_INLINE bool lines_conflict(Index stride, Type type) {
  return stride != 0 && stride * bytes_of(type) % kSetConflictBytes == 0;
}

// The stride that armlet gives lines of so many elements in memory of its own.
ARMLET_FORCE_INLINE Index line_stride(Index length, Type type) {
  constexpr Index kPadding = 32;
  return lines_conflict(length, type) ? length + kPadding : length;
}

ARMLET_END_DETAIL
