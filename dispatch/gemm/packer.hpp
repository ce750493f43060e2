// A Packer chooses the layout that suits some weights on this device, and writes them in it.
//
// That is the layout of the kernel that a large product would take. Weights that will be a tile's rows need no panels:
// those for the left side, and those so narrow that the product is transposed.
#pragma once

#include "../runtime/epilogue.hpp"
#include "catalogue.hpp"
#include "select.hpp"
#include "stored.hpp"

ARMLET_BEGIN_DETAIL

class Packer {
 public:
  // Takes all of `weights` but its layout.
  __attribute__((noinline)) Status choose(GemmCatalogue catalogue, const PackedShape& weights,
                                          const armlet_pack_options& options) {
    if (!is_up_to(options.accumulate, ARMLET_F16)) return Status::unsupported_type;
    if (options.reserved != 0 || weights.count == 0) return Status::invalid_option;
    if ((weights.count | weights.rows | weights.cols) > kMaxStoredCount) return Status::size_overflow;
    variant_ = static_cast<Variant>(options.variant);
    if (!resolve_variant(this_device(), catalogue.type, variant_)) return Status::variant_unavailable;
    kernels_ = &catalogue.of(variant_);
    reader_ = &kernel_for_many_rows(options.accumulate == ARMLET_F16);

    shape_ = weights;
    const auto depth = static_cast<Index>(depth_of(shape_));
    if (shape_.side == Side::left || suits_dots(static_cast<Index>(shape_.cols), depth)) {
      shape_.layout = {0, 0, 0, line_stride(align_up(depth, kLineMultiple), shape_.type)};
    } else {
      shape_.layout = layout_for(*reader_, align_up(larger(depth, 1), kDepthMultiple));
    }
    const bool fits_header = static_cast<size_t>(shape_.layout.block_depth) <= INT32_MAX;
    return fits_header && measure(shape_, size_) ? Status::ok : Status::size_overflow;
  }

  // Replaces the chosen layout, for weights that another operation reads. Returns false if they would be too large.
  [[nodiscard]] bool use_layout(const PanelLayout& layout) {
    shape_.layout = layout;
    return measure(shape_, size_);
  }

  [[nodiscard]] const GemmKernel& reader() const { return *reader_; }
  [[nodiscard]] size_t bytes() const { return size_.bytes; }
  [[nodiscard]] const GemmKernels& kernels() const { return *kernels_; }

  // Whether the kernels can read weights of this shape as they are.
  [[nodiscard]] bool suits(const PackedShape& stored) const {
    if (!has_panels(shape_)) return !has_panels(stored);
    return __builtin_memcmp(&stored.layout, &shape_.layout, sizeof(PanelLayout)) == 0;
  }

  // The matrices of `weights` lie `stride` elements apart.
  __attribute__((noinline)) void write(View weights, Index stride, char* stored) const {
    write_header(shape_, stored);
    if (size_.matrix_elements == 0) return;
    const Index matrix_bytes = static_cast<Index>(size_.matrix_elements) * bytes_of(shape_.type);
    const char* first = weights.data;
    for (Index index = 0; index < static_cast<Index>(shape_.count); ++index) {
      weights.data = const_cast<char*>(first) + index * stride * bytes_of(weights.type);
      char* to = stored + kHeaderBytes + index * matrix_bytes;
      if (has_panels(shape_)) {
        write_panels(weights, to);
      } else {
        write_lines(shape_.side == Side::left ? weights : weights.transposed(), to);
      }
    }
  }

  // Makes `packed` stand for bytes that `write` wrote.
  void describe(const char* stored, state::Packed& packed) const { describe(shape_, size_, stored, packed); }

  // The same for any bytes that suit.
  void describe(const PackedShape& shape, const StoredSize& size, const char* stored, state::Packed& packed) const {
    packed.stored = stored;
    packed.stored_bytes = size.bytes;
    packed.shape = shape;
    packed.variant = variant_;
    const View lines = lines_view(shape, stored + kHeaderBytes);
    const auto batch_stride = static_cast<Index>(shape.count == 1 ? 0 : size.matrix_elements);
    packed.matrix = {static_cast<int>(shape.type),
                     lines.data,
                     shape.rows,
                     shape.cols,
                     lines.row_stride,
                     lines.col_stride,
                     batch_stride,
                     nullptr};
  }

  // Weights without panels, as the matrix that they are.
  static View lines_view(const PackedShape& shape, const char* elements) {
    const View by_rows{const_cast<char*>(elements), shape.layout.block_depth, 1, shape.type};
    return shape.side == Side::left ? by_rows : by_rows.transposed();
  }

 private:
  static constexpr Index kLineMultiple = 4;

  [[nodiscard]] const GemmKernel& kernel_for_many_rows(bool allows_half_sums) const {
    const GemmKernel* const* kernel = kernels_->best_first;
    while ((*kernel)->max_rows != kAnyRows || ((*kernel)->sums != Type::f32 && !allows_half_sums)) ++kernel;
    return **kernel;
  }

  void write_panels(const View& weights, char* to) const {
    const PanelLayout& layout = shape_.layout;
    const PanelWriter writer(*kernels_, *reader_, layout, weights.type, shape_.type);
    const auto k = static_cast<Index>(shape_.rows);
    const auto n = static_cast<Index>(shape_.cols);
    for (Index row = 0; row < k; row += layout.block_depth) {
      const Index depth = smaller(layout.block_depth, k - row);
      writer.write(weights.from(row, 0), depth, n, to);
      writer.clear_padding(depth, n, to);
      to += PanelCuts(layout, n).stored_cols() * column_bytes(layout, depth, shape_.type);
    }
  }

  void write_lines(const View& by_rows, char* to) const {
    const View stored{to, shape_.layout.block_depth, 1, shape_.type};
    const auto lines = static_cast<Index>(lines_of(shape_));
    const auto depth = static_cast<Index>(depth_of(shape_));
    copy(operand_copier(*kernels_, by_rows.type, shape_.type), by_rows, stored, lines, depth);
    const auto padding = static_cast<size_t>((stored.row_stride - depth) * bytes_of(shape_.type));
    for (Index line = 0; line < lines && padding > 0; ++line)
      __builtin_memset(stored.from(line, depth).data, 0, padding);
  }

  const GemmKernels* kernels_ = nullptr;
  const GemmKernel* reader_ = nullptr;
  Variant variant_ = Variant::automatic;
  PackedShape shape_{};
  StoredSize size_{};
};

ARMLET_END_DETAIL
