// The last step: the loops that carry out a plan. Each function here calls the one above it.
//
//   a share or a task    has a region (regions.hpp),
//   which is cut into    sections, and those into blocks (block.hpp),
//   each of which takes  its operands (inputs.hpp) through the kernel, and on to c (outputs.hpp).
#pragma once

#include "check_memory.hpp"
#include "outputs.hpp"
#include "regions.hpp"

ARMLET_BEGIN_DETAIL

// The job has a and c where they are, which may not be how the kernel needs them.
ARMLET_FORCE_INLINE void run_job(const Work& work, const Block& block, BlockJob& job) {
  const Selection& selection = work.plan.selection;
  if (selection.copies_a) job.a = copy_a(work, block);
  if (selection.path_of_c != PathOfC::direct) return run_staged(work, block, job);
  selection.kernel->run(job);
}

ARMLET_FORCE_INLINE void run_block(const Work& work, const Block& block, const Panels& b) {
  BlockJob job;
  job.setup = work.plan.job.setup;
  job.a = block_of_a(work, block).data;
  job.b = b;
  job.c = block_of_c(work, block).data;
  job.rows = block.rows.count;
  job.cols = block.cols.count;
  job.depth = block.depth.count;
  job.biases = work.plan.selection.kernel_adds_biases ? biases_of(work, block) : Biases{};
  job.in_order = work.in_order;
  run_job(work, block, job);
}

// A source is told of each block of K before it is multiplied, so that it can make that part of an operand on the spot.
struct OperandsInMemory {
  ARMLET_FORCE_INLINE void supply(Span /*depth*/) const {}
};

template <class Source>
ARMLET_FORCE_INLINE void run_section(const Work& work, Span rows, Span cols, Source source) {
  const Selection& selection = work.plan.selection;
  const Blocking& blocking = work.plan.blocking;
  const Index k = work.plan.product.k;
  Block block{{}, {}, {}, rows.start, cols.start};
  do {
    block.depth = span_at(block.depth.end(), selection.layout.block_depth, k, least_depth(selection));
    source.supply(block.depth);
    for (Index col = cols.start; col < cols.end(); col = block.cols.end()) {
      block.cols = span_at(col, blocking.block_cols, cols.end(), selection.layout.vector_cols);
      const Panels b = panels_of_b(work, block);
      for (Index row = rows.start; row < rows.end(); row = block.rows.end()) {
        block.rows = span_at(row, blocking.block_rows, rows.end());
        run_block(work, block, b);
      }
    }
  } while (block.depth.end() < k);
}

template <class Source = OperandsInMemory>
__attribute__((noinline)) void run_sections(const Work& work, Span rows, Span cols, Source source = {}) {
  const Blocking& blocking = work.plan.blocking;
  for (Span down{rows.start, 0}; down.end() < rows.end();) {
    down = span_at(down.end(), blocking.section_rows, rows.end());
    for (Span across{cols.start, 0}; across.end() < cols.end();) {
      across = span_at(across.end(), blocking.section_cols, cols.end(), work.plan.selection.layout.vector_cols);
      run_section(work, down, across, source);
    }
  }
}

__attribute__((noinline)) inline void run_region(const GemmDecisions& plan, const Addresses& first, char* scratch,
                                                 const Region& region) {
  const bool in_order = runs_in_order(this_device(), plan.schedule, plan.cost >= kMinWorkerCost);
  const Index tile_rows = plan.selection.kernel->tile_rows;
  const Index tiles_each = row_tiles_per_product(plan);
  const Span cols = cols_of(plan, region);
  for (Index index = region.row_tiles.start / tiles_each; index * tiles_each < region.row_tiles.end(); ++index) {
    const Index start = larger(0, region.row_tiles.start - index * tiles_each) * tile_rows;
    const Index end = smaller(tiles_each, region.row_tiles.end() - index * tiles_each) * tile_rows;
    const Work work{plan, in_batch(plan.product, first, index), scratch, in_order};
    run_sections(work, {start, smaller(end, plan.product.m) - start}, cols);
  }
}

// What the tasks of one call share.
struct GemmTasks {
  const GemmDecisions& plan;
  const Addresses& at;
  char* scratch;
  Grid grid;

  static void run(const void* shared, Index worker, Index task) {
    const auto& tasks = *static_cast<const GemmTasks*>(shared);
    char* scratch = tasks.scratch + worker * tasks.plan.buffers.bytes;
    run_region(tasks.plan, tasks.at, scratch, tasks.grid.cell(static_cast<size_t>(task)));
  }
};

__attribute__((noinline)) inline Status run_share(state::Context& context, const GemmDecisions& plan,
                                                  const armlet_gemm_data& data, Share share) {
  if (!is_valid(share)) return Status::invalid_share;
  const Addresses at = locate(plan.product, data);
  if (const Status status = check_memory(plan.product, at); status != Status::ok) return status;
  if (plan.product.is_empty()) return Status::ok;
  const Index workers = count_workers(context.executor, plan.cost);
  Scratch scratch(context);
  if (const Status status = scratch.reserve(workers * plan.buffers.bytes); status != Status::ok) return status;

  Region region = whole_region(plan);
  if (share.count > 1) {
    const Grid shares(plan, region, share.count);
    if (share.index >= shares.cells()) return Status::ok;
    region = shares.cell(share.index);
  }
  if (workers == 1) {
    run_region(plan, at, scratch.start(), region);
  } else {
    const GemmTasks tasks{plan, at, scratch.start(), {plan, region, static_cast<size_t>(workers * kTasksPerWorker)}};
    Workers::run(context.executor, workers, static_cast<Index>(tasks.grid.cells()), GemmTasks::run, &tasks);
  }
  return Status::ok;
}

__attribute__((noinline)) inline Status run_only_job(state::Context& context, const GemmDecisions& plan,
                                                     BlockJob& job) {
  Scratch scratch(context);
  if (const Status status = scratch.reserve(plan.buffers.bytes); ARMLET_UNLIKELY(status != Status::ok)) return status;
  const Product& product = plan.product;
  const Addresses at{job.a, job.b.first.start, job.c, nullptr, product.row_bias.values, product.col_bias.values};
  const Work work{plan, at, scratch.start(), job.in_order};
  const Block whole{{0, job.rows}, {0, job.cols}, {0, job.depth}, 0, 0};
  if (plan.selection.copies_b()) job.b = copy_b(work, whole);
  run_job(work, whole, job);
  return Status::ok;
}

// For a small product the loops would take as long as the kernel, so its plan holds its only job.
__attribute__((noinline)) inline Status run(state::Context& context, const GemmDecisions& plan,
                                            const armlet_gemm_data& data, Share share) {
  if (!plan.is_one_job || share.index != 0 || share.count != 1) return run_share(context, plan, data, share);
  const Addresses at = locate(plan.product, data);
  if (ARMLET_UNLIKELY(count_doubts(plan.product, at) != 0)) return run_share(context, plan, data, share);
  BlockJob job = plan.job;
  job.a = at.a;
  job.b.first.start = at.b;
  job.c = at.c;
  if (plan.needs_scratch) return run_only_job(context, plan, job);
  plan.selection.kernel->run(job);
  return Status::ok;
}

ARMLET_END_DETAIL
