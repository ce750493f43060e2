// The activations and the rest of the epilogue that every operation shares, by their definitions.
#pragma once

#include <armlet/options.hpp>

#include "expected.hpp"

namespace reference {

// At an infinity, the limit.
double activation_of(armlet::Activation activation, double x, double slope);

// The bound covers the activation's own error, and what it makes of the error in x.
Expected activated(armlet::Activation activation, Expected x, double slope);

struct Epilogue {
  armlet::Activation activation;
  double slope;
  double clamp_min;
  double clamp_max;
  bool residual_last;
};

// From any operation's options.
template <class Options>
Epilogue epilogue_of(const Options& options) {
  return {options.activation, options.slope, options.clamp_min, options.clamp_max, options.residual_last};
}

// Takes a float result through the residual, which is 0 if there is none, the activation and the clamp, into `output`.
Expected finished(Expected result, double residual, const Epilogue& epilogue, armlet::Type output);

}  // namespace reference
