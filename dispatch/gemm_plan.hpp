// Plans a product: which tiles run, what must be copied for them, and the blocks that keep their data in the caches.
// Everything that affects the order of the sums depends on the problem and the device, and never on the threads.
#pragma once

#include "panels.hpp"

ARMLET_BEGIN_DETAIL

// Dot tiles need no packing, but end with a sum across lanes. That pays for a few rows, or more if K is long, and for
// twice as many again if b is float, which costs more to pack and needs no widening.
inline constexpr Index kMinDotDepth = 8, kDotRows = 3, kDeepDotRows = 6, kDeepDotDepth = 64;
// A column of more bytes than this is a stream of its own.
inline constexpr Index kDeepColumnBytes = 1 << 10;
// With at most this many rows, each part of b is used too seldom to repay a copy.
inline constexpr Index kMaxFewRows = 10;
// Interleaving the rows of a beforehand, and not in registers, pays beyond this many columns.
inline constexpr Index kInterleavedCols = 64;
// The hardware's prefetch follows a row of a only if it has more elements than this.
inline constexpr Index kShortRow = 384;
// Bounds on the buffers. kMaxWorkerScratch covers their total.
inline constexpr Index kMaxChunkRows = 16 * kMaxTileRows, kStagedBytes = 12 << 10;
inline constexpr Index kMaxKeptBytes = 256 << 10, kMaxPartialBytes = 192 << 10;

struct GemmPlan {
  Index m, n, k, batch;
  View a, b, c;
  bool packed;  // b is in panels
  float alpha, beta;
  Epilogue epilogue;
  const GemmKernels* kernels;
  Device device;
  Schedule schedule;

  const TileSet* tiles;
  Type a_type, b_type;  // as the tiles read them
  bool interleaves_a;
  Columns columns;
  PanelShape panels;
  CopyKind prepare_a, prepare_b;
  bool finishes;  // the tiles leave the epilogue to a Finish kernel
  bool stages;    // the tiles write to scratch, not to c

  // A task is a rectangle of c. It goes through K by `depth`, then through b by `block_cols`, which stay in a cache,
  // then down a by `chunk_rows`, which stay in the L1 cache.
  Index task_rows, task_cols, depth, block_cols, chunk_rows;
  bool keeps_a;    // the prepared rows of a serve several blocks of b
  bool streams_a;  // as in TileJob

  // Offsets in a worker's scratch, and its size.
  Index a_buffer, b_buffer, staged_buffer, sums_buffer, c_buffer, partial_buffer, scratch_bytes;
  Index staged_stride, partial_stride;
};

// Computing the transpose instead puts the vectors along M, for an output that is narrow or column-major.
ARMLET_FORCE_INLINE void orient(GemmPlan& plan) {
  if (ARMLET_LIKELY(plan.packed || (plan.n >= kNarrowCols && plan.c.col_stride == 1))) return;
  const bool narrow = plan.n < kNarrowCols && plan.m > plan.n &&
                      (plan.a.col_stride == 1 ? plan.k >= kMinDotDepth : plan.a.row_stride == 1);
  const bool column_major = plan.c.col_stride != 1 && plan.c.row_stride == 1 && plan.m >= kNarrowCols;
  if (!narrow && !column_major) return;
  const View a = plan.a;
  const Index m = plan.m;
  plan.a = plan.b.transposed(), plan.b = a.transposed(), plan.c = plan.c.transposed();
  plan.m = plan.n, plan.n = m;
  plan.epilogue = {plan.epilogue.col_bias, plan.epilogue.row_bias, plan.epilogue.clamp};
}

ARMLET_FORCE_INLINE bool has_few_rows(const GemmPlan& plan) {
  return all_of(plan.m <= kMaxFewRows, plan.packed || plan.b.col_stride == 1);
}

// Caches and prefetchers follow only a few streams. So columns that are deep, or that share cache sets, go four at a
// time. Each stream starts cold, so deep ones take longer blocks of K where a is only one or two rows: each of four
// lanes then sums as many terms as an outer product does.
ARMLET_FORCE_INLINE void choose_panels(GemmPlan& plan, bool half_sums) {
  constexpr size_t kSetStride = 2 << 10;
  const auto stride = static_cast<size_t>(plan.b.col_stride);
  const bool deep = plan.k * bytes_of(plan.b.type) > kDeepColumnBytes;
  const bool share_sets = stride * static_cast<size_t>(bytes_of(plan.b.type)) % kSetStride == 0;
  plan.panels = panel_shape(*plan.tiles);
  if (stride >= static_cast<size_t>(2 * plan.k)) plan.columns = Columns::apart;
  if (ARMLET_LIKELY(!all_of(plan.tiles->dots, deep || share_sets))) return;
  plan.panels.cols = plan.panels.vector_cols;
  if (deep) plan.columns = Columns::deep;
  if (deep && plan.m <= 2 && !half_sums) plan.panels.max_depth *= 4;
}

