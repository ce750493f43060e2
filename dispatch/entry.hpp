// The entry points behind armlet.hpp in header-only mode, and behind the C ABI. Only these are templates on the type:
// they pick a column of the table of variants, which is what brings that type's kernels into the program.
#pragma once

#include "device/report.hpp"
#include "gemm.hpp"
#include "norm.hpp"

ARMLET_BEGIN_DETAIL

template <Type Element>
Status pack(int side, const armlet_matrix& weights, state::Packed& packed, const GemmOptions& options) {
  Variant variant = options.variant;
  const auto* kernels = find_kernels(kTable<TypeOf<Element>, GemmKernels>, Element, this_device(), variant);
  return kernels ? pack(*kernels, variant, side, weights, packed, options.accumulate) : Status::variant_unavailable;
}

template <Type Element>
Status group_norm(state::Context& context, const NormShape& shape, size_t groups, const void* x, void* y,
                  const NormOptions& options) {
  return group_norm(kTable<TypeOf<Element>, NormKernels>, Element, context, shape, groups, x, y, options);
}

template <Type Narrow>
Status convert(Type from_type, const void* from, void* to, size_t count, Variant variant) {
  const auto* kernels = find_kernels(kTable<TypeOf<Narrow>, ConvertKernels>, Narrow, this_device(), variant);
  if (!kernels) return Status::variant_unavailable;
  const bool widens = from_type == Narrow;
  const Footprint input{from, from_type, count};
  const Status status = check_memory({to, widens ? Type::f32 : Narrow, count}, &input, 1);
  if (status == Status::ok) (widens ? kernels->widen : kernels->narrow)(from, to, static_cast<Index>(count));
  return status;
}

inline unsigned feature_bits() { return this_device().features & feature::kPublic; }
inline bool is_available(Variant variant, Type type) { return can_run(variant, type, this_device().features); }
inline Variant selected_variant(Type type) { return is_type(type) ? this_device().variant(type) : Variant::automatic; }
inline size_t dispatch_report(char* text, size_t capacity) {
  return write_report(read_system(), this_device(), text, capacity);
}

ARMLET_END_DETAIL
