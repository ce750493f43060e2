// Outer products: each step of K multiplies a row of b by one lane from each row of a. Part of algorithms.hpp.

// How far ahead of the loads a prefetch runs: in b, and in a row of a.
inline constexpr Index kPrefetchB = 12 * kCacheLine, kPrefetchA = 2 * kCacheLine;
// Short rows of a are mostly adjacent, so this far on lie those of a later tile. On AArch32 a prefetch reaches no
// further.
inline constexpr Index kPrefetchNextRows = (ARMLET_BIT(__arm__) ? 63 : 120) * kCacheLine;

// InOrderOps loads b for an in-order core.
template <class Ops, int Rows, int Vectors, class InOrderOps = Ops>
struct OuterLoop : TileState<Ops, Rows, Vectors> {
  using State = TileState<Ops, Rows, Vectors>;
  using State::kChunk, State::kHeight, State::kWidth, State::a_at, State::b_at, State::sums;
  static constexpr Index kSteps = kChunk / Ops::kStep, kStepsPerUnit = Ops::kUnit / Ops::kStep;
  static constexpr Index kVectorBytes = Ops::kVectorCols * Ops::kUnit * kBytes<typename Ops::B>;
  static constexpr Index kSpare = kVectorRegisters - (kWidth + 1) * kHeight;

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

  template <class Loader>
  [[nodiscard]] ARMLET_INLINE auto load_b(Index turn) const {
    return Loader::load_b(b_at[0], b_bytes(turn % kWidth), turn / kWidth % kStepsPerUnit);
  }
  ARMLET_INLINE void pass_b(Index turn) {
    if ((turn + 1) % (kWidth * kStepsPerUnit) != 0) return;
    prefetch_b(turn / (kWidth * kStepsPerUnit));
    b_at[0] = opaque(add_bytes(b_at[0], this->b_stride));
  }

  template <int Step, class Feeder>
  ARMLET_INLINE void multiply_step(Feeder& feed) {
    ARMLET_UNROLLED_FOR (column, kWidth) {
      ARMLET_UNROLLED_FOR (row, kHeight) {
        Ops::template multiply_add<Step>(sums[row][column], feed.take(*this, Step * kWidth + column, row), a[row]);
      }
    }
  }
  template <class Loader = Ops, int... Steps>
  ARMLET_INLINE void multiply_steps(Sequence<Steps...> /*steps*/) {
    Feed<Loader, sizeof...(Steps) * kWidth, kHeight, kSpare, 1 - kWidth % 2> feed;
    feed.start(*this), (multiply_step<Steps>(feed), ...);
  }

  // Loads `count` K values of each row: a chunk, or at most a unit. No load goes beyond the end of a row.
  ARMLET_INLINE void load_a(Index count) {
    using Part = std::conditional_t<Ops::kRowsPerA == 1, typename Ops::AVector, u16x4>;
    Part parts[size_t{Rows}];
    if (count < kChunk) load_first_of_each(a_at, parts, count);
    ARMLET_UNROLLED_FOR (row, Rows) {
      if (count >= kChunk) parts[row] = load<Part>(a_at[row]);
      a_at[row] = opaque(a_at[row] + count);
      if constexpr (Ops::kRowsPerA == 1) a[row] = parts[row];
      if constexpr (Ops::kRowsPerA == 2) {
        if (row % 2 == 1 || row == Rows - 1) a[row / 2] = join(parts[row & -2], parts[row]), hold(a[row / 2]);
      }
    }
  }

  // Only a full tile has more rows to come. With 16-bit rows or short chunks, the prefetches would be too many to pay.
  static constexpr bool kFloatRows = sizeof(typename Ops::A) == 4, kMayStream = kFloatRows && Rows == kMaxTileRows;
  ARMLET_INLINE void prefetch_a(bool streams) const {
    if (streams) {
      ARMLET_UNROLLED_FOR (row, Rows) prefetch<kPrefetchNextRows>(a_at[row]);
    } else if (kFloatRows && kChunk == 4) {
      ARMLET_UNROLLED_FOR (row, Rows) prefetch<kPrefetchA>(a_at[row]);
    }
  }

  template <class Loader>
  ARMLET_INLINE void multiply_chunks(Index& depth, bool streams) {
    constexpr Index kChunks = kChunk == 2 ? 2 : 1;  // that share the cost of the loop
    ARMLET_ROLLED for (; depth >= kChunks * kChunk; depth -= kChunks * kChunk) {
      ARMLET_UNROLLED_FOR (i, kChunks) load_a(kChunk), multiply_steps<Loader>(UpTo<kSteps>{});
      prefetch_a(streams);
    }
  }

  ARMLET_INLINE void multiply_rows(const TileJob& job, Index depth) {
    // On AArch32 the sums fill the registers, and clang spills them if the loop has a branch.
    const bool streams = kMayStream && (ARMLET_BIT(__arm__) || job.streams_a);
    if (job.in_order && !std::is_same_v<InOrderOps, Ops>) multiply_chunks<InOrderOps>(depth, streams);
    multiply_chunks<Ops>(depth, streams);
    ARMLET_ROLLED for (; depth > 0; depth -= Ops::kUnit) {
      load_a(Ops::kUnit == 1 ? 1 : smaller(depth, Ops::kUnit));
      multiply_steps(UpTo<kStepsPerUnit>{});
    }
  }

  // Interleaved rows are padded with zeros to a whole chunk.
  ARMLET_INLINE void multiply_interleaved(Index depth) {
    ARMLET_ROLLED for (; depth > 0; depth -= kChunk) {
      ARMLET_UNROLLED_FOR (i, kHeight) a[i] = load<u16x8>(a_at[2 * i]), a_at[2 * i] = opaque(a_at[2 * i] + 2 * kChunk);
      multiply_steps(UpTo<kSteps>{});
    }
  }

  ARMLET_INLINE void multiply(const TileJob& job, typename State::Starts& starts, Index depth) {
    this->start(starts);
    if constexpr (Ops::kRowsPerA == 2) {
      if (job.interleaved) return multiply_interleaved(depth);
    }
    multiply_rows(job, depth);
  }
};
