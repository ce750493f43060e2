// The third step: the sizes that keep each algorithm's data in the caches, and its buffers within a worker's scratch,
// however large the images are and however many channels they have.
#pragma once

#include "products.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

class Blocker {
 public:
  Blocker(const Arguments& given, GemmCatalogue catalogue, Decisions& plan)
      : given_(given),
        products_(given, catalogue, plan.layer),
        plan_(plan),
        layer_(plan.layer),
        shape_(plan.layer.shape) {}

  Status choose() {
    plan_.writes_in_place = !layer_.needs_finish() && has_vectors(layer_.y, layer_.out_channels());
    Status status = Status::ok;
    if (plan_.algorithm == Algorithm::pointwise) {
      const armlet_matrix x = products_.in_image(layer_.x, layer_.out_pixels(), shape_.inputs);
      status = products_.plan_into_y(layer_.batch * shape_.groups, x, plan_.of_windows);
      scratch_.add(plan_.of_windows.buffers.bytes);
    } else if (plan_.algorithm == Algorithm::depthwise) {
      block_depthwise();
    } else {
      status = block_windows();
      if (status == Status::ok && plan_.algorithm == Algorithm::winograd) status = block_winograd();
    }
    plan_.buffers.bytes = scratch_.bytes();
    return status;
  }

 private:
  static constexpr Index kTileRows = 6;
  static constexpr Index kLeastSquares = 3;
  static constexpr Index kMostPixels = 192;
  static constexpr Index kStagedChannels = 64;
  static constexpr Index kNearBytes = 24 << 10;

  // Whether the arithmetic's kernels can take a tensor's channels as they lie.
  [[nodiscard]] bool has_vectors(const Tensor& tensor, Index channels) const {
    return layer_.type == plan_.arithmetic->sums &&
           smaller(tensor.pixels.block(), channels) >= plan_.arithmetic->lanes && tensor.padded_channels == channels;
  }

  void cut_channels(Index channels) {
    plan_.slab_channels = channels;
    plan_.slabs = count_spans(shape_.outputs, channels);
  }

  static Index count_spans(Index channels, Index each) {
    return larger(1, divide_up(channels - kLeastChannels + 1, each));
  }

  void add_buffers_for_outputs() {
    Buffers& buffers = plan_.buffers;
    if (layer_.bias.type != Type::f32)
      buffers.biases = scratch_.add((kMaxStagedChannels + kLeastChannels) * kBytes<float>);
    if (!layer_.needs_finish()) return;
    buffers.widened = scratch_.add(kFinishedAtOnce * kBytes<float>);
    buffers.residual = scratch_.add(kFinishedAtOnce * kBytes<float>);
  }

  // Sharing saves copies, but keeps a block within a row, whose end then wastes a part of a tile.
  [[nodiscard]] bool sharing_columns_pays(Index depth) const {
    constexpr Index kOperationsForAVector = 3;
    constexpr Index kOperationsForATap = 20;
    const Taps& across = shape_.across;
    if (across.dilation != 1 || across.stride >= across.count || depth * bytes_of(layer_.type) > kNearBytes)
      return false;
    const int64_t copying = kOperationsForAVector * shape_.inputs + kOperationsForATap;
    const int64_t wasted_pixels = layer_.cols.outputs % kTileRows == 0 ? 0 : (this_device().in_order ? 2 : 1);
    return layer_.cols.outputs >= kTileRows &&
           layer_.cols.outputs * copying >= wasted_pixels * shape_.inputs * shape_.outputs;
  }

  // Enough that the weights are seldom read, and otherwise as few as keep their windows near.
  [[nodiscard]] Index most_windows(Index depth) const {
    constexpr Index kLeastPixels = 48;
    const Index held = smaller(depth, kMaxDepthBytes / kBytes<float>);
    const Index step = plan_.windows.shares_columns ? plan_.windows.stride : held;
    const Index near = kNearBytes / (step * bytes_of(layer_.type));
    const Index most = smaller(kMostPixels, kMaxKeptBytes / (held * kBytes<float>));
    if (plan_.windows.shares_columns) return smaller(larger(near, smaller(4 * near, kLeastPixels)), most);
    return smaller(larger(near, kLeastPixels), most);
  }

