// gemm from end to end: check the arguments, plan, and run the tasks.
#pragma once

#include "gemm_task.hpp"

ARMLET_BEGIN_DETAIL

// Replaces a Packed operand by the matrix that it holds. Panels suit only the variant that made them.
inline Status open_packed(int side, const armlet_matrix*& matrix, Variant& variant) {
  const state::Packed* packed = packed_of(*matrix);
  if (!packed) return Status::ok;
  if (!packed->memory.start()) return Status::packed_empty;
  if (packed->side != side) return Status::packed_wrong_side;
  matrix = &packed->matrix;
  if (packed->panel_cols == 0) return Status::ok;
  if (variant != Variant::automatic && variant != packed->variant) return Status::variant_unavailable;
  variant = packed->variant;
  return Status::ok;
}

struct GemmWork {
  const GemmPlan& plan;
  char* scratch;
  bool long_tasks;

  [[nodiscard]] Index row_tasks() const { return divide_up(plan.m, plan.task_rows); }
  [[nodiscard]] Index col_tasks() const {
    return larger(1, divide_up(plan.n - plan.panels.vector_cols + 1, plan.task_cols));
  }

  __attribute__((noinline)) void run_task(Index worker, Index product, Span rows, Span cols) const {
    GemmTask(plan, scratch + worker * plan.scratch_bytes, runs_in_order(plan.device, plan.schedule, long_tasks))
        .run(product, rows, cols);
  }

  void run_tasks(Index worker, Index first, Index last) const {
    const Index down = row_tasks(), across = col_tasks();
    for (Index task = first; task < last; ++task) {
      run_task(worker, task / across / down, block_at(task / across % down * plan.task_rows, plan.task_rows, plan.m),
               block_at(task % across * plan.task_cols, plan.task_cols, plan.n, plan.panels.vector_cols));
    }
  }

  static void claim_tasks(const void* work, Tasks& tasks, Index worker) {
    for (Index first = 0, last = 0; tasks.claim(first, last);)
      static_cast<const GemmWork*>(work)->run_tasks(worker, first, last);
  }
};

// A product with few rows waits on memory, so it costs as much as one with several.
inline int64_t cost_of(const GemmPlan& plan) {
  constexpr Index kEnough = 1 << 24;
  const int64_t outputs = int64_t{plan.batch} * larger(plan.m, 4) * larger(plan.n, 4);
  return (outputs < kEnough ? outputs : kEnough) * smaller(plan.k + 4, kEnough);
}

inline Status run_in_blocks(const Executor& executor, Scratch& scratch, GemmPlan& plan, Accumulate accumulate) {
  orient(plan);
  choose_tiles(plan, accumulate);
  choose_copies(plan);
  plan.depth = plan.panels.block_depth(plan.k);
  choose_output_path(plan);
  const int64_t cost = cost_of(plan);
  const Index workers = count_workers(executor, cost);
  choose_blocks(plan, workers);
  lay_out_scratch(plan);
  if (const Status status = scratch.reserve(workers * plan.scratch_bytes); status != Status::ok) return status;

  const GemmWork work{plan, scratch.start(), cost / kMinWorkerCost >= plan.batch};
  if (workers == 1 && plan.task_rows == plan.m && plan.task_cols == plan.n) {
    for (Index product = 0; product < plan.batch; ++product) work.run_task(0, product, {0, plan.m}, {0, plan.n});
    return Status::ok;
  }
  const Index tasks = plan.batch * work.row_tasks() * work.col_tasks();
  if (smaller(workers, tasks) == 1) work.run_tasks(0, 0, tasks);
  if (smaller(workers, tasks) > 1) Tasks::run(executor, plan.device, workers, tasks, GemmWork::claim_tasks, &work);
  return Status::ok;
}

ARMLET_FORCE_INLINE void copy_arguments(GemmPlan& plan, const armlet_matrix& a, const armlet_matrix& c,
                                        const state::Packed* packed, const GemmOptions& options) {
  plan.m = static_cast<Index>(c.rows), plan.n = static_cast<Index>(c.cols), plan.k = static_cast<Index>(a.cols);
  plan.packed = packed;
  if (packed) plan.panels = {packed->panel_cols, packed->vector_cols, packed->unit, packed->max_depth};
  plan.alpha = options.alpha, plan.beta = options.beta, plan.schedule = options.schedule;
  plan.epilogue = {options.row_bias, options.col_bias, clamp_of(options)};
}

// True for the usual call: nothing empty, no negative stride, and a row-major output that is apart from the rest.
ARMLET_FORCE_INLINE bool plainly_valid(const GemmPlan& plan) {
  const auto range = [](const View& view, Index rows, Index cols) {
    const auto last = static_cast<size_t>(rows - 1) * static_cast<size_t>(view.row_stride) +
                      static_cast<size_t>(cols - 1) * static_cast<size_t>(view.col_stride);
    return Range{view.data, (last + 1) * static_cast<size_t>(bytes_of(view.type))};
  };
  const Range c = range(plan.c, plan.m, plan.n);
  const Index factors =
      (plan.m - 1) | (plan.n - 1) | (plan.k - 1) | plan.a.row_stride | plan.a.col_stride | plan.c.row_stride;
  return all_of(
      static_cast<size_t>(factors) < kQuickSizeLimit, plan.a.data, plan.c.data, plan.c.col_stride == 1,
      plan.c.row_stride >= plan.n, !c.meets(range(plan.a, plan.m, plan.k)),
      !c.meets({plan.epilogue.row_bias, static_cast<size_t>(plan.m) * 4}),
      !c.meets({plan.epilogue.col_bias, static_cast<size_t>(plan.n) * 4}),
      plan.packed || all_of(plan.b.data, static_cast<size_t>(plan.b.row_stride | plan.b.col_stride) < kQuickSizeLimit,
                            !c.meets(range(plan.b, plan.k, plan.n))));
}

