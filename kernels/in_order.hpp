// The tile's schedule for in-order AArch64 cores. Part of neon.hpp.
//
// On a Cortex-A53 or A55 a 128-bit load stops the multiply-adds for two cycles, so every load is split in halves, and
// most pass through an integer register, where they issue beside a multiply-add. The A53 also refuses a vector load in
// the fourth cycle after a multiply-add, so the loads and inserts come in pairs, with three multiply-adds between.
// The registers of a are refilled half by half: the half that is not in use takes the K values that come next.

struct SplitLoads {
  static constexpr bool kInOrder = true;
  static constexpr bool suits(int rows, int vectors) { return rows >= 4 && vectors >= 2; }

  using Bytes = char[8];
  template <class T>
  static ARMLET_INLINE const Bytes& bytes_at(const T* address) {
    return *reinterpret_cast<const Bytes*>(address);
  }
  template <class V, class T>
  static ARMLET_INLINE void load_lower(V& vector, const T* from) {
    asm volatile("ldr %d0, %1" : "=w"(vector) : "m"(bytes_at(from)));
  }
  template <class T>
  static ARMLET_INLINE void fetch(uint64_t& half, const T* from) {
    asm volatile("ldr %0, %1" : "=r"(half) : "m"(bytes_at(from)));
  }
  template <class T>
  static ARMLET_INLINE void fetch_and_advance(uint64_t& half, const T*& from) {
    asm volatile("ldr %0, [%1], 8" : "=&r"(half), "+r"(from) : "m"(bytes_at(from)));
  }
  template <int Upper, class V>
  static ARMLET_INLINE void insert(V& vector, uint64_t half) {
    asm volatile("ins %0.d[%c2], %1" : "+w"(vector) : "r"(half), "n"(Upper));
  }

  // A turn is the multiply-adds of one vector of b. Each half that it inserts was fetched a turn earlier.
  template <class Ops, int Rows, int Vectors>
  struct Pipeline {
    using Tile = Accumulator<Ops, Rows, Vectors>;
    using Vector = typename Ops::AVector;
    static constexpr int kTurns = Tile::kSteps * Vectors, kHalfway = kTurns / 2;
    static constexpr int kRefills = divide_up(Rows, kHalfway);  // of a, in one turn
    static constexpr Index kHalf = 8 / kBytes<typename Ops::A>;

    Tile& tile;
    Vector b;
    uint64_t b_upper, a_halves[size_t{kRefills}];

    // The row that a turn refills, if that is below Rows.
    static constexpr Index refilled_row(int turn, Index refill) { return turn % kHalfway * kRefills + refill; }

    template <int Turn>
    ARMLET_INLINE void fetch_a() {
      ARMLET_UNROLLED_FOR (i, kRefills) {
        if (refilled_row(Turn, i) < Rows) fetch_and_advance(a_halves[i], tile.a_at[refilled_row(Turn, i)]);
      }
    }

    template <int Turn, int First, int Last>
    ARMLET_INLINE void multiply_rows() {
      ARMLET_UNROLLED_FOR (i, smaller(Last, Rows) - First) {
        Ops::template multiply_add<Turn / Vectors>(tile.sums[First + i][Turn % Vectors], b, tile.a[First + i]);
      }
    }

    // The last chunk has nothing ahead of it, so it steps back, or stays, and reads values that it does not use.
    template <int Turn = 0>
    ARMLET_INLINE void take_turns(bool last) {
      constexpr Index kRow = refilled_row(Turn, 0);
      Vector next;
      load_lower(next, tile.b_address((Turn + 1) % Vectors));
      ARMLET_UNROLLED_FOR (i, smaller(kRefills, Rows - kRow)) insert<(Turn < kHalfway)>(tile.a[kRow + i], a_halves[i]);
      multiply_rows<Turn, 0, 1>();
      if (Turn + 1 == kHalfway && ARMLET_UNLIKELY(last)) step_back();
      fetch_a<Turn + 1>();
      multiply_rows<Turn, 1, 2>();
      if ((Turn + 2) % Vectors == 0) tile.b_at[0] += Turn + 2 == kTurns && last ? 0 : tile.b_stride;
      multiply_rows<Turn, 2, 3>();
      insert<1>(next, b_upper);
      multiply_rows<Turn, 3, 4>();
      fetch(b_upper, tile.b_address((Turn + 2) % Vectors) + kHalf);
      multiply_rows<Turn, 4, 5>();
      if ((Turn + 1) % Vectors == 0) tile.prefetch_b(Turn / Vectors);
      if constexpr (Turn % 2 == 0 && Turn / 2 < Rows) prefetch<kPrefetchA>(tile.a_at[Turn / 2]);
      multiply_rows<Turn, 5, 6>();
      b = next;
      if constexpr (Turn + 1 < kTurns) take_turns<Turn + 1>(last);
    }

    ARMLET_INLINE void step_back() {
      ARMLET_UNROLLED_FOR (row, Rows) asm volatile("sub %0, %0, 16" : "+r"(tile.a_at[row]));
    }
  };

  template <class Ops, int Rows, int Vectors>
  static ARMLET_INLINE void multiply_chunks(Accumulator<Ops, Rows, Vectors>& tile, Index chunks) {
    if (ARMLET_UNLIKELY(chunks == 0)) return;
    using Loop = Pipeline<Ops, Rows, Vectors>;
    Loop loop{tile, {}, {}, {}};
    ARMLET_UNROLLED_FOR (row, Rows) load_lower(tile.a[row], tile.a_at[row]), tile.a_at[row] += Loop::kHalf;
    loop.b = load<typename Loop::Vector>(tile.b_address(0));
    fetch(loop.b_upper, tile.b_address(1) + Loop::kHalf);
    loop.template fetch_a<0>();
    do loop.take_turns(chunks == 1);
    while (--chunks > 0);
    // The rows that were refilled last are a half further on.
    ARMLET_UNROLLED_FOR (row, Rows) tile.a_at[row] += row < Loop::kRefills ? 0 : Loop::kHalf;
    tile.b_at[0] += tile.b_stride;
  }
};
