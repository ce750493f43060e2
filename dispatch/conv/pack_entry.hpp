// The entry points that make a Filter: from weights, into armlet's memory or the caller's, and from stored bytes, as
// they are or packed anew. Each checks its arguments, and leaves the layout to a FilterPacker.
#pragma once

#include "../gemm/unpack.hpp"
#include "../runtime/footprint.hpp"
#include "packer.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

inline state::Filter& state_of(armlet_filter* filter) { return *reinterpret_cast<state::Filter*>(filter); }

// Weights as the caller gives them, and how this device would pack them.
struct GivenWeights {
  __attribute__((noinline)) Status take(GemmCatalogue catalogue, const armlet_filter_shape& shape, int type,
                                        const void* data, const armlet_filter_options& options) {
    if (const Status status = packer.choose(catalogue, shape, options); status != Status::ok) return status;
    weights = {static_cast<const char*>(data), static_cast<Type>(type),
               strides_in_order(packer.shape(), options.order)};
    bytes = static_cast<size_t>(packer.shape().weights() * bytes_of(weights.type));
    return check_address(data, {0, bytes});
  }

  FilterPacker packer;
  Weights weights{};
  size_t bytes = 0;
};

// The weights may lie in the memory that `filter` has, so that is freed last.
__attribute__((noinline)) inline Status write_to_own_memory(const FilterPacker& packer, const Weights& weights,
                                                            state::Filter& filter) {
  state::Memory memory;
  StoredFilter stored;
  Status status = allocate(memory, packer.bytes());
  if (status == Status::ok) status = packer.write(weights, align_to_line(memory.start()));
  if (status == Status::ok) status = stored.read(align_to_line(memory.start()), packer.bytes());
  if (status != Status::ok) return status;
  packer.describe(stored, filter);
  filter.memory = static_cast<state::Memory&&>(memory);
  return Status::ok;
}

inline Status write_into(const GivenWeights& given, void* memory, size_t bytes) {
  const size_t needed = given.packer.bytes();
  if (const Status status = check_address(memory, {0, needed}); status != Status::ok) return status;
  if (bytes < needed) return Status::memory_too_small;
  if (reinterpret_cast<uintptr_t>(memory) % kStoredAlignment != 0) return Status::memory_misaligned;
  if (may_meet(range_at(memory, {0, needed}), range_at(given.weights.data, {0, given.bytes}))) {
    return Status::output_overlaps_input;
  }
  return given.packer.write(given.weights, static_cast<char*>(memory));
}

inline Status read_filter(GemmCatalogue catalogue, const void* memory, size_t bytes,
                          const armlet_filter_options& options, StoredFilter& stored, FilterPacker& packer) {
  if (const Status status = stored.read(memory, bytes); status != Status::ok) return status;
  if (stored.direct.shape.type != catalogue.type) return Status::unsupported_type;
  return packer.choose(catalogue, stored.shape, options);
}

__attribute__((noinline)) inline Status open(GemmCatalogue catalogue, const void* memory, size_t bytes,
                                             state::Filter& filter, const armlet_filter_options& options) {
  StoredFilter stored;
  FilterPacker packer;
  const Status status = read_filter(catalogue, memory, bytes, options, stored, packer);
  if (status != Status::ok) return status;
  if (!packer.suits(stored)) return Status::packed_needs_repack;
  const bool has_them_already = !filter.empty() && filter.stored == memory;
  if (!has_them_already) filter.memory = {const_cast<void*>(memory), bytes, nullptr};
  packer.describe(stored, filter);
  return Status::ok;
}

// The direct form holds every weight as it was given.
__attribute__((noinline)) inline Status repack(GemmCatalogue catalogue, const void* memory, size_t bytes,
                                               state::Filter& filter, const armlet_filter_options& options) {
  StoredFilter stored;
  FilterPacker packer;
  state::Memory plain;
  Status status = read_filter(catalogue, memory, bytes, options, stored, packer);
  if (status == Status::ok) status = allocate(plain, stored.direct.size.bytes);
  if (status != Status::ok) return status;
  const PackedShape& shape = stored.direct.shape;
  const auto cols = static_cast<Index>(shape.cols);
  const char* elements = stored.direct.start + kHeaderBytes;
  Weights weights{elements, shape.type, strides_in_form(packer.shape(), 1, shape.layout.block_depth)};
  if (has_panels(shape)) {
    unpack(packer.kernels(), shape, elements, align_to_line(plain.start()));
    weights = {align_to_line(plain.start()), shape.type, strides_in_form(packer.shape(), cols, 1)};
  } else if (shape.count > 1) {
    weights.strides.group = static_cast<Index>(stored.direct.size.matrix_elements);
  }
  return write_to_own_memory(packer, weights, filter);
}

}  // namespace conv

// The first argument of each repeats T, for the C function of the same name.
namespace entry {

template <class T>
Status pack_filter(int /*type*/, const armlet_filter_shape* shape, int weights_type, const void* weights,
                   armlet_filter* filter, const armlet_filter_options* options) {
  conv::GivenWeights given;
  const Status status = given.take(gemm_catalogue<T>(), *shape, weights_type, weights, *options);
  return status == Status::ok ? conv::write_to_own_memory(given.packer, given.weights, conv::state_of(filter)) : status;
}

template <class T>
Status packed_filter_size(int /*type*/, const armlet_filter_shape* shape, size_t* bytes,
                          const armlet_filter_options* options) {
  conv::FilterPacker packer;
  const Status status = packer.choose(gemm_catalogue<T>(), *shape, *options);
  if (status == Status::ok) *bytes = packer.bytes();
  return status;
}

template <class T>
Status pack_filter_into(int /*type*/, void* memory, size_t bytes, const armlet_filter_shape* shape, int weights_type,
                        const void* weights, const armlet_filter_options* options) {
  conv::GivenWeights given;
  const Status status = given.take(gemm_catalogue<T>(), *shape, weights_type, weights, *options);
  return status == Status::ok ? conv::write_into(given, memory, bytes) : status;
}

template <class T>
Status open_filter(int /*type*/, const void* memory, size_t bytes, armlet_filter* filter,
                   const armlet_filter_options* options) {
  return conv::open(gemm_catalogue<T>(), memory, bytes, conv::state_of(filter), *options);
}

template <class T>
Status repack_filter(int /*type*/, const void* memory, size_t bytes, armlet_filter* filter,
                     const armlet_filter_options* options) {
  return conv::repack(gemm_catalogue<T>(), memory, bytes, conv::state_of(filter), *options);
}

}  // namespace entry
ARMLET_END_DETAIL
