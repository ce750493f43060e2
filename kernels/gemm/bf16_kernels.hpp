// The GEMM kernels for cores with BF16.
//
// BFDOT multiplies pairs along K, and BFMMLA a 2 x 4 matrix by a 4 x 2 one, so their panels keep units of two or four
// K values together. Float activations that may not be rounded meet those same panels in float arithmetic.
#pragma once

#include "float_kernels.hpp"
#include "interleave.hpp"

#if ARMLET_HAS_BF16
ARMLET_BEGIN_DETAIL
namespace bf16 {

using Isa = neon::FusedIsa;

using EvenHeights = Heights<2, 4, 6>;
#if defined(__aarch64__)
using BfdotSizes = TileSizes<Heights<2, 6>, Heights<>, Heights<>, Heights<1, 2, 4, 6>>;
using BfmmlaSizes = TileSizes<EvenHeights, EvenHeights, EvenHeights, EvenHeights>;
using WideningSizes = TileSizes<Heights<3>, Heights<>, Heights<>, Heights<1, 3>>;
#else
using BfdotSizes = TileSizes<Heights<2, 6>, Heights<1, 2, 4, 6>>;
using BfmmlaSizes = TileSizes<EvenHeights, EvenHeights>;
using WideningSizes = TileSizes<Heights<2>, Heights<1, 2>>;
#endif

struct BfdotOps : FloatSums<Isa, Format>, Operands<BFloat16, LanePairs, u16x8> {
  using Sizes = BfdotSizes;
  static constexpr const char* kName = "bfdot";
  static constexpr Index kUnit = 2;
  static constexpr Index kStep = 2;

  template <int Step>
  static ARMLET_INLINE void multiply_add(f32x4& sum, u16x8 b, LanePairs a) {
    bfdot_lane<Step>(sum, b, a);
  }
};

struct BfmmlaOps : FloatSums<Isa, Format>, Operands<BFloat16, u16x8, u16x8> {
  using Sizes = BfmmlaSizes;
  static constexpr const char* kName = "bfmmla";
  static constexpr Index kUnit = 4;
  static constexpr Index kStep = 4;
  static constexpr Index kRowsPerA = 2;
  static constexpr Index kSumsPerVector = 2;

  template <int Step>
  static ARMLET_INLINE void multiply_add(f32x4& sum, u16x8 b, u16x8 a) {
    bfmmla(sum, a, b);
  }
};

struct BfdotDotOps : DotSums<Isa, Format>, Operands<BFloat16, u16x8, u16x8> {
  template <int Step>
  static ARMLET_INLINE void multiply_add(f32x4& sum, u16x8 b, u16x8 a) {
    bfdot(sum, b, a);
  }
};

// Float arithmetic on a panel of units.
template <Index Unit>
struct WideningOps : FloatOps<neon::Isa, FloatFormat> {
  using B = BFloat16;
  using AVector = f32x4;
  static constexpr Index kUnit = Unit;

  static ARMLET_INLINE f32x4 load_b(const BFloat16* base, Index bytes, Index step) {
    const BFloat16* from = add_bytes(base, bytes);
    auto pairs = load<u32x4>(from);
    if constexpr (Unit == 4) {
      const auto more = load<u32x4>(from + 8);
      pairs = step < 2 ? shuffle<0, 2, 4, 6>(pairs, more) : shuffle<1, 3, 5, 7>(pairs, more);
    }
    return as<f32x4>(step % 2 == 0 ? pairs << 16 : pairs & 0xFFFF0000);
  }
};

// Widens a panel of units to a panel of floats. Both are dense, and a multiple of four columns wide.
template <Index Unit>
struct WidenPanel {
  static ARMLET_INLINE void run(const CopyJob& job) {
    const auto* from = static_cast<const BFloat16*>(job.from);
    const Index rows = job.rows;
    const Index cols = job.cols;
    for (Index row = 0; row < rows; row += Unit) {
      float* to = static_cast<float*>(job.to) + row * cols;
      for (Index col = 0; col < cols; col += 4) {
        ARMLET_UNROLLED_FOR (step, Unit) {
          if (row + step < rows) store(to + step * cols + col, WideningOps<Unit>::load_b(from, 0, step));
        }
        from += 4 * Unit;
      }
    }
  }
};

template <class Ops>
constexpr GemmKernel describe_with_units() {
  GemmKernel kernel = repaying_rounding(describe<Isa, Ops, typename Ops::Sizes>(Ops::kName));
  kernel.interleave = Isa::kernel<Interleave<Ops::kUnit, false>>;
  kernel.pairs_rows = Ops::kRowsPerA == 2;
  return kernel;
}

template <class Ops, class Tiling = FloatTiling<Isa>>
struct Kernels {
  static constexpr GemmKernel kDots =
      repaying_rounding(describe<Isa, BfdotDotOps, typename Tiling::Dots>("bfdot dots"));
  // For so few rows, a row-major b is not worth interleaving.
  static constexpr GemmKernel kOnRows = for_few_rows(kWideningKernel<Isa, neon::BFloatFormat, Tiling>, 3);
  static constexpr GemmKernel kOnUnits = describe_with_units<Ops>();
  static constexpr GemmKernel kWidening =
      for_few_rows(describe<Isa, WideningOps<Ops::kUnit>, WideningSizes>("widening units"));
};

template <Variant V>
constexpr void add_kernels(GemmKernels& kernels) {
  using Ops = std::conditional_t<V == Variant::bf16_bfmmla, BfmmlaOps, BfdotOps>;
  kernels.add(Kernels<Ops>::kDots);
  kernels.add(Kernels<Ops>::kOnRows);
  kernels.add(Kernels<Ops>::kOnUnits);
  kernels.add(Kernels<Ops>::kWidening);
  kernels.widen_panel = Isa::kernel<WidenPanel<Ops::kUnit>>;
}

}  // namespace bf16
ARMLET_END_DETAIL
#endif
