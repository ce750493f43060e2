// The second step: which algorithm. The filter's form leaves two choices, and neither depends on threads or shares.
#pragma once

#include "check.hpp"
#include "decisions.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

// Whether y, and the residual, are matrices that GEMM can take: each row of pixels, or each whole image.
inline bool has_output_matrices(const Layer& layer, bool whole_images) {
  const auto is_matrix = [&](const Tensor& tensor) {
    return tensor.has_matrices() && (!whole_images || layer.has_even_pixels(tensor));
  };
  return is_matrix(layer.y) && (!layer.has_residual || is_matrix(layer.residual));
}

// Then the convolution is one batch of products, on the images as they are.
inline bool is_pointwise(const Layer& layer) {
  const Shape& shape = layer.shape;
  const bool keeps_pixels =
      shape.taps() == 1 && shape.down.stride == 1 && shape.across.stride == 1 && layer.most_padding() == 0;
  return keeps_pixels && (shape.groups == 1 || layer.batch == 1) && layer.x.has_matrices() &&
         layer.has_even_pixels(layer.x) && has_output_matrices(layer, true);
}

// In vector operations for an image. Squares that stick out of it are wasted, and a few squares wait for their weights.
// The batch is left out, so that an image's bits do not depend on it.
inline bool winograd_is_faster(const Layer& layer, Index lanes) {
  constexpr int64_t kToPoints = 450;
  constexpr int64_t kFromPoints = 350;
  constexpr int64_t kRowsThatHideWeights = 6;
  constexpr Index kEnough = 1 << 10;
  const Index rows = smaller(layer.rows.outputs, kEnough);
  const Index cols = smaller(layer.cols.outputs, kEnough);
  const auto at_least_a_few = [](int64_t count) { return count < kRowsThatHideWeights ? kRowsThatHideWeights : count; };
  const Shape& shape = layer.shape;
  const bool folds = shape.form() == FilterForm::folded;
  const auto squares_along = [&](Index outputs, const Taps& taps) {
    return divide_up(outputs + (folds ? (taps.parts() - 1) * kPartTaps : 0), kSquareOutputs);
  };
  const auto operations = [&](const Matrices& matrices) {
    return int64_t{matrices.rows} * divide_up(matrices.cols, lanes);
  };
  const int64_t squares = squares_along(rows, shape.down) * squares_along(cols, shape.across);
  const Matrices points = shape.points();
  const int64_t transforms = kToPoints * divide_up(points.rows, lanes) + kFromPoints * divide_up(points.cols, lanes);
  const int64_t winograd = at_least_a_few(squares) * kPoints * operations(points) + squares * transforms;
  const int64_t windows = rows * (cols + (folds ? shape.across.reach() : 0));
  return winograd < at_least_a_few(windows) * operations(matrices_of(shape));
}

inline Algorithm select(const Arguments& given, const Layer& layer, Index lanes) {
  const FilterForm form = layer.shape.form();
  if (form == FilterForm::depthwise) return Algorithm::depthwise;
  if (is_pointwise(layer)) return Algorithm::pointwise;
  const bool may_transform = !given.filter.winograd.empty() && given.options.algorithm == ARMLET_CONV_AUTO;
  if (may_transform && winograd_is_faster(layer, lanes)) return Algorithm::winograd;
  return form == FilterForm::folded ? Algorithm::folded : Algorithm::windows;
}

inline const char* name_of(Algorithm algorithm) {
  if (algorithm == Algorithm::pointwise) return "pointwise";
  if (algorithm == Algorithm::folded) return "folded";
  if (algorithm == Algorithm::winograd) return "winograd";
  return algorithm == Algorithm::depthwise ? "depthwise" : "windows";
}

}  // namespace conv
ARMLET_END_DETAIL
