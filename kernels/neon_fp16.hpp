// The variants for cores with half-precision arithmetic: FMLA for Accumulate::f16 and the norm's output, and with FHM
// also FMLAL, which multiplies halves into float sums.
#pragma once

#include "neon.hpp"

#if ARMLET_HAS_FP16

ARMLET_BEGIN_DETAIL
namespace fp16 {

using namespace neon;  // NOLINT(google-build-using-namespace): this variant extends that one

ARMLET_INLINE void fmla(u16x8& sum, u16x8 a, u16x8 b) { accumulate<opcode(0x4e400c00, 0xf2100c50)>(sum, a, b); }
template <int Upper>
ARMLET_INLINE void fmlal(f32x4& sum, u16x8 a, u16x8 b) {
  accumulate<Upper ? opcode(0x6e20cc00, 0xfc210851) : opcode(0x4e20ec00, 0xfc200850)>(sum, a, b);
}

// A type of its own, so that the algorithms find its arithmetic.
struct Halves {
  u16x8 bits;
};
template <uint32_t Opcode>
ARMLET_INLINE Halves combine(Halves a, Halves b) {
  Halves result;
  asm volatile(ARMLET_OP3("%c3") : "=w"(result.bits) : "w"(a.bits), "w"(b.bits), "n"(Opcode));
  return result;
}
ARMLET_INLINE Halves add(Halves a, Halves b) { return combine<opcode(0x4e401400, 0xf2100d40)>(a, b); }
ARMLET_INLINE Halves minimum(Halves a, Halves b) { return combine<opcode(0x4ec03400, 0xf2300f40)>(a, b); }
ARMLET_INLINE Halves maximum(Halves a, Halves b) { return combine<opcode(0x4e403400, 0xf2100f40)>(a, b); }
ARMLET_INLINE Halves spread_halves(f32x4 four) { return {HalfFormat::narrow(four, four)}; }

// A half-precision lane can only come from v0-v15 or d0-d7, which is the "x" constraint.
#if defined(__aarch64__)
template <int Lane, uint32_t Opcode, class Sum, class B, class A>
ARMLET_INLINE void accumulate_lane(Sum& sum, B b, A a) {
#if defined(__clang__)
  // Clang's "x" takes only whole registers. Lanes that are left undefined cost nothing.
  u16x8 lanes = __builtin_shufflevector(a, a, 0, 1, 2, 3, -1, -1, -1, -1);
  if constexpr (sizeof(A) == 16) lanes = a;
#else
  const A lanes = a;
#endif
  ARMLET_UPDATE(sum, ARMLET_OP3("%c3"), "w"(b), "x"(lanes), "n"(Opcode | (Lane >> 2) << 11 | (Lane & 3) << 20));
}
ARMLET_INLINE u16x8 add_pairs(u16x8 a, u16x8 b) { return combine<0x6e401400>({a}, {b}).bits; }

using FmlaSizes = Sizes<136, 1246, 0, 123456>;
using FmlalSizes = Sizes<136, 0, 0, 123456>;
#else
template <int Lane, uint32_t Opcode, class Sum, class B>
ARMLET_INLINE void accumulate_lane(Sum& sum, B b, u16x4 a) {
  constexpr uint32_t kOpcode = Opcode | (Lane & 2) << 4 | (Lane & 1) << 3;
  if constexpr (sizeof(B) == 8) {
    ARMLET_UPDATE(sum, ARMLET_OP3_OF("%c3", "%e0", "%P1", "%P2"), "w"(b), "x"(a), "n"(kOpcode));
  } else {
    ARMLET_UPDATE(sum, ARMLET_OP3_OF("%c3", "%e0", "%e1", "%P2"), "w"(b), "x"(a), "n"(kOpcode));
  }
}
ARMLET_INLINE u16x8 add_pairs(u16x8 a, u16x8 b) { return add({unzip<0>(a, b)}, {unzip<1>(a, b)}).bits; }

using FmlaSizes = Sizes<136, 12356>;
using FmlalSizes = FmlaSizes;
#endif

// The sums start from zero: starting from the bias would round each of them to the bias's precision.
struct FmlaOps : TileDefaults, Operands<Half, u16x4, u16x8> {
  using Sum = u16x8;
  using Result = Halves;
  using Narrow = HalfFormat;
  static constexpr Type kSums = Type::f16;
  static constexpr Index kVectorCols = 8;

