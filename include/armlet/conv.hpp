// Two-dimensional convolution, as ONNX's Conv defines it. docs/convolution.md is the manual.
//
// The weights are packed once into a Filter. A call then takes images of any size and layout, and the planner picks the
// algorithm. armlet.hpp does not include this header, so a program without convolution does not compile it.
#pragma once

#include "armlet.hpp"

// <X11/Xlib.h> defines Status as a macro.
#pragma push_macro("Status")
#undef Status

#include "conv_options.hpp"
#include "filter.hpp"

#if !ARMLET_BIT(ARMLET_COMPILED)
#include "../../dispatch/conv/entry.hpp"
#include "../../dispatch/conv/pack_entry.hpp"
#endif

ARMLET_BEGIN_DETAIL

// Calls an entry point with the arguments of a convolution as the C ABI holds them.
template <class X, class T, class Entry>
Status with_untyped(const Image<X>& x, const Image<T>& y, const ConvOptions& options, Entry entry) {
  static_assert(std::is_same_v<std::remove_const_t<X>, T>, "x, the filter and y have one element type");
  if (!options.bias16.suits(type_of<T>)) return Status::unsupported_type;
  const armlet_image input = untyped(x);
  const armlet_image output = untyped(y);
  const armlet_conv_options chosen = untyped(options);
  return static_cast<Status>(entry(&input, &output, &chosen));
}

ARMLET_END_DETAIL
ARMLET_BEGIN_CODE

// Packs dense weights into armlet's memory. Float weights are narrowed for a Filter of a 16-bit type.
template <class Given, class T>
Status pack_filter(const FilterShape& shape, const Given* weights, Filter<T>& filter,
                   const FilterOptions& options = {}) {
  const armlet_filter_shape sizes = untyped(shape);
  const armlet_filter_options chosen = untyped(options);
  return static_cast<Status>(ARMLET_TYPED_ENTRY(pack_filter, T)(detail::StoredType<T, Given>::kValue, &sizes,
                                                                static_cast<int>(type_of<Given>), weights,
                                                                filter.handle(), &chosen));
}

// The bytes that pack_filter_into<T> needs, or 0 if it would refuse.
template <class T>
size_t packed_filter_size(const FilterShape& shape, const FilterOptions& options = {}) {
  const armlet_filter_shape sizes = untyped(shape);
  const armlet_filter_options chosen = untyped(options);
  size_t bytes = 0;
  static_cast<void>(ARMLET_TYPED_ENTRY(packed_filter_size, T)(static_cast<int>(type_of<T>), &sizes, &bytes, &chosen));
  return bytes;
}

// Packs into the caller's memory. pack_filter_into<Half> and pack_filter_into<BFloat16> narrow float weights.
template <class Named = void, class Given>
Status pack_filter_into(void* memory, size_t bytes, const FilterShape& shape, const Given* weights,
                        const FilterOptions& options = {}) {
  using Stored = detail::StoredType<Named, Given>;
  const armlet_filter_shape sizes = untyped(shape);
  const armlet_filter_options chosen = untyped(options);
  return static_cast<Status>(ARMLET_TYPED_ENTRY(pack_filter_into, typename Stored::T)(
      Stored::kValue, memory, bytes, &sizes, static_cast<int>(type_of<Given>), weights, &chosen));
}

// Makes `filter` stand for bytes that stay the caller's, and may be read-only. It reads only their headers.
template <class T>
Status open_filter(const void* memory, size_t bytes, Filter<T>& filter, const FilterOptions& options = {}) {
  const armlet_filter_options chosen = untyped(options);
  return static_cast<Status>(
      ARMLET_TYPED_ENTRY(open_filter, T)(static_cast<int>(type_of<T>), memory, bytes, filter.handle(), &chosen));
}

// Gives the filter that pack_filter would make here of the weights in these bytes, whichever device packed them.
template <class T>
Status repack_filter(const void* memory, size_t bytes, Filter<T>& filter, const FilterOptions& options = {}) {
  const armlet_filter_options chosen = untyped(options);
  return static_cast<Status>(
      ARMLET_TYPED_ENTRY(repack_filter, T)(static_cast<int>(type_of<T>), memory, bytes, filter.handle(), &chosen));
}

template <class X, class T>
Status conv2d(Context& context, const Image<X>& x, const Filter<T>& filter, const Image<T>& y,
              const ConvOptions& options = {}, Share share = {}) {
  return detail::with_untyped(x, y, options, [&](auto* input, auto* output, auto* chosen) {
    return ARMLET_TYPED_ENTRY(conv2d, T)(context.handle(), input, filter.handle(), output, chosen,
                                         {share.index, share.count});
  });
}

// The images' data may be null. The filter's bytes and the bias must outlive the plan.
template <class X, class T>
Status prepare(ConvPlan& plan, const Image<X>& x, const Filter<T>& filter, const Image<T>& y,
               const ConvOptions& options = {}) {
  return detail::with_untyped(x, y, options, [&](auto* input, auto* output, auto* chosen) {
    return ARMLET_TYPED_ENTRY(conv_prepare, T)(plan.handle(), input, filter.handle(), output, chosen);
  });
}

inline Status run(Context& context, const ConvPlan& plan, const ConvData& data, Share share = {}) {
  const armlet_conv_data pointers{data.x, data.y, data.residual};
  return static_cast<Status>(
      ARMLET_ENTRY(conv_run)(context.handle(), plan.handle(), &pointers, {share.index, share.count}));
}

inline Status run(Context& context, const ConvPlan& plan, const void* x, void* y, Share share = {}) {
  return run(context, plan, {x, y}, share);
}

ARMLET_END_CODE

#pragma pop_macro("Status")
