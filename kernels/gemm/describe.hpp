// Makes a GemmKernel from an Ops and the sizes of tile to compile. An instruction set's list then adds what only it
// knows: a name, and the products for which the kernel is worth choosing.
#pragma once

#include "block.hpp"
#include "dot_loop.hpp"
#include "outer_loop.hpp"

ARMLET_BEGIN_DETAIL

// Each serves the rows down to the next lower one, by repeating a row.
template <int... Rows>
struct Heights {
  static constexpr bool has([[maybe_unused]] int rows) { return ((rows == Rows) || ...); }
};
using EveryHeight = Heights<1, 2, 3, 4, 5, 6>;

// The heights for each width, from one vector to four.
template <class One, class Two = Heights<>, class Three = Heights<>, class Four = Heights<>>
struct TileSizes {
  static constexpr bool has(int rows, int vectors) {
    const bool by_width[kMaxTileVectors] = {One::has(rows), Two::has(rows), Three::has(rows), Four::has(rows)};
    return by_width[vectors - 1];
  }
};

// `Loops` picks the loop over K for each size of tile. These have no schedule for in-order cores.
struct PlainLoops {
  template <class Ops, int Rows, int Vectors, class InOrderOps = Ops>
  using Loop = std::conditional_t<Ops::kForm == Form::dot_products, DotLoop<Ops, Rows, Vectors, InOrderOps>,
                                  OuterLoop<Ops, Rows, Vectors, InOrderOps>>;
};

template <class Isa, class Ops, class Sizes, class Loops>
class Tiles {
 public:
  static void run_block(const BlockJob& job) { cover_block(job, kTable); }

 private:
  static constexpr int kMediumRows = 4;

  static constexpr int least_rows(int rows, int vectors) {
    while (rows > 1 && !Sizes::has(rows - 1, vectors)) --rows;
    return rows;
  }

  // Enters the tile of this size, if Sizes has it, and then each larger one.
  template <int Rows = 1, int Vectors = 1>
  static constexpr void enter_from(TileTable& table) {
    if constexpr (Sizes::has(Rows, Vectors)) {
      constexpr int kLeastRows = least_rows(Rows, Vectors);
      static_assert(Ops::kRowsPerA == 1 || (Rows % 2 == 0 && kLeastRows == Rows - 1),
                    "only a row can be repeated, not a pair");
      using Loop = typename Loops::template Loop<Ops, Rows, Vectors>;
      for (int wide = Vectors - 1; wide < kMaxTileVectors; ++wide) {
        TileTable::Width& width = table.widest_within[wide];
        width.vectors = Vectors;
        for (int rows = kLeastRows; rows <= kManyRows; ++rows) {
          if (Rows > kMediumRows && Sizes::has(kMediumRows, Vectors) && are_better_shared(rows)) continue;
          width.first_for[rows - 1] = Isa::template kernel<Tile<Ops, Rows, Vectors, Loop, kLeastRows>>;
        }
      }
    }
    if constexpr (Rows < kMaxTileRows) {
      enter_from<Rows + 1, Vectors>(table);
    } else if constexpr (Vectors < kMaxTileVectors) {
      enter_from<1, Vectors + 1>(table);
    }
  }

  static constexpr TileTable make_table() {
    TileTable table{};
    table.vector_cols = Ops::kVectorCols;
    table.bytes_per_col = Ops::kForm == Form::dot_products ? 0 : Ops::kUnit * kBytes<typename Ops::B>;
    enter_from(table);
    return table;
  }

  static constexpr TileTable kTable = make_table();
};

// A block of K is this much of a row of a. That is long enough for most products to keep their sums in registers
// throughout, and short enough for a tile's rows to stay near the core.
inline constexpr Index kMaxDepthBytes = 4 << 10;

// The sum across lanes is repaid by a few rows, or more if K is long, and by twice as many again if b is float, which
// costs more to pack and needs no widening.
inline constexpr Index kMaxDotRows = 3;
template <class B>
inline constexpr Index kMaxDeepDotRows = std::is_same_v<B, float> ? 12 : 6;

template <class Isa, class Ops, class Sizes, class Loops = PlainLoops>
constexpr GemmKernel describe(const char* name) {
  GemmKernel kernel{};
  kernel.name = name;
  kernel.run = Tiles<Isa, Ops, Sizes, Loops>::run_block;
  kernel.form = Ops::kForm;
  kernel.a = type_of<typename Ops::A>;
  kernel.b = type_of<typename Ops::B>;
  kernel.sums = Ops::kSums;
  kernel.results = Ops::kResults;
  kernel.narrow_c = type_of<typename Ops::Narrow::T>;
  for (int vectors = 1; vectors <= kMaxTileVectors; ++vectors) {
    for (int rows = 1; rows <= kMaxTileRows; ++rows) {
      if (!Sizes::has(rows, vectors)) continue;
      kernel.tile_rows = rows;
      kernel.tile_cols = vectors * Ops::kVectorCols;
    }
  }
  kernel.vector_cols = Ops::kVectorCols;
  kernel.unit = Ops::kUnit;
  kernel.max_depth = kMaxDepthBytes / kBytes<typename Ops::A>;
  const bool takes_dots = Ops::kForm == Form::dot_products;
  kernel.max_rows = takes_dots ? kMaxDotRows : kAnyRows;
  kernel.max_deep_rows = takes_dots ? kMaxDeepDotRows<typename Ops::B> : kAnyRows;
  kernel.needs_b_in_place = takes_dots;
  return kernel;
}

// For a kernel that widens b in registers. With more rows it is cheaper to widen a block once for all of them.
constexpr GemmKernel for_few_rows(GemmKernel kernel, Index max_rows = 10) {
  kernel.max_rows = max_rows;
  kernel.max_deep_rows = max_rows;
  kernel.needs_b_in_place = true;
  return kernel;
}

constexpr GemmKernel repaying_rounding(GemmKernel kernel) {
  kernel.repays_rounding = true;
  return kernel;
}

ARMLET_END_DETAIL
