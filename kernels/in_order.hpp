// The tile's schedule for in-order AArch64 cores. Part of neon.hpp.
//
// On a Cortex-A53 or A55 a 128-bit load stops the multiply-adds for two cycles, so every load is split in halves, and
// most pass through an integer register, where they issue beside a multiply-add. The A53 also refuses a vector load in
// the fourth cycle after a multiply-add, so the loads and inserts come in pairs, with three multiply-adds between.
// The registers of a are refilled half by half: the half that is not in use takes the K values that come next.

// The rows of a are mostly in the L2 cache. Short ones are also adjacent, so the next tile's are a known way ahead.
inline constexpr Index kPrefetchNextRows = 16 * kCacheLine;

// These loads are asm so that they stay where they are put.
template <class V>
ARMLET_INLINE V load_lower(const void* base, Index bytes) {
  V vector;
  asm volatile("ldr %d0, [%1, %2]" : "=w"(vector) : "r"(base), "ri"(bytes));
  return vector;
}
template <class V>
ARMLET_INLINE void reload_lower(V& vector, const void* base, Index bytes) {
  ARMLET_UPDATE(vector, "ldr %d0, [%1, %2]", "r"(base), "ri"(bytes));
}
ARMLET_INLINE uint64_t fetch(const void* base, Index bytes) {
  uint64_t half;
  asm volatile("ldr %0, [%1, %2]" : "=r"(half) : "r"(base), "ri"(bytes));
  return half;
}
template <class T>
ARMLET_INLINE uint64_t fetch_and_advance(const T*& from) {
  uint64_t half;
  const T* pointer = from;
  asm volatile("ldr %0, [%1], 8" : "=r"(half), "+r"(pointer));
  from = pointer;
  return half;
}
template <int Upper, class V>
ARMLET_INLINE void insert(V& vector, uint64_t half) {
  ARMLET_UPDATE(vector, "ins %0.d[%c2], %1", "r"(half), "n"(Upper));
}

// For the tiles that have too few multiply-adds for the schedule below: only b is split, and joined by widen_b.
template <class Ops>
struct SplitB {
  using Vector = Full<typename Ops::B>;
  struct Halves {
    uint64_t upper;
    Vector lower;
    friend ARMLET_INLINE void hold(Halves& /*halves*/) {}
  };
  static ARMLET_INLINE Halves load_b(const typename Ops::B* from, Index /*step*/) {
    uint64_t upper;
    __builtin_memcpy(&upper, add_bytes(from, 8), sizeof upper);
    return {opaque(upper), as<Vector>(load_lowest<uint64_t>(from))};
  }
  static ARMLET_INLINE Vector widen_b(Halves b) { return insert<1>(b.lower, b.upper), b.lower; }
};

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

  // A chunk has two prefetches for each row. The chores take them from the first, and idle fetches from the last.
  template <int Number>
  ARMLET_INLINE void prefetch_a() const {
    if constexpr (Number >= 0 && Number < 2 * Rows)
      prefetch<(Number < Rows ? kPrefetchA : kPrefetchNextRows)>(a_at[Number % Rows]);
  }

  template <int Turn>
  ARMLET_INLINE void fetch_a() {
    ARMLET_UNROLLED_FOR (i, refills(Turn)) a_halves[i] = fetch_and_advance(a_at[first_refilled(Turn) + i]);
    constexpr int kIdle = (Turn % kHalfway - Rows) * 2 + Turn / kHalfway;
    if constexpr (refills(Turn) <= 0 && kIdle < Rows) prefetch_a<2 * Rows - 1 - kIdle>();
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
    if constexpr (kChore >= 2) prefetch_a<Turn / Vectors*(Vectors - 2) + kChore - 2>();
  }

  template <int Turn = 0>
  ARMLET_INLINE void take_turns(Index& chunks) {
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
    if constexpr (Turn + 1 < kTurns) take_turns<Turn + 1>(chunks);
  }

  ARMLET_INLINE void multiply(const TileJob& job, typename Base::Starts& starts, Index depth) {
    if (job.in_order && depth >= kDepth) {
      this->start(starts, false);
      take_chunks(static_cast<Index>(static_cast<size_t>(depth) / kDepth));
      depth &= kDepth - 1;
    } else {
      this->start(starts);
    }
    this->multiply_rows(job, depth);
  }

  ARMLET_INLINE void take_chunks(Index chunks) {
    asm volatile("" : : : "memory");  // stands for the reads below
    b[0] = b[1] = load<Vector>(b_at[0]), b_upper = fetch(b_at[0], b_bytes(1) + 8), last_stride = b_stride;
    ARMLET_UNROLLED_FOR (row, Rows) rows[row] = load_lower<Vector>(a_at[row], 0), a_at[row] += kHalf;
    fetch_a<0>();
    do take_turns(chunks);
    while ((chunks = opaque(chunks)) != 0);
    // The rows that were refilled last are already at the end.
    ARMLET_UNROLLED_FOR (row, Rows) a_at[row] += row < kRefills ? 0 : kHalf;
    b_at[0] = add_bytes(b_at[0], b_stride);
  }
};

// A row of the norm that takes in the next row, half by half, as its pieces are used up.
template <class T>
struct SplitPieces : Pieces<T> {
  using Pieces<T>::at, Pieces<T>::kCount, Pieces<T>::kParts;
  static constexpr bool kCopiesAddends = true;
  const T* next;
  uint64_t uppers[size_t{kCount}];

  ARMLET_INLINE void prepare(Index vector) {
    if ((vector + 1) % kParts == 0) uppers[vector / kParts] = fetch(next, vector / kParts * 16 + 8);
  }
  ARMLET_INLINE void release(Index vector) {
    if ((vector + 1) % kParts != 0) return;
    const Index piece = vector / kParts;
    reload_lower(at[piece], next, 16 * piece);
    if (piece > 0) complete(piece - 1);
  }
  ARMLET_INLINE void complete(Index piece = kCount - 1) { insert<1>(at[piece], uppers[piece]); }
};

struct SplitLoads {
  template <class Ops, int Rows, int Vectors>
  using Loop = std::conditional_t<
      (Rows >= 4 && Vectors >= 2), SplitLoop<Ops, Rows, Vectors>,
      PlainLoop<Ops, Rows, Vectors, std::conditional_t<Ops::kDots || Rows * Vectors >= 8, SplitB<Ops>, Ops>>>;

  // The last row has nothing after it, so it takes in itself again.
  template <class T, class Measure, class Write>
  static ARMLET_INLINE bool sweep_rows(Strip<T, Measure, Write>& strip, const SweepJob& job) {
    if (!job.in_order) return false;
    asm volatile("" : : : "memory");  // stands for the reads below
    SplitPieces<T> to_write, to_measure;
    if (const T* first = strip.x; strip.kWrites) load_pieces(first, to_write.at);
    if (const T* first = strip.measured; strip.kMeasures) load_pieces(first, to_measure.at);
    const Index stride = job.row_stride;
    Index after = job.rows - 1, step = after > 0 ? stride : 0;
    strip.x += step, strip.measured += step;
    do {
      to_write.next = strip.x, to_measure.next = strip.measured;
      strip.do_row(to_write, to_measure);
      step = after > 1 ? stride : 0;
      if (strip.kWrites) to_write.complete();
      strip.is_side_by_side(stride) ? strip.template advance<kPrefetchDown>(step, stride - kStripLanes)
                                    : strip.template advance<kPrefetchAlong>(step, 0);
      if (strip.kMeasures) to_measure.complete();
    } while ((after = opaque(after - 1)) >= 0);
    strip.x += stride, strip.measured += stride;
    return true;
  }
};
