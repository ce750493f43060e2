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
  return {offset_or_null(whole.row_bias, row), offset_or_null(whole.col_bias, col), whole.clamp};
}

// A block of b as the tiles read it: whole panels, then the edge.
struct Panels {
  const char* whole;
  Index stride, panel_stride;
  const char* edge;
  Index edge_stride;
};

// Covers the first of a job's panels, which is `cols` wide, with tiles. Each repeats itself across the other panels.
__attribute__((noinline)) inline void cover_panel(const TileSet& tiles, TileJob& job, Index cols) {
  for (;;) {
    const Index vectors = tiles.vectors_within[smaller((cols - 1) >> tiles.vector_shift, kMaxTileVectors - 1)];
    job.cols = smaller(vectors << tiles.vector_shift, cols);
    Index row = 0;
    do {
      const Index rows = tiles.rows_within[vectors - 1][smaller(job.rows - row, kMaxTileRows) - 1];
      row = tiles.tiles[vectors - 1][rows - 1](job, row);
    } while (row < job.rows);
    if (ARMLET_LIKELY(job.cols == cols)) return;
    const Index step = smaller(job.cols, cols - (Index{1} << tiles.vector_shift));
    job.b = static_cast<const char*>(job.b) + step * (tiles.dots ? job.b_stride : tiles.unit * bytes_of(tiles.b));
    job.first_col += step, cols -= step;
  }
}

