// The loop over K for outer products.
//
// It loads a chunk of each row of a, one register each. Then, for each step of the chunk, it loads a row of the panel
// of b and multiplies that by one lane from each row. So a load of b serves every row, and a needs no packing.
#pragma once

#include "feed.hpp"
#include "tile_state.hpp"

ARMLET_BEGIN_DETAIL

// How far ahead of the loads a prefetch runs: in b, and in a row of a.
inline constexpr Index kPrefetchB = 12 * kCacheLine;
inline constexpr Index kPrefetchA = 2 * kCacheLine;
// Short rows of a are mostly adjacent, so this far on lie those of a later tile. AArch32's prefetch reaches no further.
inline constexpr Index kPrefetchNextRows = (kIsAArch32 ? 63 : 120) * kCacheLine;

// InOrderOps loads b for an in-order core.
template <class Ops, int Rows, int Vectors, class InOrderOps = Ops>
struct OuterLoop : TileState<Ops, Rows, Vectors> {
  using State = TileState<Ops, Rows, Vectors>;
  using State::kChunk, State::kHeight, State::kWidth, State::a_at, State::b_at, State::sums;

  // Sets the sums to those of the next `depth` values of K.
  ARMLET_INLINE void multiply(const BlockJob& job, Index depth) {
    this->clear_sums_by_loads();
    if constexpr (Ops::kRowsPerA == 2) {
      if (job.setup.a_in_pairs) return multiply_pairs(depth);
    }
    multiply_rows(job, depth);
  }

  ARMLET_INLINE void multiply_rows(const BlockJob& job, Index depth) {
    // On AArch32 the sums fill the registers, and clang spills them if the loop has a branch.
    const bool streams = kMayStream && (kIsAArch32 || job.setup.streams_a);
    if (!std::is_same_v<InOrderOps, Ops> && job.in_order) multiply_chunks<InOrderOps>(depth, streams);
    multiply_chunks<Ops>(depth, streams);
    ARMLET_ROLLED for (; depth > 0; depth -= Ops::kUnit) {
      load_a(Ops::kUnit == 1 ? 1 : smaller(depth, Ops::kUnit));
      multiply_steps(UpTo<kStepsPerUnit>{});
    }
  }

  // The feed calls these two, to load a turn's vector and to move on from it.
  template <class Loader>
  [[nodiscard]] ARMLET_INLINE auto load_b(Index turn) const {
    return Loader::load_b(b_at[0], b_offset(turn % kWidth), turn / kWidth % kStepsPerUnit);
  }
  ARMLET_INLINE void pass_b(Index turn) {
    if ((turn + 1) % (kWidth * kStepsPerUnit) != 0) return;
    prefetch_b(turn / (kWidth * kStepsPerUnit));
    b_at[0] = opaque(add_bytes(b_at[0], this->b_stride));
  }

 protected:
  static constexpr Index kSteps = kChunk / Ops::kStep;
  static constexpr Index kStepsPerUnit = Ops::kUnit / Ops::kStep;
  static constexpr Index kBytesPerVector = Ops::kVectorCols * Ops::kUnit * kBytes<typename Ops::B>;
  static constexpr Index kSpare = kVectorRegisters - (kWidth + 1) * kHeight;

  // In bytes, of the part of b that one column of sums takes.
  [[nodiscard]] ARMLET_INLINE Index b_offset(Index column) const {
    const Index vector = column / Ops::kSumsPerVector;
    const Index within = column % Ops::kSumsPerVector * (kBytesPerVector / Ops::kSumsPerVector);
    const bool may_have_moved = Vectors > 1 && vector == Vectors - 1;
    return (may_have_moved ? this->b_last : vector * kBytesPerVector) + within;
  }

