// Sharing work among the caller's threads, and the scratch memory that each of them works in.
#pragma once

#include "../kernels/lse.hpp"
#include "kernel_table.hpp"

ARMLET_BEGIN_DETAIL

// No plan needs more for one worker, whatever the problem.
inline constexpr Index kMaxWorkerScratch = 1 << 20;
// Waking a thread takes about as long as this many multiply-adds.
inline constexpr int64_t kMinWorkerCost = 1 << 18;
// Many small tasks let fast cores take more of them than slow cores.
inline constexpr Index kTasksPerWorker = 8;
inline constexpr size_t kMaxWorkers = 1024;

inline size_t scratch_size(size_t threads) {
  return (threads == 0 ? 1 : threads < kMaxWorkers ? threads : kMaxWorkers) * kMaxWorkerScratch + kCacheLine;
}

// ARMv7 divides by a library call, which the usual cases can skip.
ARMLET_FORCE_INLINE Index divide(Index a, Index b) {
  if (ARMLET_BIT(__arm__) && (a < b || opaque(b) == 1)) return a < b ? 0 : a;
  return a / b;
}
inline Index divide_by_power(Index a, Index power_of_two) {
  return a >> __builtin_ctz(static_cast<unsigned>(power_of_two));
}
ARMLET_FORCE_INLINE const float* offset_or_null(const float* values, Index offset) {
  return values ? values + offset : nullptr;
}

// The size of equal blocks that cover `whole`, each at most `most`, which is a multiple of `multiple`.
inline Index even_blocks(Index whole, Index most, Index multiple) {
  if (ARMLET_LIKELY(whole <= most)) return whole;
  return divide_up(divide_up(whole, divide_up(whole, most)), multiple) * multiple;
}

inline Index count_workers(const Executor& executor, int64_t cost) {
  if (ARMLET_LIKELY(cost < 2 * kMinWorkerCost || !executor.run || executor.threads < 2)) return 1;
  const auto threads = static_cast<int64_t>(executor.threads < kMaxWorkers ? executor.threads : kMaxWorkers);
  return static_cast<Index>(cost / kMinWorkerCost < threads ? cost / kMinWorkerCost : threads);
}

ARMLET_FORCE_INLINE char* align_to_line(void* memory) {
  return static_cast<char*>(memory) + ((0 - reinterpret_cast<uintptr_t>(memory)) % kCacheLine);
}

__attribute__((noinline, cold)) inline Status grow(state::Memory& memory, size_t bytes) {
  if (!memory.owns()) return Status::scratch_too_small;
  void* start = std::malloc(bytes);
  if (!start) return Status::out_of_memory;
  memory = {start, bytes, true};
  return Status::ok;
}

// The memory for one call. A small call takes it from the stack, so it never allocates, even on a new context.
class Scratch {
 public:
  ARMLET_FORCE_INLINE explicit Scratch(state::Memory& memory) : memory_(memory) {}

  ARMLET_FORCE_INLINE Status reserve(Index bytes) {
    if (ARMLET_LIKELY(bytes <= kBytes<decltype(local_)>)) return Status::ok;
    const auto needed = static_cast<size_t>(bytes + kCacheLine);
    const Status status = ARMLET_LIKELY(needed <= memory_.bytes()) ? Status::ok : grow(memory_, needed);
    if (status == Status::ok) start_ = align_to_line(memory_.start());
    return status;
  }
  [[nodiscard]] char* start() const { return start_; }

 private:
  alignas(16) char local_[8 << 10];
  char* start_ = local_;
  state::Memory& memory_;
};

// Lays out a worker's buffers, each on cache lines of its own.
struct ScratchLayout {
  Index bytes = 0;
  Index add_if(bool needed, Index size) {
    const Index offset = bytes;
    bytes += align_up(size, kCacheLine) & -Index{needed};
    return offset;
  }
};

// The tasks of one parallel step. Each worker claims the next that is free.
class Tasks {
 public:
  using Work = void (*)(const void* shared, Tasks& tasks, Index worker);

  static void run(const Executor& executor, [[maybe_unused]] const Device& device, Index workers, Index count,
                  Work work, const void* shared) {
    Tasks tasks;
    tasks.count_ = count, tasks.work_ = work, tasks.shared_ = shared;
#if ARMLET_HAS_LSE
    if ((device.features & ARMLET_FEATURE_LSE) != 0) tasks.fetch_add_ = lse::fetch_add<uint32_t>;
#endif
    executor.run(executor.state, start_worker, &tasks, static_cast<size_t>(smaller(workers, count)));
  }

  // A task is a run of the caller's items, so that their number fits the counter.
  bool claim(Index& first, Index& last) {
    const Index run = count_ / kMaxTasks + 1;
    const auto task = static_cast<Index>(fetch_add_(&next_, 1));
    first = task * run, last = smaller(first + run, count_);
    return first < count_;
  }

 private:
  static constexpr Index kMaxTasks = 1 << 16;

  static void start_worker(void* argument, size_t worker) {
    auto& tasks = *static_cast<Tasks*>(argument);
    tasks.work_(tasks.shared_, tasks, static_cast<Index>(worker));
  }

  uint32_t next_ = 0;
  Index count_ = 0;
  FetchAdd fetch_add_ = exclusive::fetch_add;
  Work work_ = nullptr;
  const void* shared_ = nullptr;
};

ARMLET_END_DETAIL