// `table` is the type's column of variants.
__attribute__((noinline)) inline Status any_gemm(const Row<GemmKernels>* table, Type type, const Executor& executor,
                                                 Scratch& scratch, size_t batch, const armlet_matrix& left,
                                                 const armlet_matrix& right, const armlet_matrix& c,
                                                 const GemmOptions& options) {
  const armlet_matrix *a = &left, *b = &right;
  Variant variant = options.variant;
  Status status = open_packed(ARMLET_LEFT, a, variant);
  if (status == Status::ok) status = open_packed(ARMLET_RIGHT, b, variant);
  if (status != Status::ok) return status;
  if (a->cols != b->rows) return Status::inner_dimensions_differ;
  if (a->rows != c.rows || b->cols != c.cols) return Status::output_shape_differs;
  if (!is_valid(clamp_of(options))) return Status::invalid_clamp;

  GemmPlan plan;
  plan.batch = static_cast<Index>(batch), plan.device = this_device();
  plan.kernels = find_kernels(table, type, plan.device, variant);
  if (!plan.kernels) return Status::variant_unavailable;
  copy_arguments(plan, *a, c, right.packed && packed_of(right)->panel_cols != 0 ? packed_of(right) : nullptr, options);
  plan.a = view_of(*a), plan.b = view_of(*b), plan.c = view_of(c);
  if (batch != 1 || !plainly_valid(plan)) {
    const Footprint inputs[] = {
        {*a, batch}, {*b, batch}, optional_floats(options.row_bias, c.rows), optional_floats(options.col_bias, c.cols)};
    status = check_memory({c, batch}, inputs, 4);
    if (status != Status::ok || batch == 0 || plan.m == 0 || plan.n == 0) return status;
  }
  plan.a = normal_view_of(*a), plan.b = normal_view_of(*b), plan.c = normal_view_of(c);
  if (plan.k == 0) {  // the inputs may be null
    plan.a = {plan.c.data, 0, 0, 0, plan.a.type}, plan.b = {plan.c.data, 0, 0, 0, plan.b.type}, plan.packed = false;
  }
  return run_in_blocks(executor, scratch, plan, options.accumulate);
}

// Whether a product needs no blocks and no threads. A b that is never copied may be larger, since it only streams by.
ARMLET_FORCE_INLINE bool is_small(const GemmPlan& plan) {
  constexpr size_t kElements = 8 << 10;
  const auto m = static_cast<size_t>(plan.m), n = static_cast<size_t>(plan.n), k = static_cast<size_t>(plan.k);
  return all_of(k * 4 <= kMaxDepthBytes, m * (k + n) <= kElements, k * n <= (plan.m <= kDotRows ? 6 : 1) * kElements);
}

// A small product takes less time than planning its blocks would, so the usual kind takes the steps of run_in_blocks
// without them. Inlined here, where the caller's types are known, most of their choices are made at compile time.
template <Type Element>
ARMLET_FORCE_INLINE Status gemm(state::Context& context, size_t batch, const armlet_matrix& a, const armlet_matrix& b,
                                const armlet_matrix& c, const GemmOptions& options) {
  const Row<GemmKernels>* table = kTable<TypeOf<Element>, GemmKernels>;
  GemmPlan plan;
  plan.device = this_device();
  const Variant variant = plan.device.variant(Element);
  const state::Packed* packed = packed_of(b);
  const armlet_matrix& right = packed ? packed->matrix : b;
  copy_arguments(plan, a, c, packed, options);
  plan.a = view_of(a), plan.b = view_of(right), plan.c = view_of(c);
  plan.a.type = plan.b.type = plan.c.type = Element;
  const bool usual =
      all_of(batch == 1, !a.packed, c.type == static_cast<int>(Element), a.col_stride == 1,
             options.variant == Variant::automatic || options.variant == variant,
             !packed || all_of(packed->memory.start(), packed->panel_cols != 0, packed->variant == variant),
             a.cols == right.rows, a.rows == c.rows, right.cols == c.cols, bits_of(plan.alpha) == kOneBits,
             bits_of(plan.beta) == 0, is_valid(plan.epilogue.clamp), plainly_valid(plan), is_small(plan));
  Scratch scratch(context.scratch);
  if (ARMLET_UNLIKELY(!usual)) {
    return any_gemm(table, Element, context.executor, scratch, batch, armlet_matrix(a), armlet_matrix(b),
                    armlet_matrix(c), options);
  }
  plan.kernels = table[static_cast<int>(variant) - 1].kernels;
  plan.a.col_stride = plan.c.col_stride = 1, plan.alpha = 1, plan.beta = 0, plan.depth = plan.k;
  orient(plan);
  choose_tiles(plan, options.accumulate);
  choose_copies(plan);
  choose_output_path(plan);
  plan.finishes = false;  // tiles with half sums store to a row-major c themselves
  plan.task_rows = plan.chunk_rows = plan.m, plan.task_cols = plan.block_cols = plan.n;
  plan.keeps_a = plan.streams_a = false;
  lay_out_scratch(plan);
  if (const Status status = scratch.reserve(plan.scratch_bytes); status != Status::ok) return status;
  GemmTask(plan, scratch.start(), runs_in_order(plan.device, plan.schedule, false)).run_whole();
  return Status::ok;
}

ARMLET_END_DETAIL
