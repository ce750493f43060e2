// Runs armlet on DLPack tensors, in place: armlet::dlpack::gemm(context, a, b, c).
// Template arguments, as in gemm<float>(...), limit the element types that a call takes and so the code that it needs.
#pragma once

#include <dlpack/dlpack.h>

#include <cstdint>

#include "armlet.hpp"

ARMLET_BEGIN_DETAIL

template <class T>
bool holds(const DLTensor& tensor) {
  const DLDataTypeCode code = type_of<T> == Type::bf16 ? kDLBfloat : kDLFloat;
  return tensor.dtype.code == code && tensor.dtype.bits == 8 * sizeof(T) && tensor.dtype.lanes == 1;
}

// A tensor whose device, type, sizes and alignment have been checked.
template <class T>
class Tensor {
 public:
  Status open(const DLTensor& tensor, int max_rank) {
    const auto device = tensor.device.device_type;
    if (device != kDLCPU && device != kDLCUDAHost && device != kDLROCMHost) return Status::unsupported_device;
    if (!holds<T>(tensor)) return Status::unsupported_type;
    if (tensor.ndim < 2 || tensor.ndim > max_rank) return Status::unsupported_layout;
    if (!tensor.shape) return Status::null_data;
    ptrdiff_t elements = 1, narrowed = 0;
    for (int axis = 0; axis < tensor.ndim; ++axis) {
      if (tensor.shape[axis] < 0) return Status::unsupported_layout;
      if (__builtin_mul_overflow(elements, tensor.shape[axis] ? tensor.shape[axis] : 1, &elements) ||
          (tensor.strides && __builtin_add_overflow(tensor.strides[axis], 0, &narrowed)))
        return Status::size_overflow;
    }
    uintptr_t address = 0;
    if (__builtin_add_overflow(reinterpret_cast<uintptr_t>(tensor.data), tensor.byte_offset, &address))
      return Status::size_overflow;
    if (address % alignof(T) != 0) return Status::unsupported_layout;
    tensor_ = &tensor;
    return Status::ok;
  }

  [[nodiscard]] T* data() const {
    return tensor_->data ? static_cast<T*>(static_cast<void*>(static_cast<char*>(tensor_->data) + tensor_->byte_offset))
                         : nullptr;
  }
  [[nodiscard]] int rank() const { return tensor_->ndim; }
  [[nodiscard]] size_t size(int axis) const { return static_cast<size_t>(tensor_->shape[axis]); }
  [[nodiscard]] size_t elements_from(int axis) const {
    size_t elements = 1;
    while (axis < rank()) elements *= size(axis++);
    return elements;
  }
  [[nodiscard]] ptrdiff_t stride(int axis) const {
    return tensor_->strides ? static_cast<ptrdiff_t>(tensor_->strides[axis])
                            : static_cast<ptrdiff_t>(elements_from(axis + 1));
  }

  // As an operand of gemm: a matrix, or a batch of them along the first axis.
  [[nodiscard]] Matrix<T> matrix() const {
    const int rows = rank() - 2, cols = rank() - 1;
    return {data(), size(rows), size(cols), stride(rows), stride(cols)};
  }
  [[nodiscard]] size_t batch() const { return rank() == 3 ? size(0) : 1; }
  [[nodiscard]] ptrdiff_t batch_stride() const { return batch() > 1 ? stride(0) : 0; }

  // As an operand of a norm, with the axes batch, channel, then space. An axis of one element may have any stride.
  [[nodiscard]] bool has_layout(Layout layout) const {
    if (elements_from(0) == 0) return true;
    for (int axis = 0; axis < rank(); ++axis) {
      size_t dense = elements_from(axis + 1);
      if (layout == Layout::nhwc && axis > 0) dense = axis == 1 ? 1 : dense * size(1);
      if (size(axis) > 1 && stride(axis) != static_cast<ptrdiff_t>(dense)) return false;
    }
    return true;
  }

 private:
  const DLTensor* tensor_ = nullptr;
};

