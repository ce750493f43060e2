// What dispatch knows of the kernels that convolution adds to GEMM's, and the jobs that they take.
//
// Each of them has neighbouring channels in its lanes, and reads and writes the type in which it sums. Pixels of any
// other type or order reach it by way of scratch memory. Every stride here counts bytes.
#pragma once

#include "epilogue.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

// As a block_shift, it makes one block of all the channels.
inline constexpr int kOneBlock = sizeof(Index) * 8 - 2;

// A place in an image. The channels of a pixel are contiguous within each block of 1 << block_shift.
struct Pixels {
  char* data;
  Index row_stride;
  Index col_stride;
  Index block_stride;
  int block_shift;
  Type type;

  [[nodiscard]] ARMLET_FORCE_INLINE Index block() const { return Index{1} << block_shift; }
  [[nodiscard]] ARMLET_FORCE_INLINE Index offset_of(Index channel, Index element_bytes) const {
    return (channel >> block_shift) * block_stride + (channel & (block() - 1)) * element_bytes;
  }
  [[nodiscard]] ARMLET_FORCE_INLINE Pixels from(Index row, Index col, Index channel = 0) const {
    char* corner = data + row * row_stride + col * col_stride + offset_of(channel, bytes_of(type));
    return {corner, row_stride, col_stride, block_stride, block_shift, type};
  }
};

// Copies `bytes` bytes, an even number, for each pixel of each block of each row.
struct MoveJob {
  struct Axis {
    Index count;
    Index from_stride;
    Index to_stride;
  };
  const char* from;
  char* to;
  Index bytes;
  Axis pixels;
  Axis blocks;
  Axis rows;
};

// The last steps of a kernel, and where its results go. Channels that do not fill their vectors move the last one
// back. If there are fewer than one holds, each pixel has room for a whole vector.
struct Results {
  Pixels to;
  Index rows;
  Index cols;
  Index channels;
  const float* biases;  // or null
  Clamp clamp;
};

// Which sides of a job's input are zeros that must not be read. Each is one pixel deep.
struct ZeroEdges {
  bool top;
  bool bottom;
  bool left;
  bool right;
};

// A depthwise kernel takes this many pixels of a row at a time.
inline constexpr Index kSlidingCols = 7;    // a job has at least so many
inline constexpr Index kRowKernelCols = 8;  // a job's input has room for a multiple of it

struct DepthwiseJob {
  Pixels from;  // the corner of the first window, and the strides between taps
  Index window_row_stride;
  Index window_col_stride;
  Index taps_down;
  Index taps_across;
  const char* weights;  // for each vector of channels, its taps row by row
  ZeroEdges zeros;      // only for the sliding kernels
  bool stores_lines;    // they collect a cache line of each output before they store it
  Results results;
};
using Depthwise = void (*)(const DepthwiseJob&);

// The sliding kernels for 3x3 at one stride, by the rows that a job has, less one.
struct SlidingKernels {
  static constexpr Index kMostRows = 2;
  Depthwise for_short_pixels[kMostRows];
  Depthwise for_long_pixels[kMostRows];
  Index rows;  // 0 if there are none
};

// Winograd's F(4x4, 3x3) turns a square of 6 x 6 inputs into 36 points, and their products into 4 x 4 outputs.
inline constexpr Index kSquareOutputs = 4;
inline constexpr Index kSquareInputs = 6;
inline constexpr Index kPoints = kSquareInputs * kSquareInputs;

// Along each axis it evaluates at 0, at plus and minus these two, and at infinity. They amplify rounding errors less
// than half as much as 1 and 2 do, and every coefficient that they give is exact in half precision.
inline constexpr float kInnerNode = 0.625F;
inline constexpr float kOuterNode = 1.5F;

// The channels of each point of each square are contiguous.
struct Points {
  char* data;
  Index square_stride;
  Index point_stride;
};

// A row of squares, which overlap by two pixels. There is at least a vector of channels, in one block.
struct ToPointsJob {
  Pixels from;
  Points to;
  Index squares;
  Index channels;
};

// The kernels that sum in one type.
struct Arithmetic {
  static constexpr int kStrides = 2;

  Type sums;
  Index lanes;
  void (*to_points)(const ToPointsJob&);
  // Writes a row of squares, and stops at the first that is not finite. Returns how many came before it.
  Index (*from_points)(const Points&, const Results&);

  // These are by stride, less one, and may be null.
  SlidingKernels sliding[kStrides];
  Depthwise five_across[kStrides];
  Depthwise seven_across[kStrides];
  Depthwise any_window;
};

}  // namespace conv

struct ConvKernels {
  void (*move)(const conv::MoveJob&);
  const conv::Arithmetic* floats;
  const conv::Arithmetic* halves;  // or null
};

ARMLET_END_DETAIL
