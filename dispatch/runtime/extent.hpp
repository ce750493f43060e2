// An operand's extent is the run of bytes from its lowest element to its highest, relative to its pointer.
//
// It follows from sizes and strides alone, so a plan measures it once. A run then needs only a few comparisons to know
// that two operands lie apart. Only where their extents meet does it ask footprint.hpp whether they share a byte.
#pragma once

#include "../../include/armlet/status.hpp"
#include "../../kernels/contract/types.hpp"

ARMLET_BEGIN_DETAIL

// One dimension of an operand. The stride counts elements.
struct Axis {
  size_t count = 1;
  Index stride = 0;
};

// No count may be larger, even where a stride of 0 makes it take no memory, so that sums of counts cannot overflow.
inline constexpr size_t kMaxCount = PTRDIFF_MAX / 2;

struct Extent {
  uintptr_t before;  // the bytes that lie before the pointer
  uintptr_t bytes;   // 0 for an empty operand
};

__attribute__((noinline)) inline bool measure_with_care(const Axis* axes, size_t rank, Index element_bytes,
                                                        Extent& extent) {
  extent = {};
  uintptr_t before = 0;
  uintptr_t elements = 1;
  bool fits = true;
  for (const Axis* axis = axes; axis != axes + rank; ++axis) {
    if (axis->count == 0) return true;
    const auto stride = static_cast<uintptr_t>(axis->stride);
    uintptr_t reach = 0;
    if (axis->count > kMaxCount ||
        __builtin_mul_overflow(axis->count - 1, axis->stride < 0 ? 0 - stride : stride, &reach) ||
        __builtin_add_overflow(elements, reach, &elements)) {
      fits = false;
    }
    if (axis->stride < 0) before += reach;
  }
  const auto size = static_cast<uintptr_t>(element_bytes);
  extent = {before * size, elements * size};
  return fits && elements <= static_cast<uintptr_t>(divide_by_power(PTRDIFF_MAX, element_bytes));
}

// Returns false if the operand could not fit the address space.
template <size_t Rank>
ARMLET_FORCE_INLINE bool measure(const Axis (&axes)[Rank], Index element_bytes, Extent& extent) {
  // Nothing overflows where each last index and stride is below this. An empty axis or a negative stride is above it.
  constexpr uintptr_t kModest = uintptr_t{1} << (4 * sizeof(uintptr_t) - 3);
  static_assert(Rank <= 5);
  uintptr_t all_bits = 0;
  uintptr_t elements = 1;
  ARMLET_UNROLLED for (const Axis& axis : axes) {
    all_bits |= (axis.count - 1) | static_cast<uintptr_t>(axis.stride);
    elements += (axis.count - 1) * static_cast<uintptr_t>(axis.stride);
  }
  extent = {0, elements * static_cast<uintptr_t>(element_bytes)};
  if (ARMLET_LIKELY(all_bits < kModest)) return true;
  // Passing on a copy keeps the usual case from storing the axes.
  Axis copy[Rank];
  ARMLET_UNROLLED for (size_t i = 0; i < Rank; ++i) copy[i] = {axes[i].count, axes[i].stride};
  return measure_with_care(copy, Rank, element_bytes, extent);
}

// An extent at an address.
struct Range {
  uintptr_t start;
  uintptr_t bytes;
};

ARMLET_FORCE_INLINE Range range_at(const void* data, const Extent& extent) {
  return {reinterpret_cast<uintptr_t>(data) - extent.before, extent.bytes};
}

ARMLET_FORCE_INLINE Status check_address(const void* data, const Extent& extent) {
  if (extent.bytes == 0) return Status::ok;
  if (ARMLET_UNLIKELY(!data)) return Status::null_data;
  // If either end wraps around the address space, the range passes its top.
  const Range range = range_at(data, extent);
  return ARMLET_UNLIKELY(range.bytes - 1 > UINTPTR_MAX - range.start) ? Status::size_overflow : Status::ok;
}

// An empty range may be said to meet one that it lies within.
ARMLET_FORCE_INLINE bool may_meet(const Range& a, const Range& b) {
  return b.start - a.start + b.bytes - 1 < a.bytes + b.bytes - 1;
}

// 0 for an operand that is sure to pass check_address.
ARMLET_FORCE_INLINE int count_doubts(const void* data, const Range& range) {
  return int{data == nullptr} + int{range.start + range.bytes < range.start};
}

// 0 for an input that is also sure to lie apart from the output.
ARMLET_FORCE_INLINE int count_doubts(const void* data, const Range& range, const Range& output) {
  return count_doubts(data, range) + int{may_meet(output, range)};
}

ARMLET_END_DETAIL
