// A region is the part of a batch's outputs that one thread computes: some tiles of rows, by some panels of columns.
//
// The caller's shares and an executor's tasks are both made by cutting a region into a grid. The cuts fall between
// tiles and never across K, so regions need no barrier, and each element gets the sums that one thread would give it.
#pragma once

#include "decisions.hpp"

ARMLET_BEGIN_DETAIL

struct Region {
  Span row_tiles;  // counted through the whole batch
  Span panels;
};

inline Index row_tiles_per_product(const GemmDecisions& plan) {
  return divide_up(plan.product.m, plan.selection.kernel->tile_rows);
}

// Columns that are left over and narrower than a vector belong to the panel before them.
inline Index count_panels(const GemmDecisions& plan) {
  const PanelLayout& layout = plan.selection.layout;
  return larger(1, divide_up(plan.product.n - layout.vector_cols + 1, layout.panel_cols));
}

inline Region whole_region(const GemmDecisions& plan) {
  return {{0, plan.product.batch * row_tiles_per_product(plan)}, {0, count_panels(plan)}};
}

inline Span cols_of(const GemmDecisions& plan, const Region& region) {
  const Index panel_cols = plan.selection.layout.panel_cols;
  const Index start = region.panels.start * panel_cols;
  const bool is_last = region.panels.end() == count_panels(plan);
  return {start, is_last ? plan.product.n - start : region.panels.count * panel_cols};
}

// Cuts a region into at most so many cells, in the way that gives the largest cell the least to do.
class Grid {
 public:
  __attribute__((noinline)) Grid(const GemmDecisions& plan, const Region& whole, size_t most_cells) : whole_(whole) {
    constexpr size_t kMostAcross = 1024;
    const auto panels = static_cast<size_t>(whole.panels.count);
    const auto row_tiles = static_cast<size_t>(whole.row_tiles.count);
    uint64_t least_cost = UINT64_MAX;
    for (size_t across = 1; across <= most_cells && across <= panels && across <= kMostAcross; ++across) {
      const size_t down = most_cells / across < row_tiles ? most_cells / across : row_tiles;
      const uint64_t cost = cost_of_cell(plan, (row_tiles + down - 1) / down, (panels + across - 1) / across);
      if (cost >= least_cost) continue;
      least_cost = cost;
      down_ = down;
      across_ = across;
    }
  }

  [[nodiscard]] size_t cells() const { return down_ * across_; }

  [[nodiscard]] Region cell(size_t index) const {
    const Span rows = part_of(whole_.row_tiles.count, {index / across_, down_});
    const Span cols = part_of(whole_.panels.count, {index % across_, across_});
    return {{whole_.row_tiles.start + rows.start, rows.count}, {whole_.panels.start + cols.start, cols.count}};
  }

 private:
  // In multiply-adds for each value of K. Each cell fetches its own rows of a and columns of b, and may copy them.
  static uint64_t cost_of_cell(const GemmDecisions& plan, uint64_t row_tiles, uint64_t panels) {
    constexpr uint64_t kFetch = 4;
    constexpr uint64_t kCopy = 16;
    const Selection& selection = plan.selection;
    const uint64_t rows = row_tiles * static_cast<uint64_t>(smaller(selection.kernel->tile_rows, plan.product.m));
    const uint64_t cols = panels * static_cast<uint64_t>(smaller(selection.layout.panel_cols, plan.product.n));
    const uint64_t products = (rows - 1) / static_cast<uint64_t>(plan.product.m) + 1;
    return rows * (cols + (selection.copies_a ? kCopy : kFetch)) +
           products * cols * (selection.copies_b() ? kCopy : kFetch);
  }

  Region whole_;
  size_t down_ = 1;
  size_t across_ = 1;
};

ARMLET_END_DETAIL
