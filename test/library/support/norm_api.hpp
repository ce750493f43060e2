// The norms' part of api.hpp.
#pragma once

#include "api.hpp"

namespace test {

using armlet::Layout, armlet::NormOptions, armlet::NormShape;

Status instance_norm(Context& context, const NormShape& shape, Type type, const void* x, void* y,
                     const NormOptions& options = {});
Status group_norm(Context& context, const NormShape& shape, size_t groups, Type type, const void* x, void* y,
                  const NormOptions& options = {});
NormOptions norm_defaults();

}  // namespace test
