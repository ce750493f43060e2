// The third step: the sizes that keep a product's data in the caches, and its buffers within a worker's scratch.
//
// A section is a rectangle of c that goes through all of K before the next one starts, so that its partial sums and
// its copy of a have a bounded size. It does so a block at a time: some of K, then some columns of b, which stay in a
// cache, then some rows of a, which stay in the L1 cache. None of these sizes affects a result.
#pragma once

#include "../runtime/scratch.hpp"
#include "select.hpp"

ARMLET_BEGIN_DETAIL

struct Blocking {
  Index section_rows;
  Index section_cols;
  Index block_rows;
  Index block_cols;
  bool keeps_a;  // the copied rows of a serve several blocks of b
  bool streams_a;
  bool is_one_block;
};

// Offsets in a worker's scratch, and strides in elements. Only those of the buffers in use are set.
struct Buffers {
  Index a;
  Index b;
  Index line_stride;  // of the rows of a, and of the columns of b if it is copied to columns
  Index biases;
  Index staged;  // the first of kStages buffers for a block of results
  Index stage_bytes;
  Index staged_stride;
  Index partial_sums;
  Index partial_stride;
  Index bytes;
};

// The buffers that a block of results may pass through.
enum class Stage { results, widened_results, residual, output };

// With these limits, the buffers together stay within kMaxWorkerScratch.
inline constexpr Index kMaxBlockRows = 96;
inline constexpr Index kMaxStageBytes = 12 << 10;
inline constexpr Index kMaxKeptBytes = 256 << 10;
inline constexpr Index kMaxPartialBytes = 192 << 10;
inline constexpr Index kMaxWidenedBiases = 2 << 10;

__attribute__((noinline)) inline Index split_evenly(Index lines, Index line_bytes, Index budget, Index multiple) {
  return even_size(lines, larger(1, budget / line_bytes / multiple) * multiple, multiple);
}

ARMLET_FORCE_INLINE bool fits(Index lines, Index line_bytes, Index budget) {
  return lines <= budget && int64_t{lines} * line_bytes <= budget;
}

// The largest even span of rows or columns, each of so many bytes, that keeps within a budget.
ARMLET_FORCE_INLINE Index fit(Index lines, Index line_bytes, Index budget, Index multiple) {
  return ARMLET_LIKELY(fits(lines, line_bytes, budget)) ? lines : split_evenly(lines, line_bytes, budget, multiple);
}

// The last block of K takes in a remainder that is too short for a dot product.
ARMLET_FORCE_INLINE Index least_depth(const Selection& selection) {
  return selection.kernel->form == Form::dot_products ? kDepthMultiple : 1;
}

// The last columns take in a remainder that is narrower than a vector, and their edge panel is padded to one.
ARMLET_FORCE_INLINE Index spare_cols(const Selection& selection) { return 2 * selection.layout.vector_cols; }

ARMLET_FORCE_INLINE bool widens_biases(const Product& product) {
  return product.row_bias.type != Type::f32 || product.col_bias.type != Type::f32;
}

ARMLET_FORCE_INLINE bool uses_buffers(const Product& product, const Selection& selection) {
  return selection.copies_a || selection.copies_b() || selection.path_of_c != PathOfC::direct || widens_biases(product);
}

class Blocker {
 public:
  ARMLET_FORCE_INLINE Blocker(const Product& product, const Selection& selection, const Device& device)
      : product_(product),
        selection_(selection),
        tile_rows_(selection.kernel->tile_rows),
        panel_cols_(selection.layout.panel_cols),
        depth_(larger(1, smaller(product.k, selection.layout.block_depth))),
        a_line_(depth_ * bytes_of(selection.kernel->a)),
        b_line_(depth_ * bytes_of(selection.kernel->b)),
        near_(device.l1_bytes / 2),
        far_(device.l2_bytes / 2),
        a_is_small_(fits(product.m, a_line_, far_)) {}

  ARMLET_FORCE_INLINE void choose(Blocking& blocking) const {
    // The hardware's prefetch follows a row only if it is longer than this.
    constexpr Index kShortRow = 384;
    blocking.block_cols = choose_block_cols();
    blocking.keeps_a = selection_.copies_a && blocking.block_cols < product_.n;
    blocking.streams_a = !a_is_small_ && !selection_.copies_a && product_.a.row_stride <= kShortRow;
    choose_section(blocking);
    blocking.block_rows = choose_block_rows(blocking);
    blocking.is_one_block = product_.batch == 1 && blocking.block_rows == product_.m &&
                            blocking.block_cols == product_.n && depth_ >= product_.k;
  }

 private:
  [[nodiscard]] ARMLET_FORCE_INLINE bool stages() const { return selection_.path_of_c != PathOfC::direct; }

  [[nodiscard]] ARMLET_FORCE_INLINE Index choose_block_cols() const {
    Index cols = product_.n;
    if (selection_.copies_b()) {
      // A block that is made on the spot stays in the L1 cache, if a is small enough to be read again for each one.
      cols = fit(cols, b_line_, a_is_small_ ? near_ : far_, panel_cols_);
    } else if (product_.m > tile_rows_) {
      // Columns that share cache sets take up more of the cache than their bytes.
      const bool conflict =
          selection_.path_of_b == PathOfB::in_place && lines_conflict(product_.b.col_stride, product_.b.type);
      cols = fit(cols, conflict ? larger(b_line_, 2 * kSetConflictBytes) : b_line_, far_, panel_cols_);
    }
    if (stages()) cols = fit(cols, smaller(product_.m, tile_rows_) * kBytes<float>, kMaxStageBytes, panel_cols_);
    if (ARMLET_UNLIKELY(widens_biases(product_))) cols = fit(cols, 1, kMaxWidenedBiases, panel_cols_);
    return cols;
  }

