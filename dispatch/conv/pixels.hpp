// The ways into scratch and out of it, which are all that knows of layouts, padding and the rest of the epilogue.
//
// In scratch the channels of a pixel are contiguous, and padding is pixels like any other. Everything moves as
// rectangles of pixels.
#pragma once

#include "../gemm/run.hpp"
#include "decisions.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

// What one thread has in hand.
struct Call {
  const Decisions& plan;
  const armlet_conv_data& data;
  char* scratch;
  bool in_order;

  [[nodiscard]] Pixels x(Index image) const { return plan.layer.x.at(data.x, image); }
  [[nodiscard]] Pixels y(Index image) const { return plan.layer.y.at(data.y, image); }

  // Rows of `cols` pixels, each with room for so many channels.
  [[nodiscard]] Pixels buffer(Index offset, Type type, Index channels, Index cols = 0) const {
    return {scratch + offset, cols * channels * bytes_of(type), channels * bytes_of(type), 0, kOneBlock, type};
  }
};

// A pixel of an image in the batch.
struct Place {
  Index image;
  Index row;
  Index col;
};

struct Quotient {
  Index whole;
  Index remainder;
};

// Most divisions here are by 1 or give 0, and ARMv7 divides by a library call.
ARMLET_FORCE_INLINE Quotient divide(Index number, Index by) {
  if (number < by) return {0, number};
  return by == 1 ? Quotient{number, 0} : Quotient{number / by, number % by};
}

// Which way a copy goes.
enum class Way { in, out };

// The size of a rectangle of pixels.
struct Area {
  Index rows;
  Index cols;
};

// Changes the type of one row, or transposes it.
__attribute__((noinline)) inline void convert_blocks(const Decisions& plan, const Pixels& from, const Pixels& to,
                                                     Way way, const MoveJob& job, Index width) {
  const Index from_bytes = bytes_of(from.type);
  const Index to_bytes = bytes_of(to.type);
  const Copy copier =
      from_bytes > to_bytes ? plan.copies->narrow_results : operand_copier(*plan.copies, from.type, to.type);
  View source{from.data, divide_by_power(from.col_stride, from_bytes), 1, from.type};
  View target{to.data, divide_by_power(to.col_stride, to_bytes), 1, to.type};
  if (width == 1) {
    source.col_stride = divide_by_power(job.blocks.from_stride, from_bytes);
    target.col_stride = divide_by_power(job.blocks.to_stride, to_bytes);
    // Copies are fast where the target's rows are contiguous.
    if (way == Way::out && target.row_stride == 1)
      return copy(copier, source.transposed(), target.transposed(), job.blocks.count, job.pixels.count);
    return copy(copier, source, target, job.pixels.count, job.blocks.count);
  }
  for (Index block = 0; block < job.blocks.count; ++block) {
    source.data = from.data + block * job.blocks.from_stride;
    target.data = to.data + block * job.blocks.to_stride;
    copy(copier, source, target, job.pixels.count, width);
  }
}

// Three channels take two words. But where rows are being interleaved, one longer word will do: it reads on into the
// next pixel, and writes on into the place that the next row then fills.
__attribute__((noinline)) inline void interleave_short_pixels(const Decisions& plan, const MoveJob& job) {
  MoveJob part = job;
  part.bytes = align_up(job.bytes, kBytes<uint64_t>);
  --part.pixels.count;
  --part.rows.count;
  plan.kernels->move(part);
  part.bytes = job.bytes;
  part.from += part.rows.count * job.rows.from_stride;
  part.to += part.rows.count * job.rows.to_stride;
  part.rows.count = 1;
  plan.kernels->move(part);
  const Index last = part.pixels.count;
  plan.kernels->move({job.from + last * job.pixels.from_stride,
                      job.to + last * job.pixels.to_stride,
                      job.bytes,
                      job.rows,
                      job.blocks,
                      {1, 0, 0}});
}

ARMLET_FORCE_INLINE void move(const Decisions& plan, const MoveJob& job) {
  constexpr Index kManyPixels = 32;
  const bool takes_two_words = job.bytes < kVectorBytes && (job.bytes & (job.bytes - 1)) != 0;
  const bool interleaves =
      job.rows.to_stride == job.bytes && job.pixels.from_stride == job.bytes && job.blocks.count == 1;
  if (takes_two_words && interleaves && job.pixels.count >= kManyPixels) return interleave_short_pixels(plan, job);
  plan.kernels->move(job);
}

