// The way back from panels of any layout to a row-major matrix, from which they can be packed for this device.
#pragma once

#include "stored.hpp"

ARMLET_BEGIN_DETAIL

// Each step of a unit, taken alone, is a strided matrix. `to` has the panel's columns, and `depth` rows.
inline void unpack_panel(Copy copier, const char* panel, Index width, Index unit, Index depth, Index cols,
                         const View& to) {
  for (Index step = 0; step < smaller(unit, depth); ++step) {
    const View from{const_cast<char*>(panel) + step * bytes_of(to.type), width * unit, unit, to.type};
    const View rows{to.from(step, 0).data, to.row_stride * unit, 1, to.type};
    copy(copier, from, rows, divide_up(depth - step, unit), cols);
  }
}

// Writes the matrices one after another, without gaps.
inline void unpack(const GemmKernels& kernels, const PackedShape& shape, const char* panels, char* matrices) {
  const PanelLayout& layout = shape.layout;
  const Copy copier = operand_copier(kernels, shape.type, shape.type);
  const auto k = static_cast<Index>(shape.rows);
  const auto n = static_cast<Index>(shape.cols);
  if (k == 0 || n == 0) return;
  const PanelCuts cuts(layout, n);
  View to{matrices, n, 1, shape.type};
  for (size_t index = 0; index < shape.count; ++index) {
    for (Index row = 0; row < k; row += layout.block_depth) {
      const Index depth = smaller(layout.block_depth, k - row);
      for (Index col = 0; col < n; col += layout.panel_cols) {
        const bool is_edge = col == cuts.whole_cols;
        const Index width = is_edge ? cuts.edge_width : layout.panel_cols;
        const Index first = is_edge ? cuts.edge_start : col;
        unpack_panel(copier, panels, width, layout.unit, depth, smaller(width, n - first), to.from(row, first));
        panels += width * column_bytes(layout, depth, shape.type);
      }
    }
    to = to.from(k, 0);
  }
}

ARMLET_END_DETAIL
