// The loops over K that feed a tile of sums. Part of algorithms.hpp.

// How far ahead of the loads a prefetch runs. The columns of a dot tile are often short and adjacent, so there it must
// clear all four.
inline constexpr Index kPrefetchB = 12 * kCacheLine, kPrefetchDots = 32 * kCacheLine;

// A tile's sums, and its place in a and b.
template <class Ops, int Rows, int Vectors>
struct TileState {
  using A = typename Ops::A;
  using B = typename Ops::B;
  using AVector = typename Ops::AVector;
  using BVector = decltype(Ops::template load_b<0>(nullptr));
  static constexpr Index kHeight = divide_up(Rows, Ops::kRowsPerA), kWidth = Vectors * Ops::kSumsPerVector;
  static constexpr Index kChunk = kLanes<AVector, A> / Ops::kRowsPerA;  // K values in a register of a
  static constexpr Index kStreams = Ops::kDots ? kWidth : 1;

  using Starts = typename Ops::Sum[size_t{kWidth}];

  typename Ops::Sum sums[size_t{kHeight}][size_t{kWidth}];
  const A* a_at[size_t{Rows}];
  const B* b_at[size_t{kStreams}];
  Index b_stride, b_last;  // in bytes; b_last is the offset of the last vector

  // With `reloads`, every other row has loads of its own, which shares the work between load ports and vector pipes.
  ARMLET_INLINE void start(Starts& starts, bool reloads = true) {
    ARMLET_UNROLLED_FOR (r, kHeight) {
      if (r == 0 || (reloads && r % 2 == 0)) reloaded(starts);
      ARMLET_UNROLLED_FOR (s, kWidth) sums[r][s] = starts[s];
    }
  }
};

// Outer products: each step multiplies a row of b by one lane from each row of a.
// This is the schedule for out-of-order cores, which find a good order by themselves.
template <class Ops, int Rows, int Vectors>
struct OuterLoop : TileState<Ops, Rows, Vectors> {
  using State = TileState<Ops, Rows, Vectors>;
  using State::kChunk, State::kHeight, State::kWidth, State::a_at, State::b_at, State::sums;
  static constexpr Index kSteps = kChunk / Ops::kStep, kStepsPerUnit = Ops::kUnit / Ops::kStep;
  static constexpr Index kVectorBytes = Ops::kVectorCols * Ops::kUnit * kBytes<typename Ops::B>;
  static constexpr Index kSpareRegisters = kVectorRegisters - (kWidth + 1) * kHeight - 1;
  static constexpr Index kLoadedTogether = kSpareRegisters >= kWidth                 ? kWidth
                                           : kSpareRegisters >= 2 && kWidth % 2 == 0 ? 2
                                                                                     : 1;

  typename Ops::AVector a[size_t{kHeight}];

  [[nodiscard]] ARMLET_INLINE Index b_bytes(Index column) const {
    const Index vector = column / Ops::kSumsPerVector, part = column % Ops::kSumsPerVector;
    return (Vectors > 1 && vector == Vectors - 1 ? this->b_last : vector * kVectorBytes) +
           part * (kVectorBytes / Ops::kSumsPerVector);
  }

  // Prefetches once for each cache line that the units of a packed panel cover.
  ARMLET_INLINE void prefetch_b(Index unit) const {
    if (unit % larger(1, kCacheLine / (Vectors * kVectorBytes)) == 0) prefetch<kPrefetchB>(b_at[0]);
  }

  template <int Step, int End>
  ARMLET_INLINE void multiply_steps() {
    ARMLET_UNROLLED_FOR (group, kWidth / kLoadedTogether) {
      const Index first = group * kLoadedTogether;
      typename State::BVector b[size_t{kLoadedTogether}];
      ARMLET_UNROLLED_FOR (i, kLoadedTogether)
        b[i] = Ops::template load_b<Step % kStepsPerUnit>(add_bytes(b_at[0], b_bytes(first + i)));
      hold_all(b);
      decltype(Ops::widen_b(b[0])) wide[size_t{kLoadedTogether}];
      ARMLET_UNROLLED_FOR (i, kLoadedTogether) wide[i] = Ops::widen_b(b[i]);
      ARMLET_UNROLLED_FOR (i, kLoadedTogether) {
        ARMLET_UNROLLED_FOR (row, kHeight) Ops::template multiply_add<Step>(sums[row][first + i], wide[i], a[row]);
      }
    }
    if constexpr ((Step + 1) % kStepsPerUnit == 0) {
      prefetch_b(Step / kStepsPerUnit);
      b_at[0] = opaque(add_bytes(b_at[0], this->b_stride));
    }
    if constexpr (Step + 1 < End) multiply_steps<Step + 1, End>();
  }

  // Loads `count` K values of each row: a chunk, or at most a unit. No load goes beyond the end of a row.
  template <bool Interleaved>
  ARMLET_INLINE void load_a(Index count) {
    constexpr Index kTogether = Interleaved ? 1 : Ops::kRowsPerA;
    using Part = std::conditional_t<kTogether == 1, typename Ops::AVector, u16x4>;
    ARMLET_UNROLLED_FOR (i, kHeight) {
      Part parts[size_t{kTogether}];
      ARMLET_UNROLLED_FOR (j, kTogether) {
        const Index row = i * Ops::kRowsPerA + j;
        parts[j] = row < Rows ? load_first<Part>(a_at[row], count) : parts[0];
        if (row < Rows) a_at[row] = opaque(a_at[row] + count);
      }
      if constexpr (kTogether == 1) a[i] = parts[0];
      if constexpr (kTogether == 2) a[i] = join(parts[0], parts[1]);
    }
  }