// Copies so many blocks of each pixel, all with `width` channels.
ARMLET_FORCE_INLINE void copy_blocks(const Decisions& plan, const Pixels& image, const Pixels& buffer, Way way,
                                     Area area, Index blocks, Index width) {
  const Pixels& from = way == Way::in ? image : buffer;
  const Pixels& to = way == Way::in ? buffer : image;
  const bool is_one_run = from.row_stride == area.cols * from.col_stride && to.row_stride == area.cols * to.col_stride;
  if (is_one_run) area = {1, area.rows * area.cols};
  const Index bytes = width * bytes_of(buffer.type);
  const MoveJob job{from.data,
                    to.data,
                    bytes,
                    {area.cols, from.col_stride, to.col_stride},
                    {blocks, way == Way::in ? image.block_stride : bytes, way == Way::in ? bytes : image.block_stride},
                    {area.rows, from.row_stride, to.row_stride}};
  const bool transposes = width == 1 && image.col_stride == bytes_of(image.type) && smaller(area.cols, blocks) >= 4;
  if (from.type == to.type && !transposes) return move(plan, job);
  for (Index row = 0; row < area.rows; ++row) convert_blocks(plan, from.from(row, 0), to.from(row, 0), way, job, width);
}

// The buffer starts with the first of the channels, and the image with its own first.
__attribute__((noinline)) inline void copy_pixels(const Decisions& plan, const Pixels& image, Span channels,
                                                  const Pixels& buffer, Way way, Area area) {
  const Index block = image.block();
  for (Index channel = channels.start; channel < channels.end();) {
    const Index left = channels.end() - channel;
    const Index width = smaller(left, block - (channel & (block - 1)));
    const Index blocks = width == block ? left >> image.block_shift : 1;
    copy_blocks(plan, image.from(0, 0, channel), buffer.from(0, 0, channel - channels.start), way, area, blocks, width);
    channel += blocks * width;
  }
}

inline void clear(char* to, Index bytes) { __builtin_memset(to, 0, static_cast<size_t>(bytes)); }

// A move from zeros is faster than a call for each short pixel.
__attribute__((noinline)) inline void clear_pixels(const Decisions& plan, const Pixels& to, Area area, Index channels) {
  constexpr Index kAtOnce = sizeof kZeros;
  const Index bytes = channels * bytes_of(to.type);
  const bool is_one_run = to.row_stride == bytes && (area.cols == 1 || to.col_stride == area.rows * bytes);
  if (is_one_run) return clear(to.data, area.rows * area.cols * bytes);
  const Index whole = divide_by_power(bytes, kAtOnce);
  MoveJob job{
      reinterpret_cast<const char*>(kZeros), to.data, kAtOnce, {area.cols, 0, to.col_stride}, {whole, 0, kAtOnce},
      {area.rows, 0, to.row_stride}};
  if (whole > 0) plan.kernels->move(job);
  job.to += whole * kAtOnce;
  job.bytes = bytes - whole * kAtOnce;
  job.blocks.count = 1;
  if (job.bytes > 0) plan.kernels->move(job);
}

// A stretch of coordinates that are all in the image, or all in the padding on one side.
struct Stretch {
  Index end;
  Index source;     // the pixel that its first coordinate stands for, or -1 for zeros
  Index direction;  // in which the source moves as the coordinate grows
};

// Whole tiles may reach beyond the padding, and get zeros there.
ARMLET_FORCE_INLINE Stretch stretch_at(Index coordinate, const Dimension& dimension, PaddingMode padding) {
  const Index last = dimension.inputs - 1;
  if (ARMLET_LIKELY(coordinate >= 0 && coordinate <= last)) return {last + 1, coordinate, 1};
  if (coordinate > last + dimension.after) return {kMaxCount, -1, 0};
  const Index edge = coordinate < 0 ? 0 : last;
  const Index end = coordinate < 0 ? 0 : last + 1 + dimension.after;
  if (padding == PaddingMode::zeros) return {end, -1, 0};
  return padding == PaddingMode::reflect ? Stretch{end, 2 * edge - coordinate, -1} : Stretch{end, edge, 0};
}

// How many of `count` coordinates, `step` apart, lie in a stretch.
ARMLET_FORCE_INLINE Index count_in(const Stretch& stretch, Index first, Index step, Index count) {
  return smaller(count, step == 1 ? stretch.end - first : divide_up(stretch.end - first, step));
}

// Copies pixels of the padded input, so many `steps` apart. (0, 0) is the first pixel that is not padding.
__attribute__((noinline)) inline void gather(const Call& call, Place first, Area area, Area steps, Span channels,
                                             const Pixels& to) {
  const Layer& layer = call.plan.layer;
  const Pixels x = call.x(first.image);
  Area part{};
  for (Index row = 0; row < area.rows; row += part.rows) {
    const Stretch down = stretch_at(first.row + row * steps.rows, layer.rows, layer.padding);
    part.rows = count_in(down, first.row + row * steps.rows, steps.rows, area.rows - row);
    for (Index col = 0; col < area.cols; col += part.cols) {
      const Stretch across = stretch_at(first.col + col * steps.cols, layer.cols, layer.padding);
      part.cols = count_in(across, first.col + col * steps.cols, steps.cols, area.cols - col);
      if (down.source < 0 || across.source < 0) {
        clear_pixels(call.plan, to.from(row, col), part, channels.count);
        continue;
      }
      Pixels from = x.from(down.source, across.source);
      if (part.rows > 1) from.row_stride *= steps.rows * down.direction;
      if (part.cols > 1) from.col_stride *= steps.cols * across.direction;
      copy_pixels(call.plan, from, channels, to.from(row, col), Way::in, part);
    }
  }
}

