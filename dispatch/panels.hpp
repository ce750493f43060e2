// The layout of packed weights, and pack_left and pack_right.
//
// K is cut into blocks, and each block into panels as wide as a tile, so a product reads its weights in one stream.
// The columns that are left over form the edge panel. It starts early, repeating some columns, if it would otherwise
// be narrower than a vector; tiles then never need to load or store part of one.
#pragma once

#include "checks.hpp"
#include "workers.hpp"

ARMLET_BEGIN_DETAIL

// A block of K is at most 4 KiB of a row of a. That is long enough for most products to keep their sums in registers
// throughout, and short enough for a tile's rows to stay near the core. Summing block by block also stops the rounding
// error from growing with K.
inline constexpr Index kMaxDepthBytes = 4 << 10, kDepthMultiple = 8;
// Fewer columns than this are faster as the rows of the transposed product.
inline constexpr Index kNarrowCols = 4;

struct View {
  char* data;
  Index row_stride, col_stride, batch_stride;
  Type type;

  [[nodiscard]] char* at(Index row, Index col) const {
    return data + (row * row_stride + col * col_stride) * bytes_of(type);
  }
  [[nodiscard]] View from(Index row, Index col) const {
    return {at(row, col), row_stride, col_stride, batch_stride, type};
  }
  [[nodiscard]] View transposed() const { return {data, col_stride, row_stride, batch_stride, type}; }
};

ARMLET_FORCE_INLINE View view_of(const armlet_matrix& matrix) {
  return {static_cast<char*>(const_cast<void*>(matrix.data)), matrix.row_stride, matrix.col_stride, matrix.batch_stride,
          static_cast<Type>(matrix.type)};
}

ARMLET_FORCE_INLINE bool is_float_rows(const View& view) { return view.type == Type::f32 && view.col_stride == 1; }

// A stride that is never used may hold anything, so it takes the value that suits the kernels.
inline View normal_view_of(const armlet_matrix& matrix) {
  View view = view_of(matrix);
  if (matrix.rows == 1) view.row_stride = 1;
  if (matrix.cols == 1) view.col_stride = 1;
  return view;
}

struct PanelShape {
  Index cols, vector_cols, unit, max_depth;

  [[nodiscard]] Index whole_cols(Index n) const { return n & -cols; }
  [[nodiscard]] Index edge_start(Index n) const { return larger(0, smaller(whole_cols(n), n - vector_cols)); }
  [[nodiscard]] Index edge_cols(Index n) const {
    return whole_cols(n) == n ? 0 : align_up(n - edge_start(n), vector_cols);
  }
  [[nodiscard]] Index stored_cols(Index n) const { return whole_cols(n) + edge_cols(n); }
  [[nodiscard]] Index block_depth(Index k) const { return even_blocks(k, max_depth, kDepthMultiple); }
  [[nodiscard]] Index stored_depth(Index depth) const { return align_up(depth, unit); }
};
inline PanelShape panel_shape(const TileSet& tiles) {
  return {tiles.cols, Index{1} << tiles.vector_shift, tiles.unit,
          tiles.a == Type::f32 ? kMaxDepthBytes / 4 : kMaxDepthBytes / 2};
}

// Packs one block of K.
ARMLET_FORCE_INLINE void pack_panels(Copy pack, const View& from, Index depth, Index n, const PanelShape& shape,
                                     char* to, Type type) {
  CopyJob job{nullptr, from.row_stride, from.col_stride, to, shape.cols * shape.unit, shape.unit, depth, shape.cols};
  Index col = 0;
  for (; col < shape.whole_cols(n); col += shape.cols) {
    job.from = from.at(0, col);
    pack(job);
    job.to = to += shape.cols * shape.stored_depth(depth) * bytes_of(type);
  }
  if (col == n) return;
  job.from = from.at(0, shape.edge_start(n));
  job.cols = n - shape.edge_start(n), job.to_row_stride = shape.edge_cols(n) * shape.unit;
  pack(job);
}

inline Status pack(const GemmKernels& kernels, Variant variant, int side, const armlet_matrix& weights,
                   state::Packed& packed, Accumulate accumulate) {
  if (side != ARMLET_LEFT && side != ARMLET_RIGHT) return Status::unsupported_layout;
  if (const Status status = Footprint(weights, 1).status(); status != Status::ok) return status;
  if ((weights.rows | weights.cols) > PTRDIFF_MAX / 16) return Status::size_overflow;
  const auto rows = static_cast<Index>(weights.rows), cols = static_cast<Index>(weights.cols);
  const View from = normal_view_of(weights);

  // Weights that will be the rows of a tile stay a plain matrix, contiguous in K.
  const bool left = side == ARMLET_LEFT, plain = left || cols < kNarrowCols;
  const PanelShape shape = panel_shape(*kernels.tiles[accumulate == Accumulate::f16 ? kHalfSums : kTByT][kFewRows]);
  const Index lines = left ? rows : plain ? cols : shape.stored_cols(cols), depth = left ? cols : rows;
  const Index line = align_up(depth, 4);
  size_t bytes = 0;
  if (__builtin_mul_overflow(static_cast<size_t>(lines), static_cast<size_t>(line * bytes_of(from.type)), &bytes) ||
      bytes > PTRDIFF_MAX - kCacheLine) {
    return Status::size_overflow;
  }
  state::Memory memory;
  if (const Status status = grow(memory, bytes + kCacheLine); status != Status::ok) return status;
  char* const data = align_to_line(memory.start());

  if (bytes > 0 && plain) {
    const View source = left ? from : from.transposed();
    kernels.copies[kCopyT]({source.data, source.row_stride, source.col_stride, data, line, 1, lines, depth});
  } else if (bytes > 0) {
    const Index block = shape.block_depth(depth);
    for (Index k = 0; k < depth; k += block) {
      pack_panels(kernels.copies[kPack], from.from(k, 0), smaller(block, depth - k), cols, shape,
                  data + k * lines * bytes_of(from.type), from.type);
    }
  }
  packed.matrix = {weights.type, data, weights.rows, weights.cols, left ? line : 1, left ? 1 : line, 0, nullptr};
  packed.memory = static_cast<state::Memory&&>(memory);
  packed.panel_cols = plain ? 0 : shape.cols, packed.vector_cols = shape.vector_cols, packed.unit = shape.unit,
  packed.max_depth = shape.max_depth;
  packed.side = side, packed.variant = variant;
  return Status::ok;
}

ARMLET_END_DETAIL
