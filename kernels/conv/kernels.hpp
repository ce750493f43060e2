// The recipe for convolution. Its kernels depend only on the type of the sums, so the element types share them.
#pragma once

#include "move.hpp"
#include "row_by_row.hpp"
#include "sliding.hpp"
#include "winograd.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

template <class Isa, class Math, int Stride>
constexpr void add_depthwise_kernels(Arithmetic& kernels) {
  SlidingKernels& sliding = kernels.sliding[Stride - 1];
  sliding.for_short_pixels[0] = Isa::template kernel<Sliding<Math, Stride, 1, true>>;
  sliding.for_long_pixels[0] = Isa::template kernel<Sliding<Math, Stride, 1, false>>;
  sliding.rows = 1;
  if constexpr (kIsAArch64 || Stride == 1) {  // AArch32 has too few registers for five rows of inputs
    sliding.for_short_pixels[1] = Isa::template kernel<Sliding<Math, Stride, 2, true>>;
    sliding.for_long_pixels[1] = Isa::template kernel<Sliding<Math, Stride, 2, false>>;
    sliding.rows = 2;
  }
  kernels.five_across[Stride - 1] = Isa::template kernel<RowByRow<Math, 5, Stride>>;
  kernels.seven_across[Stride - 1] = Isa::template kernel<RowByRow<Math, 7, Stride>>;
}

template <class Isa, class Math>
constexpr Arithmetic describe_arithmetic() {
  Arithmetic kernels{};
  kernels.sums = type_of<typename Math::T>;
  kernels.lanes = Math::kVectorCols;
  kernels.to_points = Isa::template kernel<ToPoints<Math>>;
  kernels.from_points = Isa::template kernel<FromPoints<Math>>;
  kernels.any_window = Isa::template kernel<RowByRow<Math, 0, 1>>;
  if constexpr (!Isa::kCompact) {
    add_depthwise_kernels<Isa, Math, 1>(kernels);
    add_depthwise_kernels<Isa, Math, 2>(kernels);
  }
  return kernels;
}

template <class Isa, class Math>
inline constexpr Arithmetic kArithmetic = describe_arithmetic<Isa, Math>();

}  // namespace conv

template <>
struct Recipe<ConvKernels> {
  template <class T, Variant V>
  static constexpr ConvKernels make() {
    // As for GEMM's outer products, AArch32 has one set, with VFPv4 and without.
    using Isa = typename FloatTiling<typename Parts<T, V>::Isa>::OuterIsa;
    ConvKernels kernels{};
    kernels.move = Isa::template kernel<conv::Mover<Isa::kCompact>>;
    kernels.floats = &conv::kArithmetic<Isa, conv::FloatLanes<Isa>>;
#if ARMLET_HAS_FP16
    if constexpr (V == Variant::neon_fp16 || V == Variant::neon_fhm)
      kernels.halves = &conv::kArithmetic<Isa, conv::HalfLanes>;
#endif
    return kernels;
  }
};

ARMLET_END_DETAIL
