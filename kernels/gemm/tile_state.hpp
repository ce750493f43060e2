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

  Sum sums[size_t{kHeight}][size_t{kWidth}];
  const A* a_at[size_t{Rows}];
  const B* b_at[size_t{kPointersToB}];
  Index b_stride;  // these two count bytes
  Index b_last;    // the offset of the last vector, which may have moved left

  ARMLET_INLINE void clear_sums() {
    ARMLET_UNROLLED_FOR (row, kHeight) {
      ARMLET_UNROLLED_FOR (column, kWidth) sums[row][column] = Sum{};
    }
  }

  // On an out-of-order core the load ports have time to spare, and the vector pipes, which clear a register, have not.
  ARMLET_INLINE void clear_sums_by_loads() {
    if constexpr (!kIsAArch64) return clear_sums();
    const uint32_t* zeros = kZeros;
    ARMLET_UNROLLED_FOR (row, kHeight) {
      zeros = opaque(zeros);
      ARMLET_UNROLLED_FOR (column, kWidth) sums[row][column] = load<Sum>(zeros + 4 * column);
    }
  }
};

ARMLET_END_DETAIL
