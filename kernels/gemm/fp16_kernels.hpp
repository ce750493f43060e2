// The GEMM kernels for cores with half-precision arithmetic.
//
// FMLA sums in half precision, at twice the rate of float, for callers that allow it. FHM's FMLAL multiplies halves
// into float sums, at the rate of float but with nothing to widen.
#pragma once

#include "float_kernels.hpp"

#if ARMLET_HAS_FP16
ARMLET_BEGIN_DETAIL
namespace fp16 {

using Isa = neon::FusedIsa;
using Format = neon::HalfFormat;

struct FmlaOps : FloatSums<Isa, Format>, Operands<Half, u16x4, u16x8> {
  using Sum = u16x8;
  using Result = u16x8;
  using Math = HalfMath;
  static constexpr Type kSums = Type::f16;
  static constexpr Type kResults = Type::f16;
  static constexpr Index kVectorCols = 8;

  template <int Step, class V>
  static ARMLET_INLINE void multiply_add(u16x8& sum, u16x8 b, V a) {
    HalfMath::multiply_add_lane<Step>(sum, b, a);
  }
  static ARMLET_INLINE u16x8 result_of(const u16x8* sums) { return sums[0]; }
  static ARMLET_INLINE u16x8 as_result(f32x4 floats) { return Format::narrow(floats, floats); }
  static ARMLET_INLINE u16x8 load_bias(const float* bias, Index count) {
    const f32x4 upper = count > 4 ? load_first<f32x4>(bias + 4, count - 4) : f32x4{};
    return Format::narrow(load_first<f32x4>(bias, count), upper);
  }
};

// It gives the bits that going through floats would, without the three conversions.
struct AddResidual {
  static ARMLET_INLINE void run(const FinishJob& shared) {
    FinishJob job = shared;
    join_rows(job);
    const u16x8 min = FmlaOps::as_result(splat(job.epilogue.clamp.min));
    const u16x8 max = FmlaOps::as_result(splat(job.epilogue.clamp.max));
    ARMLET_ROLLED for (Index row = 0; row < job.rows; ++row) {
      const Half* values = static_cast<const Half*>(job.values) + row * job.values_stride;
      const Half* residual = static_cast<const Half*>(job.residual) + row * job.residual_stride;
      Half* to = static_cast<Half*>(job.to) + row * job.to_stride;
      Index col = 0;
      ARMLET_ROLLED for (; col + 32 <= job.cols; col += 32) {
        u16x8 sums[4];
        prefetch<kPrefetchResidual>(residual + col);
        ARMLET_UNROLLED_FOR (v, 4)
          sums[v] = HalfMath::add(load<u16x8>(values + col + 8 * v), load<u16x8>(residual + col + 8 * v));
        if (job.epilogue.clamp.active) clamp_all<HalfMath>(sums, min, max);
        ARMLET_UNROLLED_FOR (v, 4) store(to + col + 8 * v, sums[v]);
      }
      ARMLET_ROLLED for (; col < job.cols; col += 8) {
        const Index lanes = job.cols - col;
        u16x8 sum[1] = {
            HalfMath::add(load_first<u16x8>(values + col, lanes), load_first<u16x8>(residual + col, lanes))};
        if (job.epilogue.clamp.active) clamp_all<HalfMath>(sum, min, max);
        store_first(to + col, sum[0], lanes);
      }
    }
  }
};

// Each lane takes an eighth of a block of K, which is short enough to need no intervals. The results are floats.
struct FmlaDotOps : DotSums<Isa, Format>, Operands<Half, u16x8, u16x8> {
  using Sum = u16x8;
  static constexpr Type kSums = Type::f16;

  template <int Step>
  static ARMLET_INLINE void multiply_add(u16x8& sum, u16x8 b, u16x8 a) {
    HalfMath::multiply_add(sum, b, a);
  }
  static ARMLET_INLINE f32x4 result_of(const u16x8* sums) {
    const u16x8 pairs =
        HalfMath::add_pairs(HalfMath::add_pairs(sums[0], sums[1]), HalfMath::add_pairs(sums[2], sums[3]));
    return Format::widen<kLower>(HalfMath::add_pairs(pairs, pairs));
  }
};

struct FmlalOps : FloatSums<Isa, Format>, Operands<Half, u16x4, u16x4> {
  template <int Step>
  static ARMLET_INLINE void multiply_add(f32x4& sum, u16x4 b, u16x4 a) {
    fmlal_lane<Step>(sum, b, a);
  }
};

struct FmlalDotOps : DotSums<Isa, Format>, Operands<Half, u16x8, u16x8> {
  template <int Step>
  static ARMLET_INLINE void multiply_add(f32x4& sum, u16x8 b, u16x8 a) {
    fmlal<kLower>(sum, b, a);
    fmlal<kUpper>(sum, b, a);
  }
};

#if defined(__aarch64__)
using FmlaSizes = TileSizes<Heights<2, 6>, Heights<2, 4, 6>, Heights<>, EveryHeight>;
using FmlalSizes = TileSizes<Heights<2, 6>, Heights<>, Heights<>, EveryHeight>;
#else
using FmlaSizes = TileSizes<Heights<2, 6>, Heights<1, 2, 4, 6>>;
using FmlalSizes = FmlaSizes;
#endif

template <class Adder = AddResidual>
constexpr GemmKernel adding_residuals(GemmKernel kernel) {
  kernel.add_residual = Isa::kernel<Adder>;
  return kernel;
}

// A template, so that a program without Half compiles none of it.
template <class Tiling>
struct Kernels {
  using Loops = typename Tiling::Loops;
  static constexpr GemmKernel kFmlaDots =
      repaying_rounding(describe<Isa, FmlaDotOps, typename Tiling::Dots, Loops>("fmla dots"));
  static constexpr GemmKernel kFmla =
      adding_residuals(repaying_rounding(describe<Isa, FmlaOps, FmlaSizes, Loops>("fmla")));
  static constexpr GemmKernel kFmlalDots = describe<Isa, FmlalDotOps, typename Tiling::Dots>("fmlal dots");
  static constexpr GemmKernel kFmlal = describe<Isa, FmlalOps, FmlalSizes>("fmlal");
};

template <Variant V, class Tiling = FloatTiling<Isa>>
constexpr void add_kernels(GemmKernels& kernels) {
  kernels.add(Kernels<Tiling>::kFmlaDots);
  kernels.add(Kernels<Tiling>::kFmla);
  if constexpr (V == Variant::neon_fhm) {
    kernels.add(Kernels<Tiling>::kFmlalDots);
    kernels.add(Kernels<Tiling>::kFmlal);
  }
}

}  // namespace fp16
ARMLET_END_DETAIL
#endif
