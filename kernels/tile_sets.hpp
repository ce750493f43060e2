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

  static ARMLET_INLINE BRegister load_b(const T* base, Index bytes, Index /*step*/) {
    return load<BRegister>(add_bytes(base, bytes));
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

// The tiles to compile: for each width in vectors, a digit for each height. Any other size is covered by several
// smaller tiles, which trades some speed on the edges for code size.
template <int One, int Two = 0, int Three = 0, int Four = 0>
struct Sizes {
  static constexpr int kHeights[kMaxTileVectors] = {One, Two, Three, Four};
  static constexpr bool has(int rows, int vectors) {
    int digits = kHeights[vectors - 1];
    while (digits > 0 && digits % 10 != rows) digits /= 10;
    return digits > 0;
  }
};

template <class Ops, int Rows, int Vectors, class InOrderOps = Ops>
using PlainLoop =
    std::conditional_t<Ops::kDots, DotLoop<Ops, Rows, Vectors, InOrderOps>, OuterLoop<Ops, Rows, Vectors, InOrderOps>>;

struct NoInOrderSchedule {
  template <class Ops, int Rows, int Vectors>
  using Loop = PlainLoop<Ops, Rows, Vectors>;
  static constexpr bool kSplitsLoads = false;
};

// Adds the tile of this size, if Sizes has it, and then each larger one.
template <class Ops, class Sizes, class InOrder, int Rows = 1, int Vectors = 1>
constexpr void add_tiles(TileSet& set) {
  if constexpr (Sizes::has(Rows, Vectors)) {
    using Loop = typename InOrder::template Loop<Ops, Rows, Vectors>;
    set.tiles[Vectors - 1][Rows - 1] = TileKernel<Ops, Rows, Vectors, Loop>::run;
    set.rows = Rows, set.cols = Vectors * Ops::kVectorCols;
    for (int wide = Vectors - 1; wide < kMaxTileVectors; ++wide) {
      set.vectors_within[wide] = Vectors;
      for (int tall = Rows - 1; tall < kMaxTileRows; ++tall) set.rows_within[wide][tall] = Rows;
    }
  }
  if constexpr (Rows < kMaxTileRows) add_tiles<Ops, Sizes, InOrder, Rows + 1, Vectors>(set);
  if constexpr (Rows == kMaxTileRows && Vectors < kMaxTileVectors) add_tiles<Ops, Sizes, InOrder, 1, Vectors + 1>(set);
}

template <class Ops, class Sizes, class InOrder>
constexpr TileSet make_tile_set() {
  TileSet set{};
  set.a = type_of<typename Ops::A>, set.b = type_of<typename Ops::B>;
  set.sums = Ops::kSums, set.narrow = type_of<typename Ops::Narrow::T>;
  set.pairs_rows = Ops::kRowsPerA == 2, set.unit = Ops::kUnit, set.dots = Ops::kDots;
  set.vector_shift = __builtin_ctz(Ops::kVectorCols);
  add_tiles<Ops, Sizes, InOrder>(set);
  return set;
}

template <class Ops, class Sizes, class InOrder = NoInOrderSchedule>
inline constexpr TileSet kTileSet = make_tile_set<Ops, Sizes, InOrder>();
