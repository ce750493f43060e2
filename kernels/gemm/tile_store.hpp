// The way from a tile's results to c: the biases, the clamp, and the stores.
//
// Biases are added last. A sum that started from a large bias would round each of its terms away.
//
// A tile whose columns do not fill its vectors moves the last vector left until it ends with them, and so stores some
// elements twice. One that lacks rows repeats its last row, in the same way. Only a c that is narrower than a vector,
// or whose columns lie apart, is stored lane by lane.
#pragma once

#include "../simd/finish.hpp"
#include "tile_state.hpp"

ARMLET_BEGIN_DETAIL

// The part of c that a tile covers.
struct TileSize {
  Index rows;
  Index cols;

  // From the row before to this one.
  [[nodiscard]] ARMLET_INLINE Index step_to(Index row, Index stride) const { return row < rows ? stride : 0; }
};

template <class Ops, int Rows, int Vectors>
struct TileStore {
  using Result = typename Ops::Result;
  using Math = typename Ops::Math;
  static constexpr Index kCols = Ops::kVectorCols;
  static constexpr bool kInPairs = Ops::kRowsPerA == 2;  // each result is then two columns of two rows, row by row
  static constexpr Index kHeight = divide_up(Rows, Ops::kRowsPerA);
  static constexpr Index kWidth = Vectors * Ops::kRowsPerA;
  using Results = Result[size_t{kHeight}][size_t{kWidth}];
  using ColumnBiases = Result[size_t{kWidth}];

  // Where the last vector starts, in a tile of so many columns.
  static ARMLET_INLINE Index last_col(Index cols) { return Vectors == 1 ? 0 : cols - kCols; }

  static ARMLET_INLINE void load_col_biases(ColumnBiases& biases, const float* from, Index cols) {
    ARMLET_UNROLLED_FOR (v, Vectors) {
      const Result bias =
          Ops::load_bias(from + (v == Vectors - 1 ? last_col(cols) : v * kCols), Vectors == 1 ? cols : kCols);
      if constexpr (kInPairs) {
        biases[2 * v] = zip<8, kLower>(bias, bias);
        biases[2 * v + 1] = zip<8, kUpper>(bias, bias);
      } else {
        biases[v] = bias;
      }
    }
  }

  static ARMLET_INLINE void add_col_biases(Results& results, const ColumnBiases& biases) {
    ColumnBiases held;
    ARMLET_UNROLLED_FOR (v, kWidth) held[v] = biases[v];
    ARMLET_UNROLLED_FOR (r, kHeight) {
      ARMLET_UNROLLED_FOR (v, kWidth) results[r][v] = Math::add(results[r][v], held[v]);
    }
  }

  static ARMLET_INLINE void add_row_biases(Results& results, const float* biases, Index rows) {
    ARMLET_UNROLLED_FOR (r, kHeight) {
      const Index row = r * Ops::kRowsPerA;
      f32x4 floats = splat(biases[smaller(row, rows - 1)]);
      if (kInPairs) floats = zip<8, kLower>(floats, splat(biases[smaller(row + 1, rows - 1)]));
      const Result bias = Ops::as_result(floats);
      ARMLET_UNROLLED_FOR (v, kWidth) results[r][v] = Math::add(results[r][v], bias);
    }
  }

  static ARMLET_INLINE void clamp(Results& results, const Clamp& limits) {
    const Result min = Ops::as_result(splat(limits.min));
    const Result max = Ops::as_result(splat(limits.max));
    ARMLET_UNROLLED_FOR (r, kHeight) clamp_all<Math>(results[r], min, max);
  }

  static ARMLET_INLINE void store_tile(const Results& results, const BlockSetup& setup, void* c, TileSize size) {
    using Narrow = typename Ops::Narrow;
    if constexpr (Ops::kResults != Type::f32) {
      store_as<Narrow>(results, setup, c, size);
    } else {
      if constexpr (!std::is_same_v<Narrow, FloatFormat>) {
        if (ARMLET_LIKELY(setup.narrows)) return store_as<Narrow>(results, setup, c, size);
      }
      store_as<FloatFormat>(results, setup, c, size);
    }
  }

