// The C functions for filters, convolution and its plans.
#include "../runtime/c_api.hpp"

#include "entry.hpp"
#include "pack_entry.hpp"

namespace {

namespace detail = armlet::detail;
namespace entry = armlet::detail::entry;
using armlet::ConvPlan;
using armlet::Type;

// Calls `call` with a value of the filter's type, and with the options in full.
template <class Call>
armlet_status with_filter_options(int type, const armlet_filter_options* given, Call call) {
  armlet_filter_options options = armlet_filter_defaults();
  if (!detail::read_options(given, options)) return ARMLET_INVALID_OPTIONS_SIZE;
  return detail::with_type(static_cast<Type>(type), [&](auto element) { return call(element, &options); });
}

template <class Call>
armlet_status with_layer(const armlet_image* x, const armlet_filter* handle, const armlet_image* y,
                         const armlet_conv_options* given, Call call) {
  if (!x || !handle || !y) return ARMLET_NULL_DATA;
  armlet_conv_options options = armlet_conv_defaults();
  if (!detail::read_options(given, options)) return ARMLET_INVALID_OPTIONS_SIZE;
  const Type type = detail::conv::state_of(handle).direct.shape.type;
  return detail::with_type(type, [&](auto element) { return call(element, &options); });
}

bool can_pack(int weights_type, int type) {
  return detail::can_pack(static_cast<Type>(weights_type), static_cast<Type>(type));
}

bool is_filled(const armlet_filter* filter) { return filter && !detail::conv::state_of(filter).empty(); }

const ConvPlan& plan_of(const armlet_conv_plan* plan) { return *reinterpret_cast<const ConvPlan*>(plan); }

}  // namespace

armlet_filter* armlet_filter_create() { return detail::create<armlet::state::Filter, armlet_filter>(); }
void armlet_filter_destroy(armlet_filter* filter) { detail::destroy<armlet::state::Filter>(filter); }

armlet_status armlet_pack_filter(int type, const armlet_filter_shape* shape, int weights_type, const void* weights,
                                 armlet_filter* filter, const armlet_filter_options* options) {
  if (!shape || !filter) return ARMLET_NULL_DATA;
  if (!can_pack(weights_type, type)) return ARMLET_UNSUPPORTED_TYPE;
  return with_filter_options(type, options, [&](auto element, const armlet_filter_options* full) {
    return entry::pack_filter<decltype(element)>(type, shape, weights_type, weights, filter, full);
  });
}

armlet_status armlet_packed_filter_size(int type, const armlet_filter_shape* shape, size_t* bytes,
                                        const armlet_filter_options* options) {
  if (!shape || !bytes) return ARMLET_NULL_DATA;
  return with_filter_options(type, options, [&](auto element, const armlet_filter_options* full) {
    return entry::packed_filter_size<decltype(element)>(type, shape, bytes, full);
  });
}

armlet_status armlet_pack_filter_into(int type, void* memory, size_t bytes, const armlet_filter_shape* shape,
                                      int weights_type, const void* weights, const armlet_filter_options* options) {
  if (!shape) return ARMLET_NULL_DATA;
  if (!can_pack(weights_type, type)) return ARMLET_UNSUPPORTED_TYPE;
  return with_filter_options(type, options, [&](auto element, const armlet_filter_options* full) {
    return entry::pack_filter_into<decltype(element)>(type, memory, bytes, shape, weights_type, weights, full);
  });
}

armlet_status armlet_open_filter(int type, const void* memory, size_t bytes, armlet_filter* filter,
                                 const armlet_filter_options* options) {
  if (!filter) return ARMLET_NULL_DATA;
  return with_filter_options(type, options, [&](auto element, const armlet_filter_options* full) {
    return entry::open_filter<decltype(element)>(type, memory, bytes, filter, full);
  });
}

armlet_status armlet_repack_filter(int type, const void* memory, size_t bytes, armlet_filter* filter,
                                   const armlet_filter_options* options) {
  if (!filter) return ARMLET_NULL_DATA;
  return with_filter_options(type, options, [&](auto element, const armlet_filter_options* full) {
    return entry::repack_filter<decltype(element)>(type, memory, bytes, filter, full);
  });
}

const void* armlet_filter_data(const armlet_filter* filter, size_t* bytes) {
  if (bytes) *bytes = is_filled(filter) ? detail::conv::state_of(filter).stored_bytes : 0;
  return is_filled(filter) ? detail::conv::state_of(filter).stored : nullptr;
}

armlet_filter_shape armlet_filter_shape_of(const armlet_filter* filter) {
  return is_filled(filter) ? detail::conv::state_of(filter).shape : armlet_filter_shape{};
}

armlet_status armlet_conv2d(armlet_context* context, const armlet_image* x, const armlet_filter* filter,
                            const armlet_image* y, const armlet_conv_options* options, armlet_share share) {
  if (!context) return ARMLET_NULL_DATA;
  return with_layer(x, filter, y, options, [&](auto element, const armlet_conv_options* full) {
    return entry::conv2d<decltype(element)>(context, x, filter, y, full, share);
  });
}

armlet_conv_plan* armlet_conv_plan_create() { return detail::create<ConvPlan, armlet_conv_plan>(); }
void armlet_conv_plan_destroy(armlet_conv_plan* plan) { detail::destroy<ConvPlan>(plan); }
const char* armlet_conv_plan_kernel(const armlet_conv_plan* plan) { return plan ? plan_of(plan).kernel() : ""; }

size_t armlet_conv_plan_scratch_size(const armlet_conv_plan* plan, size_t threads) {
  return plan ? plan_of(plan).scratch_size(threads) : 0;
}

armlet_status armlet_conv_prepare(armlet_conv_plan* plan, const armlet_image* x, const armlet_filter* filter,
                                  const armlet_image* y, const armlet_conv_options* options) {
  if (!plan) return ARMLET_NULL_DATA;
  return with_layer(x, filter, y, options, [&](auto element, const armlet_conv_options* full) {
    return entry::conv_prepare<decltype(element)>(plan, x, filter, y, full);
  });
}

armlet_status armlet_conv_run(armlet_context* context, const armlet_conv_plan* plan, const armlet_conv_data* data,
                              armlet_share share) {
  if (!context || !plan || !data) return ARMLET_NULL_DATA;
  return static_cast<armlet_status>(entry::conv_run(context, plan, data, share));
}
