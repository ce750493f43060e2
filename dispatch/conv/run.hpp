// The last step: the loops that carry out a plan. Its slabs are numbered block by block, and each share, or each task
// of an executor, takes a span of those numbers.
#pragma once

#include "check.hpp"
#include "depthwise.hpp"
#include "winograd.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

// Slabs of one block go together, so that its input is prepared once.
__attribute__((noinline)) inline void run_slabs(const Decisions& plan, const armlet_conv_data& data, char* scratch,
                                                Span numbers) {
  const Call call{plan, data, scratch, runs_in_order(this_device(), plan.schedule, plan.cost >= kMinWorkerCost)};
  Index block = numbers.start / plan.slabs;
  Index first = numbers.start - block * plan.slabs;
  for (Index left = numbers.count; left > 0; first = 0) {
    const Span slabs{first, smaller(left, plan.slabs - first)};
    if (plan.algorithm == Algorithm::depthwise) {
      DepthwiseBand(call, block).run();
    } else if (plan.algorithm == Algorithm::winograd) {
      run_winograd(call, block, slabs);
    } else {
      run_windows(call, block, slabs);
    }
    left -= slabs.count;
    ++block;
  }
}

// What the tasks of one call share.
struct Tasks {
  const Decisions& plan;
  const armlet_conv_data& data;
  char* scratch;
  Span numbers;
  Index count;

  static void run(const void* shared, Index worker, Index task) {
    const auto& tasks = *static_cast<const Tasks*>(shared);
    const Span part = part_of(tasks.numbers.count, {static_cast<size_t>(task), static_cast<size_t>(tasks.count)});
    run_slabs(tasks.plan, tasks.data, tasks.scratch + worker * tasks.plan.buffers.bytes,
              {tasks.numbers.start + part.start, part.count});
  }
};

// Tasks that split a block each prepare its input, so with few blocks there is only one task for a worker.
inline Index count_tasks(const Decisions& plan, Index slabs, Index workers) {
  const Index blocks = slabs / plan.slabs;
  return blocks < 2 * workers ? smaller(workers, slabs) : smaller(blocks, workers * kTasksPerWorker);
}

__attribute__((noinline)) inline Status run_blocks(state::Context& context, const Decisions& plan,
                                                   const armlet_conv_data& data, Share share) {
  const Index workers = count_workers(context.executor, plan.cost);
  Scratch scratch(context);
  if (const Status status = scratch.reserve(workers * plan.buffers.bytes); status != Status::ok) return status;
  const Span numbers = part_of(plan.blocks * plan.slabs, share);
  if (workers == 1 || numbers.count <= 1) {
    run_slabs(plan, data, scratch.start(), numbers);
  } else {
    const Tasks tasks{plan, data, scratch.start(), numbers, count_tasks(plan, numbers.count, workers)};
    Workers::run(context.executor, workers, tasks.count, Tasks::run, &tasks);
  }
  return Status::ok;
}

__attribute__((noinline)) inline Status run(state::Context& context, const Decisions& plan,
                                            const armlet_conv_data& data, Share share) {
  if (!is_valid(share)) return Status::invalid_share;
  if (plan.layer.batch == 0) return Status::ok;
  if (const Status status = check_memory(plan.layer, plan.filter, data); status != Status::ok) return status;
  if (plan.algorithm == Algorithm::pointwise)
    return detail::run(context, plan.of_windows, {data.x, nullptr, data.y, data.residual}, share);
  return run_blocks(context, plan, data, share);
}

}  // namespace conv
ARMLET_END_DETAIL
