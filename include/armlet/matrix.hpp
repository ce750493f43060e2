// A matrix is a view of the caller's memory. With a stride for each dimension, every layout and transpose is one case.
#pragma once

#include <cstddef>

#include "numbers.hpp"

ARMLET_BEGIN_TYPES

// Element (i, j) is data[i * row_stride + j * col_stride]. An input's strides may be zero or negative.
template <class T>
struct Matrix {
  T* data;
  size_t rows;
  size_t cols;
  ptrdiff_t row_stride;
  ptrdiff_t col_stride;

  [[nodiscard]] ARMLET_FORCE_INLINE Matrix transposed() const { return {data, cols, rows, col_stride, row_stride}; }
  ARMLET_FORCE_INLINE operator Matrix<const T>() const { return {data, rows, cols, row_stride, col_stride}; }
};

template <class T>
ARMLET_FORCE_INLINE Matrix<T> row_major(T* data, size_t rows, size_t cols, ptrdiff_t row_stride) {
  return {data, rows, cols, row_stride, 1};
}
template <class T>
ARMLET_FORCE_INLINE Matrix<T> row_major(T* data, size_t rows, size_t cols) {
  return {data, rows, cols, static_cast<ptrdiff_t>(cols), 1};
}
template <class T>
ARMLET_FORCE_INLINE Matrix<T> col_major(T* data, size_t rows, size_t cols, ptrdiff_t col_stride) {
  return {data, rows, cols, 1, col_stride};
}
template <class T>
ARMLET_FORCE_INLINE Matrix<T> col_major(T* data, size_t rows, size_t cols) {
  return {data, rows, cols, 1, static_cast<ptrdiff_t>(rows)};
}

// The same view as the C ABI holds it, with the type as a value.
template <class T>
ARMLET_FORCE_INLINE armlet_matrix untyped(const Matrix<T>& matrix, ptrdiff_t batch_stride = 0) {
  const auto type = static_cast<int>(type_of<T>);
  return {type, matrix.data, matrix.rows, matrix.cols, matrix.row_stride, matrix.col_stride, batch_stride, nullptr};
}

// `count` products whose operands lie these many elements apart. A stride of 0 repeats an input; a Packed has none.
struct Batch {
  size_t count;
  ptrdiff_t a_stride;
  ptrdiff_t b_stride;
  ptrdiff_t c_stride;
};

ARMLET_END_TYPES
