// Covers a block with tiles: the largest wherever it fits, and smaller ones along the edges.
//
// Each size of tile is a function of its own, so a kernel compiles only some sizes. A height that it lacks takes a
// taller tile, and a width several narrower ones, which trades some speed on the edges for code size.
#pragma once

#include "tile.hpp"

ARMLET_BEGIN_DETAIL

struct TileTable {
  struct Width {
    Index vectors;
    TileFunction first_for[kManyRows];  // by the rows that are left, less one
  };
  Width widest_within[kMaxTileVectors];  // by vectors, less one
  Index vector_cols;
  Index bytes_per_col;  // in a panel of b; 0 for dot products, whose columns are a stride apart
};

// Covers one panel that is `cols` wide. Each tile repeats itself across the later panels.
ARMLET_FORCE_INLINE void cover_panel(const TileTable& table, const BlockJob& job, TileColumns& columns, Index cols) {
  // The in-order schedule takes as long for a tile of medium height as for a full one.
  const Index most_rows = job.in_order ? kMaxTileRows : kManyRows;
  for (;;) {
    const Index wanted = smaller(divide_by_power(cols - 1, table.vector_cols), kMaxTileVectors - 1);
    const TileTable::Width& width = table.widest_within[wanted];
    columns.cols = smaller(width.vectors * table.vector_cols, cols);
    Index row = 0;
    do {
      row = width.first_for[smaller(job.rows - row, most_rows) - 1](job, columns, row);
    } while (row < job.rows);
    if (ARMLET_LIKELY(columns.cols == cols)) return;

    // What remains must be at least a vector wide.
    const Index done = smaller(columns.cols, cols - table.vector_cols);
    columns.b.start += done * (table.bytes_per_col != 0 ? table.bytes_per_col : columns.b.stride);
    columns.first_col += done;
    cols -= done;
  }
}

__attribute__((noinline)) inline void cover_block(const BlockJob& job, const TileTable& table) {
  const Panels& b = job.b;
  if (b.whole_cols > 0) {
    TileColumns columns{b.first, 0, b.whole_cols, 0};
    cover_panel(table, job, columns, job.setup.panel_cols);
  }
  if (b.whole_cols < job.cols) {
    TileColumns columns{{b.first.start + b.edge_offset, b.edge_stride}, b.edge_start, job.cols, 0};
    cover_panel(table, job, columns, job.cols - b.edge_start);
  }
}

ARMLET_END_DETAIL
