// The GEMM kernels of one element type, for each variant. A typed entry point passes its own to code that serves every
// type, so a program holds that code once, and only the kernels that it can call.
#pragma once

#include "../../kernels/gemm/kernels.hpp"

ARMLET_BEGIN_DETAIL

struct GemmCatalogue {
  Type type;
  const GemmKernels& (*of)(Variant);
};

template <class T>
ARMLET_FORCE_INLINE GemmCatalogue gemm_catalogue() {
  return {type_of<T>, kernels_of<GemmKernels, T>};
}

ARMLET_END_DETAIL
