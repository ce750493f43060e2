// The C functions for packed weights.
#include "../runtime/c_api.hpp"
#include "pack_entry.hpp"

namespace {

namespace detail = armlet::detail;
namespace entry = armlet::detail::entry;
using armlet::Type;

// Calls `call` with a value of the packed type, and with the options in full.
template <class Call>
armlet_status with_options(int type, const armlet_pack_options* given, Call call) {
  armlet_pack_options options = armlet_pack_defaults();
  if (!detail::read_options(given, options)) return ARMLET_INVALID_OPTIONS_SIZE;
  return detail::with_type(static_cast<Type>(type), [&](auto element) { return call(element, &options); });
}

template <class Call>
armlet_status with_weights(int type, const armlet_matrix* weights, const armlet_pack_options* given, Call call) {
  if (!weights) return ARMLET_NULL_DATA;
  if (!detail::can_pack(static_cast<Type>(weights->type), static_cast<Type>(type))) return ARMLET_UNSUPPORTED_TYPE;
  return with_options(type, given, call);
}

// Null if it is empty.
const armlet::state::Packed* filled(const armlet_packed* handle) {
  const auto* packed = reinterpret_cast<const armlet::state::Packed*>(handle);
  return packed && !packed->empty() ? packed : nullptr;
}

}  // namespace

armlet_packed* armlet_packed_create() { return detail::create<armlet::state::Packed, armlet_packed>(); }
void armlet_packed_destroy(armlet_packed* packed) { detail::destroy<armlet::state::Packed>(packed); }

armlet_status armlet_pack(int side, const armlet_matrix* weights, armlet_packed* packed,
                          const armlet_gemm_options* options) {
  if (!weights) return ARMLET_NULL_DATA;
  armlet_gemm_options of_products = armlet_gemm_defaults();
  if (!detail::read_options(options, of_products)) return ARMLET_INVALID_OPTIONS_SIZE;
  armlet_pack_options chosen = armlet_pack_defaults();
  chosen.side = side;
  chosen.accumulate = of_products.accumulate;
  chosen.variant = of_products.variant;
  return armlet_pack_as(weights->type, weights, packed, &chosen);
}

armlet_status armlet_pack_as(int type, const armlet_matrix* weights, armlet_packed* packed,
                             const armlet_pack_options* options) {
  if (!packed) return ARMLET_NULL_DATA;
  return with_weights(type, weights, options, [&](auto element, const armlet_pack_options* full) {
    return entry::pack_as<decltype(element)>(type, weights, packed, full);
  });
}

armlet_status armlet_packed_size(int type, const armlet_matrix* weights, size_t* bytes,
                                 const armlet_pack_options* options) {
  if (!bytes) return ARMLET_NULL_DATA;
  return with_weights(type, weights, options, [&](auto element, const armlet_pack_options* full) {
    return entry::packed_size<decltype(element)>(type, weights, bytes, full);
  });
}

armlet_status armlet_pack_into(int type, void* memory, size_t bytes, const armlet_matrix* weights,
                               const armlet_pack_options* options) {
  return with_weights(type, weights, options, [&](auto element, const armlet_pack_options* full) {
    return entry::pack_into<decltype(element)>(type, memory, bytes, weights, full);
  });
}

armlet_status armlet_open_packed(int type, const void* memory, size_t bytes, armlet_packed* packed,
                                 const armlet_pack_options* options) {
  if (!packed) return ARMLET_NULL_DATA;
  return with_options(type, options, [&](auto element, const armlet_pack_options* full) {
    return entry::open_packed<decltype(element)>(type, memory, bytes, packed, full);
  });
}

armlet_status armlet_repack(int type, const void* memory, size_t bytes, armlet_packed* packed,
                            const armlet_pack_options* options) {
  if (!packed) return ARMLET_NULL_DATA;
  return with_options(type, options, [&](auto element, const armlet_pack_options* full) {
    return entry::repack<decltype(element)>(type, memory, bytes, packed, full);
  });
}

const void* armlet_packed_data(const armlet_packed* packed, size_t* bytes) {
  const armlet::state::Packed* state = filled(packed);
  if (bytes) *bytes = state ? state->stored_bytes : 0;
  return state ? state->stored : nullptr;
}

armlet_matrix armlet_packed_matrix(const armlet_packed* packed) {
  armlet_matrix matrix{};
  matrix.packed = packed;
  if (const armlet::state::Packed* state = filled(packed)) {
    matrix.type = state->matrix.type;
    matrix.rows = state->matrix.rows;
    matrix.cols = state->matrix.cols;
  }
  return matrix;
}