  ARMLET_FORCE_INLINE void choose_section(Blocking& blocking) const {
    blocking.section_rows = blocking.keeps_a ? fit(product_.m, a_line_, kMaxKeptBytes, tile_rows_) : product_.m;
    blocking.section_cols = product_.n;
    if (ARMLET_LIKELY(depth_ >= product_.k)) return;

    // A section that is near to square repeats the least copying.
    constexpr Index kSquareCols = 256;
    const Index row_bytes = (smaller(product_.n, kSquareCols) + spare_cols(selection_)) * kBytes<float>;
    blocking.section_rows = fit(blocking.section_rows, row_bytes, kMaxPartialBytes, tile_rows_);
    blocking.section_cols = fit(product_.n, blocking.section_rows * kBytes<float>, kMaxPartialBytes, panel_cols_);
    blocking.block_cols = smaller(blocking.block_cols, blocking.section_cols);
  }

  [[nodiscard]] ARMLET_FORCE_INLINE Index choose_block_rows(const Blocking& blocking) const {
    Index rows = smaller(blocking.section_rows, kMaxBlockRows);
    const bool is_fresh_copy = selection_.copies_a && !blocking.keeps_a;
    if (is_fresh_copy || !fits(blocking.block_cols, b_line_, near_)) rows = fit(rows, a_line_, near_, tile_rows_);
    if (stages()) rows = fit(rows, blocking.block_cols * kBytes<float>, kMaxStageBytes, tile_rows_);
    return rows;
  }

  const Product& product_;
  const Selection& selection_;
  Index tile_rows_;
  Index panel_cols_;
  Index depth_;
  Index a_line_;  // the bytes of a row of a, and of a column of b, in one block of K
  Index b_line_;
  Index near_;  // what a block may take of the L1 cache, and of the L2
  Index far_;
  bool a_is_small_;
};

// Whether a, b and c would fit the L1 cache together as floats, which leaves nothing to choose.
ARMLET_FORCE_INLINE bool is_small(const Product& product) {
  constexpr Index kMaxSide = 48;
  static_assert(kMaxSide <= kMaxBlockRows && kMaxSide * kMaxSide * kBytes<float> <= kMaxStageBytes);
  return larger(larger(product.m, product.n), product.k) <= kMaxSide;
}

__attribute__((noinline)) inline void block_for_caches(const Product& product, const Selection& selection,
                                                       const Device& device, Blocking& blocking) {
  Blocker(product, selection, device).choose(blocking);
}

ARMLET_FORCE_INLINE void choose_blocks(const Product& product, const Selection& selection, const Device& device,
                                       Blocking& blocking) {
  if (!is_small(product)) return block_for_caches(product, selection, device, blocking);
  blocking = {product.m, product.n, product.m, product.n, false, false, product.batch == 1};
}

// The stages up to the last one that the product uses.
ARMLET_FORCE_INLINE Index count_stages(const Product& product, const Selection& selection) {
  Stage last = selection.kernel->results == Type::f32 ? Stage::results : Stage::widened_results;
  if (selection.path_of_c == PathOfC::finished && !product.has_rows()) last = Stage::output;
  return static_cast<Index>(last) + 1;
}

__attribute__((noinline)) inline void lay_out_buffers(const Product& product, const Selection& selection,
                                                      const Blocking& blocking, Buffers& buffers) {
  const GemmKernel& kernel = *selection.kernel;
  const Index most_cols = blocking.block_cols + spare_cols(selection);
  ScratchLayout scratch;
  if (selection.copies_a || selection.copies_b()) {
    // Short rows without gaps can be copied as one run.
    const Index most_depth = smaller(product.k, selection.layout.block_depth + least_depth(selection) - 1);
    buffers.line_stride = line_stride(align_up(most_depth, kernel.unit), kernel.a);
    constexpr Index kSpareRows = 3;  // rows are put in pairs four at a time
    const Index rows = (blocking.keeps_a ? blocking.section_rows : blocking.block_rows) + kSpareRows;
    if (selection.copies_a) buffers.a = scratch.add(rows * buffers.line_stride * bytes_of(kernel.a));
    if (selection.copies_b()) buffers.b = scratch.add(most_cols * buffers.line_stride * bytes_of(kernel.b));
  }
  if (ARMLET_UNLIKELY(widens_biases(product)))
    buffers.biases = scratch.add((kMaxBlockRows + most_cols) * kBytes<float>);
  if (selection.path_of_c != PathOfC::direct) {
    // Rows without gaps can be copied as one run.
    buffers.staged_stride =
        blocking.block_cols == product.n ? product.n : blocking.block_cols + selection.layout.vector_cols;
    buffers.stage_bytes = align_up(blocking.block_rows * buffers.staged_stride * kBytes<float>, kCacheLine);
    buffers.staged = scratch.add(count_stages(product, selection) * buffers.stage_bytes);
  }
  if (ARMLET_UNLIKELY(selection.layout.block_depth < product.k)) {
    buffers.partial_stride = blocking.section_cols + spare_cols(selection);
    buffers.partial_sums = scratch.add(blocking.section_rows * buffers.partial_stride * kBytes<float>);
  }
  buffers.bytes = scratch.bytes();
}

ARMLET_END_DETAIL
