// The plan of any norm, and the pointers that it runs on. norm.hpp has the functions that take them.
#pragma once

#include "plan.hpp"

ARMLET_BEGIN_TYPES

using NormPlan = Plan<armlet_norm_plan, 96>;

// The first element of each operand, of the type and strides that the plan was prepared with. The pointer of an operand
// that the plan was prepared without is ignored.
struct NormData {
  const void* x = nullptr;
  void* y = nullptr;
  const void* residual = nullptr;
  const void* skip = nullptr;
  void* sum = nullptr;
};

ARMLET_END_TYPES
