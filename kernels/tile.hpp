// The register tile: the one template behind every GEMM kernel. Part of algorithms.hpp.
//
// Ops supplies the arithmetic, and overrides what it needs of TileDefaults:
//   A, B, AVector                the element types, and the register that holds some K values of a row of a
//   load_b<Step>(address)        a register of b, which widen_b then makes ready
//   multiply_add<Step>(s, b, a)  one instruction
//   Narrow                       the format in which the tile can store, besides float

// The ends of a tile whose sums are float: they start from the bias, which saves an addition for each.
template <class Format>
struct FloatSums : TileDefaults {
  using Narrow = Format;
  static constexpr Type kSums = Type::f32;

  static ARMLET_INLINE f32x4 spread(f32x4 four) { return four; }
  static ARMLET_INLINE f32x4 load_bias(const float* bias, Index count) { return load_first<f32x4>(bias, count); }
  static ARMLET_INLINE f32x4 start(f32x4 bias, Index /*part*/) { return bias; }
  static ARMLET_INLINE f32x4 result(const f32x4* sums, f32x4 /*bias*/) { return sums[0]; }
};

// A dot tile sums along its lanes, so four sums make one vector of results.
template <class Format>
struct DotSums : FloatSums<Format> {
  static constexpr Index kSumsPerVector = 4;
  static constexpr bool kDots = true;

  static ARMLET_INLINE f32x4 start(f32x4 /*bias*/, Index /*part*/) { return f32x4{}; }
  static ARMLET_INLINE f32x4 result(const f32x4* sums, f32x4 bias) {
    return add(add_pairs(add_pairs(sums[0], sums[1]), add_pairs(sums[2], sums[3])), bias);
  }
};

// Half-precision sums start afresh after this many K values, and their totals meet in a second sum.
inline constexpr Index kHalfInterval = 128;

template <class Ops, int Rows, int Vectors, class Loop>
struct TileKernel {
  using Result = typename Ops::Result;
  static constexpr Index kCols = Ops::kVectorCols, kParts = Ops::kSumsPerVector, kHeight = Loop::kHeight;
  static constexpr Index kWidth = Vectors * Ops::kRowsPerA;
  static constexpr bool kSumsInHalves = Ops::kSums == Type::f16;
  // Where a register of a holds two rows, each result is a 2 x 2 block of them.
  using Results = Result[size_t{kHeight}][size_t{kWidth}];
  using Biases = Result[size_t{Vectors}];
  using Starts = typename Loop::Starts;

  static ARMLET_INLINE Index last_col(const TileJob& job) { return Vectors == 1 ? 0 : job.cols - kCols; }

  static ARMLET_INLINE void load_biases(Biases& biases, Starts& starts, const TileJob& job, Index col) {
    ARMLET_UNROLLED_FOR (v, Vectors) biases[v] = Result{};
    if (const float* bias = job.epilogue.col_bias; ARMLET_LIKELY(bias)) {
      ARMLET_UNROLLED_FOR (v, Vectors) {
        biases[v] = Ops::load_bias(bias + col + (v == Vectors - 1 ? last_col(job) : v * kCols),
                                   Vectors == 1 ? job.cols : kCols);
      }
    }
    ARMLET_UNROLLED_FOR (s, Loop::kWidth) starts[s] = Ops::start(biases[s / kParts], s % kParts);
  }

  // Leaves `a` at the next tile's rows.
  static ARMLET_INLINE void point_at(Loop& tile, const TileJob& job, const typename Ops::A*& a,
                                     const typename Ops::B* b) {
    ARMLET_UNROLLED_FOR (r, Rows) tile.a_at[r] = a, a = opaque(add_bytes(a, job.a_stride));
    // A dot tile that lacks columns repeats its last one.
    ARMLET_UNROLLED_FOR (s, Loop::kStreams)
      tile.b_at[s] = b = opaque(add_bytes(b, -Index{all_of(s > 0, s < job.cols)} & job.b_stride));
    tile.b_stride = job.b_stride, tile.b_last = last_col(job) * Ops::kUnit * kBytes<typename Ops::B>;
  }

