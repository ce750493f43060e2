// The recipes for the norms. Those of images and those of rows are apart, so a program holds only the kind it calls.
#pragma once

#include "../isa/variants.hpp"
#include "../simd/convert.hpp"
#include "add.hpp"
#include "measure.hpp"
#include "sample.hpp"
#include "settle.hpp"
#include "sparse.hpp"
#include "write.hpp"
#include "write_rows.hpp"

ARMLET_BEGIN_DETAIL

// How a variant writes the results of a norm. Only BFloat16 without its own instruction has a choice.
template <class Writer>
struct NormWriters {
  using OfImages = Writer;
  using OfRows = Writer;
};
#if ARMLET_HAS_NEON
// A channel whose coefficients are not finite is hard, so the writers of images meet no NaN that needs a guard.
template <>
struct NormWriters<neon::BFloatFormat> {
  using OfImages = neon::RoundedBFloatFormat<false>;
  using OfRows = neon::QuickBFloatFormat;
};
#endif

// What a variant adds to the float arithmetic. A widener for rows may take its lanes in any order.
template <Variant V>
struct Extensions {
  using HalfMath = void;
  using Widener = void;
  using RowWidener = void;
};
#if ARMLET_HAS_FP16
template <>
struct Extensions<Variant::neon_fp16> : Extensions<Variant::neon> {
  using HalfMath = fp16::HalfMath;
};

struct FmlalWidener {
  static constexpr uint16_t kMinusOne = 0xBC00;
  static ARMLET_INLINE void multiply_add(f32x4& sum, u16x8 a, u16x8 b, Index which) {
    if (which == kUpper) return fp16::fmlal<kUpper>(sum, a, b);
    fp16::fmlal<kLower>(sum, a, b);
  }
};
template <>
struct Extensions<Variant::neon_fhm> : Extensions<Variant::neon_fp16> {
  using Widener = FmlalWidener;
  using RowWidener = FmlalWidener;
};
#endif
#if ARMLET_HAS_BF16
struct BfmlalWidener {
  static constexpr uint16_t kMinusOne = 0xBF80;
  static ARMLET_INLINE void multiply_add(f32x4& sum, u16x8 a, u16x8 b, Index which) {
    if (which == kUpper) return bf16::bfmlal_odd(sum, a, b);
    bf16::bfmlal_even(sum, a, b);
  }
};
template <>
struct Extensions<Variant::bf16_bfdot> : Extensions<Variant::neon> {
  using RowWidener = BfmlalWidener;
};
template <>
struct Extensions<Variant::bf16_bfmmla> : Extensions<Variant::bf16_bfdot> {};
#endif

// What the two recipes share.
template <class T, Variant V>
struct NormParts {
  using Isa = typename Parts<T, V>::Isa;
  using Reader = typename Parts<T, V>::Reader;
  using Writers = NormWriters<typename Parts<T, V>::Writer>;
  using Halves = HalfArithmetic<typename Extensions<V>::HalfMath, Reader>;
  using ImageSums = SumParts<Isa, Reader, Shifts::subtracted, false, typename Extensions<V>::Widener>;
  template <Shifts Kind, bool Keeps>
  using RowSums =
      SumParts<Isa, Reader, Kind, Keeps, std::conditional_t<Keeps, void, typename Extensions<V>::RowWidener>>;

  static constexpr bool kIsHalf = std::is_same_v<T, Half>;
  static constexpr bool kHasHalves = !std::is_void_v<typename Extensions<V>::HalfMath>;
  static constexpr Sample kSample = Isa::template kernel<Sampler<Isa, Reader>>;
  template <class Kind>
  static constexpr Settle kSettle = Isa::template kernel<Settler<Isa, Kind>>;

  static constexpr Widen widen() {
    if constexpr (!std::is_same_v<T, float>) {
      return Isa::template kernel<ConvertArray<typename Parts<T, V>::Exact, FloatFormat, Isa::kCompact>>;
    }
    return nullptr;
  }
};

