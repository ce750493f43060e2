// Winograd's F(4x4, 3x3): 36 multiplications for a square of outputs, where the direct algorithm takes 144.
//
// Some squares go to their points, a canvas at a time. Then, for each slab of the output's channels, GEMM multiplies
// each point by its weights, and the products come back as outputs.
//
// A larger kernel is a sum of 3x3 parts, each three pixels further on. The inputs under each part count as more input
// channels. In the folded form each part has output channels of its own instead, which are folded afterwards.
//
// The transforms mix all the inputs of a square, and enlarge them. So one infinity would spoil outputs whose windows do
// not hold it, and large values could overflow on the way. What comes out not finite is computed again directly.
#pragma once

#include "windows.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

// Squares that are multiplied together. They are a span of those in a grid, which are numbered row by row, and on into
// the next image.
class Squares {
 public:
  // Squares that lie side by side.
  struct Row {
    Place corner;
    Index count;
  };

  Squares(const Call& call, Place origin, Area grid, Span span)
      : call_(call), plan_(call.plan), blocking_(call.plan.winograd), origin_(origin), grid_(grid), span_(span) {}

  [[nodiscard]] Index count() const { return span_.count; }

  [[nodiscard]] __attribute__((noinline)) Row row_from(Index square, Index most) const {
    const auto [row, across] = divide(span_.start + square, grid_.cols);
    const auto [image, down] = divide(row, grid_.rows);
    return {{origin_.image + image, origin_.row + down * kSquareOutputs, origin_.col + across * kSquareOutputs},
            smaller(most, smaller(span_.count - square, grid_.cols - across))};
  }

  __attribute__((noinline)) void take_to_points() const {
    const Index inputs = blocking_.points.rows;
    Row row{};
    for (Index square = 0; square < span_.count; square += row.count) {
      row = row_from(square, blocking_.canvas_squares);
      for (Span channels{0, 0}; channels.end() < inputs;) {
        channels = span_at(channels.end(), blocking_.canvas_channels, inputs, kLeastChannels);
        char* points = call_.scratch + plan_.buffers.input_points +
                       (square * blocking_.input_stride + channels.start) * plan_.sum_bytes();
        plan_.arithmetic->to_points({canvas_under(row, channels),
                                     {points, blocking_.input_stride * plan_.sum_bytes(), blocking_.input_point_stride},
                                     row.count,
                                     channels.count});
      }
    }
  }

  __attribute__((noinline)) void multiply(Span channels) {
    first_channel_ = channels.start;
    const Product& product = plan_.of_points.product;
    char* products = start_before(call_.scratch + plan_.buffers.output_points, channels.start, product.c.type);
    const Addresses first = locate(product, {call_.scratch + plan_.buffers.input_points, nullptr, products, nullptr});
    char* scratch = call_.scratch + plan_.buffers.gemm_of_points;
    for (Index point = 0; point < kPoints; ++point) {
      run_sections({plan_.of_points, in_batch(product, first, point), scratch, call_.in_order}, {0, span_.count},
                   channels);
    }
  }

  // Returns how many squares came before the first that is not finite.
  [[nodiscard]] Index take_from_points(Index square, Index channel, const Results& results) const {
    const Index square_stride = plan_.of_points.product.c.row_stride * plan_.sum_bytes();
    char* products = call_.scratch + plan_.buffers.output_points + square * square_stride +
                     (channel - first_channel_) * plan_.sum_bytes();
    return plan_.arithmetic->from_points({products, square_stride, blocking_.output_point_stride}, results);
  }

 private:
  [[nodiscard]] Pixels canvas_under(const Row& row, Span channels) const {
    const Layer& layer = plan_.layer;
    const Index parts_across = layer.shape.across.parts();
    const Area area{kSquareInputs, (row.count - 1) * kSquareOutputs + kSquareInputs};
    const Pixels canvas = call_.buffer(plan_.buffers.canvas, plan_.arithmetic->sums, channels.count, area.cols);
    for (Index at = channels.start; at < channels.end();) {
      const auto [part, first] = divide(at, layer.shape.inputs);
      const auto [down, across] = divide(part, parts_across);
      const Span inputs{first, smaller(layer.shape.inputs - first, channels.end() - at)};
      const Place corner{row.corner.image, row.corner.row - layer.rows.before + down * kPartTaps,
                         row.corner.col - layer.cols.before + across * kPartTaps};
      gather(call_, corner, area, kEveryPixel, inputs, canvas.from(0, 0, at - channels.start));
      at += inputs.count;
    }
    return canvas;
  }

  const Call& call_;
  const Decisions& plan_;
  const WinogradBlocking& blocking_;
  Place origin_;
  Area grid_;
  Span span_;
  Index first_channel_ = 0;  // of the products in scratch
};

