// The variants for cores with BF16: BFDOT multiplies pairs along K, and BFMMLA a 2 x 4 block by a 4 x 2 block.
#pragma once

#include "neon.hpp"

#if ARMLET_HAS_BF16

ARMLET_BEGIN_DETAIL
namespace bf16 {

using namespace neon;  // NOLINT(google-build-using-namespace): this variant extends that one

// BFCVTN narrows. It can flush denormals, so bulk conversion goes by integers.
struct Format : Widens<opcode(0x2e613800, 0xf3b60300)>, Narrows<opcode(0x0ea16800, 0xf3b60640)> {
  using T = BFloat16;
};

#if defined(__aarch64__)
using LanePairs = u16x8;
template <int Lane>
ARMLET_INLINE void bfdot_lane(f32x4& sum, u16x8 b, u16x8 a) {
  ARMLET_UPDATE(sum, ARMLET_OP3("%c3"), "w"(b), "w"(a), "n"(0x4f40f000 | (Lane >> 1) << 11 | (Lane & 1) << 21));
}
using BfdotSizes = Sizes<16, 0, 0, 1246>;
using BfmmlaSizes = Sizes<126, 126, 0, 12456>;
using MixedSizes = Sizes<1, 0, 0, 13>;
#else
using LanePairs = u16x4;
template <int Lane>
ARMLET_INLINE void bfdot_lane(f32x4& sum, u16x8 b, u16x4 a) {
  ARMLET_UPDATE(sum, ARMLET_OP3_OF("%c3", "%e0", "%e1", "%P2"), "w"(b), "t"(a), "n"(0xfe000d40 | Lane << 5));
}
using BfdotSizes = Sizes<16, 1246>;
using BfmmlaSizes = Sizes<126, 1246>;
using MixedSizes = Sizes<1, 12>;
#endif

struct BfdotOps : FloatSums<Format>, Operands<BFloat16, LanePairs, u16x8> {
  static constexpr Index kUnit = 2, kStep = 2;
  template <int Step>
  static ARMLET_INLINE void multiply_add(f32x4& sum, u16x8 b, LanePairs a) {
    bfdot_lane<Step>(sum, b, a);
  }
};

struct BfdotDotOps : DotSums<Format>, Operands<BFloat16, u16x8, u16x8> {
  template <int Step>
  static ARMLET_INLINE void multiply_add(f32x4& sum, u16x8 b, u16x8 a) {
    accumulate<opcode(0x6e40fc00, 0xfc000d40)>(sum, b, a);
  }
};

// Each sum is a 2 x 2 block, row by row.
struct BfmmlaOps : FloatSums<Format>, Operands<BFloat16, u16x8, u16x8> {
  static constexpr Index kUnit = 4, kStep = 4, kRowsPerA = 2, kSumsPerVector = 2;
  template <int Step>
  static ARMLET_INLINE void multiply_add(f32x4& sum, u16x8 b, u16x8 a) {
    accumulate<opcode(0x6e40ec00, 0xfc000c40)>(sum, a, b);
  }
  static ARMLET_INLINE f32x4 start(f32x4 bias, Index part) {
    return part ? zip<8, 1>(bias, bias) : zip<8, 0>(bias, bias);
  }
};

// Float activations are never rounded, so they meet weights that were packed for BFDOT or BFMMLA in float arithmetic.
template <Index Unit>
struct MixedOps : WideningOps<Isa, FloatFormat> {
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
    return as<f32x4>(step % 2 ? pairs & 0xFFFF0000 : pairs << 16);
  }
};

// BFMLALB and BFMLALT multiply the even and the odd lanes into float sums, with no widening first.
struct MeasureByBfmlal : StripMoments {
  u16x8 ones = u16x8{} + 0x3F80;

  ARMLET_INLINE MeasureByBfmlal(const SweepJob& /*job*/, Index /*at*/) {}
  template <class Row>
  ARMLET_INLINE void operator()(const Row& row, Index /*first*/, Index /*count*/) {
    ARMLET_UNROLLED_FOR (p, Row::kCount)
      bfmlal(sums + 2 * p, row.at[p], ones), bfmlal(squares + 2 * p, row.at[p], row.at[p]);
  }
  ARMLET_INLINE void add_to_totals(const Moments& totals, Index at, Index period) {
    if (period > 1) {
      ARMLET_UNROLLED_FOR (p, kStripVectors / 2) put_in_order(sums + 2 * p), put_in_order(squares + 2 * p);
    }
    StripMoments::add_to_totals(totals, at, period);
  }

  static ARMLET_INLINE void bfmlal(f32x4* sums, u16x8 a, u16x8 b) {
    accumulate<opcode(0x2ec0fc00, 0xfc300810)>(sums[0], a, b),
        accumulate<opcode(0x6ec0fc00, 0xfc300850)>(sums[1], a, b);
  }
  static ARMLET_INLINE void put_in_order(f32x4* sums) {
    const f32x4 even = sums[0], odd = sums[1];
    sums[0] = zip<4, 0>(even, odd), sums[1] = zip<4, 1>(even, odd);
  }
};

template <class Ops, class OpsSizes>
struct Recipe : WideningRecipe<FusedIsa, Format, IntegerBFloatFormat, BFloatFormat> {
  static constexpr GemmKernels gemm() {
    using Mixed = MixedOps<Ops::kUnit>;
    GemmKernels kernels = WideningRecipe::gemm();
    const auto& widening = kernels.tiles[kFloatByT];
    kernels.set_from(kFloatByT, *widening[kManyRows], kTileSet<Mixed, MixedSizes>, *widening[kDots]);
    kernels.set_from(kTByT, kTileSet<Ops, OpsSizes>, kTileSet<Ops, OpsSizes>, kTileSet<BfdotDotOps, Isa::DotSizes>);
    kernels.copies[kPack] = Interleave<Ops::kUnit>::run, kernels.copies[kUnpack] = Unpack<Mixed>::run;
    return kernels;
  }

  static constexpr NormKernels norm() {
    NormKernels kernels = WideningRecipe::norm();
    kernels.sweeps[kMeasure] = sweep<BFloat16, MeasureByBfmlal, Skip>;
    kernels.sweeps[kWriteAndMeasure] = sweep<BFloat16, MeasureByBfmlal, WriteFloats<FusedIsa, Format, false, 2>>;
    return kernels;
  }
};
using BfdotRecipe = Recipe<BfdotOps, BfdotSizes>;
using BfmmlaRecipe = Recipe<BfmmlaOps, BfmmlaSizes>;

}  // namespace bf16

#if ARMLET_BUILDING
extern template struct Kernels<bf16::BfdotRecipe>;
extern template struct Kernels<bf16::BfmmlaRecipe>;
#endif
ARMLET_END_DETAIL
#endif