  static ARMLET_INLINE void sum_in_intervals(Loop& tile, const TileJob& job, Starts& starts) {
    Starts totals[size_t{kHeight}];
    for (Index depth = job.depth;; depth -= kHalfInterval) {
      tile.multiply(job, starts, smaller(depth, kHalfInterval));
      if (ARMLET_UNLIKELY(depth != job.depth)) {
        ARMLET_UNROLLED_FOR (r, kHeight) {
          ARMLET_UNROLLED_FOR (v, kWidth) tile.sums[r][v] = add(Result{tile.sums[r][v]}, Result{totals[r][v]}).bits;
        }
      }
      if (ARMLET_LIKELY(depth <= kHalfInterval)) return;
      ARMLET_UNROLLED_FOR (r, kHeight) {
        ARMLET_UNROLLED_FOR (v, kWidth) totals[r][v] = tile.sums[r][v];
      }
      reloaded(totals);
    }
  }

  static ARMLET_INLINE void sum(Results& results, Loop& tile, const TileJob& job, Starts& starts, Biases& biases) {
    if constexpr (kSumsInHalves) sum_in_intervals(tile, job, starts), reloaded(biases);
    if constexpr (!kSumsInHalves) tile.multiply(job, starts, job.depth);
    ARMLET_UNROLLED_FOR (r, kHeight) {
      ARMLET_UNROLLED_FOR (v, kWidth)
        results[r][v] = Ops::result(tile.sums[r] + v * kParts / Ops::kRowsPerA, biases[v / Ops::kRowsPerA]);
    }
  }

  static ARMLET_INLINE void add_row_bias_and_clamp(Results& results, const Epilogue& epilogue, Index row) {
    if (ARMLET_UNLIKELY(epilogue.row_bias)) {
      ARMLET_UNROLLED_FOR (r, kHeight) {
        const float* biases = epilogue.row_bias + row + r * Ops::kRowsPerA;
        const bool pair = Ops::kRowsPerA == 2 && 2 * r + 1 < Rows;
        const Result bias = Ops::spread(pair ? zip<8, 0>(splat(biases[0]), splat(biases[1])) : splat(biases[0]));
        ARMLET_UNROLLED_FOR (v, kWidth) results[r][v] = add(results[r][v], bias);
      }
    }
    if (ARMLET_UNLIKELY(epilogue.clamp.active)) {
      const Result min = Ops::spread(splat(epilogue.clamp.min)), max = Ops::spread(splat(epilogue.clamp.max));
      ARMLET_UNROLLED_FOR (r, kHeight) clamp_all(results[r], min, max);
    }
  }

  // Stores some of a row's vectors side by side.
  template <class Format, Index First, Index Count>
  static ARMLET_INLINE void store_row(typename Format::T* to, const Results& results, Index row) {
    const Result* vectors = results[row / Ops::kRowsPerA] + First * Ops::kRowsPerA;
    if constexpr (kSumsInHalves) {
      ARMLET_UNROLLED_FOR (v, Count) store(to + v * kCols, vectors[v].bits);
    } else if constexpr (Ops::kRowsPerA == 1) {
      store_floats<Format, Count>(to, vectors);
    } else if constexpr (Count > 0) {
      f32x4 own[size_t{Count}];
      ARMLET_UNROLLED_FOR (v, Count)
        own[v] =
            row % 2 ? zip<8, 1>(vectors[2 * v], vectors[2 * v + 1]) : zip<8, 0>(vectors[2 * v], vectors[2 * v + 1]);
      store_floats<Format, Count>(to, own);
    }
  }

