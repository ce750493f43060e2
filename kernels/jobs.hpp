// The boundary between dispatch and the kernels: a job describes some work, and a kernel is a function that does it.
// Pointers are untyped, so that dispatch is compiled once for all element types. Most strides count elements.
#pragma once

#include <cstddef>
#include <cstdint>

#include "contract/types.hpp"

ARMLET_BEGIN_DETAIL

// Our own, because an out-of-line std:: function could be the copy that was built for a newer core.
// Clang inlines into a function with a target attribute only what it is forced to.
ARMLET_FORCE_INLINE constexpr Index smaller(Index a, Index b) { return a < b ? a : b; }
ARMLET_FORCE_INLINE constexpr Index larger(Index a, Index b) { return a < b ? b : a; }
ARMLET_FORCE_INLINE constexpr Index divide_up(Index a, Index b) { return (a + b - 1) / b; }
ARMLET_FORCE_INLINE constexpr Index align_up(Index a, Index power_of_two) {
  return (a + power_of_two - 1) & -power_of_two;
}
template <class T>
inline constexpr Index kBytes = sizeof(T);

inline constexpr Index kVectorRegisters = ARMLET_BIT(__aarch64__) ? 32 : 16;

struct Clamp {
  float min, max;
  bool active;
};

// What happens to a sum on its way to the output. A null bias is zero.
struct Epilogue {
  const float* row_bias;
  const float* col_bias;
  Clamp clamp;
};

// How the columns of a dot tile lie in memory, which decides what it prefetches.
enum class Columns : uint8_t { adjacent, apart, deep };

// c = clamp(a * b + biases). A tile starts at a given row and repeats down to `rows`, as far as it fits whole. It does
// that for each panel of b, at the columns from first_col to end_col. These strides count bytes.
struct TileJob {
  const void* a;  // rows that are contiguous in K
  void* c;
  Index a_stride, c_row_stride;
  Index c_col_stride;  // one element, unless the tile takes dot products
  Index rows, depth;
  Index panel_cols, b_panel_stride;
  Epilogue epilogue;
  Columns columns;
  bool in_order;     // use the schedule for in-order cores, if the tile has one
  bool streams_a;    // the rows of a are short, and come from beyond the L2 cache
  bool interleaved;  // each pair of rows of a is interleaved, unit by unit
  bool narrows;      // c holds the tile's 16-bit type, and not float

  const void* b;
  Index b_stride;  // from unit to unit along K; in a dot tile, from column to column
  Index first_col, end_col;
  Index cols;  // in each tile; the last vector moves left until it ends there
};

inline constexpr int kMaxTileRows = 6;
inline constexpr int kMaxTileVectors = 4;

// Returns the row at which it stopped.
using Tile = Index (*)(const TileJob&, Index first_row);

// Every size of tile for one kind of arithmetic.
struct TileSet {
  Type a, b, sums, narrow;  // `narrow` is f32 if the tiles cannot narrow
  bool pairs_rows;          // the tiles are faster on interleaved rows of a
  int unit;                 // consecutive K values that stay together in a panel of b
  int vector_shift;         // log2 of the columns in a vector
  int rows, cols;           // of the largest tile
  bool dots;                // b is contiguous in K
  // Indexed by the size less one. Where a tile is not compiled, the `within` tables lead to the next smaller.
  uint8_t vectors_within[kMaxTileVectors], rows_within[kMaxTileVectors][kMaxTileRows];
  Tile tiles[kMaxTileVectors][kMaxTileRows];
};

// Copies a matrix, converting or interleaving on the way.
struct CopyJob {
  const void* from;
  Index from_row_stride, from_col_stride;
  void* to;
  Index to_row_stride, to_col_stride;
  Index rows, cols;
};
using Copy = void (*)(const CopyJob&);

// c = clamp(alpha * (sums + earlier) + beta * c + biases)
struct FinishJob {
  const float *sums, *earlier;  // `earlier` may be null
  float* c;
  Index sums_stride, earlier_stride, c_stride;
  Index rows, cols;
  float alpha, beta;
  Epilogue epilogue;
};

// For products with weights of one type, T. Where a variant lacks some arithmetic, that row repeats the one before.
enum Arithmetic { kFloatByFloat, kFloatByT, kTByT, kHalfSums, kArithmetics };
// With many rows, T may be widened once for all of them; with few, it is widened in registers. With very few, a
// row-major b is not worth packing at all.
enum Form { kManyRows, kFewRows, kUnpacked, kDots, kForms };
enum CopyKind {
  kNoCopy,
  kCopyFloats,
  kWiden,   // T to float
  kNarrow,  // float to T
  kCopyT,
  kPack,    // T to the units of the tiles
  kUnpack,  // those units to float
  kCopyKinds
};
struct GemmKernels {
  const TileSet* tiles[kArithmetics][kForms];

