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
  static ARMLET_INLINE f32x4 result(const f32x4* sums, Index /*row*/, f32x4 /*bias*/) { return sums[0]; }
};

// A dot tile sums along its lanes, so four sums make one vector of results.
template <class Format>
struct DotSums : FloatSums<Format> {
  static constexpr Index kSumsPerVector = 4;
  static constexpr bool kDots = true;

  static ARMLET_INLINE f32x4 start(f32x4 /*bias*/, Index /*part*/) { return f32x4{}; }
  static ARMLET_INLINE f32x4 result(const f32x4* sums, Index /*row*/, f32x4 bias) {
    return add(add_pairs(add_pairs(sums[0], sums[1]), add_pairs(sums[2], sums[3])), bias);
  }
};

template <class Ops, int Rows, int Vectors, class Loop>
struct TileKernel {
  using Result = typename Ops::Result;
  using Results = Result[size_t{Rows}][size_t{Vectors}];
  using Biases = Result[size_t{Vectors}];
  using Starts = typename Ops::Sum[size_t{Loop::kWidth}];
  static constexpr Index kCols = Ops::kVectorCols, kParts = Ops::kSumsPerVector;
  static constexpr bool kSumsInHalves = Ops::kSums == Type::f16;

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

  static ARMLET_INLINE void point_at(Loop& tile, const TileJob& job, const typename Ops::A* a,
                                     const typename Ops::B* b) {
    ARMLET_UNROLLED_FOR (r, Loop::kHeight) tile.a_at[r] = a = opaque(r == 0 ? a : a + Ops::kRowsPerA * job.a_stride);
    // A dot tile that lacks columns repeats its last one.
    ARMLET_UNROLLED_FOR (s, Loop::kStreams) tile.b_at[s] = b = opaque(b + (s > 0 && s < job.cols ? job.b_stride : 0));
    tile.b_stride = job.b_stride, tile.b_last = last_col(job) * Ops::kUnit;
  }

  static ARMLET_INLINE void multiply(Loop& tile, const typename Ops::Sum* starts, Index depth) {
    ARMLET_UNROLLED_FOR (r, Loop::kHeight) {
      if (r == 0 || !Loop::kInOrder) starts = opaque(starts);
      ARMLET_UNROLLED_FOR (s, Loop::kWidth) tile.sums[r][s] = starts[s];
    }
    const auto padded = static_cast<size_t>(depth + (Ops::kRowsPerA > 1 ? Loop::kChunk - 1 : 0));
    tile.multiply_chunks(static_cast<Index>(padded / Loop::kChunk));
    tile.multiply_rest(static_cast<Index>(padded % Loop::kChunk));
  }

  static ARMLET_INLINE void add_row_bias_and_clamp(Results& results, const Epilogue& epilogue, Index row) {
    if (ARMLET_UNLIKELY(epilogue.row_bias)) {
      ARMLET_UNROLLED_FOR (r, Rows) {
        const Result bias = Ops::spread(splat(epilogue.row_bias[row + r]));
        ARMLET_UNROLLED_FOR (v, Vectors) results[r][v] = add(results[r][v], bias);
      }
    }
    if (ARMLET_UNLIKELY(epilogue.clamp.active)) {
      const Result min = Ops::spread(splat(epilogue.clamp.min)), max = Ops::spread(splat(epilogue.clamp.max));
      ARMLET_UNROLLED_FOR (r, Rows) clamp_all(results[r], min, max);
    }
  }

  template <class Format, Index Count>
  static ARMLET_INLINE void store_vectors(typename Format::T* to, const Result* results) {
    if constexpr (kSumsInHalves) {
      ARMLET_UNROLLED_FOR (v, Count) store(to + v * kCols, results[v].bits);
    } else {
      store_floats<Format, Count>(to, results);
    }
  }

  // Columns that are few, or apart, go one by one through the integer side.
  template <class Format>
  static ARMLET_INLINE void store_columns(const Results& results, const TileJob& job, typename Format::T* c) {
    typename Format::T staged[size_t{Rows * kCols}];
    ARMLET_UNROLLED_FOR (r, Rows) store_vectors<Format, 1>(staged + r * kCols, results[r]);
    const Index row_stride = job.c_row_stride, col_stride = job.c_col_stride;
    const auto* from = opaque(staged + 0);
    ARMLET_ROLLED for (const auto* end = from + job.cols; from != end; ++from, c += col_stride) {
      ARMLET_UNROLLED_FOR (r, Rows) __builtin_memcpy(c + r * row_stride, from + r * kCols, sizeof *c);
    }
  }

  template <class Format>
  static ARMLET_INLINE void store_tile(const Results& results, const TileJob& job, Index offset) {
    auto* c = static_cast<typename Format::T*>(job.c) + offset;
    if (Vectors == 1 && (job.cols < kCols || job.c_col_stride != 1)) return store_columns<Format>(results, job, c);
    const Index stride = job.c_row_stride, last = last_col(job);
    ARMLET_UNROLLED_FOR (r, Rows) {
      if (r > 0) c = opaque(c + stride);
      store_vectors<Format, Vectors - 1>(c, results[r]);
      store_vectors<Format, 1>(c + last, results[r] + Vectors - 1);
    }
  }

  static ARMLET_INLINE void finish(const Loop& tile, const Result* biases, const TileJob& job, Index row,
                                   Index offset) {
    Results results;
    ARMLET_UNROLLED_FOR (v, Vectors) {
      ARMLET_UNROLLED_FOR (r, Rows) {
        results[r][v] = Ops::result(tile.sums[r / Ops::kRowsPerA] + v * kParts, r % Ops::kRowsPerA, biases[v]);
      }
    }
    add_row_bias_and_clamp(results, job.epilogue, row);
    if constexpr (sizeof(typename Ops::Narrow::T) == 2) {
      if (kSumsInHalves || ARMLET_LIKELY(job.narrows)) return store_tile<typename Ops::Narrow>(results, job, offset);
    }
    if constexpr (!kSumsInHalves) store_tile<FloatFormat>(results, job, offset);
  }

  static ARMLET_KERNEL Index run(const TileJob& job, Index first_row) {
    const auto* b = static_cast<const typename Ops::B*>(job.b);
    const auto* first_a = static_cast<const typename Ops::A*>(job.a) + first_row * job.a_stride;
    Index col = job.first_col, row = 0, corner = first_row * job.c_row_stride + col * job.c_col_stride;
    do {
      Biases biases;
      Starts starts;
      load_biases(biases, starts, job, col);
      const auto* a = first_a;
      Index offset = corner;
      row = first_row;
      do {
        Loop tile;
        point_at(tile, job, a, b);
        Index depth = job.depth, interval_offset = offset;
        do {
          multiply(tile, starts, kSumsInHalves ? smaller(depth, job.interval) : depth);
          finish(tile, kSumsInHalves ? opaque(biases + 0) : biases, job, row, interval_offset);
          interval_offset += job.c_interval_stride;
        } while (kSumsInHalves && (depth -= job.interval) > 0);
        a += Rows * job.a_stride, offset += Rows * job.c_row_stride, row += Rows;
      } while (row + Rows <= job.rows);
      b += job.b_panel_stride, corner += job.panel_cols * job.c_col_stride;
    } while ((col += job.panel_cols) < job.end_col);
    return row;
  }
};
