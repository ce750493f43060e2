// Carries out a GemmPlan on one thread: prepare b, prepare a, run the tiles, deliver the result.
#pragma once

#include "gemm_plan.hpp"

ARMLET_BEGIN_DETAIL

struct Span {
  Index start, count;
  [[nodiscard]] Index end() const { return start + count; }
};

// The block of at most `size` that starts at `start`. It grows to take in a remainder smaller than `least`.
inline Span block_at(Index start, Index size, Index end, Index least = 1) {
  return {start, end - start < size + least ? end - start : size};
}

inline Epilogue epilogue_at(const Epilogue& whole, Index row, Index col) {
  return {whole.row_bias ? whole.row_bias + row : nullptr, whole.col_bias ? whole.col_bias + col : nullptr,
          whole.clamp};
}

// A block of b as the tiles read it: whole panels, then the edge.
struct Panels {
  const char* whole;
  Index stride, panel_stride;
  const char* edge;
  Index edge_stride;
};

// Covers the first of a job's panels, which is `cols` wide, with tiles. Each repeats itself across the other panels.
__attribute__((noinline)) inline void cover_panel(const TileSet& tiles, TileJob& job, Index cols, bool in_order) {
  for (;;) {
    const Index wide = smaller((cols - 1) >> tiles.vector_shift, kMaxTileVectors - 1);
    job.cols = smaller(tiles.within[0][wide].cols, cols);
    Index row = 0;
    do row = tiles.within[smaller(job.rows - row, kMaxTileRows) - 1][wide].run[in_order](job, row);
    while (row < job.rows);
    if (ARMLET_LIKELY(job.cols == cols)) return;
    const Index step = smaller(job.cols, cols - (Index{1} << tiles.vector_shift));
    job.b = static_cast<const char*>(job.b) + step * (tiles.dots ? job.b_stride : tiles.unit) * bytes_of(tiles.b);
    job.first_col += step, cols -= step;
  }
}

class GemmTask {
 public:
  ARMLET_FORCE_INLINE GemmTask(const GemmPlan& plan, char* scratch, bool in_order)
      : plan_(plan), tiles_(*plan.tiles), scratch_(scratch), in_order_(in_order), a_(plan.a), b_(plan.b), c_(plan.c) {}

  // For a plan that has only one of each kind of block.
  ARMLET_FORCE_INLINE void run_whole() const {
    const Span rows{0, plan_.m}, cols{0, plan_.n}, depth{0, plan_.k};
    const Panels b = prepare_b(depth, cols);
    run_chunk(b, rows, cols, depth, true);
  }

  ARMLET_FORCE_INLINE void run(Index product, Span rows, Span cols) {
    a_ = of_batch(a_, product), b_ = of_batch(b_, product), c_ = of_batch(c_, product);
    task_row_ = rows.start, task_col_ = cols.start;
    Span depth{0, 0};
    do {
      depth = block_at(depth.end(), plan_.depth, plan_.k);
      Span block{cols.start, 0};
      do {
        block = block_at(block.end(), plan_.block_cols, cols.end(), plan_.panels.vector_cols);
        const Panels b = prepare_b(depth, block);
        Span chunk{rows.start, 0};
        do {
          chunk = block_at(chunk.end(), plan_.chunk_rows, rows.end());
          run_chunk(b, chunk, block, depth, block.start == cols.start);
        } while (ARMLET_UNLIKELY(chunk.end() < rows.end()));
      } while (ARMLET_UNLIKELY(block.end() < cols.end()));
    } while (ARMLET_UNLIKELY(depth.end() < plan_.k));
  }

 private:
  ARMLET_FORCE_INLINE void run_chunk(const Panels& b, Span chunk, Span block, Span depth, bool first_use) const {
    multiply(prepare_a(chunk, depth, first_use), b, chunk, block, depth.count);
    if (plan_.stages) deliver(chunk, block, depth);
  }

  static View of_batch(View view, Index product) {
    view.data += product * view.batch_stride * bytes_of(view.type);
    return view;
  }

  ARMLET_FORCE_INLINE Panels dense_panels(const char* data, Type type, const PanelShape& shape, Index depth,
                                          Index n) const {
    const Index stored = shape.stored_depth(depth);
    return {data, shape.cols * shape.unit, shape.cols * stored, data + shape.whole_cols(n) * stored * bytes_of(type),
            shape.edge_cols(n) * shape.unit};
  }

  ARMLET_FORCE_INLINE Panels prepare_b(Span depth, Span block) const {
    PanelShape shape = plan_.panels;
    if (!plan_.packed) {
      const View b = b_.from(depth.start, block.start);
      const Index stride = tiles_.dots ? b.col_stride : b.row_stride;
      if (!plan_.prepare_b)
        return {b.data, stride, shape.cols * b.col_stride, b.at(0, shape.edge_start(block.count)), stride};
      pack_panels(plan_.prepare_b, b, depth.count, block.count, shape, scratch_ + plan_.b_buffer, plan_.b_type);
      return dense_panels(scratch_ + plan_.b_buffer, plan_.b_type, shape, depth.count, block.count);
    }
    const Index stored = shape.stored_depth(depth.count);
    const char* packed =
        b_.data + (depth.start * shape.stored_cols(plan_.n) + block.start * stored) * bytes_of(b_.type);
    if (ARMLET_LIKELY(!plan_.prepare_b)) return dense_panels(packed, b_.type, shape, depth.count, block.count);
    for (Index col = 0; col < block.count; col += shape.cols) {
      const Index cols = col < shape.whole_cols(block.count) ? shape.cols : shape.edge_cols(block.count);
      char* to = scratch_ + plan_.b_buffer + col * depth.count * 4;
      plan_.prepare_b({packed + col * stored * 2, cols, 1, to, cols, 1, depth.count, cols});
    }
    shape.unit = 1;
    return dense_panels(scratch_ + plan_.b_buffer, Type::f32, shape, depth.count, block.count);
  }

