// The recipe for the norms.
#pragma once

#include "../isa/variants.hpp"

ARMLET_BEGIN_DETAIL

struct NormKernels {
  Finish finish;
};

template <>
struct Recipe<NormKernels> {
  template <class T, Variant V>
  static constexpr NormKernels make() {
    return {finish_kernel<T, V>()};
  }
};

ARMLET_END_DETAIL
