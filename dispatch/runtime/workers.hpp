// Work on the threads of a Context's executor.
//
// A worker is one of those threads, and a task is one numbered part of the work. Workers claim tasks from a counter
// until none is left, so a fast core takes more of them than a slow one. What a task computes never depends on which
// worker runs it.
#pragma once

#include "../../include/armlet/context.hpp"
#include "../../kernels/isa/lse.hpp"
#include "../device/device.hpp"
#include "float_mode.hpp"

ARMLET_BEGIN_DETAIL

// Waking a thread takes about as long as this many multiply-adds.
inline constexpr int64_t kMinWorkerCost = 1 << 18;
inline constexpr Index kTasksPerWorker = 8;

ARMLET_FORCE_INLINE bool could_repay_workers(int64_t cost) { return cost >= 2 * kMinWorkerCost; }

// The workers that a job of so many multiply-adds repays.
ARMLET_FORCE_INLINE Index count_workers(const Executor& executor, int64_t cost) {
  if (ARMLET_LIKELY(executor.threads < 2 || !executor.run || !could_repay_workers(cost))) return 1;
  const auto threads = static_cast<int64_t>(state::usable_threads(executor.threads));
  const int64_t repaid = cost / kMinWorkerCost;
  return static_cast<Index>(repaid < threads ? repaid : threads);
}

class Workers {
 public:
  using Task = void (*)(const void* shared, Index worker, Index task);

  // Returns when every task has run. There are fewer than 2^31 of them.
  static void run(const Executor& executor, Index workers, Index task_count, Task task, const void* shared) {
    Workers all(task_count, task, shared);
    executor.run(executor.state, work, &all, static_cast<size_t>(smaller(workers, task_count)));
  }

 private:
  Workers(Index task_count, Task task, const void* shared) : task_count_(task_count), task_(task), shared_(shared) {
#if ARMLET_HAS_LSE
    if ((this_device().features & feature::kLse) != 0) fetch_add_ = lse::fetch_add<uint32_t>;
#endif
  }

  static void work(void* argument, size_t worker) {
    auto& all = *static_cast<Workers*>(argument);
    const uint32_t own_mode = float_mode();
    set_float_mode(all.callers_mode_);
    for (Index task = all.claim(); task < all.task_count_; task = all.claim()) {
      all.task_(all.shared_, static_cast<Index>(worker), task);
    }
    set_float_mode(own_mode);
  }

  Index claim() { return static_cast<Index>(fetch_add_(&next_task_, 1)); }

  uint32_t next_task_ = 0;
  uint32_t callers_mode_ = float_mode();
  Index task_count_;
  Task task_;
  const void* shared_;
  FetchAdd fetch_add_ = exclusive::fetch_add;
};

ARMLET_END_DETAIL