  // On AArch32 this is VMLA, which rounds the product before it adds: no fused form there takes a lane.
  template <int Step, class V>
  static ARMLET_INLINE void multiply_add(u16x8& sum, u16x8 b, V a) {
    accumulate_lane<Step, opcode(0x4f001000, 0xf3900140)>(sum, b, a);
  }
  static ARMLET_INLINE Halves spread(f32x4 four) { return spread_halves(four); }
  static ARMLET_INLINE Halves load_bias(const float* bias, Index count) {
    return {
        Narrow::narrow(load_first<f32x4>(bias, count), count > 4 ? load_first<f32x4>(bias + 4, count - 4) : f32x4{})};
  }
  static ARMLET_INLINE u16x8 start(Halves /*bias*/, Index /*part*/) { return u16x8{}; }
  static ARMLET_INLINE Halves result(const u16x8* sums, Halves bias) { return add({sums[0]}, bias); }
};

// Each lane takes an eighth of a block of K, which is short enough to need no intervals.
struct FmlaDotOps : DotSums<HalfFormat>, Operands<Half, u16x8, u16x8> {
  using Sum = u16x8;

  template <int Step>
  static ARMLET_INLINE void multiply_add(u16x8& sum, u16x8 b, u16x8 a) {
    fmla(sum, b, a);
  }
  static ARMLET_INLINE u16x8 start(f32x4 /*bias*/, Index /*part*/) { return u16x8{}; }
  static ARMLET_INLINE f32x4 result(const u16x8* sums, f32x4 bias) {
    const u16x8 pairs = add_pairs(add_pairs(sums[0], sums[1]), add_pairs(sums[2], sums[3]));
    return neon::add(Narrow::widen<0>(add_pairs(pairs, pairs)), bias);
  }
};

struct FmlalOps : FloatSums<HalfFormat>, Operands<Half, u16x4, u16x4> {
  template <int Step>
  static ARMLET_INLINE void multiply_add(f32x4& sum, u16x4 b, u16x4 a) {
    accumulate_lane<Step, opcode(0x4f800000, 0xfe000850)>(sum, b, a);
  }
};

struct FmlalDotOps : DotSums<HalfFormat>, Operands<Half, u16x8, u16x8> {
  template <int Step>
  static ARMLET_INLINE void multiply_add(f32x4& sum, u16x8 b, u16x8 a) {
    fmlal<0>(sum, b, a), fmlal<1>(sum, b, a);
  }
};

// The same bits as widening first, since the product of two halves is exact in a float.
struct MeasureByFmlal : StripMoments {
  u16x8 ones = u16x8{} + 0x3C00;

  ARMLET_INLINE MeasureByFmlal(const SweepJob& /*job*/, Index /*at*/) {}
  template <class Row>
  ARMLET_INLINE void operator()(const Row& row, Index first, Index /*count*/) {
    ARMLET_UNROLLED_FOR (p, Row::kCount) {
      const Index v = first + 2 * p;
      fmlal<0>(sums[v], row.at[p], ones), fmlal<1>(sums[v + 1], row.at[p], ones);
      fmlal<0>(squares[v], row.at[p], row.at[p]), fmlal<1>(squares[v + 1], row.at[p], row.at[p]);
    }
  }
};

// In half precision, x * scale + offset rounds the scale, the offset and the result, by 2^-11 each. That stays within
// the bound of 2^-9 * (1 + |y|) if the offset is at most 2 and the scale is a normal number.
// If all the channels are so, this narrows each one's scale and offset, within the float's place.
ARMLET_KERNEL inline bool narrow_scaling(float* scales, float* offsets, Index channels) {
  store(scales + channels, splat(1)), store(offsets + channels, f32x4{});
  const auto least = as<u32x4>(splat(0x1p-14F));
  u32x4 scale{}, offset{};  // the largest, as bits; a scale below the least wraps around
  ARMLET_ROLLED for (Index at = 0; at < channels; at += 4) {
    const auto next_scale = as<u32x4>(magnitude_of(load<f32x4>(scales + at))) - least;
    const auto next_offset = as<u32x4>(magnitude_of(load<f32x4>(offsets + at)));
    scale = next_scale > scale ? next_scale : scale, offset = next_offset > offset ? next_offset : offset;
  }
  if (any(as<u32x4>(scale > as<u32x4>(splat(0x1p15F)) - least) | exceeds(as<f32x4>(offset), splat(2)))) return false;
  ARMLET_ROLLED for (Index at = 0; at < channels; at += 4) {
    const u16x8 both = HalfFormat::narrow(load<f32x4>(scales + at), load<f32x4>(offsets + at));
    store(scales + at, as<f32x4>(zip<2, 0>(both, both))), store(offsets + at, as<f32x4>(zip<2, 1>(both, both)));
  }
  return true;
}

template <Index Distinct = kStripVectors>
struct WriteHalves {
  static constexpr Index kPieces = Distinct / 2;
  u16x8 scale[size_t{kPieces}];
  Addends<kPieces> addends;