  Status block_windows() {
    WindowBlocking& windows = plan_.windows;
    const Index depth = matrices_of(shape_).rows;
    const bool folds = shape_.form() == FilterForm::folded;
    windows.folds = folds;
    const bool is_fallback = plan_.algorithm == Algorithm::winograd;
    windows.shares_columns = plan_.algorithm == Algorithm::windows && sharing_columns_pays(depth);
    windows.stride = windows.shares_columns ? shape_.across.stride * shape_.down.count * shape_.inputs
                                            : line_stride(depth, layer_.type);
    const bool crosses_rows = plan_.algorithm == Algorithm::windows && !windows.shares_columns;
    windows.run = crosses_rows ? layer_.out_pixels() : layer_.cols.outputs;

    const Index halo = folds ? static_cast<Index>(shape_.across.reach()) : 0;
    const Index most = is_fallback ? (folds ? kRowKernelCols : kSquareOutputs) : most_windows(depth) - halo;
    windows.pixels = is_fallback || most < kTileRows ? smaller(most, windows.run)
                                                     : even_size(windows.run, most - most % kTileRows, kTileRows);
    const armlet_matrix a = Products::in_scratch(layer_.type, windows.pixels + halo, depth, windows.stride);
    const bool writes_y = !folds && has_output_matrices(layer_, crosses_rows);
    Status status = Status::ok;
    if (folds) {
      status = products_.plan_sums(a, given_.filter.direct, plan_.of_windows);
    } else {
      status = writes_y ? products_.plan_into_y(shape_.groups, a, plan_.of_windows)
                        : products_.plan_staged(a, plan_.of_windows);
    }
    if (status != Status::ok) return status;

    scratch_.add(plan_.of_windows.buffers.bytes);
    add_buffer_of_windows(depth, halo);
    if (windows.shares_columns && windows.pixels * windows.stride * bytes_of(layer_.type) <= kNearBytes) {
      Products::keep_rows_together(plan_.of_windows);
    }
    windows.stage_width = 0;
    if (!writes_y) add_stages_of_windows(depth, halo);
    if (!writes_y || is_fallback) add_buffers_for_outputs();
    windows.blocks_in_run = divide_up(windows.run, windows.pixels);
    plan_.blocks = layer_.batch * shape_.groups * (crosses_rows ? 1 : layer_.rows.outputs) * windows.blocks_in_run;
    cut_channels(kMaxPanelCols);
    return Status::ok;
  }

  // Unless they share columns, windows are gathered a block of K at a time.
  void add_buffer_of_windows(Index depth, Index halo) {
    WindowBlocking& windows = plan_.windows;
    Index held = depth;
    if (!windows.shares_columns) {
      held = smaller(depth, plan_.of_windows.selection.layout.block_depth + kDepthMultiple);
      windows.stride = line_stride(held, layer_.type);
      Products::set_stride_of_a(plan_.of_windows, windows.stride);
    }
    plan_.buffers.windows = scratch_.add(((windows.pixels + halo - 1) * windows.stride + held) * bytes_of(layer_.type));
  }

  void add_stages_of_windows(Index depth, Index halo) {
    WindowBlocking& windows = plan_.windows;
    if (windows.folds) {
      const Index pixels = align_up(windows.pixels, kRowKernelCols) + halo;
      const Index sums = pixels * shape_.across.count * shape_.outputs * plan_.sum_bytes();
      plan_.buffers.window_results = scratch_.add(sums + kVectorBytes);
      plan_.buffers.weights = scratch_.add((kMaxFoldedReach + 1) * kVectorBytes);
      plan_.buffers.results = scratch_.add(kMostPixels * kVectorBytes);
      return;
    }
    // Each stage gathers anew those windows that are not held whole.
    const bool holds_windows = windows.shares_columns || depth <= plan_.of_windows.selection.layout.block_depth;
    windows.stage_width = holds_windows ? kStagedChannels : kMaxStagedChannels;
    const Index stride = smaller(shape_.outputs, windows.stage_width + kLeastChannels);
    Products::set_stride_of_c(plan_.of_windows, stride);
    plan_.buffers.window_results = scratch_.add(windows.pixels * stride * kBytes<float>);
  }

