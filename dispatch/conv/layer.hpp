// A Layer is what the caller asked for, checked and put in one form. It holds sizes and strides, and the address of the
// bias. Those of the images come with each run.
#pragma once

#include "../../include/armlet/conv_options.hpp"
#include "../gemm/product.hpp"
#include "../runtime/footprint.hpp"
#include "forms.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

// A batch of images without its address.
struct Tensor {
  Pixels pixels;
  Index image_stride;     // in bytes
  Index padded_channels;  // with those that fill the last block
  Footprint footprint;
  Extent extent;

  [[nodiscard]] Pixels at(const void* data, Index image) const {
    Pixels placed = pixels;
    placed.data = add_bytes(static_cast<char*>(const_cast<void*>(data)), image * image_stride);
    return placed;
  }

  [[nodiscard]] bool has_one_block() const { return pixels.block_shift == kOneBlock; }

  // Whether a run of pixels is a strided matrix, with a row for each.
  [[nodiscard]] bool has_matrices() const { return has_one_block() || pixels.block_shift == 0; }
  [[nodiscard]] Index channel_stride() const { return has_one_block() ? bytes_of(pixels.type) : pixels.block_stride; }
};

// The images along one axis.
struct Dimension {
  Index inputs;
  Index before;  // padding
  Index after;
  Index outputs;
};

struct Layer {
  Shape shape;
  Type type;
  Index batch;
  Dimension rows;
  Dimension cols;
  PaddingMode padding;
  Tensor x;
  Tensor y;
  Tensor residual;  // unset without has_residual
  Bias bias;
  Epilogue epilogue;
  bool has_residual;

  [[nodiscard]] Index out_channels() const { return shape.groups * shape.outputs; }
  [[nodiscard]] Index out_pixels() const { return rows.outputs * cols.outputs; }
  [[nodiscard]] Index most_padding() const {
    return larger(larger(rows.before, rows.after), larger(cols.before, cols.after));
  }

  // Whether the epilogue has more steps than a kernel takes.
  [[nodiscard]] bool needs_finish() const { return has_residual || epilogue.activation != Activation::none; }

  // Whether the pixels of an image of the output's size are evenly spaced, from one row into the next.
  [[nodiscard]] bool has_even_pixels(const Tensor& tensor) const {
    return rows.outputs == 1 ||
           tensor.pixels.row_stride - tensor.pixels.col_stride == (cols.outputs - 1) * tensor.pixels.col_stride;
  }
};

}  // namespace conv
ARMLET_END_DETAIL
