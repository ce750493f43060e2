// All that a ConvPlan holds. select.hpp picks the algorithm, and block.hpp fills in its sizes.
//
// The output is cut into blocks of pixels, and each block into slabs of channels. These cuts are the plan's, and
// threads only share them out, so no result depends on the threads.
#pragma once

#include "../../kernels/conv/kernels.hpp"
#include "../gemm/decisions.hpp"
#include "layer.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

enum class Algorithm : uint8_t { pointwise, windows, folded, winograd, depthwise };

// For windows.hpp, which also serves the folded form, and Winograd's squares that are not finite.
struct WindowBlocking {
  Index pixels;  // of the output, in a block
  Index run;     // of pixels that blocks may not cross: a row, or an image
  Index blocks_in_run;
  Index stride;       // in elements, from one window to the next in scratch
  Index stage_width;  // the channels that are staged at a time, or 0 if GEMM writes y
  bool folds;
  bool shares_columns;  // neighbouring windows overlap in scratch, as they do in the image
};

struct WinogradBlocking {
  Matrices points;
  Index squares;  // that are multiplied at a time, for so many slabs
  Index slabs;
  // Outputs in a block of the folded form. Any other block is `squares` squares.
  Index region_rows;
  Index region_cols;
  Index canvas_squares;
  Index canvas_channels;
  Index input_stride;        // in elements, from one square to the next within a point
  Index input_point_stride;  // these two count bytes
  Index output_point_stride;
};

// The squares under a region of the folded form. They reach as far as its last parts do, for whole tiles of outputs.
inline Index squares_down(const Shape& shape, Index rows) {
  return divide_up(rows + (shape.down.parts() - 1) * kPartTaps, kSquareOutputs);
}
inline Index squares_across(const Shape& shape, Index cols) {
  return divide_up(align_up(cols, kRowKernelCols) + (shape.across.parts() - 1) * kPartTaps, kSquareOutputs);
}

struct DepthwiseBlocking {
  Index rows;  // of the output, in a block
  Index cols;  // that are staged at a time
  Index channels;
  Index bands;  // of rows
  Index channel_parts;
  Depthwise kernel;  // or null for the sliding kernels
  const Depthwise* sliding;
  Index sliding_rows;
  bool skips_edges;  // the padding is zeros that the sliding kernels do not read
  bool reads_in_place;
  bool stores_lines;
  bool spreads_taps;  // each tap has its own pixels in the canvas, since the windows would leave most of a crop unused
};

// Offsets in a worker's scratch. The buffers of the windows' GEMM come first.
struct Buffers {
  Index windows;
  Index window_results;
  Index canvas;
  Index weights;
  Index biases;
  Index input_points;
  Index output_points;
  Index gemm_of_points;
  Index parts;
  Index results;
  Index widened;
  Index residual;
  Index bytes;
};

// Results that wait in scratch have at most so many channels, and are finished so many values at a time.
inline constexpr Index kMaxStagedChannels = 256;
inline constexpr Index kFinishedAtOnce = 2048;
// A span of channels takes in a remainder that is narrower than this, the widest vector.
inline constexpr Index kLeastChannels = 8;

struct Decisions {
  Layer layer;
  Range filter;
  const char* depthwise_weights;
  Algorithm algorithm;
  const ConvKernels* kernels;
  const GemmKernels* copies;
  const Arithmetic* arithmetic;
  bool writes_in_place;  // the arithmetic's kernels can store into y

  Index blocks;
  Index slabs;
  Index slab_channels;
  WindowBlocking windows;
  WinogradBlocking winograd;
  DepthwiseBlocking depthwise;
  GemmDecisions of_windows;
  GemmDecisions of_points;
  Buffers buffers;

  int64_t cost;  // in multiply-adds, up to a limit
  Schedule schedule;

  [[nodiscard]] Index sum_bytes() const { return bytes_of(arithmetic->sums); }
};

}  // namespace conv
ARMLET_END_DETAIL
