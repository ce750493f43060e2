// The tile arithmetic that every variant has, and the table of sizes that makes a TileSet. Part of algorithms.hpp.
//
// Isa supplies multiply_add(sum, a, b), multiply_add_lane<Lane>(sum, b, a), and LaneVector, the register of floats
// from which it best takes a lane.

// Operands of one type that are multiplied as they are in memory.
template <class T, class ARegister, class BRegister>
struct Operands {
  using A = T;
  using B = T;
  using AVector = ARegister;

  template <int Step>
  static ARMLET_INLINE BRegister load_b(const T* from) {
    return load<BRegister>(from);
  }
  static ARMLET_INLINE BRegister widen_b(BRegister b) { return b; }
};

// float x Format, widening b in registers.
template <class Format, class ARegister>
struct WidenedOperands : Operands<typename Format::T, ARegister, Four<typename Format::T>> {
  using A = float;
  static ARMLET_INLINE f32x4 widen_b(Four<typename Format::T> b) { return Format::widen(b); }
};

template <class Isa, class Format>
struct WideningOps : FloatSums<Format>, WidenedOperands<Format, typename Isa::LaneVector> {
  template <int Step, class V>
  static ARMLET_INLINE void multiply_add(f32x4& sum, f32x4 b, V a) {
    Isa::template multiply_add_lane<Step>(sum, b, a);
  }
};

template <class Isa, class Format>
struct WideningDotOps : DotSums<Format>, WidenedOperands<Format, f32x4> {
  template <int Step>
  static ARMLET_INLINE void multiply_add(f32x4& sum, f32x4 b, f32x4 a) {
    Isa::multiply_add(sum, b, a);
  }
};

// Sizes lists the tiles to compile: Sizes::kRows[vectors - 1] has a digit for each height at that width.
// Any other size is covered by several smaller tiles, which trades some speed on edges for code size.
constexpr bool has_digit(int digits, int digit) {
  return digits > 0 && (digits % 10 == digit || has_digit(digits / 10, digit));
}

template <class Ops, class Sizes, class InOrder, int Rows, int Vectors>
constexpr Tile largest_tile_within() {
  constexpr int kHeights = Sizes::kRows[Vectors - 1];
  if constexpr (kHeights == 0) {
    return largest_tile_within<Ops, Sizes, InOrder, Rows, Vectors - 1>();
  } else if constexpr (!has_digit(kHeights, Rows)) {
    return largest_tile_within<Ops, Sizes, InOrder, Rows - 1, Vectors>();
  } else {
    using Loop = std::conditional_t<Ops::kDots, DotLoop<Ops, Rows, Vectors>, OuterLoop<Ops, Rows, Vectors>>;
    using InOrderLoop =
        std::conditional_t<InOrder::suits(Rows, Vectors), typename InOrder::template Loop<Ops, Rows, Vectors>, Loop>;
    return {{TileKernel<Ops, Rows, Vectors, Loop>::run, TileKernel<Ops, Rows, Vectors, InOrderLoop>::run},
            Rows,
            Vectors * Ops::kVectorCols};
  }
}

struct NoInOrderSchedule {
  template <class Ops, int Rows, int Vectors>
  using Loop = void;
  static constexpr bool suits(int /*rows*/, int /*vectors*/) { return false; }
};

template <class Ops, class Sizes, class InOrder, int... Cells>
constexpr TileSet make_tile_set(std::integer_sequence<int, Cells...> /*cells*/) {
  constexpr Tile kLargest = largest_tile_within<Ops, Sizes, InOrder, kMaxTileRows, kMaxTileVectors>();
  TileSet set{};
  set.a = type_of<typename Ops::A>, set.b = type_of<typename Ops::B>;
  set.sums = Ops::kSums, set.narrow = type_of<typename Ops::Narrow::T>;
  set.a_rows = Ops::kRowsPerA, set.unit = Ops::kUnit, set.dots = Ops::kDots;
  set.vector_shift = __builtin_ctz(Ops::kVectorCols), set.rows = kLargest.rows, set.cols = kLargest.cols;
  ((set.within[Cells / kMaxTileVectors][Cells % kMaxTileVectors] =
        largest_tile_within<Ops, Sizes, InOrder, Cells / kMaxTileVectors + 1, Cells % kMaxTileVectors + 1>()),
   ...);
  return set;
}

template <class Ops, class Sizes, class InOrder = NoInOrderSchedule>
inline constexpr TileSet kTileSet =
    make_tile_set<Ops, Sizes, InOrder>(std::make_integer_sequence<int, kMaxTileRows * kMaxTileVectors>{});
