// The norms, with the epilogue that norm_options.hpp describes. Each cuts x into groups of elements, and normalises:
//
//   instance_norm   each channel of an image           (x - mean) / sqrt(variance + epsilon)
//   group_norm      each run of consecutive channels   the same
//   layer_norm      each row of a matrix               the same
//   rms_norm        each row of a matrix               x / sqrt(mean(x * x) + epsilon)
//
// y has the type and the size of x, and may be x. Each norm has a one-call form, and a `prepare_` form whose plan `run`
// carries out. Both ways continue in dispatch/norm/entry.hpp.
#pragma once

#include "entry.hpp"
#include "norm_options.hpp"
#include "norm_plan.hpp"
#include "status.hpp"
#include "type_rules.hpp"

#if !ARMLET_BIT(ARMLET_COMPILED)
#include "../../dispatch/norm/entry.hpp"
#endif

ARMLET_BEGIN_DETAIL

// Calls `entry` with x, y and the options as the C ABI holds them.
template <template <class> class View, class X, class T, class Entry>
ARMLET_FORCE_INLINE Status call_norm(const View<X>& x, const View<T>& y, const NormOptions& options, Entry entry) {
  static_assert(!std::is_const_v<T>, "the output of a norm cannot be const");
  static_assert(type_of<X> == type_of<T>, "x and y of a norm have one type");
  if (!options.gamma16.suits(type_of<T>) || !options.beta16.suits(type_of<T>)) return Status::unsupported_type;
  const auto input = untyped(x);
  const auto output = untyped(y);
  const armlet_norm_options untyped_options = untyped(options);
  return static_cast<Status>(entry(&input, &output, &untyped_options));
}

ARMLET_END_DETAIL
ARMLET_BEGIN_CODE

template <class X, class T>
Status group_norm(Context& context, size_t groups, const Image<X>& x, const Image<T>& y,
                  const NormOptions& options = {}, Share share = {}) {
  return detail::call_norm(x, y, options, [&](auto... views) {
    return ARMLET_TYPED_ENTRY(group_norm_image, T)(context.handle(), groups, views..., {share.index, share.count});
  });
}

template <class X, class T>
Status instance_norm(Context& context, const Image<X>& x, const Image<T>& y, const NormOptions& options = {},
                     Share share = {}) {
  return group_norm(context, detail::instance_groups(x.channels), x, y, options, share);
}

template <class T>
Status group_norm(Context& context, const NormShape& shape, size_t groups, const T* x, T* y,
                  const NormOptions& options = {}, Share share = {}) {
  return group_norm(context, groups, image(x, shape.layout, shape.batch, shape.channels, 1, shape.spatial),
                    image(y, shape.layout, shape.batch, shape.channels, 1, shape.spatial), options, share);
}

template <class T>
Status instance_norm(Context& context, const NormShape& shape, const T* x, T* y, const NormOptions& options = {},
                     Share share = {}) {
  return group_norm(context, shape, detail::instance_groups(shape.channels), x, y, options, share);
}

// The elements of a row are neighbours in memory.
template <class X, class T>
Status layer_norm(Context& context, const Matrix<X>& x, const Matrix<T>& y, const NormOptions& options = {},
                  Share share = {}) {
  return detail::call_norm(x, y, options, [&](auto... views) {
    return ARMLET_TYPED_ENTRY(layer_norm, T)(context.handle(), views..., {share.index, share.count});
  });
}

template <class X, class T>
Status rms_norm(Context& context, const Matrix<X>& x, const Matrix<T>& y, const NormOptions& options = {},
                Share share = {}) {
  return detail::call_norm(x, y, options, [&](auto... views) {
    return ARMLET_TYPED_ENTRY(rms_norm, T)(context.handle(), views..., {share.index, share.count});
  });
}

// For a plan only the types, sizes and strides of the views count, so their data may be null.
template <class X, class T>
Status prepare_group_norm(NormPlan& plan, size_t groups, const Image<X>& x, const Image<T>& y,
                          const NormOptions& options = {}) {
  return detail::call_norm(x, y, options, [&](auto... views) {
    return ARMLET_TYPED_ENTRY(group_norm_prepare, T)(plan.handle(), groups, views...);
  });
}

template <class X, class T>
Status prepare_instance_norm(NormPlan& plan, const Image<X>& x, const Image<T>& y, const NormOptions& options = {}) {
  return prepare_group_norm(plan, detail::instance_groups(x.channels), x, y, options);
}

template <class X, class T>
Status prepare_layer_norm(NormPlan& plan, const Matrix<X>& x, const Matrix<T>& y, const NormOptions& options = {}) {
  return detail::call_norm(
      x, y, options, [&](auto... views) { return ARMLET_TYPED_ENTRY(layer_norm_prepare, T)(plan.handle(), views...); });
}

template <class X, class T>
Status prepare_rms_norm(NormPlan& plan, const Matrix<X>& x, const Matrix<T>& y, const NormOptions& options = {}) {
  return detail::call_norm(
      x, y, options, [&](auto... views) { return ARMLET_TYPED_ENTRY(rms_norm_prepare, T)(plan.handle(), views...); });
}

inline Status run(Context& context, const NormPlan& plan, const NormData& data, Share share = {}) {
  const armlet_norm_data pointers{data.x, data.y, data.residual, data.skip, data.sum};
  return static_cast<Status>(
      ARMLET_ENTRY(norm_run)(context.handle(), plan.handle(), &pointers, {share.index, share.count}));
}

inline Status run(Context& context, const NormPlan& plan, const void* x, void* y, Share share = {}) {
  return run(context, plan, NormData{x, y}, share);
}

ARMLET_END_CODE
