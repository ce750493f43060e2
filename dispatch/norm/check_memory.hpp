// The checks that each run repeats, because they depend on its pointers: none is null, and an output shares no byte
// with another operand unless it is that operand, element for element.
#pragma once

#include "check.hpp"

ARMLET_BEGIN_DETAIL
namespace norm {

inline bool is_same_operand(const Call& call, Role first, Role second) {
  const Operand* operands = call.problem.operands;
  return call.data[first] == call.data[second] && operands[first].has_strides_of(operands[second]);
}

__attribute__((noinline, cold)) inline Footprint footprint_of(const Call& call, Role role) {
  const Problem& problem = call.problem;
  return footprint_of(call.data[role], problem.type, problem, problem.block, problem.operands[role]);
}

ARMLET_FORCE_INLINE Range range_of(const Call& call, Role role) {
  return range_at(call.data[role], call.problem.operands[role].extent);
}

inline bool overlaps(const Call& call, Role output, const Parameter& parameter) {
  return may_meet(range_of(call, output), parameter.range) &&
         overlap(footprint_of(call, output), footprint_of_bytes(parameter.values, parameter.range.bytes));
}

// The sum is written before the residual is read, so those two must lie apart.
inline bool overlaps(const Call& call, Role output, Role other) {
  if (!may_meet(range_of(call, output), range_of(call, other))) return false;
  if (is_same_operand(call, output, other)) return output == kSum && other == kResidual;
  return overlap(footprint_of(call, output), footprint_of(call, other));
}

__attribute__((noinline)) inline bool overlaps_any(const Call& call, Role output) {
  for (int other = 0; other < kSum; ++other) {
    if (other != output && call.data[other] && overlaps(call, output, static_cast<Role>(other))) return true;
  }
  return overlaps(call, output, call.problem.gamma) || overlaps(call, output, call.problem.beta);
}

// Puts the pointers of the operands that the problem has into the call.
__attribute__((noinline)) inline Status check_each_operand(const armlet_norm_data& data, Call& call) {
  const void* const pointers[kRoleCount] = {data.x, data.y, data.residual, data.skip, data.sum};
  for (int role = 0; role < kRoleCount; ++role) {
    const Extent& extent = call.problem.operands[role].extent;
    if (extent.bytes == 0) continue;
    if (const Status status = check_address(pointers[role], extent); status != Status::ok) return status;
    call.data[role] = const_cast<char*>(static_cast<const char*>(pointers[role]));
  }
  if (overlaps_any(call, kY)) return Status::output_overlaps_input;
  if (ARMLET_LIKELY(!call.data[kSkip])) return Status::ok;
  // Without a place of its own, the sum waits in y.
  const bool clobbers =
      call.data[kSum] ? overlaps_any(call, kSum) : call.data[kResidual] && is_same_operand(call, kY, kResidual);
  return clobbers ? Status::output_overlaps_input : Status::ok;
}

// Most calls have only x and y, which are the same or lie apart. That takes a few comparisons.
ARMLET_FORCE_INLINE Status check_memory(const armlet_norm_data& data, Call& call) {
  const Problem& problem = call.problem;
  call.data[kX] = const_cast<char*>(static_cast<const char*>(data.x));
  call.data[kY] = static_cast<char*>(data.y);
  if (ARMLET_UNLIKELY(problem.has(kResidual) || problem.has(kSkip))) return check_each_operand(data, call);
  Status status = check_address(data.x, problem.operands[kX].extent);
  if (ARMLET_LIKELY(status == Status::ok)) status = check_address(data.y, problem.operands[kY].extent);
  if (ARMLET_UNLIKELY(status != Status::ok)) return status;
  const Range y = range_of(call, kY);
  const bool is_in_place = ARMLET_LIKELY(data.x == data.y) && ARMLET_LIKELY(problem.x_has_strides_of_y);
  const bool may_overlap = ARMLET_UNLIKELY(may_meet(y, problem.gamma.range)) ||
                           ARMLET_UNLIKELY(may_meet(y, problem.beta.range)) ||
                           (!is_in_place && may_meet(y, range_of(call, kX)));
  return ARMLET_UNLIKELY(may_overlap) ? check_each_operand(data, call) : Status::ok;
}

}  // namespace norm
ARMLET_END_DETAIL