inline constexpr Area kEveryPixel{1, 1};

// The finishing kernel takes floats, and contiguous channels.
inline void finish(const Call& call, Place place, Index pixels, Span channels, Pixels values) {
  const Decisions& plan = call.plan;
  const Layer& layer = plan.layer;
  if (values.type != Type::f32) {
    const Pixels widened = call.buffer(plan.buffers.widened, Type::f32, channels.count);
    copy_pixels(plan, values, {0, channels.count}, widened, Way::in, {1, pixels});
    values = widened;
  }
  const Pixels y = call.y(place.image).from(place.row, place.col);
  const bool writes_y = layer.y.has_one_block() && (!layer.has_residual || layer.residual.has_one_block());
  const Pixels to = writes_y ? y.from(0, 0, channels.start) : values;
  const Index element = bytes_of(to.type);
  FinishJob job{reinterpret_cast<const float*>(values.data),
                divide_by_power(values.col_stride, kBytes<float>),
                to.data,
                divide_by_power(to.col_stride, element),
                nullptr,
                0,
                pixels,
                channels.count,
                nullptr,
                layer.epilogue};
  if (layer.has_residual) {
    const Pixels given = layer.residual.at(call.data.residual, place.image).from(place.row, place.col);
    const Pixels residual =
        writes_y ? given.from(0, 0, channels.start) : call.buffer(plan.buffers.residual, Type::f32, channels.count);
    if (!writes_y) copy_pixels(plan, given, channels, residual, Way::in, {1, pixels});
    job.residual = residual.data;
    job.residual_stride = divide_by_power(residual.col_stride, element);
  }
  (to.type == Type::f32 ? plan.copies->finish_floats : plan.copies->finish_narrow)(job);
  if (!writes_y) copy_pixels(plan, y, channels, values, Way::out, {1, pixels});
}

// Takes results from scratch to y. They have their bias, and their clamp unless the layer needs a finish.
__attribute__((noinline)) inline void deliver(const Call& call, Place corner, Area area, Span channels,
                                              const Pixels& results) {
  const Layer& layer = call.plan.layer;
  const Pixels y = call.y(corner.image).from(corner.row, corner.col);
  if (layer.needs_finish()) {
    const Index at_once = kFinishedAtOnce / channels.count;
    for (Index row = 0; row < area.rows; ++row) {
      for (Index col = 0; col < area.cols; col += at_once) {
        finish(call, {corner.image, corner.row + row, corner.col + col}, smaller(at_once, area.cols - col), channels,
               results.from(row, col));
      }
    }
  } else {
    copy_pixels(call.plan, y, channels, results, Way::out, area);
  }
  const Index padding = layer.y.padded_channels - layer.out_channels();
  if (padding > 0 && channels.end() == layer.out_channels())
    clear_pixels(call.plan, y.from(0, 0, channels.end()), area, padding);
}

// What the arithmetic's kernels need in order to end a rectangle of outputs: in y, or in scratch for `deliver`.
__attribute__((noinline)) inline Results results_at(const Call& call, Place corner, Area area, Span channels,
                                                    bool in_place) {
  const Decisions& plan = call.plan;
  const Layer& layer = plan.layer;
  Results results{call.y(corner.image).from(corner.row, corner.col, channels.start),
                  area.rows,
                  area.cols,
                  channels.count,
                  nullptr,
                  layer.epilogue.clamp};
  if (!in_place) {
    results.to = call.buffer(plan.buffers.results, plan.arithmetic->sums,
                             larger(channels.count, plan.arithmetic->lanes), area.cols);
  }
  if (layer.needs_finish()) results.clamp.active = false;
  if (layer.bias.type == Type::f32) {
    results.biases = offset_or_null(reinterpret_cast<const float*>(layer.bias.values), channels.start);
    return results;
  }
  char* widened = call.scratch + plan.buffers.biases;
  plan.copies->widen({layer.bias.values + channels.start * kBytes<uint16_t>, 0, 1, widened, 0, 1, 1, channels.count});
  results.biases = reinterpret_cast<const float*>(widened);
  return results;
}

// So many spans of channels, the last of which takes in a remainder.
inline Span channels_of(Span spans, Index each, Index all) {
  const Index start = spans.start * each;
  return span_at(start, spans.count * each, all, kLeastChannels);
}

// The address from which an operand would start, if scratch held the elements before this one too.
inline char* start_before(char* held, Index elements, Type type) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie outside scratch, so it is not formed as a pointer
  return reinterpret_cast<char*>(reinterpret_cast<uintptr_t>(held) - static_cast<uintptr_t>(elements * bytes_of(type)));
}

}  // namespace conv
ARMLET_END_DETAIL
