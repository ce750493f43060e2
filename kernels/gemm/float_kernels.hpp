// The GEMM kernels that need only float arithmetic. They end every variant's list, and serve whatever its own kernels
// do not: 16-bit operands widen on their way in, and results narrow on their way out.
#pragma once

#include "../in_order/tile_loops.hpp"
#include "../isa/variants.hpp"
#include "describe.hpp"

ARMLET_BEGIN_DETAIL

// The tiles that an instruction set compiles for float arithmetic.
template <class Isa>
struct FloatTiling {
  using OuterIsa = Isa;
  using Loops = PlainLoops;
  using Floats = std::conditional_t<Isa::kCompact, TileSizes<Heights<1, 4>>, TileSizes<Heights<1>, Heights<1, 4>>>;
  using Widening = Floats;
  using FloatDots = TileSizes<Heights<1>>;
  using Dots = FloatDots;
};

#if ARMLET_HAS_NEON && defined(__aarch64__)
// 6 x 16 takes 24 registers for the sums, 6 for a and 2 for b.
template <>
struct FloatTiling<neon::Isa> {
  using OuterIsa = neon::Isa;
  using Loops = InOrderLoops;
  using Floats = TileSizes<Heights<2, 4, 6>, Heights<1, 3, 6>, Heights<1, 3, 6>, EveryHeight>;
  using Widening = TileSizes<Heights<5>, Heights<2, 5>, Heights<>, Heights<1, 2, 3, 4, 5>>;
  using FloatDots = TileSizes<Heights<1, 2, 3>, Heights<1, 2, 3>>;
  using Dots = TileSizes<Heights<1, 2, 3>>;
};
#elif ARMLET_HAS_NEON
// 6 x 8 takes 12 registers for the sums, 6 half registers for a and 1 for b.
template <>
struct FloatTiling<neon::Isa> {
  using OuterIsa = neon::Isa;
  using Loops = PlainLoops;
  using Floats = TileSizes<Heights<2, 4, 6>, EveryHeight>;
  using Widening = TileSizes<Heights<2, 5>, Heights<1, 2, 3, 4, 5>>;
  using FloatDots = TileSizes<Heights<1, 2, 3>>;
  using Dots = FloatDots;
};
// VFMA cannot take a lane, so the outer products are the same with it and without.
template <>
struct FloatTiling<neon::FusedIsa> : FloatTiling<neon::Isa> {};
#endif

template <class Isa, class Tiling = FloatTiling<Isa>, class OuterIsa = typename Tiling::OuterIsa>
inline constexpr GemmKernel kFloatKernel =
    describe<OuterIsa, FloatOps<OuterIsa, FloatFormat>, typename Tiling::Floats, typename Tiling::Loops>("float");

template <class Isa, class Tiling = FloatTiling<Isa>>
inline constexpr GemmKernel kFloatDotKernel =
    describe<Isa, FloatDotOps<Isa, FloatFormat>, typename Tiling::FloatDots, typename Tiling::Loops>("float dots");

// These two read b in a 16-bit format.
template <class Isa, class Format, class Tiling = FloatTiling<Isa>, class OuterIsa = typename Tiling::OuterIsa>
inline constexpr GemmKernel kWideningKernel =
    for_few_rows(describe<OuterIsa, FloatOps<OuterIsa, Format>, typename Tiling::Widening>("widening"));

template <class Isa, class Format>
inline constexpr GemmKernel kWideningDotKernel =
    describe<Isa, FloatDotOps<Isa, Format>, typename FloatTiling<Isa>::Dots>("widening dots");

template <class Isa, class Format>
constexpr void add_float_kernels(GemmKernels& kernels) {
  if constexpr (!Isa::kCompact && !std::is_same_v<Format, FloatFormat>) {
    kernels.add(kWideningDotKernel<Isa, Format>);
    // A scalar conversion is too slow to repeat for each tile.
    if constexpr (!std::is_same_v<Format, ScalarHalfFormat>) kernels.add(kWideningKernel<Isa, Format>);
  }
  if constexpr (!Isa::kCompact) kernels.add(kFloatDotKernel<Isa>);
  kernels.add(kFloatKernel<Isa>);
}

ARMLET_END_DETAIL
