// Packed weights as bytes: a header, and then the elements of each matrix. Users keep these in files, so every later
// release must read what this one writes. docs/packed-weights.md is the definition.
//
// The header gives the layout as numbers, and not as the name of a kernel, so any device can make sense of it. Nothing
// in it is trusted until read_header has found it consistent with itself and with the number of bytes.
#pragma once

#include "../runtime/extent.hpp"
#include "panels.hpp"

ARMLET_BEGIN_DETAIL

using state::PackedShape;

// Little-endian, as is every core that armlet runs on.
struct StoredHeader {
  char magic[8];
  uint32_t version;
  uint8_t type;
  uint8_t side;
  uint16_t reserved;
  uint64_t count;
  uint64_t rows;
  uint64_t cols;
  uint32_t panel_cols;
  uint32_t vector_cols;
  uint32_t unit;
  uint32_t block_depth;
  uint32_t header_bytes;
  uint32_t checksum;
};
inline constexpr size_t kHeaderBytes = 64;
static_assert(sizeof(StoredHeader) == kHeaderBytes);
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

inline constexpr char kStoredMagic[8] = {'a', 'r', 'm', 'l', 'e', 't', 'P', 'W'};
inline constexpr uint32_t kStoredVersion = 1;
inline constexpr uintptr_t kStoredAlignment = 4;

// FNV-1a of all the fields before the checksum.
inline uint32_t checksum_of(const StoredHeader& header) {
  constexpr uint32_t kBasis = 2166136261;
  constexpr uint32_t kPrime = 16777619;
  uint32_t hash = kBasis;
  for (size_t at = 0; at < kHeaderBytes - sizeof header.checksum; ++at) {
    hash = (hash ^ reinterpret_cast<const unsigned char*>(&header)[at]) * kPrime;
  }
  return hash;
}

// A line is a row of a, or a column of b: the elements that one sum goes along.
inline size_t lines_of(const PackedShape& shape) { return shape.side == Side::left ? shape.rows : shape.cols; }
inline size_t depth_of(const PackedShape& shape) { return shape.side == Side::left ? shape.cols : shape.rows; }

// Without panels, the lines simply follow each other, block_depth elements apart.
inline bool has_panels(const PackedShape& shape) { return shape.layout.panel_cols != 0; }

// No size may be larger, so that padding cannot make one overflow.
inline constexpr size_t kMaxStoredCount = PTRDIFF_MAX / 16;

struct StoredSize {
  size_t matrix_elements;
  size_t bytes;  // of the header and all the matrices
};

// Returns false if the bytes could not fit the address space.
__attribute__((noinline)) inline bool measure(const PackedShape& shape, StoredSize& size) {
  auto lines = static_cast<Index>(lines_of(shape));
  Index line_length = shape.layout.block_depth;
  if (has_panels(shape)) {
    lines = PanelCuts(shape.layout, lines).stored_cols();
    line_length = align_up(static_cast<Index>(depth_of(shape)), shape.layout.unit);
  }
  size_t elements = 0;
  if (__builtin_mul_overflow(static_cast<size_t>(lines), static_cast<size_t>(line_length), &size.matrix_elements) ||
      __builtin_mul_overflow(size.matrix_elements, shape.count, &elements) || elements > kMaxCount / kBytes<float>) {
    return false;
  }
  size.bytes = kHeaderBytes + elements * static_cast<size_t>(bytes_of(shape.type));
  return true;
}

inline void write_header(const PackedShape& shape, void* stored) {
  StoredHeader header{};
  __builtin_memcpy(header.magic, kStoredMagic, sizeof kStoredMagic);
  header.version = kStoredVersion;
  header.type = static_cast<uint8_t>(shape.type);
  header.side = static_cast<uint8_t>(shape.side);
  header.count = shape.count;
  header.rows = shape.rows;
  header.cols = shape.cols;
  header.panel_cols = static_cast<uint32_t>(shape.layout.panel_cols);
  header.vector_cols = static_cast<uint32_t>(shape.layout.vector_cols);
  header.unit = static_cast<uint32_t>(shape.layout.unit);
  header.block_depth = static_cast<uint32_t>(shape.layout.block_depth);
  header.header_bytes = kHeaderBytes;
  header.checksum = checksum_of(header);
  __builtin_memcpy(stored, &header, sizeof header);
}

inline bool is_consistent(const StoredHeader& header) {
  constexpr uint32_t kWidestPanel = 1024;
  const auto is_power_up_to = [](uint32_t value, uint32_t most) {
    return value != 0 && (value & (value - 1)) == 0 && value <= most;
  };
  if (header.version == 0 || header.header_bytes != kHeaderBytes || header.reserved != 0) return false;
  if (!is_type(static_cast<Type>(header.type)) || header.side > ARMLET_RIGHT || header.count == 0) return false;
  if (header.panel_cols == 0) {
    const uint64_t depth = header.side == ARMLET_LEFT ? header.cols : header.rows;
    return header.vector_cols == 0 && header.unit == 0 && header.block_depth >= depth;
  }
  return header.side == ARMLET_RIGHT && is_power_up_to(header.panel_cols, kWidestPanel) &&
         is_power_up_to(header.vector_cols, header.panel_cols) && is_power_up_to(header.unit, header.block_depth) &&
         (header.block_depth & (header.unit - 1)) == 0;
}

__attribute__((noinline)) inline Status read_header(const void* stored, size_t bytes, PackedShape& shape,
                                                    StoredSize& size) {
  if (!stored) return Status::null_data;
  if (reinterpret_cast<uintptr_t>(stored) % kStoredAlignment != 0) return Status::memory_misaligned;
  if (bytes < kHeaderBytes) return Status::packed_truncated;
  StoredHeader header;
  __builtin_memcpy(&header, stored, sizeof header);
  const bool has_magic = __builtin_memcmp(header.magic, kStoredMagic, sizeof kStoredMagic) == 0;
  if (!has_magic || header.checksum != checksum_of(header)) return Status::packed_damaged;
  if (header.version > kStoredVersion) return Status::packed_too_new;
  if (!is_consistent(header)) return Status::packed_damaged;
  if ((header.count | header.rows | header.cols | header.block_depth) > kMaxStoredCount) return Status::size_overflow;

  shape.type = static_cast<Type>(header.type);
  shape.side = static_cast<Side>(header.side);
  shape.count = static_cast<size_t>(header.count);
  shape.rows = static_cast<size_t>(header.rows);
  shape.cols = static_cast<size_t>(header.cols);
  shape.layout = {static_cast<Index>(header.panel_cols), static_cast<Index>(header.vector_cols),
                  static_cast<Index>(header.unit), static_cast<Index>(header.block_depth)};
  if (!measure(shape, size)) return Status::size_overflow;
  return bytes < size.bytes ? Status::packed_truncated : Status::ok;
}

ARMLET_END_DETAIL