__attribute__((noinline, cold)) inline void compute_directly(const Call& call, Place corner, Area area, Span channels) {
  const Index at_once = call.plan.windows.pixels;
  for (Index row = 0; row < area.rows; ++row) {
    for (Index col = 0; col < area.cols; col += at_once) {
      Windows(call, {corner.image, corner.row + row, corner.col + col}, smaller(at_once, area.cols - col), 0)
          .run(channels);
    }
  }
}

// Takes some squares of a row to y, and returns how many.
inline Index write_squares(const Call& call, const Squares& squares, Index first, Span channels) {
  const Decisions& plan = call.plan;
  const auto [corner, count] =
      squares.row_from(first, plan.writes_in_place ? squares.count() : plan.winograd.canvas_squares);
  const Area area{smaller(kSquareOutputs, plan.layer.rows.outputs - corner.row),
                  smaller(count * kSquareOutputs, plan.layer.cols.outputs - corner.col)};
  const Results results = results_at(call, corner, area, channels, plan.writes_in_place);
  const Index finite = squares.take_from_points(first, channels.start, results);
  const Index good_cols = smaller(area.cols, finite * kSquareOutputs);
  if (!plan.writes_in_place && finite > 0) deliver(call, corner, {area.rows, good_cols}, channels, results.to);
  if (ARMLET_LIKELY(finite == count)) return finite;
  compute_directly(call, {corner.image, corner.row, corner.col + good_cols},
                   {area.rows, smaller(kSquareOutputs, area.cols - good_cols)}, channels);
  return finite + 1;
}

__attribute__((noinline)) inline void run_squares(const Call& call, Index block, Span slabs) {
  const Decisions& plan = call.plan;
  const Layer& layer = plan.layer;
  const Area grid{divide_up(layer.rows.outputs, kSquareOutputs), divide_up(layer.cols.outputs, kSquareOutputs)};
  Squares squares(call, {}, grid,
                  span_at(block * plan.winograd.squares, plan.winograd.squares, layer.batch * grid.rows * grid.cols));
  squares.take_to_points();
  Span multiplied{slabs.start, 0};
  for (Index slab = slabs.start; slab < slabs.end(); ++slab) {
    if (slab == multiplied.end()) {
      multiplied = span_at(slab, plan.winograd.slabs, slabs.end());
      squares.multiply(channels_of(multiplied, plan.slab_channels, layer.shape.outputs));
    }
    const Span channels = channels_of({slab, 1}, plan.slab_channels, layer.shape.outputs);
    for (Index done = 0; done < squares.count();) done += write_squares(call, squares, done, channels);
  }
}

// Leaves the outputs of every part in `parts`. Returns false if one is not finite.
inline bool convolve_parts(const Call& call, Place origin, Area grid, const Pixels& parts) {
  const WinogradBlocking& blocking = call.plan.winograd;
  for (Span span{0, 0}; span.end() < grid.rows * grid.cols;) {
    span = span_at(span.end(), blocking.squares, grid.rows * grid.cols);
    Squares squares(call, origin, grid, span);
    squares.take_to_points();
    squares.multiply({0, blocking.points.cols});
    for (Index done = 0; done < span.count;) {
      const auto [corner, count] = squares.row_from(done, span.count);
      const Pixels to = parts.from(corner.row - origin.row, corner.col - origin.col);
      if (squares.take_from_points(
              done, 0, {to, kSquareOutputs, count * kSquareOutputs, blocking.points.cols, nullptr, {}}) < count)
        return false;
      done += count;
    }
  }
  return true;
}

// A block of the folded form.
__attribute__((noinline)) inline void run_region(const Call& call, Index block) {
  const Decisions& plan = call.plan;
  const Layer& layer = plan.layer;
  const WinogradBlocking& blocking = plan.winograd;
  const Area regions{divide_up(layer.rows.outputs, blocking.region_rows),
                     divide_up(layer.cols.outputs, blocking.region_cols)};
  const Index down = block / regions.cols;
  const Place corner{down / regions.rows, down % regions.rows * blocking.region_rows,
                     block % regions.cols * blocking.region_cols};
  const Area area{smaller(blocking.region_rows, layer.rows.outputs - corner.row),
                  smaller(blocking.region_cols, layer.cols.outputs - corner.col)};
  const Area grid{squares_down(layer.shape, area.rows), squares_across(layer.shape, area.cols)};
  const Pixels parts =
      call.buffer(plan.buffers.parts, plan.arithmetic->sums, blocking.points.cols, grid.cols * kSquareOutputs);
  if (ARMLET_UNLIKELY(!convolve_parts(call, corner, grid, parts)))
    return compute_directly(call, corner, area, {0, layer.shape.outputs});
  clear(parts.from(grid.rows * kSquareOutputs, 0).data, kVectorBytes);
  fold(call, parts, {layer.shape.down.parts(), layer.shape.across.parts()}, kPartTaps, corner, area, 0);
}

inline void run_winograd(const Call& call, Index block, Span slabs) {
  if (call.plan.windows.folds) return run_region(call, block);
  run_squares(call, block, slabs);
}

}  // namespace conv
ARMLET_END_DETAIL
