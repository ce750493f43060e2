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

// Every loop asks for the memory that lies this far ahead.
inline constexpr Index kNormPrefetch = 8192;

// A patch is a matrix of elements whose rows are contiguous. Its stride counts elements. Kernels go two ways:
//   along   each row holds one block of channels, pixel after pixel, and is at least kLeastAlong elements long
//   down    each column holds one channel
struct Patch {
  const void* x;
  Index stride;
  Index rows;
  Index cols;
  Index block;      // along: the channels in a row, which are 1, 4 or 8
  Index band_rows;  // down: a strip of columns takes so many rows before the next strip has its turn
  bool in_order;
};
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
  float* kept;     // for a matrix: the deviations, in rows of the patch's length
};

// Each array has a value for each channel, in the type of the writer's arithmetic:
//   float   y = (x - correction) * scale + offset
//   Half    y = (x * scale + offset) - correction
struct Coefficients {
  void* scales;
  void* offsets;
  void* corrections;
};

// It works in whole steps, so the moments are zero from `channels` to the end of the last step.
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

// The patch holds floats. y = (x - correction) * scale * gamma + beta, with gamma and beta for each column.
struct WriteRowsJob {
  WriteJob write;
  const float* gamma;
  const float* beta;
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
};

struct ImageNormKernels {
  Sample sample;
  Measure measure_along;
  Measure measure_down;
  void (*add_floats)(const AddJob&);
  ImageWriter direct;
  ImageWriter staged;  // writes floats, for `finish`
  Finish finish;
  Widen widen;
};

// The kernels of the layer norm, or of the RMS norm, which has no shifts, sums of deviations, corrections or beta.
struct RowPasses {
  Measure measure;
  bool keeps;  // if not, the deviations are x itself
  WriteRows direct;
  WriteRows staged;
};

struct RowNormKernels {
  Sample sample;
  Settle settle;
  RowPasses layer;
  RowPasses rms;
  void (*add)(const AddJob&);
  Finish finish;
  Widen widen;
};

ARMLET_END_DETAIL
