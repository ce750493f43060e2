#include "norm_api.hpp"

#include "with_type.hpp"

namespace test {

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
