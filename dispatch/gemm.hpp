// gemm from end to end: check the arguments, plan, and run the tasks.
#pragma once

#include "gemm_task.hpp"

ARMLET_BEGIN_DETAIL

ARMLET_FORCE_INLINE size_t size_bits(const armlet_matrix& matrix) {
  return (matrix.rows - 1) | (matrix.cols - 1) | static_cast<size_t>(matrix.row_stride | matrix.col_stride);
}
ARMLET_FORCE_INLINE Range range_of(const armlet_matrix& matrix) {
  const size_t last = (matrix.rows - 1) * static_cast<size_t>(matrix.row_stride) +
                      (matrix.cols - 1) * static_cast<size_t>(matrix.col_stride);
  return {matrix.data, (last + 1) * static_cast<size_t>(bytes_of(static_cast<Type>(matrix.type)))};
}

// True for the usual call: nothing empty, no negative stride, and a row-major output that is apart from the rest.
ARMLET_FORCE_INLINE bool plainly_valid(const armlet_matrix& a, const armlet_matrix& b, const armlet_matrix& c,
                                       const GemmOptions& options) {
  const Range output = range_of(c);
  return (size_bits(a) | size_bits(b) | size_bits(c)) < kQuickSizeLimit && a.data && b.data && c.data &&
         c.col_stride == 1 && static_cast<size_t>(c.row_stride) >= c.cols && !output.meets(range_of(a)) &&
         !output.meets(range_of(b)) && !output.meets({options.row_bias, c.rows * 4}) &&
         !output.meets({options.col_bias, c.cols * 4});
}

__attribute__((noinline)) inline Status check_gemm_memory(size_t batch, const armlet_matrix& a, const armlet_matrix& b,
                                                          const armlet_matrix& c, const GemmOptions& options) {
  const Footprint inputs[] = {
      {a, batch}, {b, batch}, optional_floats(options.row_bias, c.rows), optional_floats(options.col_bias, c.cols)};
  return check_memory({c, batch}, inputs, 4);
}

// Replaces a Packed operand by the matrix that it holds. Panels suit only the variant that made them.
ARMLET_FORCE_INLINE Status open_packed(const state::Packed& packed, int side, const armlet_matrix*& matrix,
                                       Variant& variant) {
  if (ARMLET_UNLIKELY(!packed.memory.start())) return Status::packed_empty;
  if (ARMLET_UNLIKELY(packed.side != side)) return Status::packed_wrong_side;
  matrix = &packed.matrix;
  if (packed.panel_cols == 0) return Status::ok;
  if (ARMLET_UNLIKELY(variant != Variant::automatic && variant != packed.variant)) return Status::variant_unavailable;
  variant = packed.variant;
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

ARMLET_FORCE_INLINE Status run_gemm(state::Context& context, GemmPlan& plan, Accumulate accumulate) {
  orient(plan);
  choose_tiles(plan, accumulate);
  choose_output_path(plan);
  const int64_t cost = cost_of(plan);
  const Index workers = count_workers(context.executor, cost);
  choose_blocks(plan, workers);
  if (const Status status = reserve(context.scratch, workers * plan.scratch_bytes);
      ARMLET_UNLIKELY(status != Status::ok))
    return status;

  const GemmWork work{plan, align_to_line(context.scratch.start()), cost >= kMinWorkerCost * plan.batch};
  if (ARMLET_LIKELY(workers == 1 && plan.task_rows == plan.m && plan.task_cols == plan.n)) {
    Index product = 0;
    do work.run_task(0, product, {0, plan.m}, {0, plan.n});
    while (ARMLET_UNLIKELY(++product < plan.batch));
    return Status::ok;
  }
  const Index tasks = plan.batch * work.row_tasks() * work.col_tasks();
  if (smaller(workers, tasks) == 1) work.run_tasks(0, 0, tasks);
  if (smaller(workers, tasks) > 1)
    Tasks::run(context.executor, plan.device, workers, tasks, GemmWork::claim_tasks, &work);
  return Status::ok;
}

// `table` is the column of the table of variants for the call's type.
__attribute__((noinline)) inline Status gemm(const Row<GemmKernels>* table, Type type, state::Context& context,
                                             size_t batch, const armlet_matrix* a, const armlet_matrix* b,
                                             const armlet_matrix& c, const GemmOptions& options) {
  GemmPlan plan;
  Variant variant = options.variant;
  plan.packed_cols = 0;
  if (const state::Packed* packed = packed_of(*a); ARMLET_UNLIKELY(packed)) {
    if (const Status status = open_packed(*packed, ARMLET_LEFT, a, variant); status != Status::ok) return status;
  }
  if (const state::Packed* packed = packed_of(*b)) {
    if (const Status status = open_packed(*packed, ARMLET_RIGHT, b, variant); status != Status::ok) return status;
    plan.packed_cols = static_cast<Index>(packed->panel_cols);
  }
  if (ARMLET_UNLIKELY(a->cols != b->rows)) return Status::inner_dimensions_differ;
  if (ARMLET_UNLIKELY(a->rows != c.rows || b->cols != c.cols)) return Status::output_shape_differs;
  if (ARMLET_UNLIKELY(!read_clamp(options, plan.epilogue.clamp))) return Status::invalid_clamp;
  plan.device = this_device();
  plan.kernels = find_kernels(table, type, plan.device, variant);
  if (ARMLET_UNLIKELY(!plan.kernels)) return Status::variant_unavailable;

  plan.a = view_of(*a), plan.b = view_of(*b), plan.c = view_of(c);
  if (ARMLET_UNLIKELY(batch != 1 || !plainly_valid(*a, *b, c, options))) {
    const Status status = check_gemm_memory(batch, *a, *b, c, options);
    if (status != Status::ok || batch == 0 || c.rows == 0 || c.cols == 0) return status;
    if (a->cols == 0) {  // the inputs may be null
      plan.a = {plan.c.data, 0, 0, 0, plan.a.type}, plan.b = {plan.c.data, 0, 0, 0, plan.b.type}, plan.packed_cols = 0;
    }
  }
  plan.m = static_cast<Index>(c.rows), plan.n = static_cast<Index>(c.cols), plan.k = static_cast<Index>(a->cols);
  plan.batch = static_cast<Index>(batch);
  plan.alpha = options.alpha, plan.beta = options.beta, plan.schedule = options.schedule;
  plan.epilogue.row_bias = options.row_bias, plan.epilogue.col_bias = options.col_bias;
  return run_gemm(context, plan, options.accumulate);
}

ARMLET_END_DETAIL
