// Runs armlet on DLPack tensors, in place: armlet::dlpack::gemm(context, a, b, c).
// A tensor is a DLTensor or, from DLPack 1.0 on, a DLManagedTensorVersioned, whose version and flags are checked too.
// Template arguments, as in gemm<float>(...), limit the element types that a call takes and so the code that it needs.
#pragma once

#include <dlpack/dlpack.h>

#include <cstdint>

#include "armlet.hpp"

// <X11/Xlib.h> defines Status as a macro.
#pragma push_macro("Status")
#undef Status

ARMLET_BEGIN_DETAIL

template <class T>
bool holds(const DLTensor& tensor) {
  const DLDataTypeCode code = type_of<T> == Type::bf16 ? kDLBfloat : kDLFloat;
  return tensor.dtype.code == code && tensor.dtype.bits == 8 * sizeof(T) && tensor.dtype.lanes == 1;
}

enum class Access { read, write };

// A tensor whose device, type, sizes and alignment have been checked.
template <class T>
class Tensor {
 public:
  // A DLTensor has no flags, so it allows any access.
  Status open(const DLTensor& tensor, Access /*access*/, int max_rank) {
    const auto device = tensor.device.device_type;
    if (device != kDLCPU && device != kDLCUDAHost && device != kDLROCMHost) return Status::unsupported_device;
    if (!holds<T>(tensor)) return Status::unsupported_type;
    if (tensor.ndim < 2 || tensor.ndim > max_rank) return Status::unsupported_layout;
    if (!tensor.shape) return Status::null_data;
    ptrdiff_t elements = 1;
    ptrdiff_t narrowed = 0;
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
    tensor_ = tensor;
    return Status::ok;
  }

#ifdef DLPACK_MAJOR_VERSION
  Status open(const DLManagedTensorVersioned& managed, Access access, int max_rank) {
    // Another major version lays the struct out differently, so nothing after the version may be read.
    if (managed.version.major != DLPACK_MAJOR_VERSION) return Status::unsupported_layout;
    const bool read_only = (managed.flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0;
    if (read_only && access == Access::write) return Status::read_only_output;
    return open(managed.dl_tensor, access, max_rank);
  }
#endif

  [[nodiscard]] T* data() const {
    return tensor_.data ? static_cast<T*>(static_cast<void*>(static_cast<char*>(tensor_.data) + tensor_.byte_offset))
                        : nullptr;
  }
  [[nodiscard]] int rank() const { return tensor_.ndim; }
  [[nodiscard]] size_t size(int axis) const { return static_cast<size_t>(tensor_.shape[axis]); }
  [[nodiscard]] size_t elements_from(int axis) const {
    size_t elements = 1;
    while (axis < rank()) elements *= size(axis++);
    return elements;
  }
  [[nodiscard]] ptrdiff_t stride(int axis) const {
    return tensor_.strides ? static_cast<ptrdiff_t>(tensor_.strides[axis])
                           : static_cast<ptrdiff_t>(elements_from(axis + 1));
  }

  // As an operand of gemm: a matrix, or a batch of them along the first axis.
  [[nodiscard]] Matrix<T> matrix() const {
    const int rows = rank() - 2;
    const int cols = rank() - 1;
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
  DLTensor tensor_{};
};

// Returns use(Tensor<T>) for the T among Types that the tensor holds. No Types means all three.
template <class... Types, class Source, class Use>
Status with_tensor(const Source& tensor, Access access, int max_rank, const Use& use) {
  if constexpr (sizeof...(Types) == 0) {
    return with_tensor<float, Half, BFloat16>(tensor, access, max_rank, use);
  } else {
    Status status = Status::unsupported_type;
    const auto settles = [&](auto typed) {
      status = typed.open(tensor, access, max_rank);
      const bool has_type = status != Status::unsupported_type;
      if (status == Status::ok) status = use(typed);
      return has_type;
    };
    static_cast<void>((settles(Tensor<Types>{}) || ...));
    return status;
  }
}

// Returns use(operand, batch, batch stride), where the operand is a Matrix or a Packed.
template <class... Types, class Source, class Use>
Status with_operand(const Source& tensor, Access access, const Use& use) {
  return with_tensor<Types...>(tensor, access, 3, [&](auto t) { return use(t.matrix(), t.batch(), t.batch_stride()); });
}
template <class... Types, class T, class Use>
Status with_operand(const Packed<T>& packed, Access /*access*/, const Use& use) {
  return use(packed, size_t{1}, ptrdiff_t{0});
}

template <class T, class Y>
Status tensor_norm(Context& context, const Tensor<T>& x, const size_t* groups, const Y& output,
                   const NormOptions& options) {
  Tensor<T> y;
  if (const Status status = y.open(output, Access::write, INT32_MAX); status != Status::ok) return status;
  if (x.rank() != y.rank()) return Status::output_shape_differs;
  for (int axis = 0; axis < x.rank(); ++axis)
    if (x.size(axis) != y.size(axis)) return Status::output_shape_differs;
  const Layout layout = x.has_layout(Layout::nchw) ? Layout::nchw : Layout::nhwc;
  if (!x.has_layout(layout) || !y.has_layout(layout)) return Status::unsupported_layout;
  const NormShape shape{layout, x.size(0), x.size(1), x.elements_from(2)};
  return group_norm(context, shape, groups ? *groups : instance_groups(shape.channels), x.data(), y.data(), options);
}

// Returns use(x, y), as matrices.
template <class... Types, class X, class Y, class Use>
Status with_rows(const X& x, const Y& output, const Use& use) {
  return with_tensor<Types...>(x, Access::read, 2, [&](auto input) {
    decltype(input) y;
    const Status status = y.open(output, Access::write, 2);
    return status == Status::ok ? use(input.matrix(), y.matrix()) : status;
  });
}

ARMLET_END_DETAIL
ARMLET_BEGIN_CODE
namespace dlpack {

// Views a tensor of rank 2 as a Matrix, as for pack_left and pack_right. A read-only tensor needs a const T.
template <class T, class Source = DLTensor>
Status view(const Source& tensor, Matrix<T>& matrix) {
  constexpr auto kAccess = std::is_const_v<T> ? detail::Access::read : detail::Access::write;
  return detail::with_tensor<T>(tensor, kAccess, 2, [&](auto typed) {
    matrix = typed.matrix();
    return Status::ok;
  });
}

// a and b are each a tensor or a Packed. A tensor of rank 3 is a batch; an input with one matrix serves all of c's.
template <class... Types, class A, class B, class C = DLTensor>
Status gemm(Context& context, const A& a, const B& b, const C& c, const GemmOptions& options = {}) {
  using detail::Access;
  return detail::with_operand<Types...>(a, Access::read, [&](const auto& left, size_t a_count, ptrdiff_t a_stride) {
    return detail::with_operand<Types...>(b, Access::read, [&](const auto& right, size_t b_count, ptrdiff_t b_stride) {
      return detail::with_operand<Types...>(c, Access::write, [&](const auto& out, size_t count, ptrdiff_t c_stride) {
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
template <class... Types, class X = DLTensor, class Y = DLTensor>
Status group_norm(Context& context, size_t groups, const X& x, const Y& y, const NormOptions& options = {}) {
  return detail::with_tensor<Types...>(x, detail::Access::read, INT32_MAX, [&](auto input) {
    return detail::tensor_norm(context, input, &groups, y, options);
  });
}

template <class... Types, class X = DLTensor, class Y = DLTensor>
Status instance_norm(Context& context, const X& x, const Y& y, const NormOptions& options = {}) {
  return detail::with_tensor<Types...>(x, detail::Access::read, INT32_MAX, [&](auto input) {
    return detail::tensor_norm(context, input, nullptr, y, options);
  });
}

// x and y have rank 2, and any stride between their rows.
template <class... Types, class X = DLTensor, class Y = DLTensor>
Status layer_norm(Context& context, const X& x, const Y& y, const NormOptions& options = {}) {
  return detail::with_rows<Types...>(x, y, [&](auto... rows) { return armlet::layer_norm(context, rows..., options); });
}

template <class... Types, class X = DLTensor, class Y = DLTensor>
Status rms_norm(Context& context, const X& x, const Y& y, const NormOptions& options = {}) {
  return detail::with_rows<Types...>(x, y, [&](auto... rows) { return armlet::rms_norm(context, rows..., options); });
}

}  // namespace dlpack
ARMLET_END_CODE

#pragma pop_macro("Status")
