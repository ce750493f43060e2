#include "norm_api.hpp"

#include "with_type.hpp"

namespace test {
namespace {

template <class T>
armlet::Matrix<T> matrix_of(const armlet_image& view) {
  return {image_of<T>(view).data, view.channels, view.width, view.channel_stride, view.col_stride};
}

// Calls `use` with x and y as images, and as matrices.
template <class Use>
Status with_views(const NormCall& call, const Use& use) {
  return with_type(static_cast<Type>(call.x.type), [&](auto element) {
    using T = decltype(element);
    return use(image_of<const T>(call.x), image_of<T>(call.y), matrix_of<const T>(call.x), matrix_of<T>(call.y));
  });
}

}  // namespace

Status normalise(Context& context, const NormCall& call, const NormOptions& options, Share share) {
  return with_views(call, [&](auto x, auto y, auto x_rows, auto y_rows) {
    if (call.kind == NormKind::layer) return armlet::layer_norm(context, x_rows, y_rows, options, share);
    if (call.kind == NormKind::rms) return armlet::rms_norm(context, x_rows, y_rows, options, share);
    if (call.kind == NormKind::group) return armlet::group_norm(context, call.groups, x, y, options, share);
    return armlet::instance_norm(context, x, y, options, share);
  });
}

Status prepare(NormPlan& plan, const NormCall& call, const NormOptions& options) {
  return with_views(call, [&](auto x, auto y, auto x_rows, auto y_rows) {
    if (call.kind == NormKind::layer) return armlet::prepare_layer_norm(plan, x_rows, y_rows, options);
    if (call.kind == NormKind::rms) return armlet::prepare_rms_norm(plan, x_rows, y_rows, options);
    if (call.kind == NormKind::group) return armlet::prepare_group_norm(plan, call.groups, x, y, options);
    return armlet::prepare_instance_norm(plan, x, y, options);
  });
}

Status run_plan(Context& context, const NormPlan& plan, const armlet::NormData& data, Share share) {
  return armlet::run(context, plan, data, share);
}

armlet::NormInput as_input(NormKind kind, const armlet_image& view) {
  return with_type(static_cast<Type>(view.type), [&](auto element) {
    using T = decltype(element);
    const bool takes_rows = kind == NormKind::layer || kind == NormKind::rms;
    return takes_rows ? armlet::NormInput(matrix_of<T>(view)) : armlet::NormInput(image_of<T>(view));
  });
}

armlet::Values16 as_values16(Type type, const void* values) {
  return with_16_bits(type,
                      [&](auto element) { return armlet::Values16(static_cast<const decltype(element)*>(values)); });
}

Status instance_norm(Context& context, const NormShape& shape, Type type, const void* x, void* y,
                     const NormOptions& options) {
  return with_type(type, [&](auto element) {
    using T = decltype(element);
    return armlet::instance_norm(context, shape, static_cast<const T*>(x), static_cast<T*>(y), options);
  });
}

Status group_norm(Context& context, const NormShape& shape, size_t groups, Type type, const void* x, void* y,
                  const NormOptions& options) {
  return with_type(type, [&](auto element) {
    using T = decltype(element);
    return armlet::group_norm(context, shape, groups, static_cast<const T*>(x), static_cast<T*>(y), options);
  });
}

NormOptions norm_defaults() { return {}; }

}  // namespace test