  ARMLET_INLINE WriteHalves(const SweepJob& job, Index at, StripVectors& memory) : addends{{}, memory} {
    const float *scales = job.coefficients.scale + at, *offsets = job.coefficients.offset + at;
    if (job.period == 1) {
      ARMLET_UNROLLED_FOR (p, kPieces) scale[p] = as<u16x8>(splat(*scales)), addends.keep(p, splat(*offsets));
    } else {
      ARMLET_UNROLLED_FOR (p, kPieces) {
        scale[p] = load_halves(scales, p, job.period), addends.keep(p, as<f32x4>(load_halves(offsets, p, job.period)));
      }
    }
  }

  static ARMLET_INLINE u16x8 load_halves(const float* values, Index piece, Index period) {
    return unzip<0>(load<u16x8>(values + (8 * piece & (period - 1))),
                    load<u16x8>(values + ((8 * piece + 4) & (period - 1))));
  }
  static ARMLET_INLINE Halves spread(f32x4 four) { return spread_halves(four); }

  template <class Row>
  ARMLET_INLINE void operator()(Row& row, typename Row::Array& out, Index /*first*/, bool clamps, Halves min,
                                Halves max) const {
    addends.copy_to(out, row, 0);
    ARMLET_UNROLLED_FOR (p, Row::kCount) fmla(out[p], row.at[p], scale[p % kPieces]), row.release(2 * p + 1);
    if (ARMLET_UNLIKELY(clamps)) {
      ARMLET_UNROLLED_FOR (p, Row::kCount) out[p] = minimum(maximum({out[p]}, min), max).bits;
    }
  }
};

template <bool HasFhm>
struct Recipe : FusedRecipe<Half> {
  using Measure = std::conditional_t<HasFhm, MeasureByFmlal, MeasureFloats<FusedIsa, HalfFormat, false>>;

  using InOrder = std::conditional_t<HasFhm, NoInOrderSchedule, Isa::InOrder>;  // the A55 has no FHM

  static constexpr GemmKernels gemm() {
    GemmKernels kernels = FusedRecipe<Half>::gemm();
    if constexpr (HasFhm) {
      kernels.set_from(kTByT, kTileSet<FmlalOps, FmlalSizes>, kTileSet<FmlalOps, FmlalSizes>,
                       kTileSet<FmlalDotOps, Isa::DotSizes>);
    }
    constexpr const TileSet& kHalves = kTileSet<FmlaOps, FmlaSizes, Isa::InOrder>;
    kernels.set_from(kHalfSums, kHalves, kHalves, kTileSet<FmlaDotOps, Isa::DotSizes, Isa::InOrder>);
    return kernels;
  }

  static constexpr NormKernels norm() {
    NormKernels kernels = FusedRecipe<Half>::norm();
    kernels.narrow_scaling = narrow_scaling;
    kernels.sweeps[kMeasure] = sweep<Half, Measure, Skip, InOrder>;
    kernels.sweeps[kWriteHalves] = sweep<Half, Skip, WriteHalves<>, Isa::InOrder>;
    kernels.sweeps[kWriteHalvesAndMeasure] = sweep<Half, Measure, WriteHalves<2>, InOrder>;
    return kernels;
  }
};

}  // namespace fp16

#if ARMLET_BUILDING
extern template struct Kernels<fp16::Recipe<false>>;
extern template struct Kernels<fp16::Recipe<true>>;
#endif
ARMLET_END_DETAIL
#endif
