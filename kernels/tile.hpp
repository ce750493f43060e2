// The register tile: the one template behind every GEMM kernel. Part of algorithms.hpp.
//
// Ops supplies the arithmetic, and overrides what it needs of TileDefaults:
//   A, B, AVector                the element types, and the register that holds some K values of a row of a
//   load_b<Step>(address)        a register of b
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

template <class Ops, int Rows, int Vectors, class Schedule>
struct TileKernel {
  using Sums = Accumulator<Ops, Rows, Vectors>;
  using Result = typename Ops::Result;
  using Results = Result[size_t{Rows}][size_t{Vectors}];
  static constexpr Index kCols = Ops::kVectorCols, kParts = Ops::kSumsPerVector;
  static constexpr bool kSumsInHalves = Ops::kSums == Type::f16;

  // What the tiles of one panel share.
  struct Panel {
    Result bias[size_t{Vectors}];
    typename Ops::Sum start[size_t{Sums::kWidth}];
  };

  static ARMLET_INLINE Index last_col(const TileJob& job) { return Vectors == 1 ? 0 : job.cols - kCols; }

  static ARMLET_INLINE void open_panel(Panel& panel, const TileJob& job, Index col) {
    ARMLET_UNROLLED_FOR (v, Vectors) panel.bias[v] = Result{};
    if (const float* bias = job.epilogue.col_bias; ARMLET_LIKELY(bias)) {
      ARMLET_UNROLLED_FOR (v, Vectors) {
        const Index at = col + (v == Vectors - 1 ? last_col(job) : v * kCols);
        panel.bias[v] = Ops::load_bias(bias + at, Vectors == 1 ? job.cols : kCols);
      }
    }
    ARMLET_UNROLLED_FOR (s, Sums::kWidth) panel.start[s] = Ops::start(panel.bias[s / kParts], s % kParts);
  }

  static ARMLET_INLINE void point_at(Sums& tile, const TileJob& job, Index row, Index panel) {
    const auto* a = static_cast<const typename Ops::A*>(job.a) + row * job.a_stride;
    const auto* b = static_cast<const typename Ops::B*>(job.b) + panel * job.b_panel_stride;
    ARMLET_UNROLLED_FOR (r, Sums::kHeight) tile.a_at[r] = a + r * Ops::kRowsPerA * job.a_stride;
    // A dot tile that lacks columns repeats its last one.
    ARMLET_UNROLLED_FOR (s, Sums::kStreams) tile.b_at[s] = b + smaller(s, Ops::kDots ? job.cols - 1 : 0) * job.b_stride;
    tile.b_stride = job.b_stride;
    tile.b_last = last_col(job) * Ops::kUnit;
  }

  static ARMLET_INLINE void multiply(Sums& tile, const Panel& panel, Index depth) {
    ARMLET_UNROLLED_FOR (s, Sums::kWidth) {
      ARMLET_UNROLLED_FOR (r, Sums::kHeight) tile.sums[r][s] = fresh_copy<Schedule::kInOrder>(panel.start[s]);
    }
    // Interleaved rows of a are padded with zeros.
    const auto padded = static_cast<size_t>(depth + (Ops::kRowsPerA > 1 ? Sums::kChunk - 1 : 0));
    Schedule::multiply_chunks(tile, static_cast<Index>(padded / Sums::kChunk));
    tile.multiply_rest(static_cast<Index>(padded % Sums::kChunk));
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
    if constexpr (std::is_same_v<Result, f32x4>) {
      store_floats<Format, Count>(to, results);
    } else {
      ARMLET_UNROLLED_FOR (v, Count) store(to + v * kCols, results[v].bits);
    }
  }

  template <class Format>
  static ARMLET_INLINE void store_tile(const Results& results, const TileJob& job, Index offset) {
    using T = typename Format::T;
    T* c = static_cast<T*>(job.c) + offset;
    const Index stride = job.c_row_stride, cols = job.cols, last = last_col(job);
    if constexpr (Vectors == 1) {
      if (const Index col_stride = job.c_col_stride; cols < kCols || col_stride != 1) {
        T lanes[size_t{Rows}][size_t{kCols}];
        ARMLET_UNROLLED_FOR (r, Rows) store_vectors<Format, 1>(lanes[r], results[r]);
        for (Index col = 0; col < cols; ++col, c += col_stride) {
          ARMLET_UNROLLED_FOR (r, Rows) c[r * stride] = lanes[r][col];
        }
        return;
      }
    }
    ARMLET_UNROLLED_FOR (r, Rows) {
      store_vectors<Format, Vectors - 1>(c + r * stride, results[r]);
      store_vectors<Format, 1>(c + r * stride + last, results[r] + Vectors - 1);
    }
  }

  static ARMLET_INLINE void finish(const Sums& tile, const Panel& panel, const TileJob& job, Index row, Index offset) {
    Results results;
    ARMLET_UNROLLED_FOR (v, Vectors) {
      ARMLET_UNROLLED_FOR (r, Rows) {
        results[r][v] = Ops::result(tile.sums[r / Ops::kRowsPerA] + v * kParts, r % Ops::kRowsPerA, panel.bias[v]);
      }
    }
    add_row_bias_and_clamp(results, job.epilogue, row);
    if constexpr (sizeof(typename Ops::Narrow::T) == 2) {
      if (kSumsInHalves || ARMLET_LIKELY(job.narrows)) return store_tile<typename Ops::Narrow>(results, job, offset);
    }
    if constexpr (!kSumsInHalves) store_tile<FloatFormat>(results, job, offset);
  }

  static ARMLET_KERNEL Index run(const TileJob& job) {
    Index across = 0, row = 0;
    do {
      Panel panel;
      open_panel(panel, job, across * job.panel_cols);
      row = 0;
      do {
        Sums tile;
        point_at(tile, job, row, across);
        Index offset = row * job.c_row_stride + across * job.panel_cols * job.c_col_stride, depth = job.depth;
        do {
          multiply(tile, panel, kSumsInHalves ? smaller(depth, job.interval) : depth);
          finish(tile, panel, job, row, offset);
          offset += job.c_interval_stride;
        } while (kSumsInHalves && (depth -= job.interval) > 0);
      } while ((row += Rows) + Rows <= job.rows);
    } while (++across < job.panels);
    return row;
  }
};
