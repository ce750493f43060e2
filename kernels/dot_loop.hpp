// Dot products: each step multiplies a chunk of each row of a by a chunk of each column of b, lane by lane.
// Part of algorithms.hpp.

// How far ahead of the loads a prefetch runs: beyond all the tile's columns where they are adjacent, or down each one.
inline constexpr Index kPrefetchDots = 32 * kCacheLine, kPrefetchColumn = 6 * kCacheLine;

// InOrderOps loads b for an in-order core.
template <class Ops, int Rows, int Vectors, class InOrderOps = Ops>
struct DotLoop : TileState<Ops, Rows, Vectors> {
  using State = TileState<Ops, Rows, Vectors>;
  using State::kChunk, State::kWidth, State::a_at, State::b_at, State::sums;

  typename Ops::AVector a[size_t{Rows}];

  template <class Loader>
  [[nodiscard]] ARMLET_INLINE auto load_b(Index turn) const {
    return Loader::load_b(b_at[turn % kWidth], turn / kWidth * kBytes<typename State::BVector>, 0);
  }
  ARMLET_INLINE void pass_b(Index /*turn*/) const {}

  ARMLET_INLINE void load_a(Index chunk) {
    ARMLET_UNROLLED_FOR (row, Rows) a[row] = load<typename Ops::AVector>(a_at[row] + chunk * kChunk), hold(a[row]);
  }

  ARMLET_INLINE void move(Index count) {
    ARMLET_UNROLLED_FOR (row, Rows) a_at[row] = opaque(a_at[row] + count);
    ARMLET_UNROLLED_FOR (column, kWidth) b_at[column] = opaque(b_at[column] + count);
  }

  // A chunk that has only some `fresh` values starts among those that are already summed. Masking them on both sides
  // avoids 0 * infinity.
  template <Index Chunks, class Loader>
  ARMLET_INLINE void multiply_chunks(Index fresh = kChunk) {
    constexpr Index kSpare = kVectorRegisters - (kWidth + 1) * Rows - 1;
    Feed<Loader, Chunks * kWidth, Rows, kSpare, Chunks % 2 == 0 ? kWidth : 0> feed;
    load_a(0), feed.start(*this);
    ARMLET_UNROLLED_FOR (row, (Chunks == 1 ? Rows : 0)) a[row] = keep_last<typename Ops::A>(a[row], fresh);
    take_turns(feed, Chunks == 1, fresh, UpTo<Chunks * kWidth>{});
  }
  // Clang fails to unroll this as a loop.
  template <class Feeder, int... Turns>
  ARMLET_INLINE void take_turns(Feeder& feed, bool masks, Index fresh, Sequence<Turns...> /*turns*/) {
    (take_turn(feed, Turns, masks, fresh), ...);
  }
  template <class Feeder>
  ARMLET_INLINE void take_turn(Feeder& feed, Index turn, bool masks, Index fresh) {
    if (turn > 0 && turn % kWidth == 0) load_a(turn / kWidth);
    auto b = feed.take(*this, turn, 0);
    if (masks) b = keep_last<typename Ops::A>(b, fresh);
    ARMLET_UNROLLED_FOR (row, Rows) Ops::template multiply_add<0>(sums[row][turn % kWidth], b, a[row]);
  }

  // Several chunks share the cost of the loop and the prefetches.
  template <class Loader>
  ARMLET_INLINE void multiply_most(const TileJob& job, Index& depth) {
    constexpr Index kChunks = Rows == 1 || Vectors > 1 || sizeof(typename State::BVector) == 8 ? 4 : 2;
    ARMLET_ROLLED for (; depth >= kChunks * kChunk; depth -= kChunks * kChunk) {
      multiply_chunks<kChunks, Loader>(), move(kChunks * kChunk);
      if (ARMLET_LIKELY(job.columns == Columns::adjacent)) {
        ARMLET_UNROLLED_FOR (column, kWidth) prefetch<kPrefetchDots>(b_at[column]);
      } else if (Vectors == 1 && job.columns == Columns::deep) {
        ARMLET_UNROLLED_FOR (column, kWidth) prefetch<kPrefetchColumn>(b_at[column]);
      } else {
        ARMLET_UNROLLED_FOR (column, kWidth) prefetch<0>(b_at[column], 2 * kWidth * job.b_stride);
      }
    }
  }

  ARMLET_INLINE void multiply(const TileJob& job, typename State::Starts& /*zeros*/, Index depth) {
    ARMLET_UNROLLED_FOR (row, Rows) {
      ARMLET_UNROLLED_FOR (column, kWidth) sums[row][column] = typename Ops::Sum{};
    }
    if (job.in_order && !std::is_same_v<InOrderOps, Ops>) multiply_most<InOrderOps>(job, depth);
    multiply_most<Ops>(job, depth);
    ARMLET_ROLLED for (Index ahead = -kChunk; depth > 0; depth -= kChunk, ahead = 0) {
      const Index fresh = smaller(depth, kChunk);
      move(ahead + fresh), multiply_chunks<1, Ops>(fresh);
    }
  }
};