  ARMLET_INLINE void multiply_rows(Index depth) {
    constexpr Index kChunks = kChunk == 2 ? 2 : 1;  // that share the cost of the loop
    ARMLET_ROLLED for (; depth >= kChunks * kChunk; depth -= kChunks * kChunk) {
      ARMLET_UNROLLED_FOR (i, kChunks) load_a<false>(kChunk), multiply_steps<0, kSteps>();
    }
    ARMLET_ROLLED for (; depth > 0; depth -= Ops::kUnit) {
      load_a<false>(Ops::kUnit == 1 ? 1 : smaller(depth, Ops::kUnit));
      multiply_steps<0, kStepsPerUnit>();
    }
  }

  ARMLET_INLINE void multiply(const TileJob& job, typename State::Starts& starts, Index depth) {
    this->start(starts);
    if constexpr (Ops::kRowsPerA > 1) {
      if (job.interleaved) {  // and padded with zeros
        ARMLET_ROLLED for (; depth > 0; depth -= kChunk) load_a<true>(kChunk * Ops::kRowsPerA),
            multiply_steps<0, kSteps>();
        return;
      }
    }
    multiply_rows(depth);
  }
};

// Dot products: each step multiplies a chunk of each row of a by a chunk of each column of b, lane by lane.
template <class Ops, int Rows, int Vectors>
struct DotLoop : TileState<Ops, Rows, Vectors> {
  using State = TileState<Ops, Rows, Vectors>;
  using State::kChunk, State::kWidth, State::a_at, State::b_at, State::sums;

  // With `rest` lanes, the chunk moves back over values that are already summed. Masking both sides of those avoids
  // 0 * infinity.
  template <Index Chunks, bool Masked = false>
  ARMLET_INLINE void multiply_chunks(Index rest = kChunk) {
    typename Ops::AVector a[size_t{Rows}][size_t{Chunks}];
    ARMLET_UNROLLED_FOR (row, Rows) {
      ARMLET_UNROLLED_FOR (i, Chunks) a[row][i] = load<typename Ops::AVector>(a_at[row] + (i - 1) * kChunk + rest);
      if (Masked) a[row][0] = keep_last<typename Ops::A>(a[row][0], rest);
      hold_all(a[row]), a_at[row] += Chunks * kChunk;
    }
    constexpr Index kTogether = kVectorRegisters > (kWidth + Chunks) * Rows + 4 * Chunks ? 4 : 1;
    ARMLET_UNROLLED_FOR (group, kWidth / kTogether) {
      typename State::BVector b[size_t{kTogether * Chunks}];
      ARMLET_UNROLLED_FOR (i, kTogether * Chunks) {
        b[i] = Ops::template load_b<0>(b_at[group * kTogether + i / Chunks] + (i % Chunks - 1) * kChunk + rest);
        if (Masked) b[i] = keep_last<typename Ops::B>(b[i], rest);
      }
      hold_all(b);
      decltype(Ops::widen_b(b[0])) wide[size_t{kTogether * Chunks}];
      ARMLET_UNROLLED_FOR (i, kTogether * Chunks) wide[i] = Ops::widen_b(b[i % kTogether * Chunks + i / kTogether]);
      ARMLET_UNROLLED_FOR (i, kTogether * Chunks) {
        ARMLET_UNROLLED_FOR (row, Rows) {
          Ops::template multiply_add<0>(sums[row][group * kTogether + i % kTogether], wide[i], a[row][i / kTogether]);
        }
      }
    }
    ARMLET_UNROLLED_FOR (column, kWidth) b_at[column] += Chunks * kChunk;
  }

  ARMLET_INLINE void multiply(const TileJob& job, typename State::Starts& starts, Index depth) {
    this->start(starts);
    // Several chunks share the cost of the loop and the prefetches. They load in pairs where registers allow.
    constexpr Index kPair = kVectorRegisters >= (kWidth + 2) * Rows + 4 ? 2 : 1,
                    kChunks = Rows == 1 || Vectors > 1 ? 4 : 2;
    ARMLET_ROLLED for (; depth >= kChunks * kChunk; depth -= kChunks * kChunk) {
      ARMLET_UNROLLED_FOR (i, kChunks / kPair) multiply_chunks<kPair>();
      ARMLET_UNROLLED_FOR (row, Rows) a_at[row] = opaque(a_at[row]);
      ARMLET_UNROLLED_FOR (column, kWidth) b_at[column] = opaque(b_at[column]);
      if (ARMLET_LIKELY(!job.gapped)) {
        ARMLET_UNROLLED_FOR (column, kWidth) prefetch<kPrefetchDots>(b_at[column]);
      } else {
        ARMLET_UNROLLED_FOR (column, kWidth) prefetch<0>(b_at[column], 2 * kWidth * job.b_stride);
      }
    }
    ARMLET_ROLLED for (; depth > 0; depth -= kChunk) multiply_chunks<1, true>(smaller(depth, kChunk));
  }
};
