// The schedule of the large tiles for in-order AArch64 cores. Part of neon.hpp.
//
// The A53 refuses a vector load in the fourth cycle after a multiply-add, so the loads and inserts come in pairs, with
// three multiply-adds between. The registers of a are refilled half by half: the half that is not in use takes the K
// values that come next.

// A turn is the multiply-adds of one vector of b. Each half that it inserts was fetched a turn earlier.
template <class Ops, int Rows, int Vectors>
struct SplitLoop : OuterLoop<Ops, Rows, Vectors> {
  using Base = OuterLoop<Ops, Rows, Vectors>;
  using Base::a_at, Base::b_at, Base::b_bytes, Base::b_stride;
  using Vector = Full<typename Ops::A>;
  static constexpr int kDepth = kLanes<Vector, typename Ops::A>;  // of a chunk
  static constexpr int kTurns = kDepth * Vectors, kHalfway = kTurns / 2;
  static constexpr int kRefills = divide_up(Rows, kHalfway);  // of a, in one turn
  static constexpr Index kHalf = 8 / kBytes<typename Ops::A>;

  Vector rows[size_t{Rows}], b[2];
  uint64_t b_upper, a_halves[size_t{kRefills}];
  Index last_stride;  // from a chunk's last unit of b to the next chunk

  static constexpr Index first_refilled(int turn) { return Index{turn} % kHalfway * kRefills; }
  static constexpr Index refills(int turn) { return smaller(kRefills, Rows - first_refilled(turn)); }

  // A full tile's chunk has two prefetches for each row. The chores take them from the first, and idle fetches from the
  // last.
  template <int Number>
  ARMLET_INLINE void prefetch_row() const {
    if constexpr (Number >= 0 && Number < (Rows == kMaxTileRows ? 2 : 1) * Rows)
      prefetch<(Number < Rows ? kPrefetchA : kPrefetchNextRows)>(a_at[Number % Rows]);
  }

  template <int Turn>
  ARMLET_INLINE void fetch_a() {
    ARMLET_UNROLLED_FOR (i, refills(Turn)) a_halves[i] = fetch_and_advance(a_at[first_refilled(Turn) + i]);
    constexpr int kIdle = (Turn % kHalfway - Rows) * 2 + Turn / kHalfway;
    if constexpr (Vectors > 2 && refills(Turn) <= 0 && kIdle < Rows) prefetch_row<2 * Rows - 1 - kIdle>();
  }

  // The rows that a turn refills come last in it, so that they do not wait for the insert.
  template <int Turn, int Place>
  ARMLET_INLINE void multiply_row() {
    constexpr Index kRow = (first_refilled(Turn) + kRefills + Place) % Rows;
    if constexpr (Place < Rows)
      Ops::template multiply_add<Turn / Vectors>(this->sums[kRow][Turn % Vectors], b[Turn % 2], rows[kRow]);
  }

  // Each turn has room for one more instruction.
  template <int Turn>
  ARMLET_INLINE void do_chore() {
    constexpr int kChore = (Turn + 2) % Vectors;
    if constexpr (kChore == 0) b_at[0] = opaque(add_bytes(b_at[0], Turn + 2 == kTurns ? last_stride : b_stride));
    if constexpr (kChore == 1) this->prefetch_b(Turn / Vectors);
    if constexpr (Vectors == 2 && Turn < Rows) prefetch_row<Rows + Turn>();  // these have no slot to spare
    if constexpr (kChore >= 2) prefetch_row<Turn / Vectors*(Vectors - 2) + kChore - 2>();
  }

  template <int Turn>
  ARMLET_INLINE void take_turn(Index& chunks) {
    Vector& next = b[(Turn + 1) % 2];
    reload_lower(next, b_at[0], b_bytes((Turn + 1) % Vectors));
    ARMLET_UNROLLED_FOR (i, refills(Turn)) insert<(Turn < kHalfway)>(rows[first_refilled(Turn) + i], a_halves[i]);
    if (Turn + 2 == kHalfway) chunks = opaque(chunks - 1);
    // The last chunk has nothing ahead of it, so it reads its own values again, and does not use them.
    if (Turn + 1 == kHalfway && ARMLET_UNLIKELY(chunks == 0)) {
      ARMLET_UNROLLED_FOR (row, Rows) a_at[row] = opaque(a_at[row] - 2 * kHalf);
      last_stride = opaque(Index{0});
    }
    multiply_row<Turn, 0>(), fetch_a<Turn + 1>();
    multiply_row<Turn, 1>(), do_chore<Turn>();
    multiply_row<Turn, 2>(), insert<1>(next, b_upper);
    multiply_row<Turn, 3>(), b_upper = fetch(b_at[0], b_bytes((Turn + 2) % Vectors) + 8);
    multiply_row<Turn, 4>(), multiply_row<Turn, 5>();
  }

  ARMLET_INLINE void multiply(const TileJob& job, typename Base::Starts& starts, Index depth) {
    if (job.in_order && depth >= kDepth) {
      this->start(starts, false);
      take_chunks(static_cast<Index>(static_cast<size_t>(depth) / kDepth), UpTo<kTurns>{});
      depth &= kDepth - 1;
    } else {
      this->start(starts);
    }
    this->multiply_rows(job, depth);
  }

  template <int... Turns>
  ARMLET_INLINE void take_chunks(Index chunks, Sequence<Turns...> /*turns*/) {
    asm volatile("" : : : "memory");  // stands for the reads below
    b[0] = b[1] = load<Vector>(b_at[0]), b_upper = fetch(b_at[0], b_bytes(1) + 8), last_stride = b_stride;
    ARMLET_UNROLLED_FOR (row, Rows) rows[row] = load_lower<Vector>(a_at[row], 0), a_at[row] += kHalf;
    fetch_a<0>();
    do (take_turn<Turns>(chunks), ...);
    while ((chunks = opaque(chunks)) != 0);
    // The rows that were refilled last are already at the end.
    ARMLET_UNROLLED_FOR (row, Rows) a_at[row] += row < kRefills ? 0 : kHalf;
    b_at[0] = add_bytes(b_at[0], b_stride);
  }
};
