// The plan of a product, and the pointers that it runs on. gemm.hpp has the functions that take them.
#pragma once

#include "plan.hpp"

ARMLET_BEGIN_TYPES

using GemmPlan = Plan<armlet_gemm_plan, 112>;

// The first element of each matrix, of the types and strides that the plan was prepared with. What the plan does not
// use, such as the pointer of a packed operand, is ignored.
struct GemmData {
  const void* a = nullptr;
  const void* b = nullptr;
  void* c = nullptr;
  const void* residual = nullptr;
};

ARMLET_END_TYPES
