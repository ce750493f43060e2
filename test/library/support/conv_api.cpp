#include "conv_api.hpp"

#include "with_type.hpp"

namespace test {
namespace {

// Calls `use` with the Filter that is in use, and a value of its type.
template <class Filters, class Use>
Status with_filter(Filters& filter, const Use& use) {
  if (filter.type == Type::f32) return use(filter.f32, float{});
  return filter.type == Type::f16 ? use(filter.f16, armlet::Half{}) : use(filter.bf16, armlet::BFloat16{});
}

template <class T, class Use>
Status with_given_weights(const View& weights, const Use& use) {
  return weights.type == Type::f32 ? use(static_cast<const float*>(weights.data))
                                   : use(static_cast<const T*>(weights.data));
}

}  // namespace

Status pack_filter(const FilterShape& shape, const View& weights, AnyFilter& filter, const FilterOptions& options) {
  return with_filter(filter, [&](auto& typed, auto element) {
    return with_given_weights<decltype(element)>(
        weights, [&](auto* data) { return armlet::pack_filter(shape, data, typed, options); });
  });
}

size_t packed_filter_size(Type type, const FilterShape& shape, const FilterOptions& options) {
  return with_type(type, [&](auto element) { return armlet::packed_filter_size<decltype(element)>(shape, options); });
}

Status pack_filter_into(Type type, void* memory, size_t bytes, const FilterShape& shape, const View& weights,
                        const FilterOptions& options) {
  return with_type(type, [&](auto element) {
    using T = decltype(element);
    return with_given_weights<T>(
        weights, [&](auto* data) { return armlet::pack_filter_into<T>(memory, bytes, shape, data, options); });
  });
}

Status open_filter(const void* memory, size_t bytes, AnyFilter& filter, const FilterOptions& options) {
  return with_filter(filter, [&](auto& typed, auto) { return armlet::open_filter(memory, bytes, typed, options); });
}

Status repack_filter(const void* memory, size_t bytes, AnyFilter& filter, const FilterOptions& options) {
  return with_filter(filter, [&](auto& typed, auto) { return armlet::repack_filter(memory, bytes, typed, options); });
}

Status conv2d(Context& context, const armlet_image& x, const AnyFilter& filter, const armlet_image& y,
              const ConvOptions& options, Share share) {
  return with_filter(filter, [&](auto& typed, auto element) {
    using T = decltype(element);
    return armlet::conv2d(context, image_of<const T>(x), typed, image_of<T>(y), options, share);
  });
}

Status prepare(ConvPlan& plan, const armlet_image& x, const AnyFilter& filter, const armlet_image& y,
               const ConvOptions& options) {
  return with_filter(filter, [&](auto& typed, auto element) {
    using T = decltype(element);
    return armlet::prepare(plan, image_of<T>(x), typed, image_of<T>(y), options);
  });
}

Status run_plan(Context& context, const ConvPlan& plan, const ConvData& data, Share share) {
  return armlet::run(context, plan, data, share);
}

}  // namespace test
