// Packing puts constant weights in the order in which this device's kernels read them, once for all their products.
//
// The result is a run of bytes that describe themselves, as docs/packed-weights.md sets out. They can live in armlet's
// memory or in the caller's, and in a file from one run to the next.
#pragma once

#include "entry.hpp"
#include "gemm_options.hpp"
#include "packed.hpp"
#include "status.hpp"
#include "type_rules.hpp"

#if !ARMLET_BIT(ARMLET_COMPILED)
#include "../../dispatch/gemm/pack_entry.hpp"
#endif

ARMLET_BEGIN_TYPES

struct PackOptions {
  Side side = Side::right;
  Accumulate accumulate = Accumulate::f32;  // as the products will ask
  Variant variant = Variant::automatic;
  size_t count = 1;      // of matrices: one for each product of a batch, or one for all
  ptrdiff_t stride = 0;  // in elements, from one of them to the next
};

ARMLET_FORCE_INLINE armlet_pack_options untyped(const PackOptions& options) {
  return {sizeof(armlet_pack_options),
          static_cast<int>(options.side),
          static_cast<int>(options.accumulate),
          static_cast<int>(options.variant),
          0,
          options.count};
}

ARMLET_END_TYPES
ARMLET_BEGIN_DETAIL

// The type of packed elements: the one that the caller names, or else that of the weights.
template <class Named, class Given>
struct StoredType {
  using T = std::conditional_t<std::is_void_v<Named>, std::remove_const_t<Given>, Named>;
  static_assert(can_pack(type_of<Given>, type_of<T>), "packing keeps the type, or narrows float");
  static constexpr auto kValue = static_cast<int>(type_of<T>);
};

ARMLET_END_DETAIL
ARMLET_BEGIN_CODE

// Packs into armlet's memory. Float weights are narrowed for a Packed of a 16-bit type.
template <class Given, class T>
Status pack(const Matrix<Given>& weights, Packed<T>& packed, const PackOptions& options = {}) {
  const armlet_matrix matrix = untyped(weights, options.stride);
  const armlet_pack_options chosen = untyped(options);
  return static_cast<Status>(
      ARMLET_TYPED_ENTRY(pack_as, T)(detail::StoredType<T, Given>::kValue, &matrix, packed.handle(), &chosen));
}

// `pack` for use as gemm's b, with the `accumulate` and `variant` of the products.
template <class Given, class T>
Status pack_right(const Matrix<Given>& weights, Packed<T>& packed, const GemmOptions& options = {}) {
  return pack(weights, packed, {Side::right, options.accumulate, options.variant});
}

// The same for use as gemm's a.
template <class Given, class T>
Status pack_left(const Matrix<Given>& weights, Packed<T>& packed, const GemmOptions& options = {}) {
  return pack(weights, packed, {Side::left, options.accumulate, options.variant});
}

// The bytes that pack_into needs, or 0 if it would refuse. The weights' data may be null.
template <class Named = void, class Given>
size_t packed_size(const Matrix<Given>& weights, const PackOptions& options = {}) {
  using Stored = detail::StoredType<Named, Given>;
  const armlet_matrix matrix = untyped(weights, options.stride);
  const armlet_pack_options chosen = untyped(options);
  size_t bytes = 0;
  static_cast<void>(ARMLET_TYPED_ENTRY(packed_size, typename Stored::T)(Stored::kValue, &matrix, &bytes, &chosen));
  return bytes;
}

// Packs into the caller's memory, which is fastest to read from a multiple of 64 bytes. pack_into<Half> and
// pack_into<BFloat16> narrow float weights.
template <class Named = void, class Given>
Status pack_into(void* memory, size_t bytes, const Matrix<Given>& weights, const PackOptions& options = {}) {
  using Stored = detail::StoredType<Named, Given>;
  const armlet_matrix matrix = untyped(weights, options.stride);
  const armlet_pack_options chosen = untyped(options);
  return static_cast<Status>(
      ARMLET_TYPED_ENTRY(pack_into, typename Stored::T)(Stored::kValue, memory, bytes, &matrix, &chosen));
}

// Makes `packed` stand for bytes that stay the caller's, and may be read-only. It reads only their header. Of the
// options, only `accumulate` and `variant` count: with the device, they decide which layout suits.
template <class T>
Status open_packed(const void* memory, size_t bytes, Packed<T>& packed, const PackOptions& options = {}) {
  const armlet_pack_options chosen = untyped(options);
  return static_cast<Status>(
      ARMLET_TYPED_ENTRY(open_packed, T)(static_cast<int>(type_of<T>), memory, bytes, packed.handle(), &chosen));
}

// Copies packed bytes of any layout into armlet's memory, in the layout that suits. No value changes.
template <class T>
Status repack(const void* memory, size_t bytes, Packed<T>& packed, const PackOptions& options = {}) {
  const armlet_pack_options chosen = untyped(options);
  return static_cast<Status>(
      ARMLET_TYPED_ENTRY(repack, T)(static_cast<int>(type_of<T>), memory, bytes, packed.handle(), &chosen));
}

ARMLET_END_CODE
