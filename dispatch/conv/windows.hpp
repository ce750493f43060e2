// Direct convolution as GEMM: each window of the input is a row of a, and the filter is b.
//
// No matrix of all windows is ever made. A block of neighbouring windows is gathered into scratch just before it is
// multiplied. With the rows under them interleaved, column by column, each window is one contiguous run, and the next
// starts a few columns on. So they can share their columns, and a is a matrix whose rows overlap.
//
// In the folded form, a row of a is one such column, and its products with each column of the kernel lie side by side.
// An output is then the sum of those that belong to its window, which is a depthwise convolution with weights of one.
#pragma once

#include "pixels.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

// Each pixel of `sums` has the group's channels once for each piece of the kernel, and the pieces lie `step` pixels
// apart.
__attribute__((noinline)) inline void fold(const Call& call, const Pixels& sums, Area pieces, Index step, Place corner,
                                           Area area, Index group) {
  constexpr uint32_t kTwoHalfOnes = 0x3C003C00;
  const uint32_t one = sums.type == Type::f32 ? kOneBits : kTwoHalfOnes;
  char* ones = call.scratch + call.plan.buffers.weights;
  for (Index at = 0; at < pieces.rows * pieces.cols * kVectorBytes; at += kBytes<uint32_t>)
    __builtin_memcpy(ones + at, &one, sizeof one);

  const Index outputs = call.plan.layer.shape.outputs;
  const Span channels{group * outputs, outputs};
  DepthwiseJob job{sums,        0,           sums.col_stride,
                   pieces.rows, pieces.cols, ones,
                   {},          false,       results_at(call, corner, {1, area.cols}, channels, false)};
  job.from.row_stride = step * sums.row_stride + pieces.cols * outputs * bytes_of(sums.type);
  job.from.col_stride = step * sums.col_stride + outputs * bytes_of(sums.type);
  for (Index row = 0; row < area.rows; ++row) {
    job.from.data = sums.from(row, 0).data;
    call.plan.arithmetic->any_window(job);
    deliver(call, {corner.image, corner.row + row, corner.col}, {1, area.cols}, channels, job.results.to);
  }
}

// One block of pixels in one group.
class Windows {
 public:
  Windows(const Call& call, Place first, Index pixels, Index group)
      : call_(call),
        plan_(call.plan),
        layer_(call.plan.layer),
        first_(first),
        pixels_(pixels),
        group_(group),
        rows_of_a_(folds() ? pixels + static_cast<Index>(layer_.shape.across.reach()) : pixels),
        work_{plan_.of_windows, {}, call.scratch, call.in_order} {}

  // The channels count from the group's first.
  __attribute__((noinline)) void run(Span channels) {
    if (folds()) return run_folded();
    if (plan_.windows.stage_width > 0) return run_staged(channels);
    const char* residual = nullptr;
    if (layer_.has_residual)
      residual = layer_.residual.at(call_.data.residual, first_.image).from(first_.row, first_.col).data;
    multiply(channels, call_.y(first_.image).from(first_.row, first_.col).data, residual);
  }

 private:
  struct Source {
    Windows* windows;
    ARMLET_FORCE_INLINE void supply(Span depth) const { windows->supply(depth); }
  };

  [[nodiscard]] bool folds() const { return plan_.windows.folds; }

  __attribute__((noinline)) void multiply(Span cols, char* c, const char* residual) {
    const Product& product = plan_.of_windows.product;
    work_.at = locate(product, {nullptr, nullptr, c, residual});
    if (group_ > 0) work_.at = in_batch(product, work_.at, group_);
    const Span rows{0, rows_of_a_};
    run_sections(work_, product.is_transposed ? cols : rows, product.is_transposed ? rows : cols, Source{this});
  }

  // Calls `visit` with the first place of each run of the block that lies in one row, its number and its length.
  template <class Visit>
  void for_each_row(Index pixels, Visit visit) const {
    Place place = first_;
    for (Index done = 0; done < pixels; place = {place.image, place.row + 1, 0}) {
      const Index count = folds() ? pixels : smaller(pixels - done, layer_.cols.outputs - place.col);
      visit(place, done, count);
      done += count;
    }
  }

  __attribute__((noinline)) void supply(Span depth) {
    const bool shares = plan_.windows.shares_columns;
    const Index start = shares ? 0 : depth.start;
    char* buffer = call_.scratch + plan_.buffers.windows;
    (plan_.of_windows.product.is_transposed ? work_.at.b : work_.at.a) = start_before(buffer, start, layer_.type);
    if (start == held_) return;
    held_ = start;
    if (shares) return gather_columns();
    for_each_row(rows_of_a_, [&](Place place, Index number, Index count) {
      gather_taps(place, count, depth,
                  call_.buffer(plan_.buffers.windows, layer_.type, plan_.windows.stride).from(0, number));
    });
  }

