// A copy moves a matrix from one set of strides to another, and may change its type on the way. It is how operands
// reach the form that a kernel reads, and how arrays are converted.
#pragma once

#include "types.hpp"

ARMLET_BEGIN_DETAIL

// Strides count elements.
struct CopyJob {
  const void* from;
  Index from_row_stride;
  Index from_col_stride;
  void* to;
  Index to_row_stride;
  Index to_col_stride;
  Index rows;
  Index cols;
};
using Copy = void (*)(const CopyJob&);

// Between float and one 16-bit type, with the results of the scalar conversion.
struct ConvertKernels {
  void (*widen)(const void* from, void* to, Index count);
  void (*narrow)(const void* from, void* to, Index count);
};

ARMLET_END_DETAIL