template <>
struct Recipe<ImageNormKernels> {
  template <class T, Variant V>
  static constexpr ImageNormKernels make() {
    using Own = NormParts<T, V>;
    using Isa = typename Own::Isa;
    using Reader = typename Own::Reader;
    using Writer = typename Own::Writers::OfImages;
    using Sums = typename Own::ImageSums;
    ImageNormKernels kernels{};
    kernels.sample = Own::kSample;
    kernels.measure_along = Isa::template kernel<MeasureAlong<Sums>>;
    kernels.measure_down = Isa::template kernel<MeasureDown<Sums>>;
    kernels.add_floats = Isa::template kernel<Adder<Isa, FloatFormat>>;
    kernels.staged = writer<Own, FloatArithmetic<Isa, Reader, FloatFormat>, CentredCoefficients>();
    kernels.finish = finish_kernel<T, V>();
    kernels.widen = Own::widen();
    if constexpr (std::is_same_v<T, float>) {
      kernels.direct = kernels.staged;
    } else if constexpr (Own::kHasHalves) {
      kernels.direct = writer<Own, typename Own::Halves, HalfCoefficients<Reader>>();
    } else {
      kernels.direct = writer<Own, FloatArithmetic<Isa, Reader, Writer, Terms::offset>, DirectCoefficients<T>>();
    }
#if ARMLET_HAS_NEON
    if constexpr (std::is_same_v<Reader, neon::HalfFormat>) {
      kernels.measure_sparse = Isa::template kernel<Sparse<MeasureSparse<Isa>>>;
      if constexpr (!Own::kHasHalves) kernels.direct.sparse = Isa::template kernel<Sparse<WriteSparse<Isa>>>;
    }
#endif
    return kernels;
  }

 private:
  template <class Own, class Arithmetic, class Kind>
  static constexpr ImageWriter writer() {
    return {type_of<typename Arithmetic::Coefficient>, Own::template kSettle<Kind>,
            Own::Isa::template kernel<WriteAlong<Arithmetic>>, Own::Isa::template kernel<WriteDown<Arithmetic>>,
            nullptr};
  }
};

template <>
struct Recipe<RowNormKernels> {
  template <class T, Variant V>
  static constexpr RowNormKernels make() {
    using Own = NormParts<T, V>;
    using Isa = typename Own::Isa;
    using Source = std::conditional_t<Own::kIsHalf, FloatFormat, typename Own::Reader>;
    constexpr bool kIsFloat = std::is_same_v<T, float>;
    using Direct =
        FloatArithmetic<Isa, Source, typename Own::Writers::OfRows, kIsFloat ? Terms::both : Terms::correction>;
    RowNormKernels kernels{};
    kernels.sample = Own::kSample;
    kernels.staged = writer<Own, FloatArithmetic<Isa, Source, FloatFormat>, CentredCoefficients, Own::kIsHalf>();
    kernels.direct =
        writer<Own, Direct, std::conditional_t<kIsFloat, CentredCoefficients, DirectCoefficients<T>>, Own::kIsHalf>();
    kernels.direct.scale = Isa::template kernel<WriteEachRow<Direct, ScaleFormula>>;
    if constexpr (Own::kHasHalves) {
      kernels.halves = writer<Own, typename Own::Halves, HalfCoefficients<typename Own::Reader>, false>();
      kernels.halves.scale = Isa::template kernel<WriteEachRow<typename Own::Halves, ScaleFormula>>;
    }
    kernels.add = Isa::template kernel<Adder<Isa, typename Parts<T, V>::Writer>>;
    kernels.finish = finish_kernel<T, V>();
    kernels.widen = Own::widen();
    return kernels;
  }

 private:
  template <class Own, Shifts Kind, bool Keeps>
  static constexpr Measure kMeasure =
      Own::Isa::template kernel<MeasureAlong<typename Own::template RowSums<Kind, Keeps>>>;

  template <class Own, class Arithmetic, class Kind, bool Keeps>
  static constexpr RowWriter writer() {
    return {type_of<typename Arithmetic::Coefficient>,
            Keeps,
            kMeasure<Own, Shifts::subtracted, Keeps>,
            kMeasure<Own, Shifts::none, Keeps>,
            Own::template kSettle<Kind>,
            Own::Isa::template kernel<WriteEachRow<Arithmetic, LayerFormula>>,
            nullptr};
  }
};

ARMLET_END_DETAIL
