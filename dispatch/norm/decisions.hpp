// What the decisions of every norm begin with. They name the function that runs them, so that a program which runs a
// plan holds the code of only those norms that it prepares.
#pragma once

#include "../../include/armlet/context.hpp"
#include "../../kernels/contract/norm.hpp"
#include "problem.hpp"

ARMLET_BEGIN_DETAIL
namespace norm {

struct Decisions {
  using Run = Status (*)(state::Context&, const Decisions&, const armlet_norm_data&, Share);

  Run run;
  const char* name;
  Index scratch_bytes;  // of one worker
  Problem problem;
  Index items;  // what shares and tasks are runs of: granules of an image, or rows of a matrix
  Index item_channels;
  Index bundle_channels;
  Index sample_offsets[3];  // in bytes
  float inverse_pixels;

  // All that an empty problem needs.
  void begin(Run runner) {
    run = runner;
    name = "empty";
    scratch_bytes = 0;
  }

  // The samples lie at no simple fraction of the way, which in a square picture would put them all on its border.
  void choose_samples(Role role) {
    constexpr double kFractions[3] = {0.2113, 0.5477, 0.8161};
    const Operand& operand = problem.operands[role];
    for (int i = 0; i < 3; ++i) {
      const auto row = static_cast<Index>(kFractions[(i + 1) % 3] * static_cast<double>(problem.height));
      const auto col = static_cast<Index>(kFractions[i] * static_cast<double>(problem.width));
      sample_offsets[i] = (row * operand.row_stride + col * operand.col_stride) * bytes_of(problem.type);
    }
    inverse_pixels = 1 / static_cast<float>(problem.pixels());
  }

  [[nodiscard]] SampleJob sample_job(const char* first, Index channels, Index block, Index stride,
                                     float* shifts) const {
    const Index* offsets = sample_offsets;
    return {{first + offsets[0], first + offsets[1], first + offsets[2]}, channels, block, stride, shifts};
  }
};

}  // namespace norm
ARMLET_END_DETAIL
