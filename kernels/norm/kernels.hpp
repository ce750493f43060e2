// The recipes for the norms. Those of images and those of rows are apart, so a program holds only the kind it calls.
#pragma once

#include "../isa/variants.hpp"
#include "../simd/convert.hpp"
#include "add.hpp"
#include "measure.hpp"
#include "sample.hpp"
#include "settle.hpp"
#include "write.hpp"
#include "write_rows.hpp"

ARMLET_BEGIN_DETAIL

// What the two recipes share.
template <class T, Variant V>
struct NormParts {
  using Isa = typename Parts<T, V>::Isa;
  using Reader = typename Parts<T, V>::Reader;
  using Writer = typename Parts<T, V>::Writer;

  static constexpr Sample kSample = Isa::template kernel<Sampler<Isa, Reader>>;
  static constexpr Settle kSettleFloats = Isa::template kernel<Settler<Isa, FloatCoefficients>>;

  static constexpr Widen widen() {
    if constexpr (std::is_same_v<T, float>) return nullptr;
    if constexpr (!std::is_same_v<T, float>) {
      return Isa::template kernel<ConvertArray<typename Parts<T, V>::Exact, FloatFormat, Isa::kCompact>>;
    }
  }
};

// A channel whose coefficients are not finite is hard, so the writers of images meet no NaN that needs a guard.
template <class Writer>
struct Unguarded {
  using Format = Writer;
};
#if ARMLET_HAS_NEON
template <>
struct Unguarded<neon::BFloatFormat> {
  using Format = neon::RoundedBFloatFormat<false>;
};
#endif

template <>
struct Recipe<ImageNormKernels> {
  template <class T, Variant V>
  static constexpr ImageNormKernels make() {
    using Own = NormParts<T, V>;
    using Isa = typename Own::Isa;
    using Reader = typename Own::Reader;
    constexpr Index kVectorsOfWidestBlock = 2;
    return {Own::kSample,
            Isa::template kernel<MeasureAlong<Isa, Reader, kVectorsOfWidestBlock>>,
            Isa::template kernel<MeasureDown<Isa, Reader>>,
            Isa::template kernel<Adder<Isa, FloatFormat>>,
            direct_writer<T, V>(),
            writer<Isa, FloatArithmetic<Isa, Reader, FloatFormat>>(Own::kSettleFloats),
            finish_kernel<T, V>(),
            Own::widen()};
  }

 private:
  template <class Isa, class Arithmetic>
  static constexpr ImageWriter writer(Settle settle) {
    return {type_of<typename Arithmetic::Coefficient>, settle, Isa::template kernel<WriteAlong<Arithmetic>>,
            Isa::template kernel<WriteDown<Arithmetic>>};
  }

  template <class T, Variant V>
  static constexpr ImageWriter direct_writer() {
    using Own = NormParts<T, V>;
    using Isa = typename Own::Isa;
    using Reader = typename Own::Reader;
#if ARMLET_HAS_FP16
    if constexpr (V == Variant::neon_fp16 || V == Variant::neon_fhm) {
      return writer<Isa, HalfArithmetic<fp16::HalfMath, Reader>>(
          Isa::template kernel<Settler<Isa, HalfCoefficients<Reader>>>);
    } else
#endif
    {
      return writer<Isa, FloatArithmetic<Isa, Reader, typename Unguarded<typename Own::Writer>::Format>>(
          Own::kSettleFloats);
    }
  }
};

template <>
struct Recipe<RowNormKernels> {
  template <class T, Variant V>
  static constexpr RowNormKernels make() {
    using Own = NormParts<T, V>;
    using Isa = typename Own::Isa;
    return {Own::kSample,
            Own::kSettleFloats,
            passes<T, V, Deviations::shifted>(),
            passes<T, V, Deviations::unshifted>(),
            Isa::template kernel<Adder<Isa, typename Own::Writer>>,
            finish_kernel<T, V>(),
            Own::widen()};
  }

 private:
  template <class T, Variant V, Deviations Kind>
  static constexpr RowPasses passes() {
    using Own = NormParts<T, V>;
    using Isa = typename Own::Isa;
    constexpr bool kCentres = Kind == Deviations::shifted;
    constexpr bool kKeeps = kCentres || !std::is_same_v<T, float>;
    return {Isa::template kernel<MeasureAlong<Isa, typename Own::Reader, 1, Kind, kKeeps>>, kKeeps,
            Isa::template kernel<WriteEachRow<Isa, typename Own::Writer, kCentres>>,
            Isa::template kernel<WriteEachRow<Isa, FloatFormat, kCentres>>};
  }
};

ARMLET_END_DETAIL
