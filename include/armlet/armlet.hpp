// armlet: GEMM and normalisation for Arm, on the best kernels that the core can run. This is the header to include.
//
// Each operation has a header of its own, which is the place to start reading about it.
#pragma once

// <X11/Xlib.h> defines Status as a macro.
#pragma push_macro("Status")
#undef Status

#include "convert.hpp"
#include "device.hpp"
#include "gemm.hpp"
#include "norm.hpp"
#include "pack.hpp"

#pragma pop_macro("Status")
