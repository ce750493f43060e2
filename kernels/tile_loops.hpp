// The loops over K that feed a tile of sums. Part of algorithms.hpp.

// How far ahead of the loads a prefetch runs. Where the columns of a dot tile are adjacent, it must clear them all.
inline constexpr Index kPrefetchA = 2 * kCacheLine, kPrefetchB = 12 * kCacheLine;
inline constexpr Index kPrefetchDots = 32 * kCacheLine, kPrefetchColumn = 6 * kCacheLine;

// A tile's sums, and its place in a and b.
template <class Ops, int Rows, int Vectors>
struct TileState {
  using A = typename Ops::A;
  using B = typename Ops::B;
  using AVector = typename Ops::AVector;
  using BVector = decltype(Ops::load_b(nullptr, 0));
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

// Hands a loop its Count vectors of b, one for each turn of so many Uses. It loads and widens them some turns ahead, as
// far as the Spare registers allow, so that an in-order core need not wait for them. Vectors that are Neighbours turns
// apart are adjacent in memory, and can share a load.
template <class Ops, Index Count, Index Uses, Index Spare, Index Neighbours>
struct Feed {
  using Raw = decltype(Ops::load_b(nullptr, 0));
  using Wide = decltype(Ops::widen_b(Raw{}));
  static constexpr bool kWidens = !std::is_same_v<Raw, Wide>;
  static constexpr Index kPartner = !kWidens && Spare > Neighbours ? Neighbours : 0;
  static constexpr Index kLatency = 4, kWait = divide_up(kLatency, Uses + kWidens);
  static constexpr Index kWidenAhead = kWidens ? smaller(kWait, larger(0, Spare - 1) / 2) : 0;
  static constexpr Index kLoadAhead = smaller(kWidenAhead + kWait, larger(0, Spare - 1 - kPartner - kWidens));
  // The A53 refuses a load in the fourth cycle after a multiply-add, so it goes in the fourth after the widening.
  static constexpr Index kLoadBeforeUse = kLoadAhead > kWidenAhead&& kWidens&& Uses > 3 ? 3 : 0;

  Raw raw[size_t{Count}];
  Wide wide[size_t{Count}];

