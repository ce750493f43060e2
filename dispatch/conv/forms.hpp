// A filter is stored as matrices that GEMM's packer lays out. Its form says which weight goes where in them.
//
// The form follows from the filter's shape alone, so every device agrees on it. docs/packed-weights.md is the
// definition.
#pragma once

#include "../../include/armlet/filter.hpp"
#include "../../include/armlet/status.hpp"
#include "../../kernels/contract/conv.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

enum class FilterForm : uint8_t {
  windows,    // for each group, a row for each input of a window, and a column for each output channel
  folded,     // too few output channels to fill a vector, so each column of the kernel has columns of its own
  depthwise,  // a row for each tap, and a column for each channel
};

// With these limits, the pixels under a few windows fit in scratch. Any larger filter has the form `windows`.
inline constexpr Index kMaxDepthwiseTaps = 256;
inline constexpr Index kMaxFoldedReach = 32;
inline constexpr Index kMaxFoldedChannels = 4;

// With fewer channels, Winograd's transforms cost what it saves. With more, too few squares fit in scratch.
inline constexpr Index kMinWinogradChannels = 8;
inline constexpr Index kMaxWinogradChannels = 1024;
// It takes a larger kernel as a sum of parts, each this many taps a side.
inline constexpr Index kPartTaps = 3;
inline constexpr Index kMaxWinogradTaps = 4 * kPartTaps;

// The size of the matrices that hold a filter.
struct Matrices {
  Index count;
  Index rows;
  Index cols;
};

// The kernel along one axis.
struct Taps {
  Index count;
  Index stride;
  Index dilation;

  // From its first tap to its last.
  [[nodiscard]] int64_t reach() const { return int64_t{count - 1} * dilation; }
  [[nodiscard]] Index parts() const { return divide_up(count, kPartTaps); }
  [[nodiscard]] bool suits_winograd() const {
    return count >= kPartTaps && count <= kMaxWinogradTaps && stride == 1 && dilation == 1;
  }
};

// A shape that has passed check_shape. The channels are those of one group.
struct Shape {
  Shape() = default;
  explicit Shape(const armlet_filter_shape& given)
      : groups(static_cast<Index>(given.groups)),
        inputs(static_cast<Index>(given.in_channels / given.groups)),
        outputs(static_cast<Index>(given.out_channels / given.groups)),
        down{static_cast<Index>(given.height), static_cast<Index>(given.stride_y),
             static_cast<Index>(given.dilation_y)},
        across{static_cast<Index>(given.width), static_cast<Index>(given.stride_x),
               static_cast<Index>(given.dilation_x)} {}

  [[nodiscard]] Index taps() const { return down.count * across.count; }
  [[nodiscard]] Index weights() const { return groups * outputs * inputs * taps(); }
  [[nodiscard]] bool is_undilated_3x3() const {
    return down.count == 3 && across.count == 3 && down.dilation == 1 && across.dilation == 1;
  }

  [[nodiscard]] __attribute__((noinline)) FilterForm form() const {
    if (groups > 1 && inputs == 1 && outputs == 1 && taps() <= kMaxDepthwiseTaps) return FilterForm::depthwise;
    const bool can_fold = across.count > 1 && across.stride == 1 && across.reach() <= kMaxFoldedReach;
    return can_fold && outputs <= kMaxFoldedChannels ? FilterForm::folded : FilterForm::windows;
  }

  // Winograd's matrices, one for each point. The kernel's parts count as more channels, on the side that has few.
  [[nodiscard]] __attribute__((noinline)) Matrices points() const {
    const Index parts = down.parts() * across.parts();
    return form() == FilterForm::folded ? Matrices{kPoints, inputs, parts * outputs}
                                        : Matrices{kPoints, parts * inputs, outputs};
  }

  [[nodiscard]] bool suits_winograd() const {
    if (groups != 1 || !down.suits_winograd() || !across.suits_winograd()) return false;
    return smaller(points().rows, points().cols) >= kMinWinogradChannels && points().rows <= kMaxWinogradChannels;
  }

  Index groups;
  Index inputs;
  Index outputs;
  Taps down;
  Taps across;
};

__attribute__((noinline)) inline Status check_shape(const armlet_filter_shape& shape) {
  constexpr size_t kLargest = 1 << 24;
  constexpr size_t kMostWeights = PTRDIFF_MAX / 16;
  const size_t sizes[] = {shape.out_channels, shape.in_channels, shape.height,     shape.width,
                          shape.stride_y,     shape.stride_x,    shape.dilation_y, shape.dilation_x};
  for (const size_t size : sizes) {
    if (size == 0) return Status::invalid_filter_shape;
    if (size > kLargest) return Status::size_overflow;
  }
  if (shape.groups == 0 || shape.in_channels % shape.groups != 0 || shape.out_channels % shape.groups != 0) {
    return Status::invalid_groups;
  }
  size_t weights = shape.in_channels / shape.groups;
  const bool overflows = __builtin_mul_overflow(weights, shape.out_channels, &weights) ||
                         __builtin_mul_overflow(weights, shape.height, &weights) ||
                         __builtin_mul_overflow(weights, shape.width, &weights);
  return overflows || weights > kMostWeights ? Status::size_overflow : Status::ok;
}

inline Matrices matrices_of(const Shape& shape) {
  const Index column = shape.down.count * shape.inputs;
  if (shape.form() == FilterForm::depthwise) return {1, shape.taps(), shape.groups};
  if (shape.form() == FilterForm::folded) return {shape.groups, column, shape.across.count * shape.outputs};
  return {shape.groups, shape.across.count * column, shape.outputs};
}

// Where each weight is, in elements.
struct WeightStrides {
  Index group;
  Index output;
  Index input;
  Index down;
  Index across;
};

inline WeightStrides strides_in_order(const Shape& shape, int order) {
  const Index output = shape.inputs * shape.taps();
  if (order == ARMLET_OIHW) return {shape.outputs * output, output, shape.taps(), shape.across.count, 1};
  return {shape.outputs * output, output, 1, shape.across.count * shape.inputs, shape.inputs};
}

// In the form's matrices, when they follow each other and have these strides. A window's inputs go column by column,
// so that neighbouring windows overlap in one run.
inline WeightStrides strides_in_form(const Shape& shape, Index row, Index col) {
  if (shape.form() == FilterForm::depthwise) return {col, 0, 1, shape.across.count * row, row};
  const Index across = shape.form() == FilterForm::folded ? shape.outputs * col : shape.down.count * shape.inputs * row;
  return {shape.outputs * shape.inputs * shape.taps(), col, row, shape.inputs * row, across};
}

}  // namespace conv
ARMLET_END_DETAIL
