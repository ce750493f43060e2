// The entry points behind armlet.hpp with armlet::compiled. They call the C ABI, so the library exports nothing else.
#pragma once

#include "erase.hpp"

ARMLET_BEGIN_DETAIL

template <Type Element>
Status gemm(state::Context& context, size_t batch, const armlet_matrix& a, const armlet_matrix& b,
            const armlet_matrix& c, const GemmOptions& options) {
  const auto c_options = __builtin_bit_cast(armlet_gemm_options, options);
  return static_cast<Status>(armlet_gemm(reinterpret_cast<armlet_context*>(&context), batch, &a, &b, &c, &c_options));
}

template <Type Element>
Status pack(int side, const armlet_matrix& weights, state::Packed& packed, const GemmOptions& options) {
  const auto c_options = __builtin_bit_cast(armlet_gemm_options, options);
  return static_cast<Status>(armlet_pack(side, &weights, reinterpret_cast<armlet_packed*>(&packed), &c_options));
}

template <Type Element>
Status group_norm(state::Context& context, const NormShape& shape, size_t groups, const void* x, void* y,
                  const NormOptions& options) {
  const auto c_shape = __builtin_bit_cast(armlet_norm_shape, shape);
  const auto c_options = __builtin_bit_cast(armlet_norm_options, options);
  auto* handle = reinterpret_cast<armlet_context*>(&context);
  return static_cast<Status>(armlet_group_norm(handle, &c_shape, groups, static_cast<int>(Element), x, y, &c_options));
}

template <Type Narrow>
Status convert(Type from_type, const void* from, void* to, size_t count, Variant variant) {
  const auto to_type = static_cast<int>(from_type == Narrow ? Type::f32 : Narrow);
  return static_cast<Status>(
      armlet_convert(static_cast<int>(from_type), from, to_type, to, count, static_cast<int>(variant)));
}

inline size_t scratch_size(size_t threads) { return armlet_scratch_size(threads); }
inline unsigned feature_bits() { return armlet_features(); }
inline const char* variant_name(Variant variant) { return armlet_variant_name(static_cast<int>(variant)); }
inline bool is_built(Variant variant, Type type) {
  return armlet_is_built(static_cast<int>(variant), static_cast<int>(type)) != 0;
}
inline bool is_available(Variant variant, Type type) {
  return armlet_is_available(static_cast<int>(variant), static_cast<int>(type)) != 0;
}
inline Variant selected_variant(Type type) {
  return static_cast<Variant>(armlet_selected_variant(static_cast<int>(type)));
}
inline size_t dispatch_report(char* text, size_t capacity) { return armlet_dispatch_report(text, capacity); }

ARMLET_END_DETAIL
