// Turns the typed arguments of the C++ API into the untyped ones that dispatch and the C ABI share.
#pragma once

#include <type_traits>

#include "../include/armlet/context.hpp"
#include "../include/armlet/matrix.hpp"
#include "../include/armlet/status.hpp"
#include "../kernels/contract/types.hpp"

ARMLET_BEGIN_DETAIL

template <class Operand>
inline constexpr Type kElementType = Operand::is_not_a_matrix_or_a_packed;
template <class T>
inline constexpr Type kElementType<Matrix<T>> = type_of<T>;
template <class T>
inline constexpr Type kElementType<Packed<T>> = type_of<T>;

// The type whose kernels serve a call on two types.
constexpr Type narrowest(Type a, Type b) { return a == Type::f32 ? b : a; }
constexpr bool can_convert(Type from, Type to) {
  return is_type(from) && is_type(to) && (from == Type::f32) != (to == Type::f32);
}
constexpr bool can_multiply(Type a, Type b, Type c) {
  return a == b ? is_type(a) && (c == a || c == Type::f32) : can_convert(a, b) && c == Type::f32;
}

template <class T>
ARMLET_FORCE_INLINE armlet_matrix erase(const Matrix<T>& matrix, ptrdiff_t batch_stride) {
  return {static_cast<int>(type_of<T>),
          matrix.data,
          matrix.rows,
          matrix.cols,
          matrix.row_stride,
          matrix.col_stride,
          batch_stride,
          nullptr};
}
template <class T>
ARMLET_FORCE_INLINE armlet_matrix erase(const Packed<T>& packed, ptrdiff_t /*batch_stride*/) {
  return {static_cast<int>(type_of<T>), nullptr, 0, 0, 0, 0, 0, reinterpret_cast<const armlet_packed*>(&packed.state)};
}
inline const state::Packed* packed_of(const armlet_matrix& matrix) {
  return reinterpret_cast<const state::Packed*>(matrix.packed);
}

constexpr size_t instance_groups(const NormShape& shape) { return shape.channels == 0 ? 1 : shape.channels; }

ARMLET_END_DETAIL
