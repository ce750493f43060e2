// The way in: a block's rows of a, panels of b and biases, each as its kernel reads them. That is where they already
// are if possible, and otherwise a copy in scratch.
#pragma once

#include "work.hpp"

ARMLET_BEGIN_DETAIL

ARMLET_FORCE_INLINE const char* packed_block_of_b(const Work& work, const Block& block) {
  const Product& product = work.plan.product;
  const PanelLayout& layout = work.plan.selection.layout;
  const Index earlier_depths =
      block.depth.start * PanelCuts(layout, product.n).stored_cols() * bytes_of(product.b.type);
  return work.at.b + earlier_depths + block.cols.start * column_bytes(layout, block.depth.count, product.b.type);
}

ARMLET_FORCE_INLINE View block_of_b(const Work& work, const Block& block) {
  return work.plan.product.b.at(work.at.b).from(block.depth.start, block.cols.start);
}

inline Panels widen_panels(const Work& work, const Block& block, char* buffer) {
  const Selection& selection = work.plan.selection;
  const PanelLayout& packed = selection.layout;
  const Index depth = block.depth.count;
  const PanelCuts cuts(packed, block.cols.count);
  const Index bytes_per_col = column_bytes(packed, depth, work.plan.product.b.type);
  const char* from = packed_block_of_b(work, block);
  for (Index col = 0; col < block.cols.count; col += packed.panel_cols) {
    const Index width = col < cuts.whole_cols ? packed.panel_cols : cuts.edge_width;
    char* to = buffer + col * depth * kBytes<float>;
    selection.kernels->widen_panel({from + col * bytes_per_col, width, 1, to, width, 1, depth, width});
  }
  const PanelLayout widened{packed.panel_cols, packed.vector_cols, 1, packed.block_depth};
  return panels_at(buffer, Type::f32, widened, depth, block.cols.count);
}

__attribute__((noinline)) inline Panels copy_b(const Work& work, const Block& block) {
  const Selection& selection = work.plan.selection;
  const GemmKernel& kernel = *selection.kernel;
  char* buffer = work.scratch + work.plan.buffers.b;
  if (selection.path_of_b == PathOfB::packed_and_widened) return widen_panels(work, block, buffer);

  const View b = block_of_b(work, block);
  const Index depth = block.depth.count;
  const Index cols = block.cols.count;
  if (ARMLET_UNLIKELY(selection.path_of_b == PathOfB::copied_to_columns)) {
    const View columns{buffer, work.plan.buffers.line_stride, 1, kernel.b};
    copy(operand_copier(*selection.kernels, b.type, kernel.b), b.transposed(), columns, block.cols.count, depth);
    return panels_in(columns.transposed(), kernel.form, selection.layout, cols);
  }
  const PanelWriter writer(*selection.kernels, kernel, selection.layout, b.type, kernel.b);
  writer.write(b, depth, cols, buffer);
  // Only then does a tile read the padding, where stale bits could raise a floating-point flag.
  if (ARMLET_UNLIKELY(cols < kernel.vector_cols)) writer.clear_padding(depth, cols, buffer);
  return panels_at(buffer, kernel.b, selection.layout, depth, cols);
}

// It serves every block with these columns and this depth.
ARMLET_FORCE_INLINE Panels panels_of_b(const Work& work, const Block& block) {
  const Selection& selection = work.plan.selection;
  if (ARMLET_LIKELY(selection.path_of_b == PathOfB::packed)) {
    return panels_at(packed_block_of_b(work, block), work.plan.product.b.type, selection.layout, block.depth.count,
                     block.cols.count);
  }
  if (selection.path_of_b != PathOfB::in_place) return copy_b(work, block);
  return panels_in(block_of_b(work, block), selection.kernel->form, selection.layout, block.cols.count);
}

ARMLET_FORCE_INLINE View block_of_a(const Work& work, const Block& block) {
  return work.plan.product.a.at(work.at.a).from(block.rows.start, block.depth.start);
}

__attribute__((noinline)) inline const char* copy_a(const Work& work, const Block& block) {
  const GemmDecisions& plan = work.plan;
  const GemmKernel& kernel = *plan.selection.kernel;
  View rows{work.scratch + plan.buffers.a, plan.buffers.line_stride, 1, kernel.a};
  if (plan.blocking.keeps_a) {
    rows = rows.from(block.rows.start - block.section_row, 0);
    if (block.cols.start != block.section_col) return rows.data;
  }
  const View a = block_of_a(work, block);
  if (plan.selection.pairs_rows) {
    // Each pair is laid out like a panel of two columns.
    const View pairs{rows.data, 2 * kernel.unit, rows.row_stride, kernel.a};
    copy(kernel.interleave, a.transposed(), pairs, block.depth.count, block.rows.count);
  } else {
    copy(operand_copier(*plan.selection.kernels, a.type, kernel.a), a, rows, block.rows.count, block.depth.count);
  }
  return rows.data;
}

__attribute__((noinline)) inline const float* widen_bias(const Work& work, const char* values, Span span, Index place) {
  float* floats = reinterpret_cast<float*>(work.scratch + work.plan.buffers.biases) + place;
  work.plan.selection.kernels->widen({values + span.start * kBytes<uint16_t>, 0, 1, floats, 0, 1, 1, span.count});
  return floats;
}

// `place` is where in the buffer of biases these go, if they must be widened.
ARMLET_FORCE_INLINE const float* bias_of(const Work& work, const char* values, Type type, Span span, Index place) {
  if (ARMLET_UNLIKELY(type != Type::f32)) return widen_bias(work, values, span, place);
  return offset_or_null(reinterpret_cast<const float*>(values), span.start);
}

ARMLET_FORCE_INLINE Biases biases_of(const Work& work, const Block& block) {
  const Product& product = work.plan.product;
  return {bias_of(work, work.at.row_bias, product.row_bias.type, block.rows, 0),
          bias_of(work, work.at.col_bias, product.col_bias.type, block.cols, kMaxBlockRows)};
}

ARMLET_END_DETAIL