ARMLET_FORCE_INLINE void choose_tiles(GemmPlan& plan, Accumulate accumulate) {
  const auto& table = plan.kernels->tiles;
  const Type a = plan.a.type, b = plan.b.type;
  const bool halves = b == Type::f16 && all_of(accumulate == Accumulate::f16,
                                               !plan.packed || plan.panels.cols == table[kHalfSums][kFewRows]->cols);
  const Index dot_rows = plan.k < kDeepDotDepth ? kDotRows : kDeepDotRows * bytes_of(b) / 2;
  const bool dots = all_of(!plan.packed, plan.m <= dot_rows, plan.b.row_stride == 1, plan.k >= kMinDotDepth);
  const int arithmetic = b == Type::f32 ? kFloatByFloat : a != b ? kFloatByT : kTByT + int{halves};
  const bool unpacked =
      b == Type::bf16 && all_of(!plan.packed, plan.m <= kDotRows, plan.n >= kNarrowCols, plan.b.col_stride == 1);
  const TileSet& tiles =
      *table[arithmetic][larger(kDots * Index{dots}, kFewRows * Index{has_few_rows(plan)} + Index{unpacked})];
  plan.tiles = &tiles;
  plan.columns = Columns::adjacent;
  if (!plan.packed) choose_panels(plan, halves);

  // Saying what a type rules out lets the compiler drop those cases where it knows the type.
  plan.a_type = a == Type::f32 ? a : tiles.a, plan.b_type = b == Type::f32 ? b : tiles.b;
  plan.interleaves_a = a == Type::bf16 && all_of(tiles.pairs_rows, plan.n > kInterleavedCols);
  if (b != Type::bf16) plan.panels.unit = 1;
}

// The copy if it is needed, without a branch.
ARMLET_FORCE_INLINE CopyKind copy_if(bool needed, CopyKind kind) { return static_cast<CopyKind>(int{needed} * kind); }

ARMLET_FORCE_INLINE void choose_copies(GemmPlan& plan) {
  const View &a = plan.a, &b = plan.b;
  const bool widens_a = plan.a_type != a.type, widens_b = plan.b_type != b.type;
  const CopyKind for_a = a.type == Type::f32 ? kCopyFloats : widens_a ? kWiden : plan.interleaves_a ? kPack : kCopyT;
  plan.prepare_a = copy_if(!all_of(!widens_a, !plan.interleaves_a, a.col_stride == 1), for_a);

  // Outer products can read a row-major b where it is. That is better if b is small, or is used only a few times.
  const auto span = static_cast<uint64_t>(b.row_stride) * static_cast<uint64_t>(plan.k * bytes_of(b.type));
  const bool in_place = all_of(!widens_b, b.col_stride == 1, plan.panels.unit == 1, plan.n >= plan.panels.vector_cols,
                               !all_of(!has_few_rows(plan), span > static_cast<uint64_t>(plan.device.l1_bytes / 2)));
  const CopyKind for_b = b.type == Type::f32 ? kCopyFloats : widens_b ? kWiden : plan.panels.unit == 1 ? kCopyT : kPack;
  plan.prepare_b = plan.packed ? copy_if(widens_b, kUnpack) : copy_if(all_of(!plan.tiles->dots, !in_place), for_b);
}

ARMLET_FORCE_INLINE void choose_output_path(GemmPlan& plan) {
  const TileSet& tiles = *plan.tiles;
  const bool in_halves = plan.a.type == Type::f16 && tiles.sums == Type::f16;
  const bool storable = plan.c.type == Type::f32 ? !in_halves : plan.c.type == tiles.narrow;
  plan.stages = !all_of(storable, plan.c.col_stride == 1 || tiles.dots);
  plan.finishes = !all_of(plan.depth == plan.k, bits_of(plan.alpha) == kOneBits, (bits_of(plan.beta) & ~kSignBit) == 0,
                          !all_of(plan.stages, in_halves));
  plan.stages |= plan.finishes;
}

// The largest even block of lines, each of so many bytes, that keeps within a budget.
inline Index fit(Index lines, Index line_bytes, Index budget, Index multiple) {
  if (ARMLET_LIKELY(int64_t{lines} * line_bytes <= budget)) return lines;
  return even_blocks(lines, larger(1, budget / line_bytes / multiple) * multiple, multiple);
}

