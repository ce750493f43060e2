// Has GEMM's planner plan the products of a convolution. Each has a row for a pixel, and a column for an output
// channel.
#pragma once

#include "select.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

class Products {
 public:
  Products(const Arguments& given, GemmCatalogue catalogue, const Layer& layer)
      : given_(given), catalogue_(catalogue), layer_(layer) {}

  // Rows in scratch, of each product in turn.
  static armlet_matrix in_scratch(Type type, Index rows, Index cols, Index row_stride) {
    return {static_cast<int>(type),
            nullptr,
            static_cast<size_t>(rows),
            static_cast<size_t>(cols),
            row_stride,
            1,
            0,
            nullptr};
  }

  // The products of a batch are the groups, or the images if there is one group.
  [[nodiscard]] __attribute__((noinline)) armlet_matrix in_image(const Tensor& tensor, Index pixels,
                                                                 Index channels) const {
    const Index element = bytes_of(layer_.type);
    armlet_matrix matrix =
        in_scratch(layer_.type, pixels, channels, divide_by_power(tensor.pixels.col_stride, element));
    matrix.col_stride = divide_by_power(tensor.channel_stride(), element);
    matrix.batch_stride =
        layer_.shape.groups > 1 ? channels * matrix.col_stride : divide_by_power(tensor.image_stride, element);
    return matrix;
  }

  // With the whole epilogue.
  __attribute__((noinline)) Status plan_into_y(Index batch, const armlet_matrix& a, GemmDecisions& plan) const {
    const auto pixels = static_cast<Index>(a.rows);
    armlet_gemm_options options = with_bias_and_clamp();
    options.activation = given_.options.activation;
    options.slope = given_.options.slope;
    options.residual_last = given_.options.residual_last != 0;
    armlet_matrix residual{};
    if (layer_.has_residual) {
      residual = in_image(layer_.residual, pixels, layer_.shape.outputs);
      options.residual = &residual;
    }
    return decide(batch, a, given_.filter.direct, in_image(layer_.y, pixels, layer_.shape.outputs), options, plan);
  }

  // With the bias, and with the clamp unless other steps come before it.
  Status plan_staged(const armlet_matrix& a, GemmDecisions& plan) const {
    armlet_gemm_options options = with_bias_and_clamp();
    if (layer_.needs_finish()) armlet_clear_clamp(&options.clamp_min, &options.clamp_max);
    return plan_into_scratch(a, given_.filter.direct, layer_.needs_finish() ? Type::f32 : layer_.type, options, plan);
  }

  // The sums alone, in their own type.
  Status plan_sums(const armlet_matrix& a, const state::Packed& weights, GemmDecisions& plan) const {
    return plan_into_scratch(a, weights, given_.filter.sums, armlet_gemm_defaults(), plan);
  }

  // Scratch holds only some columns of an operand at a time, so its rows may lie closer than the planner would accept.
  static void set_stride_of_a(GemmDecisions& plan, Index stride) {
    (plan.product.is_transposed ? plan.product.b.col_stride : plan.product.a.row_stride) = stride;
    set_up_blocks(plan);
  }
  static void set_stride_of_c(GemmDecisions& plan, Index stride) {
    (plan.product.is_transposed ? plan.product.c.col_stride : plan.product.c.row_stride) = stride;
    set_up_blocks(plan);
  }

  // The planner does not know that rows overlap, and so would cut those that fit the cache together.
  static void keep_rows_together(GemmDecisions& plan) {
    if (!plan.needs_scratch) plan.blocking.block_rows = plan.blocking.section_rows;
  }

 private:
  [[nodiscard]] armlet_gemm_options with_bias_and_clamp() const {
    armlet_gemm_options options = armlet_gemm_defaults();
    options.col_bias = given_.options.bias;
    options.col_bias16 = given_.options.bias16;
    options.col_bias_stride = layer_.shape.groups > 1 ? layer_.shape.outputs : 0;
    options.clamp_min = given_.options.clamp_min;
    options.clamp_max = given_.options.clamp_max;
    return options;
  }

  __attribute__((noinline)) Status plan_into_scratch(const armlet_matrix& a, const state::Packed& weights, Type type,
                                                     const armlet_gemm_options& options, GemmDecisions& plan) const {
    const auto rows = static_cast<Index>(a.rows);
    const auto cols = static_cast<Index>(weights.shape.cols);
    armlet_matrix c = in_scratch(type, rows, cols, cols);
    if (__builtin_mul_overflow(rows, cols, &c.batch_stride)) return Status::size_overflow;
    const Status status = decide(static_cast<Index>(weights.shape.count), a, weights, c, options, plan);
    plan.product.c.batch_stride = 0;
    return status;
  }

  __attribute__((noinline)) Status decide(Index batch, const armlet_matrix& a, const state::Packed& weights,
                                          const armlet_matrix& c, armlet_gemm_options options,
                                          GemmDecisions& plan) const {
    options.accumulate = static_cast<int>(given_.filter.sums);
    options.variant = static_cast<int>(weights.variant);
    options.schedule = given_.options.schedule;
    armlet_matrix b{};
    b.type = static_cast<int>(weights.shape.type);
    b.packed = reinterpret_cast<const armlet_packed*>(&weights);
    return detail::decide({static_cast<size_t>(batch), a, b, c, options}, catalogue_, plan);
  }

  const Arguments& given_;
  GemmCatalogue catalogue_;
  const Layer& layer_;
};

}  // namespace conv
ARMLET_END_DETAIL