// Returns use(Tensor<T>) for the T among Types that the tensor holds. No Types means all three.
template <class... Types, class Use>
Status with_tensor(const DLTensor& tensor, int max_rank, const Use& use) {
  if constexpr (sizeof...(Types) == 0) {
    return with_tensor<float, Half, BFloat16>(tensor, max_rank, use);
  } else {
    Status status = Status::unsupported_type;
    const auto settles = [&](auto typed) {
      status = typed.open(tensor, max_rank);
      const bool has_type = status != Status::unsupported_type;
      if (status == Status::ok) status = use(typed);
      return has_type;
    };
    static_cast<void>((settles(Tensor<Types>{}) || ...));
    return status;
  }
}

// Returns use(operand, batch, batch stride), where the operand is a Matrix or a Packed.
template <class... Types, class Use>
Status with_operand(const DLTensor& tensor, const Use& use) {
  return with_tensor<Types...>(tensor, 3, [&](auto t) { return use(t.matrix(), t.batch(), t.batch_stride()); });
}
template <class... Types, class T, class Use>
Status with_operand(const Packed<T>& packed, const Use& use) {
  return use(packed, size_t{1}, ptrdiff_t{0});
}

template <class T>
Status tensor_norm(Context& context, const Tensor<T>& x, const size_t* groups, const DLTensor& output,
                   const NormOptions& options) {
  Tensor<T> y;
  if (const Status status = y.open(output, INT32_MAX); status != Status::ok) return status;
  if (x.rank() != y.rank()) return Status::output_shape_differs;
  for (int axis = 0; axis < x.rank(); ++axis)
    if (x.size(axis) != y.size(axis)) return Status::output_shape_differs;
  const Layout layout = x.has_layout(Layout::nchw) ? Layout::nchw : Layout::nhwc;
  if (!x.has_layout(layout) || !y.has_layout(layout)) return Status::unsupported_layout;
  const NormShape shape{layout, x.size(0), x.size(1), x.elements_from(2)};
  return group_norm(context, shape, groups ? *groups : instance_groups(shape), x.data(), y.data(), options);
}

ARMLET_END_DETAIL
ARMLET_BEGIN_CODE
namespace dlpack {

// Views a tensor of rank 2 as a Matrix, as for pack_left and pack_right.
template <class T>
Status view(const DLTensor& tensor, Matrix<T>& matrix) {
  return detail::with_tensor<T>(tensor, 2, [&](auto typed) { return matrix = typed.matrix(), Status::ok; });
}

// a and b are each a DLTensor or a Packed. A tensor of rank 3 is a batch; an input with one matrix serves all of c's.
template <class... Types, class A, class B>
Status gemm(Context& context, const A& a, const B& b, const DLTensor& c, const GemmOptions& options = {}) {
  return detail::with_operand<Types...>(a, [&](const auto& left, size_t a_count, ptrdiff_t a_stride) {
    return detail::with_operand<Types...>(b, [&](const auto& right, size_t b_count, ptrdiff_t b_stride) {
      return detail::with_operand<Types...>(c, [&](const auto& out, size_t count, ptrdiff_t c_stride) {
        if ((a_count != 1 && a_count != count) || (b_count != 1 && b_count != count))
          return Status::output_shape_differs;
        if constexpr (detail::can_multiply(detail::kElementType<std::decay_t<decltype(left)>>,
                                           detail::kElementType<std::decay_t<decltype(right)>>,
                                           detail::kElementType<std::decay_t<decltype(out)>>)) {
          return gemm_batched(context, {count, a_stride, b_stride, c_stride}, left, right, out, options);
        } else {
          return Status::unsupported_type;
        }
      });
    });
  });
}

// The axes are batch, channel, then any number for space. x and y are both contiguous, or both channels-last.
template <class... Types>
Status group_norm(Context& context, size_t groups, const DLTensor& x, const DLTensor& y,
                  const NormOptions& options = {}) {
  return detail::with_tensor<Types...>(
      x, INT32_MAX, [&](auto input) { return detail::tensor_norm(context, input, &groups, y, options); });
}

template <class... Types>
Status instance_norm(Context& context, const DLTensor& x, const DLTensor& y, const NormOptions& options = {}) {
  return detail::with_tensor<Types...>(
      x, INT32_MAX, [&](auto input) { return detail::tensor_norm(context, input, nullptr, y, options); });
}

}  // namespace dlpack
ARMLET_END_CODE
