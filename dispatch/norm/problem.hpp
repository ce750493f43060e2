// A norm's problem is all that its caller decides, except for the pointers: sizes, strides, parameters and options.
//
// Every operand is an image of one shape. A matrix is the image that has a channel for each of its rows, and a single
// row of pixels, so the checks and the way through float64 serve all four norms.
#pragma once

#include "../../kernels/contract/epilogue.hpp"
#include "../runtime/extent.hpp"
#include "../runtime/spans.hpp"

ARMLET_BEGIN_DETAIL
namespace norm {

enum Role { kX, kY, kResidual, kSkip, kSum, kRoleCount };

// In elements. The stride of an axis with one element is whatever suits the kernels.
struct Operand {
  Index batch_stride;
  Index channel_stride;
  Index row_stride;
  Index col_stride;
  Extent extent;  // empty if the caller gave no such operand

  [[nodiscard]] bool has_strides_of(const Operand& other) const {
    return batch_stride == other.batch_stride && channel_stride == other.channel_stride &&
           row_stride == other.row_stride && col_stride == other.col_stride;
  }
};

// gamma or beta.
struct Parameter {
  const void* values;  // or null
  Type type;
  Range range;
};

// The place of an element.
struct Position {
  Index image;
  Index channel;
  Index row;
  Index col;
};

struct Problem {
  Type type;
  Index batch;
  Index channels;
  Index height;
  Index width;
  Index block;       // of channels, by the layout
  Index group_size;  // in channels
  Operand operands[kRoleCount];
  bool x_has_strides_of_y;
  Parameter gamma;
  Parameter beta;
  float epsilon;
  Epilogue epilogue;
  Variant variant;
  Schedule schedule;

  [[nodiscard]] bool is_empty() const { return operands[kY].extent.bytes == 0; }
  [[nodiscard]] bool has(Role role) const { return operands[role].extent.bytes != 0; }
  [[nodiscard]] Index pixels() const { return height * width; }
  [[nodiscard]] bool needs_finish() const { return has(kResidual) || epilogue.activation != Activation::none; }

  // The time of a norm of so many channels, in multiply-adds.
  [[nodiscard]] int64_t cost_of(Index channel_count) const {
    constexpr int64_t kCostOfElement = 6;
    constexpr int64_t kEnoughForAnyPool = 1 << 30;
    const int64_t elements = int64_t{channel_count} * pixels();
    return kCostOfElement * (elements < kEnoughForAnyPool ? elements : kEnoughForAnyPool);
  }
};

// A problem at its addresses. An operand that is absent has a null one.
struct Call {
  const Problem& problem;
  char* data[kRoleCount];

  [[nodiscard]] ARMLET_FORCE_INLINE char* at(Role role, const Position& position) const {
    const Operand& operand = problem.operands[role];
    const Index element = position.image * operand.batch_stride +
                          divide_by_power(position.channel, problem.block) * operand.channel_stride +
                          (position.channel & (problem.block - 1)) + position.row * operand.row_stride +
                          position.col * operand.col_stride;
    return data[role] + element * bytes_of(problem.type);
  }
  [[nodiscard]] ARMLET_FORCE_INLINE char* residual_at(const Position& position) const {
    return data[kResidual] ? at(kResidual, position) : nullptr;
  }
};

}  // namespace norm
ARMLET_END_DETAIL
