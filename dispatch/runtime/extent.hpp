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
  size_t count;
  Index stride;
};

// No count may be larger, even where a stride of 0 makes it take no memory, so that sums of counts cannot overflow.
inline constexpr size_t kMaxCount = PTRDIFF_MAX / 2;

struct Extent {
  uintptr_t before;  // the bytes that lie before the pointer
  uintptr_t bytes;   // 0 for an empty operand
};

// Returns false if the operand could not fit the address space.
template <size_t Rank>
ARMLET_FORCE_INLINE bool measure(const Axis (&axes)[Rank], Index element_bytes, Extent& extent) {
  extent = {};
  uintptr_t before = 0;
  uintptr_t elements = 1;
  bool fits = true;
  _Pragma("GCC unroll 4") for (const Axis& axis : axes) {
    if (axis.count == 1) continue;
    if (ARMLET_UNLIKELY(axis.count == 0)) return true;
    const auto stride = static_cast<uintptr_t>(axis.stride);
    uintptr_t reach = 0;
    if (ARMLET_UNLIKELY(axis.count > kMaxCount ||
                        __builtin_mul_overflow(axis.count - 1, axis.stride < 0 ? 0 - stride : stride, &reach) ||
                        __builtin_add_overflow(elements, reach, &elements))) {
      fits = false;
    }
    if (axis.stride < 0) before += reach;
  }
  const auto size = static_cast<uintptr_t>(element_bytes);
  extent = {before * size, elements * size};
  return fits && elements <= static_cast<uintptr_t>(divide_by_power(PTRDIFF_MAX, element_bytes));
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

ARMLET_END_DETAIL
