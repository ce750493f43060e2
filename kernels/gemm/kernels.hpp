// The recipe for GEMM: each variant's kernels, best first, and the copies that bring operands to them.
#pragma once

#include "../simd/convert.hpp"
#include "bf16_kernels.hpp"
#include "fp16_kernels.hpp"

ARMLET_BEGIN_DETAIL

template <>
struct Recipe<GemmKernels> {
  template <class T, Variant V>
  static constexpr GemmKernels make() {
    GemmKernels kernels{};
    add_copies<T, V>(kernels);
#if ARMLET_HAS_FP16
    if constexpr (V == Variant::neon_fp16 || V == Variant::neon_fhm) fp16::add_kernels<V>(kernels);
#endif
#if ARMLET_HAS_BF16
    if constexpr (V == Variant::bf16_bfdot || V == Variant::bf16_bfmmla) bf16::add_kernels<V>(kernels);
#endif
    add_float_kernels<typename Parts<T, V>::Isa, typename Parts<T, V>::Reader>(kernels);
    return kernels;
  }

 private:
  template <class Isa, class From, class To>
  static constexpr Copy converter() {
    return Isa::template kernel<ConvertMatrix<From, To, Isa::kCompact>>;
  }

  template <class T, Variant V>
  static constexpr void add_copies(GemmKernels& kernels) {
    using Own = Parts<T, V>;
    using Isa = typename Own::Isa;
    kernels.copy_floats = converter<Isa, FloatFormat, FloatFormat>();
    kernels.finish_floats = finish_kernel<float, V>();
    if constexpr (!std::is_same_v<T, float>) {
      kernels.copy_narrow = Isa::template kernel<Interleave<1, Isa::kCompact>>;
      kernels.widen = converter<Isa, typename Own::Reader, FloatFormat>();
      kernels.widen_panel = kernels.widen;
      kernels.narrow_results = converter<Isa, FloatFormat, typename Own::Writer>();
      kernels.narrow_operand = converter<Isa, FloatFormat, typename Own::Exact>();
      kernels.finish_narrow = finish_kernel<T, V>();
    }
  }
};

ARMLET_END_DETAIL
