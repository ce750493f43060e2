// Which element types go together. The C++ API applies these rules as it compiles, and the C ABI as it runs. They are
// not part of the API.
#pragma once

#include <cstddef>
#include <type_traits>

#include "numbers.hpp"

ARMLET_BEGIN_DETAIL

inline constexpr int kTypeCount = 3;
ARMLET_FORCE_INLINE constexpr bool is_type(Type type) { return static_cast<unsigned>(type) < unsigned{kTypeCount}; }
ARMLET_FORCE_INLINE constexpr ptrdiff_t bytes_of(Type type) { return type == Type::f32 ? 4 : 2; }

template <Type Element>
using TypeOf =
    std::conditional_t<Element == Type::f32, float, std::conditional_t<Element == Type::f16, Half, BFloat16>>;

// The type whose kernels serve a call on two types.
constexpr Type narrowest(Type a, Type b) { return a == Type::f32 ? b : a; }

constexpr bool can_convert(Type from, Type to) {
  return is_type(from) && is_type(to) && (from == Type::f32) != (to == Type::f32);
}

constexpr bool can_multiply(Type a, Type b, Type c) {
  if (a == b) return is_type(a) && (c == a || c == Type::f32);
  return can_convert(a, b) && c == Type::f32;
}

// Packing keeps a type, or narrows float.
constexpr bool can_pack(Type from, Type to) { return is_type(to) && (from == to || from == Type::f32); }

ARMLET_END_DETAIL
