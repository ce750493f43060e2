// The kernels that an instruction set gets from float arithmetic alone: 16-bit data widens on its way in, and narrows
// on its way out. A variant with 16-bit arithmetic starts from these and replaces some. Part of algorithms.hpp.

// Beyond what tile_sets.hpp needs, Isa supplies the Sizes of its tiles and their InOrder schedule.
// ExactFormat may be slower than Format, but converts every bit pattern as the scalar conversion does.
// Reader widens as Format does, so that variants which differ only in narrowing share the kernels that only read.
template <class Isa, class Format, class ExactFormat = Format, class Reader = Format>
struct WideningRecipe {
  using T = typename Format::T;
  using Lanes = typename Isa::Lanes;

  template <bool CopiesAddends>
  static constexpr NormKernels::Writers writers() {
    using Write = WriteFloats<Isa, typename WithoutPayloads<Format>::Format, false, CopiesAddends>;
    return {sweep<T, Skip, Write>, sweep<T, MeasureFloats<Isa, Reader, false>, Write>};
  }

  static constexpr const TileSet& kFloats =
      kTileSet<WideningOps<Lanes, FloatFormat>, typename Isa::FloatSizes, typename Isa::InOrder>;

  // Widening is the tiles for float x T, which fix the layout of packed weights.
  template <class Widening = WideningOps<Lanes, Format>, class WideningSizes = typename Isa::WideningSizes>
  static constexpr GemmKernels gemm() {
    GemmKernels kernels{};
    kernels.set_from(kFloatByFloat, kFloats, kFloats,
                     kTileSet<WideningDotOps<Isa, FloatFormat>, typename Isa::DotSizes>);
    kernels.copies[kCopyFloats] = kernels.copies[kCopyT] = kernels.copies[kPack] =
        convert_matrix<FloatFormat, FloatFormat>;
    kernels.copies[kWiden] = kernels.copies[kUnpack] = convert_matrix<Reader, FloatFormat>;
    kernels.copies[kNarrow] = convert_matrix<FloatFormat, Format>;
    kernels.finish = Finisher<Isa>::run;
    if constexpr (sizeof(T) == 2) {
      constexpr const TileSet& kWideningDots = kTileSet<WideningDotOps<Isa, Reader>, typename Isa::DotSizes>;
      kernels.set_from(kFloatByT, kFloats, kTileSet<WideningOps<Lanes, Reader>, typename Isa::WideningSizes>,
                       kWideningDots);
      kernels.set_from(kFloatByT, kFloats, kTileSet<Widening, WideningSizes>, kWideningDots);
      kernels.copies[kCopyT] = Interleave<1>::run, kernels.copies[kPack] = Interleave<Widening::kUnit>::run;
      if constexpr (Widening::kUnit > 1) kernels.copies[kUnpack] = Unpack<Widening>::run;
    }
    return kernels;
  }

  static constexpr NormKernels norm() {
    // Loading an addend beats copying it only on an out-of-order AArch64 core. With 16-bit data the in-order cores
    // would gain too little to repay kernels of their own.
    [[maybe_unused]] constexpr bool kCopies = kVectorRegisters == 16, kCopiesInOrder = kCopies || sizeof(T) == 4;
    NormKernels kernels{};

    kernels.measure_shifted = sweep<T, MeasureFloats<Isa, Reader, true>, Skip>;
    kernels.write_shifted = sweep<T, Skip, WriteFloats<Isa, Format, true>>;
    if constexpr (!kCompact) {
      kernels.measure = sweep<T, MeasureFloats<Isa, Reader, false>, Skip>;
      kernels.writers[0] = writers<kCopies>(), kernels.writers[1] = writers<kCopiesInOrder>();
    }
    kernels.add_rows = add_rows, kernels.statistics = statistics, kernels.scaling = scaling<T>;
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
