// The recipe for the conversion of arrays: one kernel for each direction, in the variant's exact format.
#pragma once

#include "../isa/variants.hpp"
#include "../simd/convert.hpp"

ARMLET_BEGIN_DETAIL

template <>
struct Recipe<ConvertKernels> {
  template <class T, Variant V>
  static constexpr ConvertKernels make() {
    using Isa = typename Parts<T, V>::Isa;
    using Format = typename Parts<T, V>::Exact;
    if constexpr (std::is_same_v<T, float>) {
      return {};
    } else {
      return {Isa::template kernel<ConvertArray<Format, FloatFormat, Isa::kCompact>>,
              Isa::template kernel<ConvertArray<FloatFormat, Format, Isa::kCompact>>};
    }
  }
};

ARMLET_END_DETAIL