  // GEMM needs scratch for the points only if it takes their channels in several blocks.
  [[nodiscard]] Index room_for_squares() const {
    constexpr Index kForPartialSums = 256 << 10;
    const bool has_partial_sums = given_.filter.winograd.shape.layout.block_depth < shape_.points().rows;
    return kMaxWorkerScratch - scratch_.bytes() - (has_partial_sums ? kForPartialSums : 0);
  }

  // An odd number of cache lines, so that the 36 points do not compete for a few sets.
  static Index point_stride(Index bytes) { return align_up(bytes, kCacheLine) | kCacheLine; }

  // A region's squares reach beyond it on two sides, so it is as large as scratch allows.
  // Returns the squares of one.
  Index block_regions() {
    constexpr Index kMostRows = 42;
    constexpr Index kMostCols = 96;
    WinogradBlocking& winograd = plan_.winograd;
    const auto squares = [&] {
      return squares_down(shape_, winograd.region_rows) * squares_across(shape_, winograd.region_cols);
    };
    const Index square_bytes = kSquareOutputs * kSquareOutputs * winograd.points.cols * plan_.sum_bytes();
    const Index room = (room_for_squares() - kLeastSquares * bytes_of_points()) * 2 / 3;
    winograd.region_rows = even_size(layer_.rows.outputs, kMostRows, 2);
    winograd.region_cols = even_size(layer_.cols.outputs, kMostCols, kRowKernelCols);
    while (squares() * square_bytes > room && (winograd.region_cols > kRowKernelCols || winograd.region_rows > 1)) {
      Index& longer = winograd.region_cols > larger(winograd.region_rows, kRowKernelCols) ? winograd.region_cols
                                                                                          : winograd.region_rows;
      longer = divide_up(longer, 2);
    }
    plan_.buffers.parts = scratch_.add(squares() * square_bytes + kVectorBytes);
    plan_.blocks = layer_.batch * divide_up(layer_.rows.outputs, winograd.region_rows) *
                   divide_up(layer_.cols.outputs, winograd.region_cols);
    return squares();
  }

  [[nodiscard]] Index widest_slab() const {
    return smaller(plan_.winograd.points.cols, plan_.winograd.slabs * kStagedChannels + kLeastChannels);
  }

  // Of one square, on both sides of the multiplication.
  [[nodiscard]] Index bytes_of_points() const {
    return kPoints * (plan_.winograd.input_stride + widest_slab()) * plan_.sum_bytes();
  }

