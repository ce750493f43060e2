// The loop over K that feeds a tile of sums, in its two schedules. Both add in the same order. Part of algorithms.hpp.

// How far ahead of the loads a prefetch runs: b streams from memory, while the rows of a are mostly in the L2 cache.
inline constexpr Index kPrefetchB = 12 * kCacheLine, kPrefetchA = 2 * kCacheLine;

// A tile's registers, and its place in a and b.
template <class Ops, int Rows, int Vectors>
struct Accumulator {
  using A = typename Ops::A;
  using B = typename Ops::B;
  using AVector = typename Ops::AVector;
  static constexpr Index kHeight = divide_up(Rows, Ops::kRowsPerA), kWidth = Vectors * Ops::kSumsPerVector;
  static constexpr Index kChunk = kLanes<AVector, A> / Ops::kRowsPerA;  // K values in a register of a
  static constexpr Index kSteps = kChunk / Ops::kStep, kStepsPerUnit = Ops::kUnit / Ops::kStep;
  static constexpr Index kStreams = Ops::kDots ? kWidth : 1;

  typename Ops::Sum sums[size_t{kHeight}][size_t{kWidth}];
  AVector a[size_t{kHeight}];
  const A* a_at[size_t{kHeight}];
  const B* b_at[size_t{kStreams}];
  Index b_stride, b_last;  // b_last is the offset of the last vector

  [[nodiscard]] ARMLET_INLINE const B* b_address(Index column) const {
    if constexpr (Ops::kDots) return b_at[column];
    constexpr Index kPerVector = Ops::kVectorCols * Ops::kUnit;
    const Index vector = column / Ops::kSumsPerVector, part = column % Ops::kSumsPerVector;
    const bool moves = Vectors > 1 && vector == Vectors - 1;
    return b_at[0] + (moves ? b_last : vector * kPerVector) + part * (kPerVector / Ops::kSumsPerVector);
  }

  // Prefetches once for each cache line that the units of a packed panel cover.
  ARMLET_INLINE void prefetch_b(Index unit) const {
    constexpr Index kUnitBytes = (Ops::kDots ? 1 : Vectors * Ops::kVectorCols) * Ops::kUnit * kBytes<B>;
    if (unit % larger(1, kCacheLine / kUnitBytes) != 0) return;
    ARMLET_UNROLLED_FOR (stream, kStreams) prefetch<kPrefetchB>(b_at[stream]);
  }

  template <int Step, int End>
  ARMLET_INLINE void multiply_steps() {
    ARMLET_UNROLLED_FOR (column, kWidth) {
      const auto b = Ops::template load_b<Step % kStepsPerUnit>(b_address(column));
      ARMLET_UNROLLED_FOR (row, kHeight) Ops::template multiply_add<Step>(sums[row][column], b, a[row]);
    }
    if constexpr ((Step + 1) % kStepsPerUnit == 0) {
      prefetch_b(Step / kStepsPerUnit);
      ARMLET_UNROLLED_FOR (stream, kStreams) b_at[stream] += Ops::kDots ? kChunk : b_stride;
    }
    if constexpr (Step + 1 < End) multiply_steps<Step + 1, End>();
  }

  ARMLET_INLINE void multiply_chunks(Index chunks) {
    for (; chunks > 0; --chunks) {
      ARMLET_UNROLLED_FOR (row, kHeight) a[row] = load<AVector>(a_at[row]), a_at[row] += kLanes<AVector, A>;
      multiply_steps<0, kSteps>();
    }
  }

  // The last K values, fewer than a chunk. No load goes beyond the end of a row.
  ARMLET_INLINE void multiply_rest(Index rest) {
    if constexpr (Ops::kDots) {
      if (rest == 0) return;
      // The last chunk moves back over values that are already summed. Masking both sides avoids 0 * infinity.
      ARMLET_UNROLLED_FOR (row, kHeight) a[row] = keep_last<A>(load<AVector>(a_at[row] + rest - kChunk), rest);
      ARMLET_UNROLLED_FOR (column, kWidth) {
        const auto b = Ops::template load_b<0>(b_at[column] + rest - kChunk);
        const auto kept = keep_last<A>(b, rest);
        ARMLET_UNROLLED_FOR (row, kHeight) Ops::template multiply_add<0>(sums[row][column], kept, a[row]);
      }
    } else if constexpr (Ops::kRowsPerA == 1) {
      for (; rest > 0; rest -= Ops::kUnit) {
        const Index count = Ops::kUnit == 1 ? 1 : smaller(rest, Ops::kUnit);
        ARMLET_UNROLLED_FOR (row, kHeight) a[row] = load_first<AVector>(a_at[row], count), a_at[row] += count;
        multiply_steps<0, kStepsPerUnit>();
      }
    }
  }
};

// The schedule for out-of-order cores, which find a good order by themselves.
struct AnyOrder {
  static constexpr bool kInOrder = false;
  template <class Tile>
  static ARMLET_INLINE void multiply_chunks(Tile& tile, Index chunks) {
    tile.multiply_chunks(chunks);
  }
};