 private:
  template <class Format>
  static ARMLET_INLINE void store_as(const Results& results, const BlockSetup& setup, void* corner, TileSize size) {
    using T = typename Format::T;
    auto* c = static_cast<T*>(corner);
    if constexpr (Vectors == 1 || Ops::kForm == Form::dot_products) {
      if (ARMLET_UNLIKELY(size.cols < kCols || setup.c_col_stride != kBytes<T>)) {
        return store_lanes<Format>(results, setup, c, size);
      }
    }
    if constexpr (kInPairs && sizeof(T) == 2 && Vectors % 2 == 0) {
      if (ARMLET_LIKELY(size.cols == Vectors * kCols))
        return store_row_pairs<Format>(results, c, setup.c_row_stride, size);
    }
    const Index stride = setup.c_row_stride;
    ARMLET_UNROLLED_FOR (row, Rows) {
      if (row > 0) c = opaque(add_bytes(c, size.step_to(row, stride)));
      store_vectors_of_row<Format, 0, Vectors - 1>(c, results, row);
      store_vectors_of_row<Format, Vectors - 1, 1>(c + last_col(size.cols), results, row);
    }
  }

  static ARMLET_INLINE Result vector_of_row(const Results& results, Index row, Index v) {
    if constexpr (kInPairs) {
      const Result left = results[row / 2][2 * v];
      const Result right = results[row / 2][2 * v + 1];
      return row % 2 == 0 ? zip<8, kLower>(left, right) : zip<8, kUpper>(left, right);
    } else {
      return results[row][v];
    }
  }

  template <class Format, Index First, Index Count>
  static ARMLET_INLINE void store_vectors_of_row(typename Format::T* to, const Results& results, Index row) {
    if constexpr (Ops::kResults != Type::f32) {
      ARMLET_UNROLLED_FOR (v, Count) store(to + v * kCols, results[row][First + v]);
    } else if constexpr (Count > 0) {
      f32x4 vectors[size_t{Count}];
      ARMLET_UNROLLED_FOR (v, Count) vectors[v] = vector_of_row(results, row, First + v);
      store_floats<Format, Count>(to, vectors);
    }
  }

  // Narrowing a pair of rows first leaves half as many vectors to take apart.
  template <class Format>
  static ARMLET_INLINE void store_row_pairs(const Results& results, typename Format::T* c, Index stride,
                                            TileSize size) {
    ARMLET_UNROLLED_FOR (r, kHeight) {
      u32x4 both[size_t{Vectors}];
      ARMLET_UNROLLED_FOR (v, Vectors) both[v] = as<u32x4>(Format::narrow(results[r][2 * v], results[r][2 * v + 1]));
      if (r > 0) c = opaque(add_bytes(c, stride));
      ARMLET_UNROLLED_FOR (v, Vectors / 2) {
        store(c + 8 * v, as<u16x8>(shuffle<0, 2, 4, 6>(both[2 * v], both[2 * v + 1])));
      }
      c = opaque(add_bytes(c, size.step_to(2 * r + 1, stride)));
      ARMLET_UNROLLED_FOR (v, Vectors / 2) {
        store(c + 8 * v, as<u16x8>(shuffle<1, 3, 5, 7>(both[2 * v], both[2 * v + 1])));
      }
    }
  }

  template <class Format>
  static ARMLET_INLINE auto narrowed(Result result) {
    if constexpr (Ops::kResults == Type::f32) {
      return Format::narrow(result);
    } else {
      return result;
    }
  }

  template <class Format>
  static ARMLET_INLINE void store_lanes(const Results& results, const BlockSetup& setup, typename Format::T* c,
                                        TileSize size) {
    // Outer products come here only for fewer columns than a vector has, and those are adjacent.
    constexpr bool kTakesDots = Ops::kForm == Form::dot_products;
    constexpr Index kMostLanes = kTakesDots ? kCols : kCols - 1;
    const Index row_stride = setup.c_row_stride;
    const Index col_stride = kTakesDots ? setup.c_col_stride : kBytes<typename Format::T>;
    ARMLET_UNROLLED_FOR (v, Vectors) {
      decltype(narrowed<Format>(Result{})) vectors[size_t{Rows}];
      ARMLET_UNROLLED_FOR (row, Rows) vectors[row] = narrowed<Format>(vector_of_row(results, row, v));
      // From the last lane back, so that one beyond the columns can go to the last column, and be overwritten.
      ARMLET_UNROLLED_FOR (back, kMostLanes) {
        const Index lane = kMostLanes - 1 - back;
        const Index col = Vectors == 1 ? smaller(lane, size.cols - 1) : v * last_col(size.cols) + lane;
        auto* to = add_bytes(c, col * col_stride);
        ARMLET_UNROLLED_FOR (row, Rows) {
          if (row > 0) to = opaque(add_bytes(to, size.step_to(row, row_stride)));
          set_element(to, vectors[row][lane]);
        }
      }
    }
  }
};

ARMLET_END_DETAIL