  ARMLET_FORCE_INLINE View prepare_a(Span chunk, Span depth, bool first_use) const {
    const View a = a_.from(chunk.start, depth.start);
    if (!plan_.prepare_a) return a;
    const View buffer{scratch_ + plan_.a_buffer, align_up(depth.count, 4), 1, 0, plan_.a_type};
    const View copy = buffer.from(plan_.keeps_a ? chunk.start - task_row_ : 0, 0);
    if (plan_.keeps_a && !first_use) return copy;
    if (plan_.a_rows == 1) {
      plan_.prepare_a({a.data, a.row_stride, a.col_stride, copy.data, copy.row_stride, 1, chunk.count, depth.count});
    } else {  // rows that interleave are laid out like the columns of a panel
      const Index unit = Index{plan_.a_rows} * tiles_.unit;
      plan_.prepare_a({a.data, a.col_stride, a.row_stride, copy.data, unit, copy.row_stride, depth.count, chunk.count});
    }
    return copy;
  }

  [[nodiscard]] ARMLET_FORCE_INLINE View staged() const {
    return {scratch_ + plan_.staged_buffer, plan_.staged_stride, 1, 0, tiles_.sums};
  }

  ARMLET_FORCE_INLINE void multiply(const View& a, const Panels& b, Span chunk, Span block, Index depth) const {
    const PanelShape& shape = plan_.panels;
    const View c = plan_.stages ? staged() : c_.from(chunk.start, block.start);
    TileJob job;
    job.a = a.data, job.a_stride = a.row_stride, job.rows = chunk.count, job.depth = depth;
    job.c = c.data, job.c_row_stride = c.row_stride, job.c_col_stride = c.col_stride, job.narrows = c.type != Type::f32;
    job.interval = plan_.interval, job.c_interval_stride = plan_.chunk_rows * plan_.staged_stride;
    job.panel_cols = shape.cols, job.b_panel_stride = b.panel_stride;
    job.epilogue = plan_.finishes ? Epilogue{} : epilogue_at(plan_.epilogue, chunk.start, block.start);
    const Index whole = shape.whole_cols(block.count), edge = shape.edge_start(block.count);
    if (whole > 0) {
      job.b = b.whole, job.b_stride = b.stride, job.first_col = 0, job.end_col = whole;
      cover_panel(tiles_, job, shape.cols, in_order_);
    }
    if (whole < block.count) {
      job.b = b.edge, job.b_stride = b.edge_stride, job.first_col = edge, job.end_col = block.count;
      cover_panel(tiles_, job, block.count - edge, in_order_);
    }
  }

  // Takes the staged sums to c, or to the partial sums if K has blocks to come.
  ARMLET_FORCE_INLINE void deliver(Span chunk, Span block, Span depth) const {
    const GemmKernels& kernels = *plan_.kernels;
    const View c = c_.from(chunk.start, block.start);
    const auto copy = [&](Copy other_type, View from, View to) __attribute__((always_inline)) {
      const bool flips = to.col_stride != 1 && to.row_stride == 1;
      if (flips) from = from.transposed(), to = to.transposed();
      (c.type == Type::f32 ? kernels.copy : other_type)(
          {from.data, from.row_stride, from.col_stride, to.data, to.row_stride, to.col_stride,
           flips ? block.count : chunk.count, flips ? chunk.count : block.count});
    };
    if (!plan_.finishes) return copy(kernels.narrow, staged(), c);

    const bool last = depth.end() == plan_.k, strided = last && c.col_stride != 1;
    const View partials{scratch_ + plan_.partial_buffer, plan_.partial_stride, 1, 0, Type::f32};
    const View partial =
        plan_.depth < plan_.k ? partials.from(chunk.start - task_row_, block.start - task_col_) : partials;
    const View out = !last     ? partial
                     : strided ? View{scratch_ + plan_.strided_buffer, plan_.staged_stride, 1, 0, Type::f32}
                               : c;
    FinishJob job{};
    job.sums = staged().data, job.sums_stride = plan_.staged_stride;
    job.intervals = plan_.interval < depth.count ? divide_up(depth.count, plan_.interval) : 1;
    job.interval_stride = plan_.chunk_rows * plan_.staged_stride;
    job.earlier = depth.start > 0 ? reinterpret_cast<const float*>(partial.data) : nullptr,
    job.earlier_stride = partial.row_stride;
    job.c = out.data, job.c_stride = out.row_stride, job.narrows = out.type != Type::f32;
    job.rows = chunk.count, job.cols = block.count, job.alpha = 1;
    if (last)
      job.alpha = plan_.alpha, job.beta = plan_.beta,
      job.epilogue = epilogue_at(plan_.epilogue, chunk.start, block.start);

    if (strided && (bits_of(plan_.beta) & ~kSignBit) != 0) copy(kernels.widen, c, out);
    (tiles_.sums == Type::f16 ? kernels.finish_halves : kernels.finish)(job);
    if (strided) copy(kernels.narrow, out, c);
  }

  const GemmPlan& plan_;
  const TileSet& tiles_;
  char* scratch_;
  bool in_order_;
  View a_, b_, c_;
  Index task_row_ = 0, task_col_ = 0;
};

ARMLET_END_DETAIL
