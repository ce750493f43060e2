// The checks that need no pointers. They turn the caller's views and options into a Problem, or refuse them.
#pragma once

#include "../../include/armlet/image.hpp"
#include "../device/device.hpp"
#include "../runtime/epilogue.hpp"
#include "../runtime/footprint.hpp"
#include "problem.hpp"

ARMLET_BEGIN_DETAIL
namespace norm {

// By their roles. An operand that is absent is null.
using Views = const armlet_image* [kRoleCount];

// `Shape` is a Problem or a view. Its innermost axis comes first.
template <class Shape, class Strides>
ARMLET_FORCE_INLINE Footprint footprint_of(const void* data, Type type, const Shape& shape, Index block,
                                           const Strides& strides) {
  const auto channels = static_cast<size_t>(shape.channels);
  const size_t blocks = channels == 0 ? 0 : ((channels - 1) >> __builtin_ctz(static_cast<unsigned>(block))) + 1;
  return {data,
          bytes_of(type),
          {{static_cast<size_t>(block), 1},
           {static_cast<size_t>(shape.width), strides.col_stride},
           {static_cast<size_t>(shape.height), strides.row_stride},
           {blocks, strides.channel_stride},
           {static_cast<size_t>(shape.batch), strides.batch_stride}}};
}

// Whether each axis steps over all of those before it, as in nearly every image. Then no two elements meet.
inline bool is_nested(Footprint footprint, bool channels_are_innermost) {
  constexpr int kChannelAxis = 3;
  if (channels_are_innermost) {
    footprint.axes[0] = footprint.axes[kChannelAxis];
    footprint.axes[kChannelAxis] = {};
  }
  Index covered = 1;
  for (const Axis& axis : footprint.axes) {
    if (axis.count == 1) continue;
    if (axis.stride < covered) return false;
    covered += axis.stride * static_cast<Index>(axis.count - 1);
  }
  return true;
}

inline Status check_operand(Role role, const armlet_image& view, const armlet_image& x, Problem& problem) {
  if (view.type != x.type) return Status::unsupported_type;
  if (view.layout != x.layout) return Status::unsupported_layout;
  const bool is_output = role == kY || role == kSum;
  if (view.batch != x.batch || view.channels != x.channels || view.height != x.height || view.width != x.width) {
    return is_output ? Status::output_shape_differs : Status::residual_shape_differs;
  }
  Operand& operand = problem.operands[role];
  operand = {view.batch_stride, view.channel_stride, view.row_stride, view.col_stride, {}};
  const Footprint footprint = footprint_of(nullptr, problem.type, view, problem.block, view);
  if (!measure(footprint.axes, footprint.element_bytes, operand.extent)) return Status::size_overflow;
  if (!is_output || operand.extent.bytes == 0 || is_nested(footprint, view.layout == ARMLET_NHWC)) return Status::ok;
  return overlaps_itself(footprint) ? Status::output_overlaps_itself : Status::ok;
}

inline Status check_parameter(const float* floats, const void* narrow, Type tensor, size_t count,
                              Parameter& parameter) {
  if (floats && narrow) return Status::invalid_option;
  if (narrow && tensor == Type::f32) return Status::unsupported_type;
  parameter = {narrow ? narrow : floats, narrow ? tensor : Type::f32, {}};
  if (!parameter.values) return Status::ok;
  Extent extent;
  if (!measure({{count, 1}}, bytes_of(parameter.type), extent)) return Status::size_overflow;
  parameter.range = range_at(parameter.values, extent);
  return check_address(parameter.values, extent);
}

inline Status check_options(const armlet_norm_options& options, size_t parameter_count, Problem& problem) {
  if (is_nan(options.epsilon) || rank_of(options.epsilon) < 0) return Status::invalid_epsilon;
  problem.epsilon = options.epsilon;
  problem.schedule = static_cast<Schedule>(options.schedule);
  problem.variant = static_cast<Variant>(options.variant);
  Status status = check_epilogue(options, problem.type, problem.epilogue);
  if (status != Status::ok) return status;
  if (!resolve_variant(this_device(), problem.type, problem.variant)) return Status::variant_unavailable;
  status = check_parameter(options.gamma, options.gamma16, problem.type, parameter_count, problem.gamma);
  if (status != Status::ok) return status;
  return check_parameter(options.beta, options.beta16, problem.type, parameter_count, problem.beta);
}

// Where every operand's rows of pixels follow one another, they become one long row.
inline void join_rows(Problem& problem) {
  if (problem.width == 1) {
    problem.width = problem.height;
    problem.height = 1;
    for (Operand& operand : problem.operands) operand.col_stride = operand.row_stride;
  }
  for (const Operand& operand : problem.operands) {
    const uintptr_t row_length = static_cast<uintptr_t>(problem.width) * static_cast<uintptr_t>(operand.col_stride);
    if (problem.height > 1 && static_cast<uintptr_t>(operand.row_stride) != row_length) return;
  }
  problem.width *= problem.height;
  problem.height = 1;
}

// Gives an axis of one element the stride of a dense image, so that equal views have equal strides.
inline void tidy_strides(Problem& problem) {
  for (Operand& operand : problem.operands) {
    if (problem.batch == 1) operand.batch_stride = 0;
    if (problem.channels <= problem.block) operand.channel_stride = problem.block;
    if (problem.height == 1) operand.row_stride = 0;
    if (problem.width == 1) operand.col_stride = problem.block;
  }
}

__attribute__((noinline)) inline Status check(const Views& views, const armlet_norm_options& options,
                                              size_t parameter_count, Problem& problem) {
  const armlet_image& x = *views[kX];
  if (!is_up_to(x.layout, ARMLET_NC8HW8)) return Status::unsupported_layout;
  problem.type = static_cast<Type>(x.type);
  problem.block = static_cast<Index>(block_size(static_cast<Layout>(x.layout)));
  if (const Status status = check_options(options, parameter_count, problem); status != Status::ok) return status;
  for (int role = 0; role < kRoleCount; ++role) {
    problem.operands[role] = {};
    if (!views[role]) continue;
    const Status status = check_operand(static_cast<Role>(role), *views[role], x, problem);
    if (status != Status::ok) return status;
  }
  if (problem.is_empty()) return Status::ok;
  problem.batch = static_cast<Index>(x.batch);
  problem.channels = static_cast<Index>(x.channels);
  problem.height = static_cast<Index>(x.height);
  problem.width = static_cast<Index>(x.width);
  join_rows(problem);
  tidy_strides(problem);
  problem.x_has_strides_of_y = problem.operands[kX].has_strides_of(problem.operands[kY]);
  return Status::ok;
}

inline Status check_images(size_t groups, const armlet_image& x, const armlet_image& y,
                           const armlet_norm_options& options, Problem& problem) {
  if (options.residual_matrix || options.skip || options.sum) return Status::invalid_option;
  if (groups == 0 || (groups != x.channels && x.channels % groups != 0)) return Status::invalid_groups;
  problem.group_size = groups == x.channels ? 1 : static_cast<Index>(x.channels / groups);
  return check({&x, &y, options.residual_image}, options, x.channels, problem);
}

inline Status check_matrices(const armlet_matrix& x, const armlet_matrix& y, const armlet_norm_options& options,
                             Problem& problem) {
  if (options.residual_image || (options.sum && !options.skip)) return Status::invalid_option;
  const armlet_matrix* const matrices[kRoleCount] = {&x, &y, options.residual_matrix, options.skip, options.sum};
  armlet_image images[kRoleCount];
  Views views = {};
  for (int role = 0; role < kRoleCount; ++role) {
    const armlet_matrix* matrix = matrices[role];
    if (!matrix) continue;
    if (matrix->packed || (matrix->cols > 1 && matrix->col_stride != 1)) return Status::unsupported_layout;
    images[role] = {matrix->type, ARMLET_NCHW, nullptr, 1, matrix->rows, 1, matrix->cols, 0, matrix->row_stride, 0, 1};
    views[role] = &images[role];
  }
  problem.group_size = 1;
  return check(views, options, x.cols, problem);
}

}  // namespace norm
ARMLET_END_DETAIL
