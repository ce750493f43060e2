// The way from a tile's results to c. Part of algorithms.hpp.

template <class Ops, int Rows, int Vectors>
struct TileStore {
  using Result = typename Ops::Result;
  static constexpr Index kCols = Ops::kVectorCols, kHeight = divide_up(Rows, Ops::kRowsPerA);
  static constexpr Index kWidth = Vectors * Ops::kRowsPerA;
  static constexpr bool kSumsInHalves = Ops::kSums == Type::f16;
  // Where a register of a holds two rows, each result is a 2 x 2 block of them.
  using Results = Result[size_t{kHeight}][size_t{kWidth}];

  static ARMLET_INLINE Index last_col(const TileJob& job) { return Vectors == 1 ? 0 : job.cols - kCols; }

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

  template <class Format>
  static ARMLET_INLINE void store_rows(const Results& results, typename Format::T* c, Index stride, Index last) {
    ARMLET_UNROLLED_FOR (r, Rows) {
      if (r > 0) c = opaque(add_bytes(c, stride));
      store_row<Format, 0, Vectors - 1>(c, results, r);
      store_row<Format, Vectors - 1, 1>(c + last, results, r);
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
    constexpr Index kStride = Vectors * kCols;
    typename Format::T staged[size_t{Rows * kStride}];
    store_rows<Format>(results, staged, kStride * kBytes<typename Format::T>, last_col(job));
    const Index row_stride = job.c_row_stride, col_stride = job.c_col_stride;
    const auto* from = reloaded(staged) + 0;
    ARMLET_ROLLED for (const auto* end = from + job.cols; from != end; ++from, c = add_bytes(c, col_stride)) {
      std::conditional_t<sizeof *c == 4, uint32_t, uint16_t> column[size_t{Rows}];
      ARMLET_UNROLLED_FOR (r, Rows) __builtin_memcpy(column + r, from + r * kStride, sizeof *c);
      ARMLET_UNROLLED_FOR (r, Rows)
        __builtin_memcpy(reinterpret_cast<char*>(c) + r * row_stride, column + r, sizeof *c);
    }
  }

  template <class Format>
  static ARMLET_INLINE void store_tile(const Results& results, const TileJob& job, void* corner) {
    auto* c = static_cast<typename Format::T*>(corner);
    if constexpr (Vectors == 1 || Ops::kDots) {
      if (!all_of(job.cols >= kCols, job.c_col_stride == kBytes<typename Format::T>))
        return store_columns<Format>(results, job, c);
    }
    if constexpr (Ops::kRowsPerA == 2 && sizeof *c == 2 && Vectors % 2 == 0) {
      if (ARMLET_LIKELY(job.cols == Vectors * kCols)) return store_row_pairs<Format>(results, c, job.c_row_stride);
    }
    store_rows<Format>(results, c, job.c_row_stride, last_col(job));
  }

  static ARMLET_INLINE void store_results(const Results& results, const TileJob& job, void* c) {
    if constexpr (sizeof(typename Ops::Narrow::T) == 2) {
      if (kSumsInHalves || ARMLET_LIKELY(job.narrows)) return store_tile<typename Ops::Narrow>(results, job, c);
    }
    if constexpr (!kSumsInHalves) store_tile<FloatFormat>(results, job, c);
  }
};
