// The conversion of arrays, which is too simple to need a plan: it checks the two arrays, and calls one kernel.
#pragma once

#include "../../kernels/convert/kernels.hpp"
#include "../device/device.hpp"
#include "../runtime/extent.hpp"

ARMLET_BEGIN_DETAIL

inline Status check_arrays(Type from_type, const void* from, Type to_type, const void* to, size_t count) {
  Extent input;
  Extent output;
  if (!measure({{count, 1}}, bytes_of(from_type), input) || !measure({{count, 1}}, bytes_of(to_type), output)) {
    return Status::size_overflow;
  }
  if (const Status status = check_address(to, output); status != Status::ok) return status;
  if (const Status status = check_address(from, input); status != Status::ok) return status;
  if (count > 0 && may_meet(range_at(to, output), range_at(from, input))) return Status::output_overlaps_input;
  return Status::ok;
}

namespace entry {

template <class Narrow>
Status convert(int from_type, const void* from, int to_type, void* to, size_t count, int wanted) {
  auto variant = static_cast<Variant>(wanted);
  if (!resolve_variant(this_device(), type_of<Narrow>, variant)) return Status::variant_unavailable;
  const Status status = check_arrays(static_cast<Type>(from_type), from, static_cast<Type>(to_type), to, count);
  if (status != Status::ok) return status;
  const auto& kernels = kernels_of<ConvertKernels, Narrow>(variant);
  (to_type == ARMLET_F32 ? kernels.widen : kernels.narrow)(from, to, static_cast<Index>(count));
  return Status::ok;
}

}  // namespace entry
ARMLET_END_DETAIL
