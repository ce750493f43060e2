// Depthwise convolution, for a band of rows and a part of the channels.
//
// The sliding kernels read x where it is if they can. Otherwise the input comes as a canvas in scratch, which has the
// type of the sums and holds its padding.
#pragma once

#include "pixels.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

class DepthwiseBand {
 public:
  DepthwiseBand(const Call& call, Index block)
      : call_(call), plan_(call.plan), layer_(call.plan.layer), blocking_(call.plan.depthwise) {
    const Index part = block / blocking_.bands;
    image_ = part / blocking_.channel_parts;
    channels_ = channels_of({part % blocking_.channel_parts, 1}, blocking_.channels, layer_.shape.groups);
    rows_ = span_at(block % blocking_.bands * blocking_.rows, blocking_.rows, layer_.rows.outputs);
  }

  __attribute__((noinline)) void run() const {
    DepthwiseJob job;
    job.taps_down = layer_.shape.down.count;
    job.taps_across = layer_.shape.across.count;
    job.weights = weights();
    job.stores_lines = blocking_.stores_lines;
    for (Span cols{0, 0}; cols.end() < layer_.cols.outputs;) {
      cols = span_at(cols.end(), blocking_.cols, layer_.cols.outputs, blocking_.kernel ? 1 : kSlidingCols);
      const Place corner{image_, rows_.start, cols.start};
      const Results results = results_at(call_, corner, {rows_.count, cols.count}, channels_, plan_.writes_in_place);
      job.results = results;
      find_input(cols, job);
      if (blocking_.kernel) {
        blocking_.kernel(job);
      } else {
        slide(job);
      }
      if (!plan_.writes_in_place) deliver(call_, corner, {rows_.count, cols.count}, channels_, results.to);
    }
  }

 private:
  [[nodiscard]] const char* weights() const {
    const Index taps = layer_.shape.taps();
    const char* stored = plan_.depthwise_weights + channels_.start * taps * bytes_of(layer_.type);
    if (layer_.type == plan_.arithmetic->sums) return stored;
    char* widened = call_.scratch + plan_.buffers.weights;
    plan_.copies->widen({stored, 0, 1, widened, 0, 1, 1, align_up(channels_.count, plan_.arithmetic->lanes) * taps});
    return widened;
  }

  void find_input(Span cols, DepthwiseJob& job) const {
    const Taps& down = layer_.shape.down;
    const Taps& across = layer_.shape.across;
    const Place corner{image_, rows_.start * down.stride - layer_.rows.before,
                       cols.start * across.stride - layer_.cols.before};
    const Index windows = blocking_.kernel ? align_up(cols.count, kRowKernelCols) : cols.count;
    job.zeros = {};
    if (blocking_.spreads_taps) return spread_taps(corner, windows, job);

    const Index height = (rows_.count - 1) * down.stride + down.count;
    const Index width = (windows - 1) * across.stride + across.count;
    if (blocking_.skips_edges) {
      job.zeros = {corner.row<0, corner.row + height> layer_.rows.inputs,
                   corner.col<0, corner.col + width> layer_.cols.inputs};
    }
    if (blocking_.reads_in_place) {
      job.from = call_.x(image_).from(corner.row, corner.col, channels_.start);
    } else {
      const Index top = job.zeros.top;
      const Index left = job.zeros.left;
      const Area read{height - top - job.zeros.bottom, width - left - job.zeros.right};
      const Pixels staged = canvas(read.rows, read.cols);
      gather(call_, {image_, corner.row + top, corner.col + left}, read, kEveryPixel, channels_, staged);
      job.from = staged.from(-top, -left);
    }
    job.window_row_stride = down.stride * job.from.row_stride;
    job.window_col_stride = across.stride * job.from.col_stride;
  }

  // Lanes without a channel are cleared, since stale bits could raise a floating-point flag.
  [[nodiscard]] Pixels canvas(Index rows, Index cols) const {
    const Arithmetic& arithmetic = *plan_.arithmetic;
    const Pixels pixels =
        call_.buffer(plan_.buffers.canvas, arithmetic.sums, larger(channels_.count, arithmetic.lanes), cols);
    if (channels_.count < arithmetic.lanes) clear(pixels.data, rows * pixels.row_stride);
    return pixels;
  }

  // The canvas has a row for each tap.
  void spread_taps(Place corner, Index windows, DepthwiseJob& job) const {
    const Taps& down = layer_.shape.down;
    const Taps& across = layer_.shape.across;
    const Pixels taps = canvas(layer_.shape.taps(), windows);
    job.from = taps;
    job.from.row_stride = across.count * taps.row_stride;
    for (Index x = 0; x < across.count; ++x) {
      Pixels column = job.from;
      column.data += x * taps.row_stride;
      gather(call_, {image_, corner.row, corner.col + x * across.dilation}, {down.count, windows},
             {down.dilation, across.stride}, channels_, column);
    }
    job.from.col_stride = taps.row_stride;
    job.window_row_stride = 0;
    job.window_col_stride = taps.col_stride;
  }

  void slide(DepthwiseJob& job) const {
    const bool ends_in_zeros = job.zeros.bottom;
    for (Index left = rows_.count; left > 0; left -= job.results.rows) {
      job.results.rows = smaller(left, blocking_.sliding_rows);
      job.zeros.bottom = ends_in_zeros && left == job.results.rows;
      blocking_.sliding[job.results.rows - 1](job);
      job.zeros.top = false;
      job.from.data += job.results.rows * job.window_row_stride;
      job.results.to.data += job.results.rows * job.results.to.row_stride;
    }
  }

  const Call& call_;
  const Decisions& plan_;
  const Layer& layer_;
  const DepthwiseBlocking& blocking_;
  Index image_;
  Span channels_{};
  Span rows_{};
};

}  // namespace conv
ARMLET_END_DETAIL
