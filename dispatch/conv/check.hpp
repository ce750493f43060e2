// The first step: from the caller's arguments to a Layer, or to the reason for refusing them. The checks that depend on
// a run's pointers come last.
#pragma once

#include "../gemm/check.hpp"
#include "layer.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

struct Arguments {
  const armlet_image& x;
  const state::Filter& filter;
  const armlet_image& y;
  const armlet_conv_options& options;
};

__attribute__((noinline)) inline Status check_image(const armlet_image& image, Type type, Tensor& tensor) {
  if (image.type != static_cast<int>(type)) return Status::unsupported_type;
  if (!is_up_to(image.layout, ARMLET_NC8HW8)) return Status::unsupported_layout;
  const size_t block = block_size(static_cast<Layout>(image.layout));
  const int block_shift = __builtin_ctz(static_cast<unsigned>(block));
  const size_t blocks = (image.channels + block - 1) >> block_shift;
  tensor.footprint = {nullptr,
                      bytes_of(type),
                      {{image.batch, image.batch_stride},
                       {blocks, image.channel_stride},
                       {image.height, image.row_stride},
                       {image.width, image.col_stride},
                       {block, 1}}};
  if (!measure(tensor.footprint.axes, bytes_of(type), tensor.extent)) return Status::size_overflow;

  // A stride that leads nowhere may have any value. It gets the one that makes the pixels evenly spaced.
  const bool is_empty = tensor.extent.bytes == 0;
  const auto in_bytes = [&](size_t count, Index stride) {
    return count > 1 && !is_empty ? stride * bytes_of(type) : 0;
  };
  const Index row_stride = in_bytes(image.height, image.row_stride);
  const Index col_stride = image.width > 1 ? in_bytes(image.width, image.col_stride) : row_stride;
  const bool has_one_block = block == 1 && (blocks == 1 || image.channel_stride == 1);
  tensor.pixels = {
      nullptr, row_stride, col_stride, in_bytes(blocks, image.channel_stride), has_one_block ? kOneBlock : block_shift,
      type};
  tensor.image_stride = in_bytes(image.batch, image.batch_stride);
  tensor.padded_channels = static_cast<Index>(blocks * block);
  return Status::ok;
}

struct GivenDimension {
  size_t inputs;
  size_t before;
  size_t after;
  size_t outputs;
};

__attribute__((noinline)) inline Status check_dimension(const GivenDimension& given, const Taps& taps,
                                                        PaddingMode padding, Dimension& dimension) {
  if ((given.inputs | given.before | given.after) > kMaxCount / 4) return Status::size_overflow;
  dimension = {static_cast<Index>(given.inputs), static_cast<Index>(given.before), static_cast<Index>(given.after), 0};
  const Index widest = larger(dimension.before, dimension.after);
  const Index least_inputs = padding == PaddingMode::reflect ? widest + 1 : 1;
  if (padding != PaddingMode::zeros && widest > 0 && dimension.inputs < least_inputs)
    return Status::padding_exceeds_input;
  const Index padded = dimension.before + dimension.inputs + dimension.after;
  if (taps.reach() >= padded) return Status::kernel_exceeds_input;
  dimension.outputs = (padded - static_cast<Index>(taps.reach()) - 1) / taps.stride + 1;
  return static_cast<size_t>(dimension.outputs) == given.outputs ? Status::ok : Status::output_shape_differs;
}

inline Status check_sizes(const Arguments& given, Layer& layer) {
  const auto& [x, filter, y, options] = given;
  if (x.channels != filter.shape.in_channels) return Status::input_channels_differ;
  Status status = check_dimension({x.height, options.pad_top, options.pad_bottom, y.height}, layer.shape.down,
                                  layer.padding, layer.rows);
  if (status != Status::ok) return status;
  status = check_dimension({x.width, options.pad_left, options.pad_right, y.width}, layer.shape.across, layer.padding,
                           layer.cols);
  if (status != Status::ok) return status;
  if (y.batch != x.batch || y.channels != filter.shape.out_channels) return Status::output_shape_differs;
  const armlet_image* residual = options.residual;
  const bool residual_fits = !residual || (residual->batch == y.batch && residual->channels == y.channels &&
                                           residual->height == y.height && residual->width == y.width);
  return residual_fits ? Status::ok : Status::residual_shape_differs;
}

