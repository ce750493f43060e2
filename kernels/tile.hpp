// The register tile: the one template behind every GEMM kernel. Part of algorithms.hpp.
//
// Ops supplies the arithmetic, and overrides what it needs of TileDefaults:
//   A, B, AVector                the element types, and the register that holds some K values of a row of a
//   load_b(base, bytes, step)    a register of b, which widen_b then makes ready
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
  using Store = TileStore<Ops, Rows, Vectors>;
  using Result = typename Ops::Result;
  using Results = typename Store::Results;
  static constexpr Index kCols = Ops::kVectorCols, kParts = Ops::kSumsPerVector;
  static constexpr Index kHeight = Store::kHeight, kWidth = Store::kWidth;
  using Biases = Result[size_t{Vectors}];
  using Starts = typename Loop::Starts;

  static ARMLET_INLINE void load_biases(Biases& biases, Starts& starts, const TileJob& job, Index col) {
    ARMLET_UNROLLED_FOR (v, Vectors) biases[v] = Result{};
    if (const float* bias = job.epilogue.col_bias; ARMLET_LIKELY(bias)) {
      ARMLET_UNROLLED_FOR (v, Vectors) {
        biases[v] = Ops::load_bias(bias + col + (v == Vectors - 1 ? Store::last_col(job) : v * kCols),
                                   Vectors == 1 ? job.cols : kCols);
      }
    }
    ARMLET_UNROLLED_FOR (s, Loop::kWidth) starts[s] = Ops::start(biases[s / kParts], s % kParts);
  }

  // Leaves `a` at the next tile's rows.
  static ARMLET_INLINE void point_at(Loop& tile, const TileJob& job, const typename Ops::A*& a,
                                     const typename Ops::B* b) {
    const Index a_stride = job.a_stride, b_stride = job.b_stride,
                cols = job.cols;  // clang would reload them after each asm
    tile.b_stride = b_stride, tile.b_last = Store::last_col(job) * Ops::kUnit * kBytes<typename Ops::B>;
    ARMLET_UNROLLED_FOR (r, Rows) tile.a_at[r] = a, a = opaque(add_bytes(a, a_stride));
    // A dot tile that lacks columns moves its second vector back, or repeats the last column of its only one.
    ARMLET_UNROLLED_FOR (s, Loop::kStreams) {
      const Index columns = s == kCols ? cols - 2 * kCols + 1 : Index{s > 0 && (Vectors > 1 || s < cols)};
      tile.b_at[s] = b = opaque(add_bytes(b, columns * b_stride));
    }
  }

  static ARMLET_INLINE void sum_in_intervals(Loop& tile, const TileJob& job, Starts& starts) {
    Starts totals[size_t{kHeight}];
    for (Index depth = job.depth;; depth -= kHalfInterval) {
      tile.multiply(job, starts, smaller(depth, kHalfInterval));
      if (ARMLET_UNLIKELY(depth != job.depth)) {
        ARMLET_UNROLLED_FOR (r, kHeight) {
          Starts earlier;
          ARMLET_UNROLLED_FOR (v, kWidth) earlier[v] = totals[r][v];
          hold_all(earlier);
          ARMLET_UNROLLED_FOR (v, kWidth) tile.sums[r][v] = add(Result{tile.sums[r][v]}, Result{earlier[v]}).bits;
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
    if constexpr (Store::kSumsInHalves) {
      sum_in_intervals(tile, job, starts);
      reloaded(biases);  // no register is free to hold them meanwhile
    } else {
      tile.multiply(job, starts, job.depth);
    }
    Biases held;
    ARMLET_UNROLLED_FOR (v, Vectors) held[v] = biases[v];
    ARMLET_UNROLLED_FOR (r, kHeight) {
      ARMLET_UNROLLED_FOR (v, kWidth)
        results[r][v] = Ops::result(tile.sums[r] + v * kParts / Ops::kRowsPerA, held[v / Ops::kRowsPerA]);
    }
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
        Store::add_row_bias_and_clamp(results, job.epilogue, row);
        Store::store_results(results, job, c);
        if ((row = opaque(row + Rows)) + Rows > job.rows) break;
      }
      if ((col += job.panel_cols) >= job.end_col) return row;
    }
  }
};
