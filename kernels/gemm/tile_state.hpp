// What a tile holds while it goes along K: its sums, and its place in a and b. Each loop over K extends this.
#pragma once

#include "ops.hpp"

ARMLET_BEGIN_DETAIL

inline constexpr int kMaxTileRows = 6;
inline constexpr int kMaxTileVectors = 4;

inline constexpr uint32_t kZeros[4 * kMaxTileVectors * 2] = {};

template <class Ops, int Rows, int Vectors>
struct TileState {
  using A = typename Ops::A;
  using B = typename Ops::B;
  using Sum = typename Ops::Sum;
  using AVector = typename Ops::AVector;

  // The sums, in registers.
  static constexpr Index kHeight = divide_up(Rows, Ops::kRowsPerA);
  static constexpr Index kWidth = Vectors * Ops::kSumsPerVector;
  static constexpr Index kChunk = kLanes<AVector, A> / Ops::kRowsPerA;
  static constexpr Index kPointersToB = Ops::kForm == Form::dot_products ? kWidth : 1;

  // Vectors come last. At -Oz, clang would put pointers that follow an array of them in vector registers too.
  const A* a_at[size_t{Rows}];
  const B* b_at[size_t{kPointersToB}];
  Index b_stride;  // these two count bytes
  Index b_last;    // the offset of the last vector, which may have moved left
  Sum sums[size_t{kHeight}][size_t{kWidth}];

  // Loops go through the sums by one number: at -Oz, clang keeps an array in memory if nested loops index it.
  static constexpr Index kSumCount = kHeight * kWidth;
  ARMLET_INLINE Sum& sum(Index number) { return sums[number / kWidth][number % kWidth]; }

  ARMLET_INLINE void clear_sums() {
    ARMLET_UNROLLED_FOR (i, kSumCount) sum(i) = Sum{};
  }

  // On an out-of-order core the load ports have time to spare, and the vector pipes, which clear a register, have not.
  ARMLET_INLINE void clear_sums_by_loads() {
    if constexpr (!kIsAArch64) return clear_sums();
    const uint32_t* zeros = kZeros;
    ARMLET_UNROLLED_FOR (i, kSumCount) {
      if (i % kWidth == 0) zeros = opaque(zeros);
      sum(i) = load<Sum>(zeros + 4 * (i % kWidth));
    }
  }
};

ARMLET_END_DETAIL