  // Narrowing a pair of rows first leaves half as many vectors to take apart.
  template <class Format>
  static ARMLET_INLINE void store_row_pairs(const Results& results, typename Format::T* c, Index stride) {
    ARMLET_UNROLLED_FOR (r, kHeight) {
      u32x4 pairs[size_t{Vectors}];
      ARMLET_UNROLLED_FOR (v, Vectors) pairs[v] = as<u32x4>(Format::narrow(results[r][2 * v], results[r][2 * v + 1]));
      if (r > 0) c = opaque(add_bytes(c, stride));
      ARMLET_UNROLLED_FOR (v, Vectors / 2)
        store(c + 8 * v, as<u16x8>(shuffle<0, 2, 4, 6>(pairs[2 * v], pairs[2 * v + 1])));
      if (2 * r + 1 == Rows) continue;
      c = opaque(add_bytes(c, stride));
      ARMLET_UNROLLED_FOR (v, Vectors / 2)
        store(c + 8 * v, as<u16x8>(shuffle<1, 3, 5, 7>(pairs[2 * v], pairs[2 * v + 1])));
    }
  }

  // Columns that are few, or apart, go one by one through the integer side.
  template <class Format>
  static ARMLET_INLINE void store_columns(const Results& results, const TileJob& job, typename Format::T* c) {
    typename Format::T staged[size_t{Rows * kCols}];
    ARMLET_UNROLLED_FOR (r, Rows) store_row<Format, 0, 1>(staged + r * kCols, results, r);
    const Index row_stride = job.c_row_stride, col_stride = job.c_col_stride;
    const auto* from = reloaded(staged) + 0;
    ARMLET_ROLLED for (const auto* end = from + job.cols; from != end; ++from, c = add_bytes(c, col_stride)) {
      std::conditional_t<sizeof *c == 4, uint32_t, uint16_t> column[size_t{Rows}];
      ARMLET_UNROLLED_FOR (r, Rows) __builtin_memcpy(column + r, from + r * kCols, sizeof *c);
      ARMLET_UNROLLED_FOR (r, Rows)
        __builtin_memcpy(reinterpret_cast<char*>(c) + r * row_stride, column + r, sizeof *c);
    }
  }

  template <class Format>
  static ARMLET_INLINE void store_tile(const Results& results, const TileJob& job, void* corner) {
    auto* c = static_cast<typename Format::T*>(corner);
    const Index stride = job.c_row_stride, last = last_col(job);
    if (Vectors == 1 && !all_of(job.cols == kCols, job.c_col_stride == kBytes<typename Format::T>))
      return store_columns<Format>(results, job, c);
    if constexpr (Ops::kRowsPerA == 2 && sizeof *c == 2 && Vectors % 2 == 0) {
      if (ARMLET_LIKELY(job.cols == Vectors * kCols)) return store_row_pairs<Format>(results, c, stride);
    }
    ARMLET_UNROLLED_FOR (r, Rows) {
      if (r > 0) c = opaque(add_bytes(c, stride));
      store_row<Format, 0, Vectors - 1>(c, results, r);
      store_row<Format, Vectors - 1, 1>(c + last, results, r);
    }
  }

  static ARMLET_INLINE void store_results(const Results& results, const TileJob& job, void* c) {
    if constexpr (sizeof(typename Ops::Narrow::T) == 2) {
      if (kSumsInHalves || ARMLET_LIKELY(job.narrows)) return store_tile<typename Ops::Narrow>(results, job, c);
    }
    if constexpr (!kSumsInHalves) store_tile<FloatFormat>(results, job, c);
  }

  static ARMLET_KERNEL Index run(const TileJob& job, Index first_row) {
    const auto* first_a = add_bytes(static_cast<const typename Ops::A*>(job.a), first_row * job.a_stride);
    const auto* b = static_cast<const typename Ops::B*>(job.b);
    char* top = static_cast<char*>(job.c) + first_row * job.c_row_stride;
    Index col = job.first_col, row = 0;
    for (;; b = add_bytes(b, job.b_panel_stride)) {
      Biases biases;
      Starts starts;
      load_biases(biases, starts, job, col);
      const auto* a = first_a;
      row = first_row;
      for (char* c = top + col * job.c_col_stride;; c += Rows * job.c_row_stride) {
        Loop tile;
        Results results;
        point_at(tile, job, a, b);
        sum(results, tile, job, starts, biases);
        add_row_bias_and_clamp(results, job.epilogue, row);
        store_results(results, job, c);
        if ((row = opaque(row + Rows)) + Rows > job.rows) break;
      }
      if ((col += job.panel_cols) >= job.end_col) return row;
    }
  }
};