  // Squares that are multiplied together share one pass over the weights, so larger weights get more of them.
  Status block_winograd() {
    constexpr Index kCanvasSquares = 8;
    WinogradBlocking& winograd = plan_.winograd;
    Buffers& buffers = plan_.buffers;
    const bool folds = plan_.windows.folds;
    const Index element = plan_.sum_bytes();
    winograd.points = shape_.points();
    const Index inputs = winograd.points.rows;
    winograd.input_stride = line_stride(inputs, plan_.arithmetic->sums);
    // A few squares wait for their weights, which arrive faster in longer runs.
    const bool has_few_squares = layer_.batch * layer_.out_pixels() <= 2 * kTileRows * kSquareOutputs * kSquareOutputs;
    winograd.slabs = has_few_squares && inputs <= kMaxWinogradChannels / 2 ? kMaxStagedChannels / kStagedChannels : 1;
    const Index slab = widest_slab();
    cut_channels(kStagedChannels);

    // A canvas follows the runs that are contiguous in x: whole pixels, or rows of a few channels.
    winograd.canvas_channels = (layer_.x.has_one_block() ? 8 : 2) * kCacheLine / element;
    const Index column_bytes = kSquareInputs * smaller(inputs, winograd.canvas_channels + kLeastChannels) * element;
    winograd.canvas_squares = larger(1, smaller(kNearBytes / column_bytes / kSquareOutputs, kCanvasSquares));
    buffers.canvas = scratch_.add((winograd.canvas_squares * kSquareOutputs + 2) * column_bytes);
    const Index square_bytes =
        kSquareOutputs * kSquareOutputs * smaller(slab, kStagedChannels + kLeastChannels) * element;
    if (!folds && !plan_.writes_in_place) buffers.results = scratch_.add(winograd.canvas_squares * square_bytes);

    const Index all = folds ? block_regions()
                            : layer_.batch * divide_up(layer_.rows.outputs, kSquareOutputs) *
                                  divide_up(layer_.cols.outputs, kSquareOutputs);
    const Index padding = 2 * kPoints * 2 * kCacheLine;
    const auto weights_bytes = static_cast<Index>(given_.filter.winograd.stored_bytes);
    const Index enough = larger(4 * kTileRows, smaller(weights_bytes / bytes_of_points(), kMostPixels / 4));
    const Index most = smaller((room_for_squares() - padding) / bytes_of_points(), enough);
    winograd.squares = most < kTileRows ? smaller(most, all) : even_size(all, most - most % kTileRows, kTileRows);
    winograd.input_point_stride = point_stride(winograd.squares * winograd.input_stride * element);
    winograd.output_point_stride = point_stride(winograd.squares * slab * element);
    buffers.input_points = scratch_.add(kPoints * winograd.input_point_stride);
    buffers.output_points = scratch_.add(kPoints * winograd.output_point_stride);
    if (!folds) plan_.blocks = divide_up(all, winograd.squares);

    armlet_matrix a = Products::in_scratch(plan_.arithmetic->sums, winograd.squares, inputs, winograd.input_stride);
    a.batch_stride = winograd.input_point_stride / element;
    const Status status = products_.plan_sums(a, given_.filter.winograd, plan_.of_points);
    if (status != Status::ok) return status;
    plan_.of_points.product.c.batch_stride = winograd.output_point_stride / element;
    Products::set_stride_of_c(plan_.of_points, slab);
    buffers.gemm_of_points = scratch_.add(plan_.of_points.buffers.bytes);
    return Status::ok;
  }

  void choose_depthwise_kernel() {
    DepthwiseBlocking& depthwise = plan_.depthwise;
    const Arithmetic& arithmetic = *plan_.arithmetic;
    const Taps& down = shape_.down;
    const Taps& across = shape_.across;
    depthwise.spreads_taps =
        larger(down.dilation, across.dilation) > 1 || larger(down.stride, across.stride) > Arithmetic::kStrides;
    depthwise.kernel = arithmetic.any_window;
    if (depthwise.spreads_taps) return;
    const Index by_stride = across.stride - 1;
    if (across.count == 5 && arithmetic.five_across[by_stride]) depthwise.kernel = arithmetic.five_across[by_stride];
    if (across.count == 7 && arithmetic.seven_across[by_stride]) depthwise.kernel = arithmetic.seven_across[by_stride];

    const SlidingKernels& sliding = arithmetic.sliding[by_stride];
    const bool slides = shape_.is_undilated_3x3() && down.stride == across.stride && sliding.rows > 0 &&
                        layer_.cols.outputs >= kSlidingCols && shape_.groups >= arithmetic.lanes;
    if (!slides) return;
    depthwise.skips_edges = layer_.most_padding() <= (layer_.padding == PaddingMode::zeros ? 1 : 0);
    depthwise.reads_in_place = depthwise.skips_edges && has_vectors(layer_.x, shape_.groups);
    const bool has_short_pixels = depthwise.reads_in_place && layer_.x.pixels.col_stride <= 3 * kCacheLine;
    depthwise.kernel = nullptr;
    depthwise.sliding = has_short_pixels ? sliding.for_short_pixels : sliding.for_long_pixels;
    depthwise.sliding_rows = sliding.rows;

    // Where pixels are a large power of two apart, their lines compete for a few sets of the L1 cache. The outputs then
    // keep out of the inputs' way.
    constexpr Index kLinesInUse = 64;
    const Index strides = layer_.x.pixels.col_stride | layer_.y.pixels.col_stride;
    const bool is_crowded = (strides & -strides) >= this_device().l1_bytes / kLinesInUse;
    depthwise.stores_lines = is_crowded && depthwise.reads_in_place && plan_.writes_in_place &&
                             layer_.x.has_one_block() && layer_.y.has_one_block();
  }

