// The loop over K for dot products.
//
// It multiplies a chunk of each row of a by a chunk of each column of b, lane by lane. Both are read where they are, so
// nothing is packed. The price is a register for each element of c, and a sum across its lanes at the end.
#pragma once

#include "feed.hpp"
#include "tile_state.hpp"

ARMLET_BEGIN_DETAIL

// How far ahead of the loads a prefetch runs: beyond all the tile's columns where they are adjacent, or down each one.
inline constexpr Index kPrefetchDots = 32 * kCacheLine;
inline constexpr Index kPrefetchColumn = 6 * kCacheLine;

// InOrderOps loads b for an in-order core.
template <class Ops, int Rows, int Vectors, class InOrderOps = Ops>
struct DotLoop : TileState<Ops, Rows, Vectors> {
  using State = TileState<Ops, Rows, Vectors>;
  using State::kChunk, State::kWidth, State::a_at, State::b_at, State::sums;

  // Sets the sums to those of the next `depth` values of K, which are at least a chunk.
  ARMLET_INLINE void multiply(const BlockJob& job, Index depth) {
    this->clear_sums();
    if (!std::is_same_v<InOrderOps, Ops> && job.in_order) multiply_most<InOrderOps>(job, depth);
    multiply_most<Ops>(job, depth);
    // A last chunk that is short starts early, among values that are already summed.
    ARMLET_ROLLED for (Index back = kChunk; depth > 0; depth -= kChunk) {
      const Index fresh = smaller(depth, kChunk);
      move(fresh - back);
      multiply_chunks<1, Ops>(fresh);
      back = 0;
    }
  }

  // The feed calls these two, to load a turn's vector and to move on from it.
  template <class Loader>
  [[nodiscard]] ARMLET_INLINE auto load_b(Index turn) const {
    return Loader::load_b(b_at[turn % kWidth], turn / kWidth * kBytesPerChunk, 0);
  }
  ARMLET_INLINE void pass_b(Index /*turn*/) const {}

 private:
  static constexpr Index kBytesPerChunk = kChunk * kBytes<typename Ops::B>;

  // Several chunks share the cost of the loop and the prefetches.
  template <class Loader>
  ARMLET_INLINE void multiply_most(const BlockJob& job, Index& depth) {
    constexpr Index kChunks = Rows == 1 || Vectors > 1 || kBytesPerChunk < kVectorBytes ? 4 : 2;
    ARMLET_ROLLED for (; depth >= kChunks * kChunk; depth -= kChunks * kChunk) {
      multiply_chunks<kChunks, Loader>();
      move(kChunks * kChunk);
      prefetch_b(job.setup.columns);
    }
  }

  template <Index Chunks, class Loader>
  ARMLET_INLINE void multiply_chunks(Index fresh = kChunk) {
    constexpr Index kSpare = kVectorRegisters - (kWidth + 1) * Rows - 1;
    constexpr bool kMasks = Chunks == 1;  // both sides, to avoid 0 * infinity
    Feed<Loader, Chunks * kWidth, Rows, kSpare, Chunks % 2 == 0 ? kWidth : 0> feed;
    load_a(0);
    feed.start(*this);
    if constexpr (kMasks) {
      ARMLET_UNROLLED_FOR (row, Rows) a_[row] = keep_last<typename Ops::A>(a_[row], fresh);
    }
    take_turns<kMasks>(feed, fresh, UpTo<Chunks * kWidth>{});
  }

  // Clang fails to unroll this as a loop.
  template <bool Masks, class Feeder, int... Turns>
  ARMLET_INLINE void take_turns(Feeder& feed, Index fresh, Sequence<Turns...> /*turns*/) {
    (take_turn<Masks>(feed, Turns, fresh), ...);
  }

  template <bool Masks, class Feeder>
  ARMLET_INLINE void take_turn(Feeder& feed, Index turn, Index fresh) {
    if (turn > 0 && turn % kWidth == 0) load_a(turn / kWidth);
    auto b = feed.take(*this, turn, 0);
    if constexpr (Masks) b = keep_last<typename Ops::A>(b, fresh);
    ARMLET_UNROLLED_FOR (row, Rows) Ops::template multiply_add<0>(sums[row][turn % kWidth], b, a_[row]);
  }

  ARMLET_INLINE void load_a(Index chunk) {
    ARMLET_UNROLLED_FOR (row, Rows) {
      a_[row] = load<typename Ops::AVector>(a_at[row] + chunk * kChunk);
      hold(a_[row]);
    }
  }

  ARMLET_INLINE void move(Index count) {
    ARMLET_UNROLLED_FOR (row, Rows) a_at[row] = opaque(a_at[row] + count);
    ARMLET_UNROLLED_FOR (column, kWidth) b_at[column] = opaque(b_at[column] + count);
  }

  ARMLET_INLINE void prefetch_b(Columns columns) const {
    if (ARMLET_LIKELY(columns == Columns::adjacent)) {
      ARMLET_UNROLLED_FOR (column, kWidth) prefetch<kPrefetchDots>(b_at[column]);
    } else if (Vectors == 1 && columns == Columns::deep) {
      ARMLET_UNROLLED_FOR (column, kWidth) prefetch<kPrefetchColumn>(b_at[column]);
    } else {
      ARMLET_UNROLLED_FOR (column, kWidth) prefetch<0>(b_at[column], 2 * kWidth * this->b_stride);
    }
  }

  typename Ops::AVector a_[size_t{Rows}];
};

ARMLET_END_DETAIL