inline Status check(const Arguments& given, Layer& layer) {
  const auto& [x, filter, y, options] = given;
  if (filter.empty()) return Status::filter_empty;
  if (!is_up_to(options.padding_mode, ARMLET_PAD_REPEAT) || !is_up_to(options.algorithm, ARMLET_CONV_DIRECT)) {
    return Status::invalid_option;
  }
  layer.shape = Shape(filter.shape);
  layer.type = filter.direct.shape.type;
  layer.batch = static_cast<Index>(x.batch);
  layer.padding = static_cast<PaddingMode>(options.padding_mode);
  layer.has_residual = options.residual != nullptr;

  Status status = check_sizes(given, layer);
  if (status == Status::ok) status = check_image(x, layer.type, layer.x);
  if (status == Status::ok) status = check_image(y, layer.type, layer.y);
  if (status == Status::ok && layer.has_residual) status = check_image(*options.residual, layer.type, layer.residual);
  if (status == Status::ok) status = check_epilogue(options, layer.type, layer.epilogue);
  if (status == Status::ok)
    status = check_bias({options.bias, options.bias16, 0, y.channels}, 1, layer.type, layer.bias);
  if (status != Status::ok) return status;
  return layer.batch > 0 && overlaps_itself(layer.y.footprint) ? Status::output_overlaps_itself : Status::ok;
}

inline Footprint footprint_at(const Tensor& tensor, const void* data) {
  Footprint footprint = tensor.footprint;
  footprint.data = data;
  return footprint;
}

// Whether the residual is y itself, element for element, which is allowed.
inline bool adds_in_place(const Layer& layer, const armlet_conv_data& data) {
  const Pixels& y = layer.y.pixels;
  const Pixels& residual = layer.residual.pixels;
  return data.residual == data.y && residual.row_stride == y.row_stride && residual.col_stride == y.col_stride &&
         residual.block_stride == y.block_stride && residual.block_shift == y.block_shift &&
         layer.residual.image_stride == layer.y.image_stride;
}

__attribute__((noinline)) inline Status check_input(const Layer& layer, const void* y, const Tensor& input,
                                                    const void* data) {
  if (const Status status = check_address(data, input.extent); status != Status::ok) return status;
  const bool overlaps = may_meet(range_at(y, layer.y.extent), range_at(data, input.extent)) &&
                        overlap(footprint_at(layer.y, y), footprint_at(input, data));
  return overlaps ? Status::output_overlaps_input : Status::ok;
}

inline bool overlaps_constant(const Layer& layer, const void* y, const Range& constant) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is only compared
  const auto* start = reinterpret_cast<const void*>(constant.start);
  return may_meet(range_at(y, layer.y.extent), constant) &&
         overlap(footprint_at(layer.y, y), footprint_of_bytes(start, constant.bytes));
}

inline Status check_memory(const Layer& layer, const Range& filter, const armlet_conv_data& data) {
  Status status = check_address(data.y, layer.y.extent);
  if (status == Status::ok) status = check_input(layer, data.y, layer.x, data.x);
  if (status == Status::ok && layer.has_residual && !adds_in_place(layer, data)) {
    status = check_input(layer, data.y, layer.residual, data.residual);
  }
  if (status != Status::ok) return status;
  const bool overlaps = overlaps_constant(layer, data.y, filter) || overlaps_constant(layer, data.y, layer.bias.range);
  return overlaps ? Status::output_overlaps_input : Status::ok;
}

}  // namespace conv
ARMLET_END_DETAIL
