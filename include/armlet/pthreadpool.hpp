// Runs armlet on the caller's pthreadpool: armlet::Context context{armlet::executor(pool)};
#pragma once

#include <pthreadpool.h>

#include "armlet.hpp"

ARMLET_BEGIN_CODE

// A null pool is the calling thread. Inside one of the pool's own tasks use a plain Context: nested calls deadlock.
inline Executor executor(pthreadpool_t pool) {
  const auto run = [](void* state, void (*task)(void*, size_t), void* argument, size_t count) {
    pthreadpool_parallelize_1d(static_cast<pthreadpool_t>(state), task, argument, count, 0);
  };
  return {run, pool, pthreadpool_get_threads_count(pool)};
}

ARMLET_END_CODE
