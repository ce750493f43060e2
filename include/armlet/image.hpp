// An image is a view of the caller's memory: a batch of pictures, each of channels, rows and columns of pixels.
//
// Its layout says how many neighbouring channels form a block: 4 in nc4hw4, 8 in nc8hw8, and otherwise 1. Everything
// else is a stride, so padded channels, crops, slices of a concatenation and other orders of the axes are one case.
#pragma once

#include <cstddef>

#include "options.hpp"

ARMLET_BEGIN_TYPES

ARMLET_FORCE_INLINE constexpr size_t block_size(Layout layout) {
  if (layout == Layout::nc8hw8) return 8;
  return layout == Layout::nc4hw4 ? 4 : 1;
}

// With b = block_size(layout), element (n, c, h, w) is
//   data[n * batch_stride + c / b * channel_stride + c % b + h * row_stride + w * col_stride]
// The last block is whole: the channels that pad it belong to the image. An input's strides may be zero or negative.
template <class T>
struct Image {
  T* data;
  Layout layout;
  size_t batch;
  size_t channels;
  size_t height;
  size_t width;
  ptrdiff_t batch_stride;
  ptrdiff_t channel_stride;
  ptrdiff_t row_stride;
  ptrdiff_t col_stride;

  ARMLET_FORCE_INLINE operator Image<const T>() const {
    return {data, layout, batch, channels, height, width, batch_stride, channel_stride, row_stride, col_stride};
  }
};

// An image without gaps. Any stride may be changed afterwards.
template <class T>
ARMLET_FORCE_INLINE Image<T> image(T* data, Layout layout, size_t batch, size_t channels, size_t height, size_t width) {
  const size_t block = block_size(layout);
  const size_t pixel = layout == Layout::nhwc ? channels : block;
  const size_t channel = layout == Layout::nhwc ? 1 : height * width * block;
  const size_t padded_channels = (channels + block - 1) & (0 - block);
  return {data,
          layout,
          batch,
          channels,
          height,
          width,
          static_cast<ptrdiff_t>(padded_channels * height * width),
          static_cast<ptrdiff_t>(channel),
          static_cast<ptrdiff_t>(width * pixel),
          static_cast<ptrdiff_t>(pixel)};
}

// The same view as the C ABI holds it, with the type as a value.
template <class T>
ARMLET_FORCE_INLINE armlet_image untyped(const Image<T>& view) {
  return {static_cast<int>(type_of<T>),
          static_cast<int>(view.layout),
          view.data,
          view.batch,
          view.channels,
          view.height,
          view.width,
          view.batch_stride,
          view.channel_stride,
          view.row_stride,
          view.col_stride};
}

ARMLET_END_TYPES