  constexpr void set_from(Arithmetic first, const TileSet& many, const TileSet& few, const TileSet& dots) {
    for (int row = first; row < kArithmetics; ++row) {
      tiles[row][kManyRows] = &many, tiles[row][kFewRows] = &few, tiles[row][kDots] = &dots;
      tiles[row][kUnpacked] = few.unit == 1 ? &few : tiles[row][kUnpacked];
    }
  }

  Copy copies[kCopyKinds];
  void (*finish)(const FinishJob&);
};

// The norm sees a tensor as strips, kStripLanes elements wide, in which each lane stays within one channel.
inline constexpr Index kStripLanes = kVectorRegisters / 2;
// In a row that is shorter than a strip, the channels repeat at least this often.
inline constexpr Index kTailPeriod = 8;

// In bytes: along a row, or down beyond the rows that strips take side by side.
inline constexpr Index kPrefetchAlong = 640, kPrefetchDown = 8 << 10;

// Sums of x and of its square, or of (x - shift) * gain and its square.
struct Moments {
  float *sums, *squares;
};

// y = (x - shift) * scale + offset
struct Coefficients {
  float *shift, *gain, *scale, *offset;
};

// Short rows that follow the whole ones. Each has so many lanes, at most kTailPeriod, until the elements run out.
struct Tail {
  Index elements, lanes, stride;
};

// Adds the moments of `measured`, writes the normalised `x` to `y`, or does both at once.
struct SweepJob {
  const void *measured, *x;
  void* y;
  Index strips, strip_stride;
  Index rows, row_stride;
  Tail tail;
  Index period;     // channels in a strip: 1, 4, 8 or kStripLanes
  Moments moments;  // these arrays hold `period` values for each strip
  Coefficients coefficients;
  bool has_gain;
  bool in_order;    // only if there are whole rows
  bool looks_down;  // prefetch by kPrefetchDown, and not by kPrefetchAlong
  Clamp clamp;
};
using Sweep = void (*)(const SweepJob&);

// Turns the moments of `groups` groups into each one's mean and 1 / deviation.
struct StatisticsJob {
  Moments moments;
  const float* gain;  // or null
  float *mean, *inverse_deviation;
  Index groups;
  float inverse_count, epsilon;
};

// Turns the statistics of `channels` channels into their scale and offset.
struct ScalingJob {
  const float *mean, *inverse_deviation, *gamma, *beta;
  float *scale, *offset;
  Index channels;
};

// The moments are trusted while the mean's square is at most this many variances: cancellation then costs 4 bits.
inline constexpr float kMaxSquaredMeanInVariances = 16;

// Those that measure come first. A compact variant has only the shifted ones, and few have those that write in halves.
// The lower ones, which only Half has, take a block of eight whose upper half is padding as four elements of 4 bytes.
enum SweepKind {
  kMeasure,
  kMeasureShifted,
  kMeasureLower,
  kWriteAndMeasure,
  kWriteHalvesAndMeasure,
  kWrite,
  kWriteHalves,
  kWriteShifted,
  kWriteLower,
  kSweepKinds
};
struct NormKernels {
  Sweep sweeps[kSweepKinds];
  void (*add_rows)(float* matrix, Index rows, Index cols);  // into the first row
  bool (*statistics)(const StatisticsJob&);                 // whether the moments can be trusted
  void (*scaling)(const ScalingJob&);
  // Null, or says whether writing in halves would keep the error bound, and if so converts the arrays for that.
  bool (*narrow_scaling)(float* scale, float* offset, Index channels);
};

struct ConvertKernels {
  void (*widen)(const void* from, void* to, Index count);
  void (*narrow)(const void* from, void* to, Index count);
};

// What a variant supplies for the element type T. The members are defined apart, so that a program compiles only the
// operations that it calls, and the compiled library builds each variant in its own translation unit.
template <class Recipe>
struct Kernels {
  static const GemmKernels gemm;
  static const NormKernels norm;
  static const ConvertKernels convert;
};
template <class Recipe>
const GemmKernels Kernels<Recipe>::gemm = Recipe::gemm();
template <class Recipe>
const NormKernels Kernels<Recipe>::norm = Recipe::norm();
template <class Recipe>
const ConvertKernels Kernels<Recipe>::convert = Recipe::convert();

ARMLET_END_DETAIL
