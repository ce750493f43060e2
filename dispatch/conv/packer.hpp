// Decides how this device packs a filter, and writes it. The weights are first put in their form's order, in memory
// that is freed again, and GEMM's packer takes them from there.
#pragma once

#include "../gemm/packer.hpp"
#include "../runtime/scratch.hpp"
#include "stored.hpp"
#include "winograd_weights.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

struct Weights {
  const char* data;
  Type type;
  WeightStrides strides;
};

class FilterPacker {
 public:
  __attribute__((noinline)) Status choose(GemmCatalogue catalogue, const armlet_filter_shape& given,
                                          const armlet_filter_options& options) {
    if (!is_up_to(options.order, ARMLET_OHWI)) return Status::unsupported_layout;
    if (const Status status = check_shape(given); status != Status::ok) return status;
    given_ = given;
    shape_ = Shape(given);
    type_ = catalogue.type;
    armlet_pack_options of_matrices = armlet_pack_defaults();
    of_matrices.accumulate = options.accumulate;
    of_matrices.variant = options.variant;
    const Status status = direct_.choose(catalogue, packed_shape(type_, matrices_of(shape_)), of_matrices);
    if (status != Status::ok) return status;
    if (shape_.form() == FilterForm::depthwise) {
      const Index lanes = kVectorBytes / bytes_of(sums());
      if (!direct_.use_layout({lanes, lanes, 1, shape_.taps()})) return Status::size_overflow;
    }

    // A kernel that multiplies several values of K at once is as fast as Winograd's algorithm in float.
    has_winograd_ = options.direct_only == 0 && shape_.suits_winograd() && direct_.reader().unit == 1;
    return has_winograd_ ? choose_winograd(catalogue, of_matrices) : Status::ok;
  }

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] const GemmKernels& kernels() const { return direct_.kernels(); }
  [[nodiscard]] size_t bytes() const {
    return has_winograd_ ? winograd_offset(direct_.bytes()) + winograd_.bytes() : kHeaderBytes + direct_.bytes();
  }

  // Winograd's matrices may be missing, and are ignored where this device has no use for them.
  [[nodiscard]] bool suits(const StoredFilter& stored) const {
    if (!direct_.suits(stored.direct.shape)) return false;
    return !uses_winograd(stored) || (stored.winograd.shape.type == sums() && winograd_.suits(stored.winograd.shape));
  }

  // Writes nothing unless it succeeds.
  __attribute__((noinline)) Status write(const Weights& weights, char* stored) const {
    const Index in_form_bytes = align_up(shape_.weights() * bytes_of(type_), kCacheLine);
    const Index floats = has_winograd_ ? kPoints * shape_.points().rows * shape_.points().cols + shape_.weights() : 0;
    state::Memory memory;
    const Status status =
        allocate(memory, static_cast<size_t>(in_form_bytes) + static_cast<size_t>(floats) * sizeof(float));
    if (status != Status::ok) return status;

    const Matrices matrices = matrices_of(shape_);
    const View in_form{align_to_line(memory.start()), 1, matrices.rows, type_};
    put_in_form(weights, in_form);
    write_filter_header(given_, has_winograd_, stored);
    direct_.write(in_form, matrices.rows * matrices.cols, stored + kHeaderBytes);
    if (has_winograd_) write_winograd(in_form, reinterpret_cast<float*>(in_form.data + in_form_bytes), stored);
    return Status::ok;
  }

  // Makes `filter` stand for bytes that suit.
  __attribute__((noinline)) void describe(const StoredFilter& stored, state::Filter& filter) const {
    filter.stored = stored.start;
    filter.stored_bytes = stored.bytes();
    filter.shape = given_;
    filter.sums = sums();
    describe(direct_, stored.direct, filter.direct);
    filter.winograd.memory = {};
    if (uses_winograd(stored)) describe(winograd_, stored.winograd, filter.winograd);
  }

 private:
  [[nodiscard]] Type sums() const { return direct_.reader().sums; }
  [[nodiscard]] bool uses_winograd(const StoredFilter& stored) const { return has_winograd_ && stored.winograd.start; }

  static PackedShape packed_shape(Type type, const Matrices& matrices) {
    return {type,
            Side::right,
            static_cast<size_t>(matrices.count),
            static_cast<size_t>(matrices.rows),
            static_cast<size_t>(matrices.cols),
            {}};
  }

  static void describe(const Packer& packer, const StoredMatrices& matrices, state::Packed& packed) {
    packed.memory = {const_cast<char*>(matrices.start), matrices.size.bytes, nullptr};
    packer.describe(matrices.shape, matrices.size, matrices.start, packed);
  }

  // Its weights have the type of the sums, since the transforms would amplify a rounding to 16 bits.
  Status choose_winograd(GemmCatalogue catalogue, const armlet_pack_options& options) {
    // They amplify the rounding of long sums too. Half-precision tiles keep theirs short by themselves.
    constexpr Index kLongestFloatSum = 192;
    const PackedShape points = packed_shape(sums(), shape_.points());
    if (const Status status = winograd_.choose(catalogue, points, options); status != Status::ok) return status;
    const bool sums_floats = sums() == Type::f32;
    const GemmKernel& reader = sums_floats ? *kernels().best_first[kernels().count - 1] : direct_.reader();
    PanelLayout layout = layout_for(reader, align_up(shape_.points().rows, kDepthMultiple));
    if (sums_floats) layout.block_depth = even_size(layout.block_depth, kLongestFloatSum, kDepthMultiple);
    return winograd_.use_layout(layout) ? Status::ok : Status::size_overflow;
  }

  // `to` is column-major, so the inputs of a tap are contiguous in it.
  void put_in_form(const Weights& weights, const View& to) const {
    const Copy copier = operand_copier(kernels(), weights.type, type_);
    const WeightStrides& given = weights.strides;
    const WeightStrides wanted = strides_in_form(shape_, to.row_stride, to.col_stride);
    for (Index group = 0; group < shape_.groups; ++group) {
      for (Index y = 0; y < shape_.down.count; ++y) {
        for (Index x = 0; x < shape_.across.count; ++x) {
          const Index from = group * given.group + y * given.down + x * given.across;
          const Index into = group * wanted.group + y * wanted.down + x * wanted.across;
          copier({weights.data + from * bytes_of(weights.type), given.output, given.input,
                  to.data + into * bytes_of(type_), wanted.output, 1, shape_.outputs, shape_.inputs});
        }
      }
    }
  }

  void write_winograd(const View& in_form, float* points, char* stored) const {
    const Index depth = shape_.points().rows;
    const Index matrix = depth * shape_.points().cols;
    float* weights = points + kPoints * matrix;
    operand_copier(kernels(), type_, Type::f32)({in_form.data, 0, 1, weights, 0, 1, 1, shape_.weights()});
    evaluate_kernels(shape_, weights, strides_in_form(shape_, in_form.row_stride, in_form.col_stride), points);
    const size_t direct_end = kHeaderBytes + direct_.bytes();
    const size_t start = winograd_offset(direct_.bytes());
    __builtin_memset(stored + direct_end, 0, start - direct_end);
    winograd_.write({reinterpret_cast<char*>(points), 1, depth, Type::f32}, matrix, stored + start);
  }

  armlet_filter_shape given_{};
  Shape shape_{};
  Type type_ = Type::f32;
  bool has_winograd_ = false;
  Packer direct_;
  Packer winograd_;
};

}  // namespace conv
ARMLET_END_DETAIL
