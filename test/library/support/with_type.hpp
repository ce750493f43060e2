// From a Type to the C++ type that it names: each function calls `use` with a value of it.
#pragma once

#include <armlet/numbers.hpp>

namespace test {

template <class Use>
auto with_16_bits(armlet::Type type, const Use& use) {
  return type == armlet::Type::f16 ? use(armlet::Half{}) : use(armlet::BFloat16{});
}

template <class Use>
auto with_type(armlet::Type type, const Use& use) {
  return type == armlet::Type::f32 ? use(float{}) : with_16_bits(type, use);
}

}  // namespace test