  // Prefetches once for each cache line that the units of a packed panel cover.
  ARMLET_INLINE void prefetch_b(Index unit) const {
    constexpr Index kUnitsPerLine = larger(1, kCacheLine / (Vectors * kBytesPerVector));
    if (unit % kUnitsPerLine == 0) prefetch<kPrefetchB>(b_at[0]);
  }

 private:
  // Only a full tile has more rows to come. With 16-bit rows or short chunks, the prefetches would be too many to pay.
  static constexpr bool kHasFloatRows = std::is_same_v<typename Ops::A, float>;
  static constexpr bool kMayStream = kHasFloatRows && Rows == kMaxTileRows;

  template <class Loader>
  ARMLET_INLINE void multiply_chunks(Index& depth, bool streams) {
    constexpr Index kChunks = kChunk == 2 ? 2 : 1;  // that share the cost of the loop
    ARMLET_ROLLED for (; depth >= kChunks * kChunk; depth -= kChunks * kChunk) {
      multiply_chunk<Loader>();
      if constexpr (kChunks == 2) multiply_chunk<Loader>();
      prefetch_a(streams);
    }
  }

  template <class Loader>
  ARMLET_INLINE void multiply_chunk() {
    load_a(kChunk);
    multiply_steps<Loader>(UpTo<kSteps>{});
  }

  // Rows in pairs are padded with zeros to a whole chunk.
  ARMLET_INLINE void multiply_pairs(Index depth) {
    ARMLET_ROLLED for (; depth > 0; depth -= kChunk) {
      ARMLET_UNROLLED_FOR (pair, kHeight) {
        a_[pair] = load<u16x8>(a_at[2 * pair]);
        a_at[2 * pair] = opaque(a_at[2 * pair] + 2 * kChunk);
      }
      multiply_steps(UpTo<kSteps>{});
    }
  }

  // Loads `count` K values of each row: a chunk, or at most a unit. No load goes beyond the end of a row.
  ARMLET_INLINE void load_a(Index count) {
    using Part = std::conditional_t<Ops::kRowsPerA == 1, typename Ops::AVector, u16x4>;
    Part parts[size_t{Rows}];
    ARMLET_UNROLLED_FOR (row, Rows) {
      // Row by row, since few registers are free.
      parts[row] = load_first<Part>(a_at[row], count);
      if constexpr (Ops::kUnit > 1) hold(parts[row]);
      a_at[row] = opaque(a_at[row] + count);
      if constexpr (Ops::kRowsPerA == 1) {
        a_[row] = parts[row];
      } else if (row % 2 == 1) {
        a_[row / 2] = join(parts[row - 1], parts[row]);
        hold(a_[row / 2]);
      }
    }
  }

  template <class Loader = Ops, int... Steps>
  ARMLET_INLINE void multiply_steps(Sequence<Steps...> /*steps*/) {
    constexpr Index kNeighbours = kWidth % 2 == 0 ? 1 : 0;
    Feed<Loader, sizeof...(Steps) * kWidth, kHeight, kSpare, kNeighbours> feed;
    feed.start(*this);
    (multiply_step<Steps>(feed), ...);
  }

  template <int Step, class Feeder>
  ARMLET_INLINE void multiply_step(Feeder& feed) {
    ARMLET_UNROLLED_FOR (i, State::kSumCount) {
      const Index column = i / kHeight;
      const Index row = i % kHeight;
      Ops::template multiply_add<Step>(sums[row][column], feed.take(*this, Step * kWidth + column, row), a_[row]);
    }
  }

  ARMLET_INLINE void prefetch_a(bool streams) const {
    if (streams) {
      ARMLET_UNROLLED_FOR (row, Rows) prefetch<kPrefetchNextRows>(a_at[row]);
    } else if (kHasFloatRows && kChunk == 4) {
      ARMLET_UNROLLED_FOR (row, Rows) prefetch<kPrefetchA>(a_at[row]);
    }
  }

  typename Ops::AVector a_[size_t{kHeight}];
};

ARMLET_END_DETAIL