  // The pixels of the input under so many outputs, with room for a remainder.
  [[nodiscard]] Index canvas_pixels(Index rows, Index cols) const {
    cols = align_up(cols + (plan_.depthwise.kernel ? 0 : kSlidingCols - 1), kRowKernelCols);
    if (plan_.depthwise.spreads_taps) return shape_.taps() * cols;
    return ((rows - 1) * shape_.down.stride + shape_.down.count) *
           ((cols - 1) * shape_.across.stride + shape_.across.count);
  }

  // Bands that are staged repeat the rows between them, and planes are read best in long runs.
  [[nodiscard]] Index rows_of_a_band() const {
    constexpr Index kFew = 4;
    constexpr Index kSmallPlane = 16;
    if (layer_.x.has_one_block()) return plan_.depthwise.reads_in_place ? kFew : 2 * kFew;
    return layer_.cols.inputs <= kSmallPlane ? kSmallPlane : 2 * kFew;
  }

  void block_depthwise() {
    constexpr Index kCanvasBytes = 64 << 10;
    constexpr Index kFewChannels = 16;
    choose_depthwise_kernel();
    DepthwiseBlocking& depthwise = plan_.depthwise;
    const bool stages = !depthwise.reads_in_place || !plan_.writes_in_place;
    const Index most_channels = stages ? kStagedChannels : kMaxStagedChannels;
    depthwise.channels =
        even_size(shape_.groups, layer_.x.has_one_block() ? most_channels : kFewChannels, kFewChannels);
    depthwise.rows = depthwise.spreads_taps ? 1 : smaller(layer_.rows.outputs, rows_of_a_band());
    depthwise.cols = stages ? smaller(layer_.cols.outputs, kSlidingCols * kRowKernelCols) : layer_.cols.outputs;

    const auto pixel_bytes = [&] {
      return smaller(depthwise.channels + kLeastChannels, larger(shape_.groups, kLeastChannels)) * plan_.sum_bytes();
    };
    const auto canvas_bytes = [&] { return canvas_pixels(depthwise.rows, depthwise.cols) * pixel_bytes(); };
    const Index col_step = depthwise.kernel ? kRowKernelCols : kSlidingCols;
    while (!depthwise.reads_in_place && canvas_bytes() > kCanvasBytes) {
      if (depthwise.cols > 2 * col_step) {
        depthwise.cols = (divide_up(depthwise.cols, col_step) - 1) * col_step;
      } else if (depthwise.channels > kFewChannels) {
        depthwise.channels = align_up(depthwise.channels - kFewChannels, kFewChannels);
      } else if (depthwise.rows > 1) {
        depthwise.rows /= 2;
      } else if (depthwise.cols > col_step) {
        depthwise.cols = col_step;
      } else {
        break;
      }
    }

    Buffers& buffers = plan_.buffers;
    if (!depthwise.reads_in_place) buffers.canvas = scratch_.add(canvas_bytes());
    if (!plan_.writes_in_place)
      buffers.results = scratch_.add(depthwise.rows * (depthwise.cols + kSlidingCols) * pixel_bytes());
    if (layer_.type != plan_.arithmetic->sums)
      buffers.weights = scratch_.add(shape_.taps() * (pixel_bytes() + kVectorBytes));
    add_buffers_for_outputs();
    depthwise.bands = divide_up(layer_.rows.outputs, depthwise.rows);
    depthwise.channel_parts = count_spans(shape_.groups, depthwise.channels);
    plan_.blocks = layer_.batch * depthwise.channel_parts * depthwise.bands;
    cut_channels(1);
  }

  const Arguments& given_;
  Products products_;
  Decisions& plan_;
  const Layer& layer_;
  const Shape& shape_;
  ScratchLayout scratch_;
};

}  // namespace conv
ARMLET_END_DETAIL
