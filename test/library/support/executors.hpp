// Two ways to lend armlet threads. Each counts the parallel steps that it is asked for.
#pragma once

#include <pthreadpool.h>

#include <armlet/pthreadpool.hpp>
#include <atomic>
#include <functional>
#include <thread>
#include <vector>

#include "api.hpp"

namespace test {

class Threads {
 public:
  using Task = std::function<void(size_t)>;

  explicit Threads(size_t count) : count_(count) {}
  Threads(const Threads&) = delete;
  virtual ~Threads() = default;

  // Starts a thread for each index.
  virtual void for_each(size_t count, const Task& task) {
    std::vector<std::thread> threads;
    for (size_t i = 0; i < count; ++i) threads.emplace_back(task, i);
    for (std::thread& thread : threads) thread.join();
  }

  armlet::Executor executor() {
    const auto run = [](void* state, void (*task)(void*, size_t), void* argument, size_t count) {
      auto& self = *static_cast<Threads*>(state);
      ++self.steps;
      self.for_each(count, [&](size_t i) { task(argument, i); });
    };
    return {run, this, count_};
  }

  size_t steps = 0;

 private:
  size_t count_;
};

// A pthreadpool, through armlet's adapter.
class Pool : public Threads {
 public:
  explicit Pool(size_t count) : Pool(pthreadpool_create(count)) {}
  ~Pool() override { pthreadpool_destroy(pool_); }

  // ThreadSanitizer cannot see into pthreadpool, so two atomics repeat the order that it promises, and no more.
  void for_each(size_t count, const Task& task) override {
    static std::atomic<const Task*> started;
    static std::atomic<size_t> finished;
    started.store(&task, std::memory_order_release);
    const auto run = [](void* /*argument*/, size_t i) {
      (*started.load(std::memory_order_acquire))(i);
      finished.fetch_add(1, std::memory_order_release);
    };
    const armlet::Executor adapter = armlet::executor(pool_);
    adapter.run(adapter.state, run, nullptr, count);
    static_cast<void>(finished.load(std::memory_order_acquire));
  }

 private:
  explicit Pool(pthreadpool_t pool) : Threads(armlet::executor(pool).threads), pool_(pool) {}

  pthreadpool_t pool_;
};

}  // namespace test
