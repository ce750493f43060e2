// A tile is a rectangle of c whose sums stay in registers for a whole block of K: up to 6 rows by 4 vectors, or 6 by 2
// on AArch32. This is the one template behind every GEMM kernel.
//
// `Ops` is its arithmetic (ops.hpp), and `Loop` its way along K (outer_loop.hpp, dot_loop.hpp, or an in-order
// schedule). Edges are smaller instances of the same template, which block.hpp picks.
#pragma once

#include "tile_store.hpp"

ARMLET_BEGIN_DETAIL

// The columns of a block that one size of tile covers: `cols` of them from first_col, and the same in each later panel
// that starts before end_col.
struct TileColumns {
  Panel b;
  Index first_col;
  Index end_col;
  Index cols;
};

// Repeats a tile down those columns from first_row, for as long as it suits the rows that are left. Returns the row
// after the last tile.
using TileFunction = Index (*)(const BlockJob&, const TileColumns&, Index first_row);

// A tile of one or two rows waits on its loads. So where a full tile would leave only those, two of medium height
// share the rows instead. From kManyRows on, a full tile always comes first.
inline constexpr Index kManyRows = kMaxTileRows + 3;
ARMLET_FORCE_INLINE constexpr bool are_better_shared(Index rows) { return rows > kMaxTileRows && rows < kManyRows; }

// Half-precision sums start afresh after this many K values, and their totals meet in a second sum.
inline constexpr Index kHalfInterval = 128;

// It also serves fewer rows, down to LeastRows, for which the kernel has no tile of their own.
template <class Ops, int Rows, int Vectors, class Loop, int LeastRows = Rows>
struct Tile {
  static ARMLET_INLINE Index run(const BlockJob& job, const TileColumns& columns, Index first_row) {
    const BlockSetup& setup = job.setup;
    const auto* first_a = reinterpret_cast<const A*>(job.a + first_row * setup.a_stride);
    const auto* b = reinterpret_cast<const B*>(columns.b.start);
    char* top = job.c + first_row * setup.c_row_stride;
    for (Index col = columns.first_col;; b = add_bytes(b, job.b.bytes_apart)) {
      typename Store::ColumnBiases biases;
      if (ARMLET_LIKELY(job.biases.of_cols)) Store::load_col_biases(biases, job.biases.of_cols + col, columns.cols);
      const A* a = first_a;
      Index row = first_row;
      for (char* c = top + col * setup.c_col_stride;; c += Rows * setup.c_row_stride) {
        Loop tile;
        typename Store::Results results;
        const TileSize size{larger(LeastRows, smaller(job.rows - row, Rows)), columns.cols};
        point_at(tile, setup, columns, size, a, b);
        multiply(results, tile, job);
        // No register is free to hold the biases during the loop.
        if (ARMLET_LIKELY(job.biases.of_cols)) Store::add_col_biases(results, reloaded(biases));
        if (ARMLET_UNLIKELY(job.biases.of_rows)) Store::add_row_biases(results, job.biases.of_rows + row, size.rows);
        if (ARMLET_UNLIKELY(setup.clamp.active)) Store::clamp(results, setup.clamp);
        Store::store_tile(results, setup, c, {size.rows, columns.cols});
        row = opaque(row + Rows);
        const Index left = job.rows - row;
        if (left < LeastRows || (Rows == kMaxTileRows && are_better_shared(left))) break;
      }
      col += setup.panel_cols;
      if (col >= columns.end_col) return row;
    }
  }

 private:
  using A = typename Ops::A;
  using B = typename Ops::B;
  using Store = TileStore<Ops, Rows, Vectors>;
  static constexpr Index kHeight = Store::kHeight;
  static constexpr Index kWidth = Store::kWidth;

  // Leaves `a` at the next tile's rows.
  static ARMLET_INLINE void point_at(Loop& tile, const BlockSetup& setup, const TileColumns& columns, TileSize size,
                                     const A*& a, const B* b) {
    // Clang would reload these after each asm.
    const Index a_stride = setup.a_stride;
    const Index b_stride = columns.b.stride;
    const Index cols = size.cols;
    tile.b_stride = b_stride;
    tile.b_last = Store::last_col(cols) * Ops::kUnit * kBytes<B>;
    ARMLET_UNROLLED_FOR (row, Rows) {
      tile.a_at[row] = a;
      a = opaque(add_bytes(a, row + 1 == Rows ? a_stride : size.step_to(row + 1, a_stride)));
    }
    ARMLET_UNROLLED_FOR (column, Loop::kPointersToB) {
      b = opaque(add_bytes(b, columns_before(column, cols) * b_stride));
      tile.b_at[column] = b;
    }
  }

  // From one column of a dot product to this one. A tile that lacks columns moves its second vector back, or repeats
  // the last column of its only one.
  static ARMLET_INLINE Index columns_before(Index column, Index cols) {
    if (column == 0) return 0;
    if (column == Ops::kVectorCols) return Store::last_col(cols) - (column - 1);
    return Vectors > 1 || column < cols ? 1 : 0;
  }

  static ARMLET_INLINE void multiply(typename Store::Results& results, Loop& tile, const BlockJob& job) {
    if constexpr (Ops::kResults == Type::f32) {
      tile.multiply(job, job.depth);
    } else {
      multiply_in_intervals(tile, job);
    }
    constexpr Index kSumsPerResult = Ops::kSumsPerVector / Ops::kRowsPerA;
    ARMLET_UNROLLED_FOR (i, kHeight * kWidth)
      results[i / kWidth][i % kWidth] = Ops::result_of(&tile.sum(i * kSumsPerResult));
  }

  static ARMLET_INLINE void multiply_in_intervals(Loop& tile, const BlockJob& job) {
    static_assert(Loop::kSumCount % 2 == 0);
    using Sum = typename Ops::Sum;
    Sum totals[size_t{Loop::kSumCount}];
    for (Index depth = job.depth;; depth -= kHalfInterval) {
      tile.multiply(job, smaller(depth, kHalfInterval));
      if (ARMLET_UNLIKELY(depth != job.depth)) {
        ARMLET_UNROLLED_FOR (pair, Loop::kSumCount / 2) {
          const Sum first = totals[2 * pair];
          const Sum second = totals[2 * pair + 1];
          hold(first, second);
          tile.sum(2 * pair) = Ops::Math::add(tile.sum(2 * pair), first);
          tile.sum(2 * pair + 1) = Ops::Math::add(tile.sum(2 * pair + 1), second);
        }
      }
      if (ARMLET_LIKELY(depth <= kHalfInterval)) return;
      ARMLET_UNROLLED_FOR (i, Loop::kSumCount) totals[i] = tile.sum(i);
      reloaded(totals);
    }
  }
};

ARMLET_END_DETAIL
