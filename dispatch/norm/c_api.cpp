// The C functions for images, the norms and their plans.
#include "../runtime/c_api.hpp"

#include "../../include/armlet/norm_options.hpp"
#include "entry.hpp"

namespace {

namespace detail = armlet::detail;
namespace entry = armlet::detail::entry;
using armlet::NormPlan;

// Calls `call` with a value of x's type, and with the options in full. `handle` is the context or the plan.
template <class View, class Call>
armlet_status with_norm(const void* handle, const View* x, const View* y, const armlet_norm_options* given, Call call) {
  if (!handle || !x || !y) return ARMLET_NULL_DATA;
  armlet_norm_options options = armlet_norm_defaults();
  if (!detail::read_options(given, options)) return ARMLET_INVALID_OPTIONS_SIZE;
  return detail::with_type(static_cast<armlet::Type>(x->type), [&](auto element) { return call(element, &options); });
}

const NormPlan& plan_of(const armlet_norm_plan* plan) { return *reinterpret_cast<const NormPlan*>(plan); }

}  // namespace

armlet_image armlet_dense_image(int type, const void* data, int layout, size_t batch, size_t channels, size_t height,
                                size_t width) {
  const auto known = static_cast<armlet::Layout>(layout);
  armlet_image view = untyped(armlet::image<float>(nullptr, known, batch, channels, height, width));
  view.type = type;
  view.data = data;
  return view;
}

armlet_status armlet_instance_norm(armlet_context* context, const armlet_norm_shape* shape, int type, const void* x,
                                   void* y, const armlet_norm_options* options) {
  if (!shape) return ARMLET_NULL_DATA;
  return armlet_group_norm(context, shape, detail::instance_groups(shape->channels), type, x, y, options);
}

armlet_status armlet_group_norm(armlet_context* context, const armlet_norm_shape* shape, size_t groups, int type,
                                const void* x, void* y, const armlet_norm_options* options) {
  if (!shape) return ARMLET_NULL_DATA;
  const armlet_image input =
      armlet_dense_image(type, x, shape->layout, shape->batch, shape->channels, 1, shape->spatial);
  armlet_image output = input;
  output.data = y;
  return armlet_group_norm_image(context, groups, &input, &output, options, {0, 1});
}

armlet_status armlet_group_norm_image(armlet_context* context, size_t groups, const armlet_image* x,
                                      const armlet_image* y, const armlet_norm_options* options, armlet_share share) {
  return with_norm(context, x, y, options, [&](auto element, const armlet_norm_options* full) {
    return entry::group_norm_image<decltype(element)>(context, groups, x, y, full, share);
  });
}

armlet_status armlet_layer_norm(armlet_context* context, const armlet_matrix* x, const armlet_matrix* y,
                                const armlet_norm_options* options, armlet_share share) {
  return with_norm(context, x, y, options, [&](auto element, const armlet_norm_options* full) {
    return entry::layer_norm<decltype(element)>(context, x, y, full, share);
  });
}

armlet_status armlet_rms_norm(armlet_context* context, const armlet_matrix* x, const armlet_matrix* y,
                              const armlet_norm_options* options, armlet_share share) {
  return with_norm(context, x, y, options, [&](auto element, const armlet_norm_options* full) {
    return entry::rms_norm<decltype(element)>(context, x, y, full, share);
  });
}

armlet_norm_plan* armlet_norm_plan_create() { return detail::create<NormPlan, armlet_norm_plan>(); }
void armlet_norm_plan_destroy(armlet_norm_plan* plan) { detail::destroy<NormPlan>(plan); }
const char* armlet_norm_plan_kernel(const armlet_norm_plan* plan) { return plan ? plan_of(plan).kernel() : ""; }

size_t armlet_norm_plan_scratch_size(const armlet_norm_plan* plan, size_t threads) {
  return plan ? plan_of(plan).scratch_size(threads) : 0;
}

armlet_status armlet_group_norm_prepare(armlet_norm_plan* plan, size_t groups, const armlet_image* x,
                                        const armlet_image* y, const armlet_norm_options* options) {
  return with_norm(plan, x, y, options, [&](auto element, const armlet_norm_options* full) {
    return entry::group_norm_prepare<decltype(element)>(plan, groups, x, y, full);
  });
}

armlet_status armlet_layer_norm_prepare(armlet_norm_plan* plan, const armlet_matrix* x, const armlet_matrix* y,
                                        const armlet_norm_options* options) {
  return with_norm(plan, x, y, options, [&](auto element, const armlet_norm_options* full) {
    return entry::layer_norm_prepare<decltype(element)>(plan, x, y, full);
  });
}

armlet_status armlet_rms_norm_prepare(armlet_norm_plan* plan, const armlet_matrix* x, const armlet_matrix* y,
                                      const armlet_norm_options* options) {
  return with_norm(plan, x, y, options, [&](auto element, const armlet_norm_options* full) {
    return entry::rms_norm_prepare<decltype(element)>(plan, x, y, full);
  });
}

armlet_status armlet_norm_run(armlet_context* context, const armlet_norm_plan* plan, const armlet_norm_data* data,
                              armlet_share share) {
  if (!context || !plan || !data) return ARMLET_NULL_DATA;
  return static_cast<armlet_status>(entry::norm_run(context, plan, data, share));
}
