// A span is a run of consecutive rows, columns or other items. These are the ways to cut a long run into spans: by
// size, to fit a cache, or by number, to give each share its part.
#pragma once

#include "../../include/armlet/options.hpp"
#include "../../kernels/contract/types.hpp"

ARMLET_BEGIN_DETAIL

struct Span {
  Index start;
  Index count;

  [[nodiscard]] ARMLET_FORCE_INLINE Index end() const { return start + count; }
};

// The span of at most `size` that begins at `start`. It grows to take in a remainder smaller than `least`.
ARMLET_FORCE_INLINE Span span_at(Index start, Index size, Index end, Index least = 1) {
  const Index left = end - start;
  return {start, left - least < size ? left : size};
}

// The size of equal spans that cover `whole`, each at most `most`, which is a multiple of `multiple`.
inline Index even_size(Index whole, Index most, Index multiple) {
  if (ARMLET_LIKELY(whole <= most)) return whole;
  return divide_up(divide_up(whole, divide_up(whole, most)), multiple) * multiple;
}

ARMLET_FORCE_INLINE bool is_valid(const Share& share) { return share.index < share.count; }

// A share's part of so many items. The parts differ by at most one item, and may be empty.
inline Span part_of(Index items, const Share& share) {
  const size_t each = static_cast<size_t>(items) / share.count;
  const size_t longer_parts = static_cast<size_t>(items) - each * share.count;
  if (share.index < longer_parts) return {static_cast<Index>(share.index * (each + 1)), static_cast<Index>(each + 1)};
  return {static_cast<Index>(share.index * each + longer_parts), static_cast<Index>(each)};
}

ARMLET_END_DETAIL
