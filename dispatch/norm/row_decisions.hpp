// The decisions of the layer and RMS norms: which kernels they take, and how a matrix is cut up.
//
// A bundle is a few rows, which are measured and then written while they are still in the L1 cache. A row that is
// longer than one job goes segment by segment.
#pragma once

#include "../runtime/scratch.hpp"
#include "steps.hpp"

ARMLET_BEGIN_DETAIL
namespace norm {

enum class RowNorm { layer, rms };

inline constexpr Index kLeastCols = 4;  // a shorter row fills no vector
inline constexpr Index kMaxBundleRows = 32;
inline constexpr Index kSegmentCols = kMaxMeasuredSteps * kStepLanes;

struct RowDecisions : Decisions {
  const RowNormKernels* kernels;
  const RowWriter* writer;
  bool centres;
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

// One float for each row of a bundle. They begin a worker's scratch.
struct RowArrays {
  using Floats = float[size_t{kMaxBundleRows + kStepLanes}];

  Floats shifts;
  Floats sums;
  Floats squares;
  Floats scales;
  Floats offsets;
  Floats corrections;
  uint32_t is_hard[size_t{kMaxBundleRows}];
};

// Parameters of half precision are a sign that the rest of the network computes in it. Floats are never rounded.
inline bool takes_halves(const Problem& problem, const RowNormKernels& kernels) {
  const bool has_half_parameters =
      problem.gamma.type == Type::f16 && (problem.beta.type == Type::f16 || !problem.beta.values);
  return has_half_parameters && kernels.halves.write && problem.width >= kLeastAlong;
}

inline void select_rows(RowNorm kind, const RowNormKernels& kernels, RowDecisions& decisions) {
  const Problem& problem = decisions.problem;
  decisions.kernels = &kernels;
  if (problem.needs_finish()) {
    decisions.writer = &kernels.staged;
    decisions.name = "rows, staged";
  } else if (takes_halves(problem, kernels)) {
    decisions.writer = &kernels.halves;
    decisions.name = "rows, halves";
  } else {
    decisions.writer = &kernels.direct;
    decisions.name = "rows, floats";
  }
  if (problem.width < kLeastCols) decisions.name = "rows, float64";
  decisions.centres = kind == RowNorm::layer;
  decisions.writes_beta = decisions.centres || problem.beta.values || !decisions.writer->scale;
}

inline void block_rows(RowDecisions& decisions) {
  constexpr Index kBundleBytes = 24 << 10;
  const Problem& problem = decisions.problem;
  const Index row_bytes = smaller(problem.width, kSegmentCols) * kBytes<float>;
  const bool uses_kept = decisions.writer->reads_kept || problem.needs_finish();
  const Index cached_bytes = row_bytes / kBytes<float> * bytes_of(problem.type) + (uses_kept ? row_bytes : 0);
  decisions.items = problem.channels;
  decisions.item_channels = 1;
  decisions.bundle_channels =
      smaller(larger(1, kBundleBytes / cached_bytes), smaller(kMaxBundleRows, problem.channels));

  const auto is_callers = [&](const Parameter& parameter) {
    return parameter.values && parameter.type == decisions.writer->arithmetic;
  };
  ScratchLayout layout;
  layout.add(sizeof(RowArrays));
  decisions.kept = layout.add(uses_kept ? decisions.bundle_channels * row_bytes : 0);
  decisions.gamma = layout.add(is_callers(problem.gamma) ? 0 : row_bytes);
  decisions.beta = layout.add(is_callers(problem.beta) || !decisions.writes_beta ? 0 : row_bytes);
  decisions.scratch_bytes = layout.bytes();
}

}  // namespace norm
ARMLET_END_DETAIL
