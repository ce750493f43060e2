// The kernels that an instruction set gets from float arithmetic alone: 16-bit data widens on its way in, and narrows
// on its way out. A variant with 16-bit arithmetic starts from these and replaces some. Part of algorithms.hpp.

// Beyond what tile_sets.hpp needs, Isa supplies the Sizes of its tiles and their InOrder schedule.
// ExactFormat may be slower than Format, but converts every bit pattern as the scalar conversion does.
// Reader widens as Format does, so that variants which differ only in narrowing share the kernels that only read.
template <class Isa, class Format, class ExactFormat = Format, class Reader = Format>
struct WideningRecipe {
  using T = typename Format::T;

  static constexpr GemmKernels gemm() {
    using Lanes = typename Isa::Lanes;
    constexpr auto& kFloats =
        kTileSet<WideningOps<Lanes, FloatFormat>, typename Isa::FloatSizes, typename Isa::InOrder>;
    GemmKernels kernels{};
    kernels.set_from(kFloatByFloat, kFloats, kFloats, kFloats);
    if constexpr (!kCompact) {
      kernels.set_from(kFloatByFloat, kFloats, kFloats,
                       kTileSet<WideningDotOps<Isa, FloatFormat>, typename Isa::FloatDotSizes, typename Isa::InOrder>);
    }
    kernels.copies[kCopyFloats] = kernels.copies[kCopyT] = kernels.copies[kPack] =
        convert_matrix<FloatFormat, FloatFormat>;
    kernels.copies[kWiden] = kernels.copies[kUnpack] = convert_matrix<Reader, FloatFormat>;
    kernels.copies[kNarrow] = convert_matrix<FloatFormat, Format>;
    kernels.finish = Finisher<Isa>::run;
    if constexpr (sizeof(T) == 2) kernels.copies[kCopyT] = kernels.copies[kPack] = Interleave<1>::run;
    if constexpr (sizeof(T) == 2 && !kCompact) {
      constexpr auto& kWideningDots = kTileSet<WideningDotOps<Isa, Reader>, typename Isa::DotSizes>;
      kernels.set_from(kFloatByT, kFloats, kFloats, kWideningDots);
      // A scalar conversion is too slow to repeat for each tile.
      if constexpr (!std::is_same_v<Format, ScalarHalfFormat>) {
        kernels.set_from(kFloatByT, kFloats, kTileSet<WideningOps<Lanes, Reader>, typename Isa::WideningSizes>,
                         kWideningDots);
      }
    }
    return kernels;
  }

  static constexpr NormKernels norm() {
    using InOrder = typename Isa::InOrder;
    NormKernels kernels{{}, add_rows, statistics, scaling<T>, nullptr};
    kernels.sweeps[kMeasureShifted] = sweep<T, MeasureFloats<Isa, Reader, true>, Skip, InOrder>;
    kernels.sweeps[kWriteShifted] = sweep<T, Skip, WriteFloats<Isa, Format, true>, InOrder>;
    if constexpr (!kCompact) {
      using Measure = MeasureFloats<Isa, Reader, false>;
      using Writer = typename Shortcuts<Format>::WithoutPayloads;
      kernels.sweeps[kMeasure] = sweep<T, Measure, Skip, InOrder>;
      kernels.sweeps[kWrite] = sweep<T, Skip, WriteFloats<Isa, Writer, false>, InOrder>;
      kernels.sweeps[kWriteAndMeasure] = sweep<T, Measure, WriteFloats<Isa, Writer, false, 2>, InOrder>;
      using Lower = typename Shortcuts<Format>::LowerHalf;
      if constexpr (!std::is_void_v<Lower>) {
        kernels.sweeps[kMeasureLower] = sweep<typename Lower::T, MeasureFloats<Isa, Lower, false>, Skip>;
        kernels.sweeps[kWriteLower] = sweep<typename Lower::T, Skip, WriteFloats<Isa, Lower, false, 1>>;
      }
    }
    return kernels;
  }

  static constexpr ConvertKernels convert() {
    return {convert_array<ExactFormat, FloatFormat>, convert_array<FloatFormat, ExactFormat>};
  }
};

// Picks a Format by its element type.
template <class T, class HalfFormat, class BFloatFormat>
using FormatOf = std::conditional_t<std::is_same_v<T, float>, FloatFormat,
                                    std::conditional_t<std::is_same_v<T, Half>, HalfFormat, BFloatFormat>>;
