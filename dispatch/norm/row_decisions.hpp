// The decisions of the layer and RMS norms: which kernels they take, and how a matrix is cut up.
//
// A unit is a few rows. The measure keeps their deviations as floats, in scratch that stays in the L1 cache, and the
// write reads those. A row that is longer than one job goes segment by segment.
#pragma once

#include "../runtime/scratch.hpp"
#include "steps.hpp"

ARMLET_BEGIN_DETAIL
namespace norm {

enum class RowNorm { layer, rms };

inline constexpr Index kMaxUnitRows = 32;
inline constexpr Index kSegmentCols = kMaxMeasuredSteps * kStepLanes;

struct RowDecisions : Decisions {
  const RowNormKernels* kernels;
  bool centres;
  Measure measure;
  bool keeps;
  WriteRows write;
  bool writes_beta;

  // Offsets in a worker's scratch.
  Index kept;
  Index gamma;
  Index beta;

  // Where x + skip goes, which is then what the norm reads.
  [[nodiscard]] Role source() const {
    if (!problem.has(kSkip)) return kX;
    return problem.has(kSum) ? kSum : kY;
  }
};

// One float for each row of a unit. They begin a worker's scratch.
struct RowArrays {
  using Floats = float[size_t{kMaxUnitRows + kStepLanes}];

  Floats shifts;
  Floats sums;
  Floats squares;
  Floats scales;
  Floats offsets;
  Floats corrections;
  uint32_t is_hard[size_t{kMaxUnitRows}];
};

inline void select_rows(RowNorm kind, const RowNormKernels& kernels, RowDecisions& decisions) {
  const Problem& problem = decisions.problem;
  decisions.kernels = &kernels;
  decisions.centres = kind == RowNorm::layer;
  const RowPasses& measuring = decisions.centres ? kernels.layer : kernels.rms;
  decisions.measure = measuring.measure;
  decisions.keeps = measuring.keeps;
  decisions.writes_beta = decisions.centres || problem.beta.values;
  const RowPasses& writing = decisions.writes_beta ? kernels.layer : kernels.rms;
  decisions.write = problem.needs_finish() ? writing.staged : writing.direct;
  decisions.name = problem.needs_finish() ? "rows, staged" : "rows, floats";
  if (problem.width < 4) decisions.name = "rows, float64";
}

inline void block_rows(RowDecisions& decisions) {
  constexpr Index kUnitBytes = 12 << 10;
  const Problem& problem = decisions.problem;
  const Index row_bytes = smaller(problem.width, kSegmentCols) * kBytes<float>;
  decisions.items = problem.channels;
  decisions.item_channels = 1;
  decisions.unit_channels = smaller(larger(1, kUnitBytes / row_bytes), smaller(kMaxUnitRows, problem.channels));

  const auto is_callers = [](const Parameter& parameter) { return parameter.values && parameter.type == Type::f32; };
  ScratchLayout layout;
  layout.add(sizeof(RowArrays));
  decisions.kept = layout.add(decisions.keeps || problem.needs_finish() ? decisions.unit_channels * row_bytes : 0);
  decisions.gamma = layout.add(is_callers(problem.gamma) ? 0 : row_bytes);
  decisions.beta = layout.add(is_callers(problem.beta) || !decisions.writes_beta ? 0 : row_bytes);
  decisions.scratch_bytes = layout.bytes();
}

}  // namespace norm
ARMLET_END_DETAIL
