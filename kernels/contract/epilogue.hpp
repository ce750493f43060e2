// The epilogue is what happens to a result on its way to the output: scales, biases, a residual, an activation and a
// clamp.
//
// An operation's own kernels do only the cheapest part of it. For the rest they leave float results in scratch memory,
// and the one finishing kernel takes each block from there while it is still in the L1 cache. So a new activation adds
// code once, and not to every tile.
#pragma once

#include "../../include/armlet/options.hpp"
#include "types.hpp"

ARMLET_BEGIN_DETAIL

struct Clamp {
  float min;
  float max;
  bool active;
};

// Null is no bias.
struct Biases {
  const float* of_rows;
  const float* of_cols;
};

// The steps that every operation offers.
struct Epilogue {
  Clamp clamp;
  Activation activation;
  float slope;
  bool residual_last;
};

// What only a product adds: values = alpha * (values + earlier) + beta * to + biases
struct Blend {
  const float* earlier;  // the sums of earlier blocks of K, or null
  Index earlier_stride;
  float alpha;
  float beta;
  Biases biases;
};

// to = clamp(activation(values + residual)), or with the residual last. Rows are contiguous, and strides count
// elements. `to` and `residual` have the kernel's type. Either may be `values`, or the other.
struct FinishJob {
  const void* values;  // floats, unless the kernel says otherwise
  Index values_stride;
  void* to;
  Index to_stride;
  const void* residual;  // or null
  Index residual_stride;
  Index rows;
  Index cols;
  const Blend* blend;  // or null
  Epilogue epilogue;
};
using Finish = void (*)(const FinishJob&);

ARMLET_END_DETAIL
