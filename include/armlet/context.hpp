// A Context is what a call needs besides its data: scratch memory to work in and, optionally, threads to borrow.
//
// Everything that changes during a call is here. That is why plans and packed weights can be shared by any number of
// threads, while each calling thread has a Context of its own.
#pragma once

#include <cstddef>

#include "memory.hpp"

ARMLET_BEGIN_TYPES

// `state` holds what is behind each class of the API, and behind its handle in the C ABI. It is not part of the API.
namespace state {

struct Context {
  ARMLET_MOVE_ONLY(Context);

  ARMLET_FORCE_INLINE void use_scratch(void* memory, size_t bytes) { scratch = {memory, memory ? bytes : 0, nullptr}; }

  armlet_executor executor{};
  Memory scratch;
};

ARMLET_FORCE_INLINE constexpr size_t usable_threads(size_t threads) {
  constexpr size_t kMost = 1024;
  if (threads == 0) return 1;
  return threads < kMost ? threads : kMost;
}

// With a cache line to spare, so that the memory may have any alignment.
ARMLET_FORCE_INLINE constexpr size_t scratch_for(size_t threads, size_t bytes_each) {
  constexpr size_t kSpare = 64;
  return usable_threads(threads) * bytes_each + kSpare;
}

}  // namespace state

// Lends armlet the caller's threads: {run, state, threads}, as armlet.h describes.
using Executor = armlet_executor;

// Serves one call at a time. Its scratch grows to fit and is then reused, so a warm context allocates nothing.
class Context {
 public:
  ARMLET_MOVE_ONLY(Context);
  ARMLET_FORCE_INLINE explicit Context(const Executor& executor) noexcept { state.executor = executor; }

  // From now on the context works in the caller's memory, of any alignment, and never allocates.
  ARMLET_FORCE_INLINE void use_scratch(void* memory, size_t bytes) { state.use_scratch(memory, bytes); }

  ARMLET_FORCE_INLINE armlet_context* handle() { return reinterpret_cast<armlet_context*>(&state); }

  state::Context state;
};

ARMLET_END_TYPES
