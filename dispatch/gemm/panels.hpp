// Panels are the order in which outer products read b, whether it was packed beforehand or is copied during the call.
//
// K is cut into blocks, and each block into panels as wide as a tile, so a product reads b in one stream. Within a
// panel, each column keeps a unit of consecutive K values together, and the units of all its columns follow in turn.
//
// The columns that are left over form the edge panel, whose width is padded to whole vectors. If they are fewer than a
// vector, it starts early and repeats some columns, so that no tile needs to load or store part of a vector.
#pragma once

#include "../../include/armlet/packed.hpp"
#include "view.hpp"

ARMLET_BEGIN_DETAIL

using state::PanelLayout;

// How a layout cuts so many columns into panels.
struct PanelCuts {
  ARMLET_FORCE_INLINE PanelCuts(const PanelLayout& layout, Index cols)
      : whole_cols(cols & -layout.panel_cols),
        edge_start(larger(0, smaller(whole_cols, cols - layout.vector_cols))),
        edge_width(whole_cols == cols ? 0 : align_up(cols - edge_start, layout.vector_cols)) {}

  [[nodiscard]] ARMLET_FORCE_INLINE Index stored_cols() const { return whole_cols + edge_width; }

  Index whole_cols;
  Index edge_start;
  Index edge_width;  // with its padding
};

// Of one column, in a block of this depth.
ARMLET_FORCE_INLINE Index column_bytes(const PanelLayout& layout, Index depth, Type type) {
  return align_up(depth, layout.unit) * bytes_of(type);
}

// One block of K that lies in panels.
ARMLET_FORCE_INLINE Panels panels_at(const char* start, Type type, const PanelLayout& layout, Index depth, Index cols) {
  const PanelCuts cuts(layout, cols);
  const Index bytes_per_col = column_bytes(layout, depth, type);
  const Index unit_bytes = layout.unit * bytes_of(type);
  return {{start, layout.panel_cols * unit_bytes}, layout.panel_cols * bytes_per_col, cuts.whole_cols,
          cuts.whole_cols * bytes_per_col,         cuts.edge_width * unit_bytes,      cuts.edge_start};
}

// A matrix that a kernel reads where it is, as if it were panels.
ARMLET_FORCE_INLINE Panels panels_in(const View& b, Form form, const PanelLayout& layout, Index cols) {
  const PanelCuts cuts(layout, cols);
  const Index col_bytes = b.col_stride * bytes_of(b.type);
  const Index stride = form == Form::dot_products ? col_bytes : b.row_stride * bytes_of(b.type);
  return {{b.data, stride}, layout.panel_cols * col_bytes, cuts.whole_cols, cuts.edge_start * col_bytes, stride,
          cuts.edge_start};
}

// Copies a matrix into the panels that one kernel reads.
class PanelWriter {
 public:
  ARMLET_FORCE_INLINE PanelWriter(const GemmKernels& kernels, const GemmKernel& reader, const PanelLayout& layout,
                                  Type from, Type to)
      : layout_(layout),
        type_(to),
        copy_(layout.unit > 1 ? reader.interleave : operand_copier(kernels, from, to)),
        narrow_first_(layout.unit > 1 && from != to ? kernels.narrow_operand : nullptr) {}

  // One block of K.
  __attribute__((noinline)) void write(const View& from, Index depth, Index cols, char* to) const {
    const PanelCuts cuts(layout_, cols);
    for (Index col = 0; col < cuts.whole_cols; col += layout_.panel_cols) {
      write_panel(from.from(0, col), depth, layout_.panel_cols, panel_view(to, layout_.panel_cols));
      to += layout_.panel_cols * column_bytes(layout_, depth, type_);
    }
    if (cuts.edge_width == 0) return;
    write_panel(from.from(0, cuts.edge_start), depth, cols - cuts.edge_start, panel_view(to, cuts.edge_width));
  }

  // Zeroes the columns that pad the edge panel of what `write` wrote.
  __attribute__((noinline)) void clear_padding(Index depth, Index cols, char* panels) const {
    const PanelCuts cuts(layout_, cols);
    const Index used = cols - cuts.edge_start;
    if (used >= cuts.edge_width) return;
    const View edge = panel_view(panels + cuts.whole_cols * column_bytes(layout_, depth, type_), cuts.edge_width);
    const auto bytes = static_cast<size_t>((cuts.edge_width - used) * layout_.unit * bytes_of(type_));
    for (Index unit = 0; unit * layout_.unit < depth; ++unit) __builtin_memset(edge.from(unit, used).data, 0, bytes);
  }

 private:
  // Its rows are units.
  [[nodiscard]] ARMLET_FORCE_INLINE View panel_view(char* start, Index width) const {
    return {start, width * layout_.unit, layout_.unit, type_};
  }

  ARMLET_FORCE_INLINE void write_panel(const View& from, Index depth, Index cols, const View& panel) const {
    if (ARMLET_UNLIKELY(narrow_first_)) return narrow_and_interleave(from, depth, cols, panel);
    copy(copy_, from, panel, depth, cols);
  }

  // Only 16-bit elements can be interleaved, so floats pass through a small buffer.
  __attribute__((noinline)) void narrow_and_interleave(View from, Index depth, Index cols, View panel) const {
    constexpr Index kRows = 32;
    alignas(16) char buffer[kRows * kMaxPanelCols * kBytes<uint16_t>];
    const View narrowed{buffer, cols, 1, type_};
    for (Index row = 0; row < depth; row += kRows) {
      const Index rows = smaller(kRows, depth - row);
      copy(narrow_first_, from.from(row, 0), narrowed, rows, cols);
      copy(copy_, narrowed, panel.from(divide_by_power(row, layout_.unit), 0), rows, cols);
    }
  }

  const PanelLayout& layout_;
  Type type_;
  Copy copy_;
  Copy narrow_first_;
};

ARMLET_END_DETAIL
