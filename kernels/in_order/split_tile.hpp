// The schedule of the large tiles for in-order AArch64 cores. It gives the bits of the plain loop that it extends.
//
// Every load is split, as split_loads.hpp explains. The A53 also refuses a vector load in the fourth cycle after a
// multiply-add, so the loads and inserts come in pairs, with three multiply-adds between. The registers of a are
// refilled half by half: the half that is not in use takes the K values that come next.
//
// A turn is the multiply-adds of one vector of b. Each half that it inserts was fetched a turn earlier.
#pragma once

#include "../gemm/outer_loop.hpp"
#include "split_loads.hpp"

#if defined(__aarch64__)
ARMLET_BEGIN_DETAIL

template <class Ops, int Rows, int Vectors>
class SplitLoop : public OuterLoop<Ops, Rows, Vectors> {
 public:
  using Base = OuterLoop<Ops, Rows, Vectors>;
  using Base::a_at, Base::b_at, Base::b_stride;

  ARMLET_INLINE void multiply(const BlockJob& job, Index depth) {
    if (job.in_order && depth >= kDepth) {
      this->clear_sums();
      take_chunks(divide_by_power(depth, kDepth), UpTo<kTurns>{});
      depth &= kDepth - 1;
    } else {
      this->clear_sums_by_loads();
    }
    this->multiply_rows(job, depth);
  }

 private:
  using Base::b_offset;
  using Vector = Full<typename Ops::A>;
  static constexpr int kDepth = kLanes<Vector, typename Ops::A>;  // of a chunk
  static constexpr Index kHalfDepth = kDepth / 2;
  static constexpr int kTurns = kDepth * Vectors;
  static constexpr int kHalfway = kTurns / 2;
  static constexpr int kRefills = divide_up(Rows, kHalfway);  // of a, in one turn
  static constexpr Index kHalfBytes = kVectorBytes / 2;

  static constexpr Index first_refilled(int turn) { return Index{turn} % kHalfway * kRefills; }
  static constexpr Index refills(int turn) { return smaller(kRefills, Rows - first_refilled(turn)); }

  template <int... Turns>
  ARMLET_INLINE void take_chunks(Index chunks, Sequence<Turns...> /*turns*/) {
    before_split_loads();
    b_[0] = load<Vector>(b_at[0]);
    b_[1] = b_[0];
    fetched_b_ = fetch(b_at[0], b_offset(1) + kHalfBytes);
    last_stride_ = b_stride;
    ARMLET_UNROLLED_FOR (row, Rows) {
      rows_[row] = load_lower<Vector>(a_at[row], 0);
      a_at[row] += kHalfDepth;
    }
    fetch_a<0>();
    do {
      (take_turn<Turns>(chunks), ...);
      chunks = opaque(chunks);
    } while (chunks != 0);
    // The rows that were refilled last are already at the end.
    ARMLET_UNROLLED_FOR (row, Rows) a_at[row] += row < kRefills ? 0 : kHalfDepth;
    b_at[0] = add_bytes(b_at[0], b_stride);
  }

  // Each multiply-add issues beside the statement that follows it.
  template <int Turn>
  ARMLET_INLINE void take_turn(Index& chunks) {
    constexpr int kRefilledHalf = Turn < kHalfway ? kUpper : kLower;
    Vector& next_b = b_[(Turn + 1) % 2];
    reload_lower(next_b, b_at[0], b_offset((Turn + 1) % Vectors));
    ARMLET_UNROLLED_FOR (i, refills(Turn)) insert<kRefilledHalf>(rows_[first_refilled(Turn) + i], fetched_a_[i]);
    if (Turn + 2 == kHalfway) chunks = opaque(chunks - 1);
    if (Turn + 1 == kHalfway && ARMLET_UNLIKELY(chunks == 0)) stay_in_last_chunk();
    multiply_row<Turn, 0>();
    fetch_a<Turn + 1>();
    multiply_row<Turn, 1>();
    do_chore<Turn>();
    multiply_row<Turn, 2>();
    insert<kUpper>(next_b, fetched_b_);
    multiply_row<Turn, 3>();
    fetched_b_ = fetch(b_at[0], b_offset((Turn + 2) % Vectors) + kHalfBytes);
    multiply_row<Turn, 4>();
    multiply_row<Turn, 5>();
  }

  // The last chunk has nothing ahead of it, so it reads its own values again, and does not use them.
  ARMLET_INLINE void stay_in_last_chunk() {
    ARMLET_UNROLLED_FOR (row, Rows) a_at[row] = opaque(a_at[row] - kDepth);
    last_stride_ = opaque(Index{0});
  }

  // The rows that a turn refills come last in it, so that they do not wait for the insert.
  template <int Turn, int Place>
  ARMLET_INLINE void multiply_row() {
    constexpr Index kRow = (first_refilled(Turn) + kRefills + Place) % Rows;
    if constexpr (Place < Rows) {
      Ops::template multiply_add<Turn / Vectors>(this->sums[kRow][Turn % Vectors], b_[Turn % 2], rows_[kRow]);
    }
  }

  // A turn that refills no row prefetches one instead.
  template <int Turn>
  ARMLET_INLINE void fetch_a() {
    ARMLET_UNROLLED_FOR (i, refills(Turn)) fetched_a_[i] = fetch_and_advance(a_at[first_refilled(Turn) + i]);
    constexpr int kIdleTurn = (Turn % kHalfway - Rows) * 2 + Turn / kHalfway;
    if constexpr (Vectors > 2 && refills(Turn) <= 0 && kIdleTurn < Rows) prefetch_row<2 * Rows - 1 - kIdleTurn>();
  }

  // Each turn has room for one more instruction.
  template <int Turn>
  ARMLET_INLINE void do_chore() {
    constexpr int kChore = (Turn + 2) % Vectors;
    if constexpr (kChore == 0) b_at[0] = opaque(add_bytes(b_at[0], Turn + 2 == kTurns ? last_stride_ : b_stride));
    if constexpr (kChore == 1) this->prefetch_b(Turn / Vectors);
    if constexpr (Vectors == 2 && Turn < Rows) prefetch_row<Rows + Turn>();  // these have no slot to spare
    if constexpr (kChore >= 2) prefetch_row<(Turn / Vectors) * (Vectors - 2) + kChore - 2>();
  }

  // A full tile's chunk has two prefetches for each row, a near one and a far one. The chores take them from the first,
  // and idle fetches from the last.
  template <int Number>
  ARMLET_INLINE void prefetch_row() const {
    constexpr int kPrefetches = Rows == kMaxTileRows ? 2 * Rows : Rows;
    if constexpr (Number >= 0 && Number < kPrefetches) {
      prefetch<(Number < Rows ? kPrefetchA : kPrefetchNextRows)>(a_at[Number % Rows]);
    }
  }

  Vector b_[2];
  uint64_t fetched_a_[size_t{kRefills}];
  uint64_t fetched_b_;
  Index last_stride_;  // from a chunk's last unit of b to the next chunk
  Vector rows_[size_t{Rows}];
};

ARMLET_END_DETAIL
#endif
