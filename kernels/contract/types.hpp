// The element types as dispatch and the kernels both see them, and the integer in which both count.
#pragma once

#include <cstddef>
#include <type_traits>

#include "../../include/armlet/numbers.hpp"

ARMLET_BEGIN_DETAIL

using Index = ptrdiff_t;

inline constexpr int kTypeCount = 3;
constexpr bool is_type(Type type) { return static_cast<unsigned>(type) < unsigned{kTypeCount}; }
constexpr Index bytes_of(Type type) { return type == Type::f32 ? 4 : 2; }

template <Type Element>
using TypeOf =
    std::conditional_t<Element == Type::f32, float, std::conditional_t<Element == Type::f16, Half, BFloat16>>;

ARMLET_END_DETAIL