  template <class Loop>
  ARMLET_INLINE void work_ahead(Loop& loop, Index turn, Index use) {
    const Index loaded = turn + kLoadAhead, widened = turn + kWidenAhead;
    if (use == kLoadBeforeUse && loaded < Count && (kPartner == 0 || loaded % larger(1, 2 * kPartner) < kPartner)) {
      raw[loaded] = loop.template load_b<Ops>(loaded);
      if constexpr (kPartner > 0)
        raw[loaded + kPartner] = loop.template load_b<Ops>(loaded + kPartner),
                     hold(raw[loaded], raw[loaded + kPartner]);
      if constexpr (kPartner == 0 && kLoadAhead > 0) hold(raw[loaded]);
      loop.pass_b(loaded + kPartner);
    }
    if (use == 0 && widened >= 0 && widened < Count) wide[widened] = Ops::widen_b(raw[widened]);
  }
  template <class Loop>
  ARMLET_INLINE void start(Loop& loop) {
    ARMLET_UNROLLED_FOR (turn, kLoadAhead) {
      if (kLoadBeforeUse > 0) work_ahead(loop, turn - kLoadAhead, kLoadBeforeUse);
      work_ahead(loop, turn - kLoadAhead, 0);
    }
  }
};

// Outer products: each step multiplies a row of b by one lane from each row of a.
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
    return Loader::load_b(add_bytes(b_at[0], b_bytes(turn % kWidth)), turn / kWidth % kStepsPerUnit);
  }
  ARMLET_INLINE void pass_b(Index turn) {
    if ((turn + 1) % (kWidth * kStepsPerUnit) != 0) return;
    prefetch_b(turn / (kWidth * kStepsPerUnit));
    b_at[0] = opaque(add_bytes(b_at[0], this->b_stride));
  }

  template <int Step, int Steps, class Feeder>
  ARMLET_INLINE void multiply_from(Feeder& feed) {
    ARMLET_UNROLLED_FOR (column, kWidth) {
      const Index turn = Step * kWidth + column;
      ARMLET_UNROLLED_FOR (row, kHeight) {
        feed.work_ahead(*this, turn, row);
        Ops::template multiply_add<Step>(sums[row][column], feed.wide[turn], a[row]);
      }
    }
    if constexpr (Step + 1 < Steps) multiply_from<Step + 1, Steps>(feed);
  }
  template <int Steps, class Loader = Ops>
  ARMLET_INLINE void multiply_steps() {
    Feed<Loader, Steps * kWidth, kHeight, kSpare, 1 - kWidth % 2> feed;
    feed.start(*this), multiply_from<0, Steps>(feed);
  }

  // Loads `count` K values of each row: a chunk, or at most a unit. No load goes beyond the end of a row.
  template <bool Interleaved>
  ARMLET_INLINE void load_a(Index count) {
    constexpr Index kTogether = Interleaved ? 1 : Ops::kRowsPerA, kStride = Ops::kRowsPerA / kTogether,
                    kParts = divide_up(Rows, kStride);
    using Part = std::conditional_t<kTogether == 1, typename Ops::AVector, u16x4>;
    Part parts[size_t{kParts}];
    if (Interleaved || count == kChunk) {
      ARMLET_UNROLLED_FOR (i, kParts)
        parts[i] = load<Part>(a_at[i * kStride]), a_at[i * kStride] = opaque(a_at[i * kStride] + count);
    } else if constexpr (!Interleaved) {
      load_first_of_each(a_at, parts, count);
      ARMLET_UNROLLED_FOR (row, Rows) a_at[row] = opaque(a_at[row] + count);
    }
    ARMLET_UNROLLED_FOR (i, kHeight) {
      if constexpr (kTogether == 1) a[i] = parts[i];
      if constexpr (kTogether == 2) a[i] = join(parts[2 * i], parts[smaller(2 * i + 1, Rows - 1)]);
    }
  }

  template <class Loader>
  ARMLET_INLINE void multiply_chunks(Index& depth) {
    constexpr Index kChunks = kChunk == 2 ? 2 : 1;  // that share the cost of the loop
    ARMLET_ROLLED for (; depth >= kChunks * kChunk; depth -= kChunks * kChunk) {
      ARMLET_UNROLLED_FOR (i, kChunks) load_a<false>(kChunk), multiply_steps<kSteps, Loader>();
      ARMLET_UNROLLED_FOR (row, (sizeof(typename Ops::A) == 4 ? Rows : 0)) prefetch<kPrefetchA>(a_at[row]);
    }
  }

  ARMLET_INLINE void multiply_rows(const TileJob& job, Index depth) {
    !std::is_same_v<InOrderOps, Ops>&& job.in_order ? multiply_chunks<InOrderOps>(depth) : multiply_chunks<Ops>(depth);
    ARMLET_ROLLED for (; depth > 0; depth -= Ops::kUnit) {
      load_a<false>(Ops::kUnit == 1 ? 1 : smaller(depth, Ops::kUnit));
      multiply_steps<kStepsPerUnit>();
    }
  }

  ARMLET_INLINE void multiply(const TileJob& job, typename State::Starts& starts, Index depth) {
    this->start(starts);
    if constexpr (Ops::kRowsPerA > 1) {
      if (job.interleaved) {  // and padded with zeros
        ARMLET_ROLLED for (; depth > 0; depth -= kChunk) load_a<true>(kChunk * Ops::kRowsPerA),
            multiply_steps<kSteps>();
        return;
      }
    }
    multiply_rows(job, depth);
  }
};