  // The input under one tap of an output's window.
  [[nodiscard]] Place under(Place output, Index down, Index across) const {
    const Shape& shape = layer_.shape;
    return {output.image, output.row * shape.down.stride + down * shape.down.dilation - layer_.rows.before,
            output.col * shape.across.stride + across * shape.across.dilation - layer_.cols.before};
  }

  void gather_columns() const {
    const Shape& shape = layer_.shape;
    const Index columns = (pixels_ - 1) * shape.across.stride + shape.across.count;
    gather_column(first_, 0, {0, shape.down.count}, columns, 1, {0, shape.inputs},
                  call_.buffer(plan_.buffers.windows, layer_.type, shape.down.count * shape.inputs));
  }

  // Some taps of one column of the kernel, for so many pixels.
  void gather_column(Place output, Index across, Span down, Index pixels, Index step, Span inputs, Pixels to) const {
    const Shape& shape = layer_.shape;
    to.row_stride = shape.inputs * bytes_of(layer_.type);
    gather(call_, under(output, down.start, across), {down.count, pixels}, {shape.down.dilation, step},
           {group_ * shape.inputs + inputs.start, inputs.count}, to);
  }

  // A block of K may start and end within a tap.
  void gather_taps(Place place, Index count, Span depth, const Pixels& to) const {
    const Shape& shape = layer_.shape;
    for (Index at = depth.start; at < depth.end();) {
      const auto [tap, first] = divide(at, shape.inputs);
      const auto [across, top] = divide(tap, shape.down.count);
      const Span inputs{first, smaller(shape.inputs - first, depth.end() - at)};
      Span down{top, 1};
      if (inputs.count == shape.inputs)
        down.count = smaller(shape.down.count - down.start, (depth.end() - at) / shape.inputs);
      gather_column(place, across, down, count, shape.across.stride, inputs, to.from(0, 0, at - depth.start));
      at += down.count * inputs.count;
    }
  }

  void run_staged(Span channels) {
    const Operand& c = plan_.of_windows.product.c;
    const Index stride = smaller(layer_.shape.outputs, plan_.windows.stage_width + kLeastChannels);
    const Pixels staged = call_.buffer(plan_.buffers.window_results, c.type, stride);
    for (Span part{channels.start, 0}; part.end() < channels.end();) {
      part = span_at(part.end(), plan_.windows.stage_width, channels.end(), kLeastChannels);
      multiply(part, start_before(staged.data, part.start, c.type), nullptr);
      for_each_row(pixels_, [&](Place place, Index number, Index count) {
        deliver(call_, place, {1, count}, {group_ * layer_.shape.outputs + part.start, part.count},
                staged.from(0, number));
      });
    }
  }

  void run_folded() {
    const Shape& shape = layer_.shape;
    const Type type = plan_.arithmetic->sums;
    const Index width = shape.across.count * shape.outputs;
    const Pixels sums = call_.buffer(plan_.buffers.window_results, type, width);
    multiply({0, width}, sums.data, nullptr);
    // The kernel reads whole vectors of whole tiles, where stale bits could raise a floating-point flag.
    const Index beyond = (align_up(pixels_, kRowKernelCols) - pixels_) * sums.col_stride + kVectorBytes;
    clear(sums.from(0, rows_of_a_).data, beyond);
    fold(call_, sums, {1, shape.across.count}, shape.across.dilation, first_, {1, pixels_}, group_);
  }

  const Call& call_;
  const Decisions& plan_;
  const Layer& layer_;
  Place first_;
  Index pixels_;
  Index group_;
  Index rows_of_a_;
  Index held_ = -1;  // where in K the windows in scratch start
  Work work_;
};

// The groups of a block follow each other, since they read the same pixels.
inline void run_windows(const Call& call, Index block, Span slabs) {
  const Decisions& plan = call.plan;
  const Layer& layer = plan.layer;
  const WindowBlocking& blocking = plan.windows;
  const auto [number, group] = divide(block, layer.shape.groups);
  const auto [run, in_run] = divide(number, blocking.blocks_in_run);
  const Index start = in_run * blocking.pixels;
  const auto [run_row, col] = blocking.run == layer.cols.outputs
                                  ? Quotient{run, start}
                                  : divide(run * blocking.run + start, layer.cols.outputs);
  const auto [image, row] = divide(run_row, layer.rows.outputs);
  Windows(call, {image, row, col}, smaller(blocking.pixels, blocking.run - start), group)
      .run(channels_of(slabs, plan.slab_channels, layer.shape.outputs));
}

}  // namespace conv
ARMLET_END_DETAIL
