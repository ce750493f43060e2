// A plan is an operation with every decision made: `prepare` fills it from shapes, strides, types and options, and
// `run` carries it out on pointers.
//
// It never changes afterwards, so any number of threads may run it at once. It owns no memory and may be copied. It
// points to constants, such as packed weights and biases, which must outlive it, but to no input or output.
#pragma once

#include <cstddef>

#include "context.hpp"

ARMLET_BEGIN_TYPES

// `Handle` is the plan's type in the C ABI, and `Words` the room that the operation's planner needs.
template <class Handle, size_t Words>
class Plan {
 public:
  ARMLET_FORCE_INLINE Plan() noexcept {}  // NOLINT(modernize-use-equals-default): keeps the attribute

  [[nodiscard]] ARMLET_FORCE_INLINE bool empty() const { return state.kernel == nullptr; }

  // The name of the kernel that does the work, for logs and tests. It is "" for an empty plan.
  [[nodiscard]] ARMLET_FORCE_INLINE const char* kernel() const { return empty() ? "" : state.kernel; }

  // The bytes for Context::use_scratch with which this plan runs on an executor of so many threads.
  [[nodiscard]] ARMLET_FORCE_INLINE size_t scratch_size(size_t threads = 1) const {
    return state::scratch_for(threads, state.scratch_bytes);
  }

  ARMLET_FORCE_INLINE Handle* handle() { return reinterpret_cast<Handle*>(this); }
  [[nodiscard]] ARMLET_FORCE_INLINE const Handle* handle() const { return reinterpret_cast<const Handle*>(this); }

  struct State {
    ARMLET_FORCE_INLINE State() noexcept {}  // NOLINT(modernize-use-equals-default): keeps the attribute
    const char* kernel = nullptr;
    size_t scratch_bytes = 0;  // of one thread
    alignas(8) unsigned char decisions[Words * sizeof(void*)];
  } state;
};

ARMLET_END_TYPES