// Dot products: each step multiplies a chunk of each row of a by a chunk of each column of b, lane by lane.
template <class Ops, int Rows, int Vectors, class InOrderOps = Ops>
struct DotLoop : TileState<Ops, Rows, Vectors> {
  using State = TileState<Ops, Rows, Vectors>;
  using State::kChunk, State::kWidth, State::a_at, State::b_at, State::sums;

  template <class Loader>
  [[nodiscard]] ARMLET_INLINE auto load_b(Index turn) const {
    return Loader::load_b(b_at[turn % kWidth] + turn / kWidth * kChunk, 0);
  }
  ARMLET_INLINE void pass_b(Index /*turn*/) const {}

  ARMLET_INLINE void move(Index count) {
    ARMLET_UNROLLED_FOR (row, Rows) a_at[row] = opaque(a_at[row] + count);
    ARMLET_UNROLLED_FOR (column, kWidth) b_at[column] = opaque(b_at[column] + count);
  }

  // A chunk that has only some `fresh` values starts among those that are already summed. Masking them on both sides
  // avoids 0 * infinity.
  template <Index Chunks, class Loader>
  ARMLET_INLINE void multiply_chunks(Index fresh = kChunk) {
    Feed<Loader, Chunks * kWidth, Rows, kVectorRegisters - (kWidth + 1) * Rows - 1, Chunks % 2 == 0 ? kWidth : 0> feed;
    ARMLET_UNROLLED_FOR (chunk, Chunks) {
      typename Ops::AVector a[size_t{Rows}];
      ARMLET_UNROLLED_FOR (row, Rows) {
        a[row] = load<typename Ops::AVector>(a_at[row] + chunk * kChunk);
        if (Chunks == 1) a[row] = keep_last<typename Ops::A>(a[row], fresh);
        hold(a[row]);
      }
      if (chunk == 0) feed.start(*this);
      ARMLET_UNROLLED_FOR (column, kWidth) {
        feed.work_ahead(*this, chunk * kWidth + column, 0);
        auto b = feed.wide[chunk * kWidth + column];
        if (Chunks == 1) b = keep_last<typename Ops::A>(b, fresh);
        ARMLET_UNROLLED_FOR (row, Rows) Ops::template multiply_add<0>(sums[row][column], b, a[row]);
      }
    }
  }

  // Several chunks share the cost of the loop and the prefetches.
  template <class Loader>
  ARMLET_INLINE void multiply_most(const TileJob& job, Index& depth) {
    constexpr Index kChunks = Rows == 1 || Vectors > 1 || sizeof(typename State::BVector) == 8 ? 4 : 2;
    ARMLET_ROLLED for (; depth >= kChunks * kChunk; depth -= kChunks * kChunk) {
      multiply_chunks<kChunks, Loader>(), move(kChunks * kChunk);
      if (ARMLET_LIKELY(job.columns == Columns::adjacent)) {
        ARMLET_UNROLLED_FOR (column, kWidth) prefetch<kPrefetchDots>(b_at[column]);
      } else if (Vectors == 1 && job.columns == Columns::deep) {
        ARMLET_UNROLLED_FOR (column, kWidth) prefetch<kPrefetchColumn>(b_at[column]);
      } else {
        ARMLET_UNROLLED_FOR (column, kWidth) prefetch<0>(b_at[column], 2 * kWidth * job.b_stride);
      }
    }
  }

  ARMLET_INLINE void multiply(const TileJob& job, typename State::Starts& /*zeros*/, Index depth) {
    ARMLET_UNROLLED_FOR (row, Rows) {
      ARMLET_UNROLLED_FOR (column, kWidth) sums[row][column] = typename Ops::Sum{};
    }
    !std::is_same_v<InOrderOps, Ops>&& job.in_order ? multiply_most<InOrderOps>(job, depth)
                                                    : multiply_most<Ops>(job, depth);
    ARMLET_ROLLED for (Index ahead = -kChunk; depth > 0; depth -= kChunk, ahead = 0) {
      const Index fresh = smaller(depth, kChunk);
      move(ahead + fresh), multiply_chunks<1, Ops>(fresh);
    }
  }
};
