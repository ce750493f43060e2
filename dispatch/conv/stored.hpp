// A filter as bytes: a header, the matrices of its form, and perhaps Winograd's. Each set of matrices is packed weights
// in GEMM's stored format, with a header of its own. docs/packed-weights.md is the definition.
#pragma once

#include "../gemm/stored.hpp"
#include "forms.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

inline constexpr size_t kShapeFields = sizeof(armlet_filter_shape) / sizeof(size_t);

struct FilterHeader {
  char magic[8];
  uint32_t version;
  uint32_t has_winograd;
  uint32_t shape[kShapeFields];
  uint32_t reserved[2];
  uint32_t checksum;
};
static_assert(sizeof(FilterHeader) == kHeaderBytes);

inline constexpr char kFilterMagic[8] = {'a', 'r', 'm', 'l', 'e', 't', 'C', 'F'};
inline constexpr uint32_t kFilterVersion = 1;

inline uint32_t checksum_of(const FilterHeader& header) {
  return detail::checksum_of(__builtin_bit_cast(StoredHeader, header));
}

// Winograd's matrices start on a cache line of their own.
inline size_t winograd_offset(size_t direct_bytes) {
  return kHeaderBytes + static_cast<size_t>(align_up(static_cast<Index>(direct_bytes), kCacheLine));
}

inline void write_filter_header(const armlet_filter_shape& shape, bool has_winograd, char* stored) {
  FilterHeader header{};
  __builtin_memcpy(header.magic, kFilterMagic, sizeof kFilterMagic);
  header.version = kFilterVersion;
  header.has_winograd = has_winograd;
  size_t fields[kShapeFields];
  __builtin_memcpy(fields, &shape, sizeof shape);
  for (size_t i = 0; i < kShapeFields; ++i) header.shape[i] = static_cast<uint32_t>(fields[i]);
  header.checksum = checksum_of(header);
  __builtin_memcpy(stored, &header, sizeof header);
}

// One set of matrices within a filter's bytes.
struct StoredMatrices {
  Status read(const char* filter, size_t offset, size_t bytes, const Matrices& expected) {
    if (bytes < offset) return Status::packed_truncated;
    start = filter + offset;
    if (const Status status = read_header(start, bytes - offset, shape, size); status != Status::ok) return status;
    const bool is_as_expected = shape.side == Side::right && static_cast<Index>(shape.count) == expected.count &&
                                static_cast<Index>(shape.rows) == expected.rows &&
                                static_cast<Index>(shape.cols) == expected.cols;
    return is_as_expected ? Status::ok : Status::packed_damaged;
  }

  const char* start = nullptr;  // or null if there are none
  PackedShape shape{};
  StoredSize size{};
};

// Bytes whose headers agree with each other, and with the number of bytes.
struct StoredFilter {
  __attribute__((noinline)) Status read(const void* memory, size_t bytes) {
    if (!memory) return Status::null_data;
    if (bytes < kHeaderBytes) return Status::packed_truncated;
    FilterHeader header;
    __builtin_memcpy(&header, memory, sizeof header);
    const bool has_magic = __builtin_memcmp(header.magic, kFilterMagic, sizeof kFilterMagic) == 0;
    if (!has_magic || header.checksum != checksum_of(header)) return Status::packed_damaged;
    if (header.version > kFilterVersion) return Status::packed_too_new;
    size_t fields[kShapeFields];
    for (size_t i = 0; i < kShapeFields; ++i) fields[i] = header.shape[i];
    __builtin_memcpy(&shape, fields, sizeof shape);
    const bool is_consistent = header.version != 0 && header.has_winograd <= 1 &&
                               (header.reserved[0] | header.reserved[1]) == 0 && check_shape(shape) == Status::ok;
    if (!is_consistent) return Status::packed_damaged;

    start = static_cast<const char*>(memory);
    const Shape sizes(shape);
    const Status status = direct.read(start, kHeaderBytes, bytes, matrices_of(sizes));
    if (status != Status::ok || header.has_winograd == 0) return status;
    if (!sizes.suits_winograd()) return Status::packed_damaged;
    return winograd.read(start, winograd_offset(direct.size.bytes), bytes, sizes.points());
  }

  [[nodiscard]] size_t bytes() const {
    return winograd.start ? winograd_offset(direct.size.bytes) + winograd.size.bytes : kHeaderBytes + direct.size.bytes;
  }

  const char* start = nullptr;
  armlet_filter_shape shape{};
  StoredMatrices direct;
  StoredMatrices winograd;
};

}  // namespace conv
ARMLET_END_DETAIL
