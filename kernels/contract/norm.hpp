// The jobs of the norms' kernels. A norm samples, measures, settles and writes:
//
//   sample    picks a shift for each channel: one of its own elements, which is likely to lie near its mean
//   measure   sums the deviations, x - shift, and their squares. Around a good shift, float32 loses nothing to the mean
//   settle    makes coefficients of those sums, and marks as hard each channel for which float32 will not do
//   write     applies the coefficients to the elements
//
// A row of a matrix counts as a channel. The sums and coefficients of a channel never depend on another channel's.
#pragma once

#include "build.hpp"
#include "copy.hpp"
#include "epilogue.hpp"

ARMLET_BEGIN_DETAIL

// A step of a kernel's loop takes this many vectors. As floats, that is so many lanes.
inline constexpr Index kStepVectors = kIsAArch64 ? 4 : 2;
inline constexpr Index kStepLanes = 4 * kStepVectors;

// A float sum takes the terms of one stretch, and a second one adds up the stretches of a job. These two limits bound
// the roundings that a term goes through, and so the error that docs/norm.md derives.
inline constexpr Index kStretchSteps = 64;
inline constexpr Index kMaxStretches = 16;
inline constexpr Index kMaxMeasuredSteps = kStretchSteps * kMaxStretches;

// Sums are trusted if the mean squared deviation is at most 2^3 times the variance plus epsilon, and if that lies
// between 2^-100 and 2^100, where neither underflow nor overflow has touched it.
inline constexpr int kTrustedSpreadExponent = 3;
inline constexpr int kTrustedRangeExponent = 100;

// How far ahead, in bytes, the loops ask for memory.
inline constexpr Index kPrefetchAlong = 1024;
// As they write along rows. The short steps of AArch32 have no instruction to spare for it.
inline constexpr Index kPrefetchNextBundle = kIsAArch32 ? 0 : 4096;
inline constexpr Index kPrefetchDown = 8192;

// A patch is a matrix of elements whose rows are contiguous. Its stride counts elements. Kernels go three ways:
//   along    each row holds one block of channels, pixel after pixel, and is at least kLeastAlong elements long
//   down     each column holds one channel
//   sparse   one row holds a block of 8 of which only the first `block`, at most 4, are channels. Its pixels are a
//            multiple of 4
struct Patch {
  const void* x;
  Index stride;
  Index rows;
  Index cols;
  Index block;      // along: the channels in a row, which are 1, 4 or 8
  Index band_rows;  // down: a strip of columns takes so many rows before the next strip has its turn
  bool in_order;
};
inline constexpr Index kWidestBlock = 8;
inline constexpr Index kLeastAlong = 8;

// Each array has a value for each channel, and room for kStepLanes more.
struct Moments {
  float* shifts;
  float* sums;
  float* squares;
};

// Each shift is the median of a channel's elements in three pixels. Channels are adjacent in blocks, `stride` apart.
struct SampleJob {
  const void* pixels[3];
  Index channels;
  Index block;
  Index stride;
  float* shifts;
};

// A channel of the patch has at most kMaxMeasuredSteps steps.
struct MeasureJob {
  Patch patch;
  Moments moments;
  bool adds;       // down: to the sums that are there, instead of replacing them
  float* waiting;  // down: room for two floats for each column and for a step more, where sums wait between bands
  float* kept;     // for a kernel that keeps the elements as floats, in rows of the patch's length
};

// Each array has a value for each channel, in the type of the writer's arithmetic:
//   float               y = (x - correction) * scale + offset
//   float, to 16 bits   y = x * scale + offset, or for the rows of a matrix (x - correction) * scale
//   Half                y = (x * scale + offset) - correction
struct Coefficients {
  void* scales;
  void* offsets;
  void* corrections;
};

// It works in whole steps, so the moments are set, to zero or to any channel's, up to the end of the last step.
struct SettleJob {
  Moments moments;
  const float* gamma;  // or null
  const float* beta;   // or null
  Index channels;
  float inverse_count;  // of the elements in each sum
  float epsilon;
  Coefficients coefficients;
  uint32_t* is_hard;
};

// y may be x.
struct WriteJob {
  Patch patch;
  void* y;
  Index y_stride;
  Coefficients coefficients;
  Clamp clamp;
};

// The result of a row's coefficients is multiplied by gamma, and beta is added. Those two have a value for each
// column, in the type of the writer's arithmetic.
struct WriteRowsJob {
  WriteJob write;
  const void* gamma;
  const void* beta;
};

// sum = x + skip. It may be either.
struct AddJob {
  const void* x;
  const void* skip;
  void* sum;
  Index count;
};

using Sample = void (*)(const SampleJob&);
using Measure = void (*)(const MeasureJob&);
using Settle = bool (*)(const SettleJob&);  // returns false if no channel is hard
using Write = void (*)(const WriteJob&);
using WriteRows = void (*)(const WriteRowsJob&);
using Widen = decltype(ConvertKernels::widen);

// The kernels that share one kind of coefficients.
struct ImageWriter {
  Type arithmetic;
  Settle settle;
  Write along;
  Write down;
  Write sparse;  // or null
};

struct ImageNormKernels {
  Sample sample;
  Measure measure_along;
  Measure measure_down;
  Measure measure_sparse;  // or null
  void (*add_floats)(const AddJob&);
  ImageWriter direct;
  ImageWriter staged;  // writes floats, for `finish`
  Finish finish;
  Widen widen;
};

// The kernels that share one kind of coefficients, for the rows of a matrix.
struct RowWriter {
  Type arithmetic;
  bool reads_kept;  // floats from its measures, so that an element is widened only once
  Measure measure;
  Measure measure_squares;  // without shifts, and with sums of 0
  Settle settle;
  WriteRows write;
  WriteRows scale;  // has no offsets, corrections or beta; or null
};

struct RowNormKernels {
  Sample sample;
  RowWriter direct;
  RowWriter staged;  // writes floats, for `finish`
  RowWriter halves;  // all null without half precision
  void (*add)(const AddJob&);
  Finish finish;
  Widen widen;
};

ARMLET_END_DETAIL
