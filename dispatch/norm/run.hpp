// Carries out the share of a norm that one call has, on one thread or on the executor's.
//
// A share is a run of items: granules of an image, or rows of a matrix. Workers take shorter runs of them as tasks.
#pragma once

#include "bundles.hpp"
#include "check_memory.hpp"
#include "rows.hpp"

ARMLET_BEGIN_DETAIL
namespace norm {

// `Normaliser` is Bundles or Rows, which normalise a run of items.
template <class Normaliser>
struct Tasks {
  using Decided = typename Normaliser::Decided;

  const Decided& decisions;
  const Call& call;
  char* scratch;
  Span items;
  Index count;

  static void run(const void* shared, Index worker, Index task) {
    const auto& tasks = *static_cast<const Tasks*>(shared);
    const Span own = part_of(tasks.items.count, {static_cast<size_t>(task), static_cast<size_t>(tasks.count)});
    const bool in_order = runs_in_order(this_device(), tasks.decisions.problem.schedule, true);
    Normaliser(tasks.decisions, tasks.call, tasks.scratch + worker * tasks.decisions.scratch_bytes, in_order)
        .normalise({tasks.items.start + own.start, own.count});
  }
};

template <class Normaliser>
__attribute__((noinline)) void run_on_workers(const Executor& executor, Index workers, Tasks<Normaliser> tasks) {
  const Index bundles = divide_up(tasks.items.count * tasks.decisions.item_channels, tasks.decisions.bundle_channels);
  if constexpr (std::is_same_v<Normaliser, Bundles>) {
    // Where a few large bundles are all there is, the workers take the parts of each pass instead.
    if (bundles < 2 * workers && bundles < tasks.decisions.blocking.parts) {
      return Bundles(tasks.decisions, tasks.call, tasks.scratch, false, &executor, workers).normalise(tasks.items);
    }
  }
  // A bundle is cut up only to occupy every worker.
  tasks.count = smaller(tasks.items.count, larger(workers, smaller(bundles, workers * kTasksPerWorker)));
  Workers::run(executor, workers, tasks.count, Tasks<Normaliser>::run, &tasks);
}

template <class Normaliser>
Status run(state::Context& context, const Decisions& any, const armlet_norm_data& data, Share share) {
  const auto& decisions = static_cast<const typename Normaliser::Decided&>(any);
  const Problem& problem = decisions.problem;
  if (ARMLET_UNLIKELY(!is_valid(share))) return Status::invalid_share;
  if (ARMLET_UNLIKELY(problem.is_empty())) return Status::ok;
  Call call{problem, {nullptr, nullptr, nullptr, nullptr, nullptr}};
  if (const Status status = check_memory(data, call); ARMLET_UNLIKELY(status != Status::ok)) return status;

  const Span items = ARMLET_LIKELY(share.count == 1) ? Span{0, decisions.items} : part_of(decisions.items, share);
  const int64_t cost = problem.cost_of(items.count * decisions.item_channels);
  const Index workers = count_workers(context.executor, cost);
  Scratch scratch(context);
  const Status status = scratch.reserve(workers * decisions.scratch_bytes);
  if (ARMLET_UNLIKELY(status != Status::ok)) return status;
  if (ARMLET_UNLIKELY(workers > 1)) {
    run_on_workers<Normaliser>(context.executor, workers, {decisions, call, scratch.start(), items, 0});
  } else {
    const bool in_order = runs_in_order(this_device(), problem.schedule, cost >= kMinWorkerCost);
    Normaliser(decisions, call, scratch.start(), in_order).normalise(items);
  }
  return Status::ok;
}

}  // namespace norm
ARMLET_END_DETAIL