// Halves the tasks until there are enough, along the side where that repeats the least copying.
inline void split_tasks(GemmPlan& plan, Index workers) {
  constexpr int64_t kWithoutCopy = 8;  // how much sooner a side is cut if that repeats no copy
  const Index rows = plan.tiles->rows, cols = plan.panels.cols;
  while (int64_t{plan.batch} * divide_up(plan.m, plan.task_rows) * divide_up(plan.n, plan.task_cols) <
         workers * kTasksPerWorker) {
    const int64_t tall = plan.task_rows <= rows ? 0 : int64_t{plan.task_rows} * (plan.prepare_b ? 1 : kWithoutCopy);
    const int64_t wide = plan.task_cols <= cols ? 0 : int64_t{plan.task_cols} * (plan.prepare_a ? 1 : kWithoutCopy);
    if (tall == 0 && wide == 0) return;
    if (tall > wide) plan.task_rows = divide_up(plan.task_rows, 2 * rows) * rows;
    if (tall <= wide) plan.task_cols = divide_up(plan.task_cols, 2 * cols) * cols;
  }
}

// Of a row of a or a column of b, in one block of K.
ARMLET_FORCE_INLINE Index line_bytes(const GemmPlan& plan, Type type) {
  return align_up(plan.depth, kDepthMultiple) * bytes_of(type);
}

// The last block of b takes in a remainder that is narrower than a vector, and its edge panel is padded to one.
ARMLET_FORCE_INLINE Index spare_cols(const GemmPlan& plan) { return 2 * plan.panels.vector_cols; }

inline void choose_blocks(GemmPlan& plan, Index workers) {
  const Index rows = plan.tiles->rows, cols = plan.panels.cols;
  const Index a_line = line_bytes(plan, plan.a_type), b_line = line_bytes(plan, plan.b_type);
  const Index near = plan.device.l1_bytes / 2, far = plan.device.l2_bytes / 2;

  // A block of b that is made on the spot stays in L1 if a is small enough to be read again for each one.
  const bool small_a = int64_t{plan.m} * a_line <= far;
  plan.block_cols =
      plan.prepare_b || plan.m > rows ? fit(plan.n, b_line, plan.prepare_b && small_a ? near : far, cols) : plan.n;
  if (plan.stages) plan.block_cols = fit(plan.block_cols, smaller(plan.m, rows) * 4, kStagedBytes, cols);

  plan.streams_a = all_of(!small_a, !plan.prepare_a, plan.a.row_stride <= kShortRow);
  plan.task_rows = plan.m, plan.task_cols = plan.n;
  plan.keeps_a = plan.prepare_a && plan.block_cols < plan.n;
  if (plan.keeps_a) plan.task_rows = fit(plan.m, a_line, kMaxKeptBytes, rows);
  if (ARMLET_UNLIKELY(plan.depth < plan.k)) {
    constexpr Index kSquareCols = 256;  // a task near to square repeats the least copying
    plan.task_rows = fit(plan.task_rows, 4 * (smaller(plan.n, kSquareCols) + spare_cols(plan)), kMaxPartialBytes, rows);
    plan.task_cols = fit(plan.n, 4 * plan.task_rows, kMaxPartialBytes, cols);
  }
  if (ARMLET_UNLIKELY(workers > 1)) split_tasks(plan, workers);
  plan.block_cols = smaller(plan.block_cols, plan.task_cols);

  const bool near_b = int64_t{plan.block_cols} * b_line <= near && !(plan.prepare_a && !plan.keeps_a);
  plan.chunk_rows = smaller(plan.task_rows, kMaxChunkRows);
  if (!near_b) plan.chunk_rows = fit(plan.chunk_rows, a_line, near, rows);
  if (plan.stages) plan.chunk_rows = fit(plan.chunk_rows, plan.block_cols * 4, kStagedBytes, rows);
}

ARMLET_FORCE_INLINE void lay_out_scratch(GemmPlan& plan) {
  const Index a_line = line_bytes(plan, plan.a_type), b_line = line_bytes(plan, plan.b_type);
  plan.staged_stride = plan.block_cols == plan.n ? plan.n : plan.block_cols + plan.panels.vector_cols;
  plan.partial_stride = plan.task_cols + spare_cols(plan);
  const Index staged_bytes = plan.chunk_rows * plan.staged_stride * 4;
  ScratchLayout scratch;
  plan.a_buffer = scratch.add_if(plan.prepare_a, ((plan.keeps_a ? plan.task_rows : plan.chunk_rows) + 3) * a_line);
  plan.b_buffer = scratch.add_if(plan.prepare_b, (plan.block_cols + spare_cols(plan)) * b_line);
  plan.staged_buffer = scratch.add_if(plan.stages, staged_bytes);
  plan.sums_buffer = scratch.add_if(all_of(plan.finishes, plan.tiles->sums != Type::f32), staged_bytes);
  plan.c_buffer = scratch.add_if(all_of(plan.finishes, !is_float_rows(plan.c)), staged_bytes);
  plan.partial_buffer = scratch.add_if(plan.depth < plan.k, plan.task_rows * plan.partial_stride * 4);
  plan.scratch_bytes = scratch.bytes;
}

ARMLET_END_DETAIL
