// An operation's decisions are a plain struct, which only dispatch knows. The public Plan is room for one.
#pragma once

#include <type_traits>

#include "../../include/armlet/plan.hpp"
#include "../../kernels/contract/types.hpp"

ARMLET_BEGIN_DETAIL

template <class Handle, size_t Words, class Decisions>
void fill_plan(Plan<Handle, Words>& plan, const Decisions& decisions, const char* kernel, Index scratch_bytes) {
  static_assert(sizeof decisions <= sizeof plan.state.decisions, "the Plan needs more Words");
  static_assert(std::is_trivially_copyable_v<Decisions>);
  __builtin_memcpy(plan.state.decisions, &decisions, sizeof decisions);
  plan.state.kernel = kernel;
  plan.state.scratch_bytes = static_cast<size_t>(scratch_bytes);
}

// The plan is not empty.
template <class Decisions, class Handle, size_t Words>
ARMLET_FORCE_INLINE const Decisions& decisions_in(const Plan<Handle, Words>& plan) {
  return *__builtin_launder(reinterpret_cast<const Decisions*>(plan.state.decisions));
}

ARMLET_END_DETAIL
