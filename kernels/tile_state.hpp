// A tile's sums, and its place in a and b, which the loops over K share. Part of algorithms.hpp.

template <class Ops, int Rows, int Vectors>
struct TileState {
  using A = typename Ops::A;
  using B = typename Ops::B;
  using AVector = typename Ops::AVector;
  using BVector = decltype(Ops::load_b(nullptr, 0, 0));
  static constexpr Index kHeight = divide_up(Rows, Ops::kRowsPerA), kWidth = Vectors * Ops::kSumsPerVector;
  static constexpr Index kChunk = kLanes<AVector, A> / Ops::kRowsPerA;  // K values in a register of a
  static constexpr Index kStreams = Ops::kDots ? kWidth : 1;

  using Starts = typename Ops::Sum[size_t{kWidth}];

  typename Ops::Sum sums[size_t{kHeight}][size_t{kWidth}];
  const A* a_at[size_t{Rows}];
  const B* b_at[size_t{kStreams}];
  Index b_stride, b_last;  // in bytes; b_last is the offset of the last vector

  // With `reloads`, every other row has loads of its own, which shares the work between load ports and vector pipes.
  ARMLET_INLINE void start(Starts& starts, bool reloads = true) {
    ARMLET_UNROLLED_FOR (r, kHeight) {
      if (r == 0 || (reloads && r % 2 == 0)) reloaded(starts);
      ARMLET_UNROLLED_FOR (s, kWidth) sums[r][s] = starts[s];
    }
  }
};
