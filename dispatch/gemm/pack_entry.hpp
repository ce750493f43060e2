// The entry points that make a Packed: from weights, into armlet's memory or the caller's, and from stored bytes, as
// they are or in a new layout. Each checks its arguments, and leaves the layout to a Packer.
#pragma once

#include "../runtime/scratch.hpp"
#include "check.hpp"
#include "packer.hpp"
#include "unpack.hpp"

ARMLET_BEGIN_DETAIL

inline state::Packed& state_of(armlet_packed* packed) { return *reinterpret_cast<state::Packed*>(packed); }

// Checks all but the address of the weights.
inline Status check_weights(GemmCatalogue catalogue, const armlet_matrix& weights, const armlet_pack_options& options,
                            Operand& operand, Packer& packer) {
  if (!is_up_to(options.side, ARMLET_RIGHT) || weights.packed) return Status::unsupported_layout;
  if (!take_matrix(weights, options.count, operand)) return Status::size_overflow;
  const auto side = static_cast<Side>(options.side);
  return packer.choose(catalogue, {catalogue.type, side, options.count, weights.rows, weights.cols, {}}, options);
}

// The weights may lie in the memory that `packed` has, so that is freed last.
inline Status write_to_own_memory(const Packer& packer, const View& weights, Index stride, state::Packed& packed) {
  state::Memory memory;
  if (const Status status = allocate(memory, packer.bytes()); status != Status::ok) return status;
  char* stored = align_to_line(memory.start());
  packer.write(weights, stride, stored);
  packer.describe(stored, packed);
  packed.memory = static_cast<state::Memory&&>(memory);
  return Status::ok;
}

inline Status pack_as(GemmCatalogue catalogue, const armlet_matrix& weights, state::Packed& packed,
                      const armlet_pack_options& options) {
  Operand from;
  Packer packer;
  Status status = check_weights(catalogue, weights, options, from, packer);
  if (status == Status::ok) status = check_address(weights.data, from.extent);
  if (status != Status::ok) return status;
  return write_to_own_memory(packer, from.at(static_cast<const char*>(weights.data)), from.batch_stride, packed);
}

inline Status pack_into(GemmCatalogue catalogue, void* memory, size_t bytes, const armlet_matrix& weights,
                        const armlet_pack_options& options) {
  Operand from;
  Packer packer;
  Status status = check_weights(catalogue, weights, options, from, packer);
  if (status == Status::ok) status = check_address(weights.data, from.extent);
  if (status == Status::ok) status = check_address(memory, {0, packer.bytes()});
  if (status != Status::ok) return status;
  if (bytes < packer.bytes()) return Status::memory_too_small;
  if (reinterpret_cast<uintptr_t>(memory) % kStoredAlignment != 0) return Status::memory_misaligned;
  const Footprint source = footprint_of(weights.data, from, static_cast<Index>(options.count),
                                        static_cast<Index>(weights.rows), static_cast<Index>(weights.cols));
  if (overlap(footprint_of_bytes(memory, packer.bytes()), source)) return Status::output_overlaps_input;
  packer.write(from.at(static_cast<const char*>(weights.data)), from.batch_stride, static_cast<char*>(memory));
  return Status::ok;
}

// Stored bytes whose header is sound, and how this device would pack them.
struct StoredWeights {
  Status read(GemmCatalogue catalogue, const void* memory, size_t bytes, const armlet_pack_options& options) {
    if (const Status status = read_header(memory, bytes, shape, size); status != Status::ok) return status;
    if (shape.type != catalogue.type) return Status::unsupported_type;
    return packer.choose(catalogue, shape, options);
  }

  PackedShape shape{};
  StoredSize size{};
  Packer packer;
};

inline Status open_packed(GemmCatalogue catalogue, const void* memory, size_t bytes, state::Packed& packed,
                          const armlet_pack_options& options) {
  StoredWeights stored;
  if (const Status status = stored.read(catalogue, memory, bytes, options); status != Status::ok) return status;
  if (!stored.packer.suits(stored.shape)) return Status::packed_needs_repack;
  const bool has_them_already = !packed.empty() && packed.stored == memory;
  if (!has_them_already) packed.memory = {const_cast<void*>(memory), bytes, nullptr};
  stored.packer.describe(stored.shape, stored.size, static_cast<const char*>(memory), packed);
  return Status::ok;
}

inline Status repack(GemmCatalogue catalogue, const void* memory, size_t bytes, state::Packed& packed,
                     const armlet_pack_options& options) {
  StoredWeights stored;
  if (const Status status = stored.read(catalogue, memory, bytes, options); status != Status::ok) return status;
  const PackedShape& shape = stored.shape;
  const char* elements = static_cast<const char*>(memory) + kHeaderBytes;
  if (!has_panels(shape)) {
    const auto stride = static_cast<Index>(stored.size.matrix_elements);
    return write_to_own_memory(stored.packer, Packer::lines_view(shape, elements), stride, packed);
  }
  state::Memory plain;
  if (const Status status = allocate(plain, stored.size.bytes); status != Status::ok) return status;
  const View matrices{align_to_line(plain.start()), static_cast<Index>(shape.cols), 1, shape.type};
  unpack(stored.packer.kernels(), shape, elements, matrices.data);
  return write_to_own_memory(stored.packer, matrices, static_cast<Index>(shape.rows * shape.cols), packed);
}

// The first argument of each repeats T, for the C function of the same name.
namespace entry {

template <class T>
Status pack_as(int /*type*/, const armlet_matrix* weights, armlet_packed* packed, const armlet_pack_options* options) {
  return detail::pack_as(gemm_catalogue<T>(), *weights, state_of(packed), *options);
}

template <class T>
Status packed_size(int /*type*/, const armlet_matrix* weights, size_t* bytes, const armlet_pack_options* options) {
  Operand from;
  Packer packer;
  const Status status = check_weights(gemm_catalogue<T>(), *weights, *options, from, packer);
  if (status == Status::ok) *bytes = packer.bytes();
  return status;
}

template <class T>
Status pack_into(int /*type*/, void* memory, size_t bytes, const armlet_matrix* weights,
                 const armlet_pack_options* options) {
  return detail::pack_into(gemm_catalogue<T>(), memory, bytes, *weights, *options);
}

template <class T>
Status open_packed(int /*type*/, const void* memory, size_t bytes, armlet_packed* packed,
                   const armlet_pack_options* options) {
  return detail::open_packed(gemm_catalogue<T>(), memory, bytes, state_of(packed), *options);
}

template <class T>
Status repack(int /*type*/, const void* memory, size_t bytes, armlet_packed* packed,
              const armlet_pack_options* options) {
  return detail::repack(gemm_catalogue<T>(), memory, bytes, state_of(packed), *options);
}

}  // namespace entry
ARMLET_END_DETAIL
