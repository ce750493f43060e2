// Which kernels normalise an image, and which way they go through it.
#pragma once

#include "../../kernels/contract/norm.hpp"
#include "problem.hpp"

ARMLET_BEGIN_DETAIL
namespace norm {

struct Selection {
  const ImageNormKernels* kernels;
  const ImageWriter* writer;
  bool goes_along;  // or else down; contract/norm.hpp explains the ways
  bool ends_sparse;
  Index adjacent;   // channels that are neighbours in memory: a block, or all
  bool is_gapless;  // a pixel's channels are followed by the next pixel's
  const char* name;
};

inline bool all_strides_are(const Problem& problem, Index Operand::*stride, Index value) {
  return problem.operands[kX].*stride == value && problem.operands[kY].*stride == value &&
         (!problem.has(kResidual) || problem.operands[kResidual].*stride == value);
}

inline const char* name_of(const Selection& selection, bool is_staged) {
  if (is_staged) return selection.goes_along ? "along, staged" : "down, staged";
  if (selection.writer->arithmetic == Type::f16) return selection.goes_along ? "along, halves" : "down, halves";
  return selection.goes_along ? "along, floats" : "down, floats";
}

inline Selection select(const Problem& problem, const ImageNormKernels& kernels) {
  Selection selection;
  selection.kernels = &kernels;
  selection.writer = problem.needs_finish() ? &kernels.staged : &kernels.direct;
  const bool has_channels_last = problem.block == 1 && all_strides_are(problem, &Operand::channel_stride, 1);
  selection.adjacent = has_channels_last ? problem.channels : problem.block;
  const bool is_dense_in_pixels = all_strides_are(problem, &Operand::col_stride, selection.adjacent);
  selection.goes_along =
      is_dense_in_pixels && selection.adjacent == problem.block && problem.width * problem.block >= kLeastAlong;
  const Index padding = -problem.channels & (problem.block - 1);
  selection.ends_sparse = selection.goes_along && padding >= kWidestBlock / 2 && kernels.measure_sparse;
  selection.is_gapless = is_dense_in_pixels && has_channels_last;
  selection.name = name_of(selection, problem.needs_finish());
  return selection;
}

}  // namespace norm
ARMLET_END_DETAIL
