// A convolution in float64, with the bound that docs/convolution.md derives.
#pragma once

#include <armlet/conv_options.hpp>
#include <armlet/filter.hpp>
#include <vector>

#include "gemm.hpp"

namespace reference {

// One image, and all that is done to it.
struct Convolution {
  armlet::FilterShape shape;
  armlet::Padding padding;
  size_t height;
  size_t width;
  const double* x;        // channel by channel, and row by row
  const double* weights;  // OIHW
  const double* biases;
  const double* residual;  // in the order of the outputs, or null
  Epilogue epilogue;
  Arithmetic arithmetic;
  bool by_winograd;
};

// In the order of x.
std::vector<Expected> conv_outputs(const Convolution& conv);

}  // namespace reference
