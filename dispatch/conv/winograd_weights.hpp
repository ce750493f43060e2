// Winograd's weights: each 3x3 part of a kernel as a polynomial, evaluated at the 6 x 6 nodes and scaled to suit the
// transforms of kernels/conv/winograd.hpp. They are computed in double, so that only storing them rounds.
#pragma once

#include "forms.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

// Along one axis.
inline void evaluate(const double* taps, Index tap_stride, double* points, Index point_stride) {
  constexpr double kInner = kInnerNode;
  constexpr double kOuter = kOuterNode;
  constexpr double kNodes[] = {0, kInner, -kInner, kOuter, -kOuter};
  // Each is 1 over the product of a node's distances from the others.
  constexpr double kGap = kOuter * kOuter - kInner * kInner;
  constexpr double kInnerScale = -1 / (2 * kInner * kInner * kGap);
  constexpr double kOuterScale = 1 / (2 * kOuter * kOuter * kGap);
  constexpr double kScales[] = {1 / (kInner * kInner * kOuter * kOuter), kInnerScale, kInnerScale, kOuterScale,
                                kOuterScale};
  const double last = taps[2 * tap_stride];
  for (Index i = 0; i < kSquareInputs - 1; ++i) {
    points[i * point_stride] = kScales[i] * (taps[0] + kNodes[i] * (taps[tap_stride] + kNodes[i] * last));
  }
  points[(kSquareInputs - 1) * point_stride] = last;
}

// One part of one kernel. Taps beyond the kernel are zeros.
inline void evaluate_part(const float* corner, Index rows, Index cols, const WeightStrides& strides, float* points,
                          Index point_stride) {
  double taps[kPartTaps * kPartTaps] = {};
  double between[kSquareInputs * kPartTaps];
  double square[kPoints];
  for (Index y = 0; y < smaller(rows, kPartTaps); ++y) {
    for (Index x = 0; x < smaller(cols, kPartTaps); ++x)
      taps[y * kPartTaps + x] = corner[y * strides.down + x * strides.across];
  }
  for (Index col = 0; col < kPartTaps; ++col) evaluate(taps + col, kPartTaps, between + col, kPartTaps);
  for (Index row = 0; row < kSquareInputs; ++row)
    evaluate(between + row * kPartTaps, 1, square + row * kSquareInputs, 1);
  for (Index point = 0; point < kPoints; ++point) points[point * point_stride] = static_cast<float>(square[point]);
}

// Fills the matrices of Shape::points, column-major and one after another. The parts are numbered row by row.
inline void evaluate_kernels(const Shape& shape, const float* weights, const WeightStrides& strides, float* points) {
  const Matrices matrices = shape.points();
  const Index part_stride = shape.form() == FilterForm::folded ? shape.outputs * matrices.rows : shape.inputs;
  for (Index y = 0; y < shape.down.count; y += kPartTaps) {
    for (Index x = 0; x < shape.across.count; x += kPartTaps) {
      for (Index output = 0; output < shape.outputs; ++output) {
        const float* corner = weights + output * strides.output + y * strides.down + x * strides.across;
        for (Index input = 0; input < shape.inputs; ++input) {
          evaluate_part(corner + input * strides.input, shape.down.count - y, shape.across.count - x, strides,
                        points + output * matrices.rows + input, matrices.rows * matrices.cols);
        }
      }
      points += part_stride;
    }
  }
}

}  // namespace conv
ARMLET_END_DETAIL