class GemmTask {
 public:
  ARMLET_FORCE_INLINE GemmTask(const GemmPlan& plan, char* scratch, bool in_order)
      : plan_(plan),
        tiles_(*plan.tiles),
        copies_(plan.kernels->copies),
        scratch_(scratch),
        in_order_(in_order),
        a_(plan.a),
        b_(plan.b),
        c_(plan.c) {}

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
    if (ARMLET_UNLIKELY(plan_.finishes)) return finish(chunk, block, depth);
    if (plan_.stages) copy(floats_at(plan_.staged_buffer), c_.from(chunk.start, block.start), chunk, block);
  }

  static View of_batch(View view, Index product) {
    view.data += product * view.batch_stride * bytes_of(view.type);
    return view;
  }

  static ARMLET_FORCE_INLINE Panels dense_panels(const char* data, Type type, const PanelShape& shape, Index depth,
                                                 Index n) {
    const Index stored = shape.stored_depth(depth);
    return {data, shape.cols * shape.unit, shape.cols * stored, data + shape.whole_cols(n) * stored * bytes_of(type),
            shape.edge_cols(n) * shape.unit};
  }

  [[nodiscard]] ARMLET_FORCE_INLINE Panels prepare_b(Span depth, Span block) const {
    PanelShape shape = plan_.panels;
    if (!plan_.packed) {
      const View b = b_.from(depth.start, block.start);
      const Index stride = tiles_.dots ? b.col_stride : b.row_stride;
      if (!plan_.prepare_b)
        return {b.data, stride, shape.cols * b.col_stride, b.at(0, shape.edge_start(block.count)), stride};
      pack_panels(copies_[plan_.prepare_b], b, depth.count, block.count, shape, scratch_ + plan_.b_buffer,
                  plan_.b_type);
      return dense_panels(scratch_ + plan_.b_buffer, plan_.b_type, shape, depth.count, block.count);
    }
    const Index stored = shape.stored_depth(depth.count);
    const char* packed =
        b_.data + (depth.start * shape.stored_cols(plan_.n) + block.start * stored) * bytes_of(b_.type);
    if (ARMLET_LIKELY(!plan_.prepare_b)) return dense_panels(packed, b_.type, shape, depth.count, block.count);
    for (Index col = 0; col < block.count; col += shape.cols) {
      const Index cols = col < shape.whole_cols(block.count) ? shape.cols : shape.edge_cols(block.count);
      char* to = scratch_ + plan_.b_buffer + col * depth.count * 4;
      copies_[plan_.prepare_b]({packed + col * stored * 2, cols, 1, to, cols, 1, depth.count, cols});
    }
    shape.unit = 1;
    return dense_panels(scratch_ + plan_.b_buffer, Type::f32, shape, depth.count, block.count);
  }

  [[nodiscard]] ARMLET_FORCE_INLINE View prepare_a(Span chunk, Span depth, bool first_use) const {
    const View a = a_.from(chunk.start, depth.start);
    if (!plan_.prepare_a) return a;
    const View buffer{scratch_ + plan_.a_buffer, align_up(depth.count, 4), 1, 0, plan_.a_type};
    const View made = buffer.from(plan_.keeps_a ? chunk.start - task_row_ : 0, 0);
    if (plan_.keeps_a && !first_use) return made;
    if (!plan_.interleaves_a) {
      copies_[plan_.prepare_a](
          {a.data, a.row_stride, a.col_stride, made.data, made.row_stride, 1, chunk.count, depth.count});
    } else {  // rows that interleave are laid out like the columns of a panel
      const Index unit = Index{2} * tiles_.unit;
      copies_[plan_.prepare_a](
          {a.data, a.col_stride, a.row_stride, made.data, unit, made.row_stride, depth.count, chunk.count});
    }
    return made;
  }

  [[nodiscard]] ARMLET_FORCE_INLINE View floats_at(Index buffer) const {
    return {scratch_ + buffer, plan_.staged_stride, 1, 0, Type::f32};
  }
  [[nodiscard]] ARMLET_FORCE_INLINE View staged() const {
    return {scratch_ + plan_.staged_buffer, plan_.staged_stride, 1, 0, tiles_.sums};
  }

  ARMLET_FORCE_INLINE void multiply(const View& a, const Panels& b, Span chunk, Span block, Index depth) const {
    const PanelShape& shape = plan_.panels;
    const View c = plan_.stages ? staged() : c_.from(chunk.start, block.start);
    TileJob job;
    job.a = a.data, job.a_stride = a.row_stride * bytes_of(a.type), job.rows = chunk.count, job.depth = depth;
    job.c = c.data, job.c_row_stride = c.row_stride * bytes_of(c.type),
    job.c_col_stride = c.col_stride * bytes_of(c.type), job.narrows = c.type != Type::f32;
    job.columns = plan_.columns, job.streams_a = plan_.streams_a;
    job.in_order = in_order_, job.interleaved = plan_.interleaves_a;
    job.panel_cols = shape.cols, job.b_panel_stride = b.panel_stride * bytes_of(plan_.b_type);
    job.epilogue = plan_.finishes ? Epilogue{} : epilogue_at(plan_.epilogue, chunk.start, block.start);
    const Index whole = shape.whole_cols(block.count), edge = shape.edge_start(block.count);
    if (whole > 0) {
      job.b = b.whole, job.b_stride = b.stride * bytes_of(plan_.b_type), job.first_col = 0, job.end_col = whole;
      cover_panel(tiles_, job, shape.cols);
    }
    if (whole < block.count) {
      job.b = b.edge, job.b_stride = b.edge_stride * bytes_of(plan_.b_type), job.first_col = edge,
      job.end_col = block.count;
      cover_panel(tiles_, job, block.count - edge);
    }
  }

  ARMLET_FORCE_INLINE void copy(View from, View to, Span rows, Span cols) const {
    const bool flips = to.col_stride != 1 && to.row_stride == 1;
    if (ARMLET_UNLIKELY(flips)) from = from.transposed(), to = to.transposed();
    const CopyKind kind = to.type != Type::f32 ? kNarrow : from.type != Type::f32 ? kWiden : kCopyFloats;
    copies_[kind]({from.data, from.row_stride, from.col_stride, to.data, to.row_stride, to.col_stride,
                   (flips ? cols : rows).count, (flips ? rows : cols).count});
  }

  // Takes the staged sums to c, or to the partial sums if K has blocks to come. The Finish kernel works on rows of
  // floats, so anything else passes through a buffer.
  ARMLET_FORCE_INLINE void finish(Span chunk, Span block, Span depth) const {
    const View c = c_.from(chunk.start, block.start),
               sums = tiles_.sums == Type::f32 ? staged() : floats_at(plan_.sums_buffer);
    const View partials{scratch_ + plan_.partial_buffer, plan_.partial_stride, 1, 0, Type::f32};
    const View partial =
        plan_.depth < plan_.k ? partials.from(chunk.start - task_row_, block.start - task_col_) : partials;
    const bool last = depth.end() == plan_.k, buffers_c = last && !is_float_rows(c);
    const View out = !last ? partial : buffers_c ? floats_at(plan_.c_buffer) : c;
    const auto floats = [](const View& view) { return reinterpret_cast<float*>(view.data); };
    FinishJob job{};
    job.sums = floats(sums), job.sums_stride = sums.row_stride;
    job.earlier = depth.start > 0 ? floats(partial) : nullptr, job.earlier_stride = partial.row_stride;
    job.c = floats(out), job.c_stride = out.row_stride, job.rows = chunk.count, job.cols = block.count;
    job.alpha = last ? plan_.alpha : 1, job.beta = last ? plan_.beta : 0;
    if (last) job.epilogue = epilogue_at(plan_.epilogue, chunk.start, block.start);
    if (tiles_.sums != Type::f32) copy(staged(), sums, chunk, block);
    if (buffers_c && (bits_of(plan_.beta) & ~kSignBit) != 0) copy(c, out, chunk, block);
    plan_.kernels->finish(job);
    if (buffers_c) copy(out, c, chunk, block);
  }

  const GemmPlan& plan_;
  const TileSet& tiles_;
  const Copy* copies_;
  char* scratch_;
  bool in_order_;
  View a_, b_, c_;
  Index task_row_ = 0, task_col_ = 0;
};

ARMLET_END_DETAIL
