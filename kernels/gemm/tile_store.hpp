// The way from a tile's results to c: the biases, the clamp, and the stores.
//
// Biases are added last. A sum that started from a large bias would round each of its terms away.
//
// A tile whose columns do not fill its vectors moves the last vector left until it ends with them, and so stores some
// elements twice. Only a c that is narrower than one vector needs a partial store.
#pragma once

#include "../simd/finish.hpp"
#include "tile_state.hpp"

ARMLET_BEGIN_DETAIL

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

  static ARMLET_INLINE void add_row_biases(Results& results, const float* biases) {
    ARMLET_UNROLLED_FOR (r, kHeight) {
      const Index row = r * Ops::kRowsPerA;
      f32x4 floats = splat(biases[row]);
      if (kInPairs && row + 1 < Rows) floats = zip<8, kLower>(floats, splat(biases[row + 1]));
      const Result bias = Ops::as_result(floats);
      ARMLET_UNROLLED_FOR (v, kWidth) results[r][v] = Math::add(results[r][v], bias);
    }
  }

  static ARMLET_INLINE void clamp(Results& results, const Clamp& limits) {
    const Result min = Ops::as_result(splat(limits.min));
    const Result max = Ops::as_result(splat(limits.max));
    ARMLET_UNROLLED_FOR (r, kHeight) clamp_all<Math>(results[r], min, max);
  }

  static ARMLET_INLINE void store_tile(const Results& results, const BlockSetup& setup, void* c, Index cols) {
    using Narrow = typename Ops::Narrow;
    if constexpr (Ops::kResults != Type::f32) {
      store_as<Narrow>(results, setup, c, cols);
    } else {
      if constexpr (!std::is_same_v<Narrow, FloatFormat>) {
        if (ARMLET_LIKELY(setup.narrows)) return store_as<Narrow>(results, setup, c, cols);
      }
      store_as<FloatFormat>(results, setup, c, cols);
    }
  }

 private:
  template <class Format>
  static ARMLET_INLINE void store_as(const Results& results, const BlockSetup& setup, void* corner, Index cols) {
    using T = typename Format::T;
    auto* c = static_cast<T*>(corner);
    if constexpr (Vectors == 1 || Ops::kForm == Form::dot_products) {
      if (ARMLET_UNLIKELY(cols < kCols || setup.c_col_stride != kBytes<T>)) {
        return store_by_columns<Format>(results, setup, c, cols);
      }
    }
    if constexpr (kInPairs && sizeof(T) == 2 && Vectors % 2 == 0) {
      if (ARMLET_LIKELY(cols == Vectors * kCols)) return store_row_pairs<Format>(results, c, setup.c_row_stride);
    }
    store_rows<Format>(results, c, setup.c_row_stride, last_col(cols));
  }

  template <class Format>
  static ARMLET_INLINE void store_rows(const Results& results, typename Format::T* c, Index stride, Index last) {
    ARMLET_UNROLLED_FOR (row, Rows) {
      if (row > 0) c = opaque(add_bytes(c, stride));
      store_vectors_of_row<Format, 0, Vectors - 1>(c, results, row);
      store_vectors_of_row<Format, Vectors - 1, 1>(c + last, results, row);
    }
  }

  template <class Format, Index First, Index Count>
  static ARMLET_INLINE void store_vectors_of_row(typename Format::T* to, const Results& results, Index row) {
    const Result* vectors = results[row / Ops::kRowsPerA] + First * Ops::kRowsPerA;
    if constexpr (Ops::kResults != Type::f32) {
      ARMLET_UNROLLED_FOR (v, Count) store(to + v * kCols, vectors[v]);
    } else if constexpr (!kInPairs) {
      store_floats<Format, Count>(to, vectors);
    } else if constexpr (Count > 0) {
      f32x4 own[size_t{Count}];
      ARMLET_UNROLLED_FOR (v, Count) {
        const f32x4 left = vectors[2 * v];
        const f32x4 right = vectors[2 * v + 1];
        own[v] = row % 2 == 0 ? zip<8, kLower>(left, right) : zip<8, kUpper>(left, right);
      }
      store_floats<Format, Count>(to, own);
    }
  }

  // Narrowing a pair of rows first leaves half as many vectors to take apart.
  template <class Format>
  static ARMLET_INLINE void store_row_pairs(const Results& results, typename Format::T* c, Index stride) {
    ARMLET_UNROLLED_FOR (r, kHeight) {
      u32x4 both[size_t{Vectors}];
      ARMLET_UNROLLED_FOR (v, Vectors) both[v] = as<u32x4>(Format::narrow(results[r][2 * v], results[r][2 * v + 1]));
      if (r > 0) c = opaque(add_bytes(c, stride));
      ARMLET_UNROLLED_FOR (v, Vectors / 2)
        store(c + 8 * v, as<u16x8>(shuffle<0, 2, 4, 6>(both[2 * v], both[2 * v + 1])));
      if (2 * r + 1 == Rows) continue;
      c = opaque(add_bytes(c, stride));
      ARMLET_UNROLLED_FOR (v, Vectors / 2)
        store(c + 8 * v, as<u16x8>(shuffle<1, 3, 5, 7>(both[2 * v], both[2 * v + 1])));
    }
  }

  // Columns that are few, or apart, go one by one through the integer side.
  template <class Format>
  static ARMLET_INLINE void store_by_columns(const Results& results, const BlockSetup& setup, typename Format::T* c,
                                             Index cols) {
    using T = typename Format::T;
    using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint16_t>;
    constexpr Index kStride = Vectors * kCols;
    T buffer[size_t{Rows * kStride}];
    store_rows<Format>(results, buffer, kStride * kBytes<T>, last_col(cols));
    const Index row_stride = setup.c_row_stride;
    const Index col_stride = setup.c_col_stride;
    const T* from = reloaded(buffer);
    ARMLET_ROLLED for (const T* end = from + cols; from != end; ++from) {
      Bits column[size_t{Rows}];
      ARMLET_UNROLLED_FOR (r, Rows) __builtin_memcpy(column + r, from + r * kStride, sizeof(T));
      ARMLET_UNROLLED_FOR (r, Rows)
        __builtin_memcpy(reinterpret_cast<char*>(c) + r * row_stride, column + r, sizeof(T));
      c = add_bytes(c, col_stride);
    }
  }
};

ARMLET_END_DETAIL
