// The norms' schedule for in-order AArch64 cores: a feed that loads the next step of a sweep half a vector at a time,
// between the arithmetic of this one. norm/sweep.hpp says what a feed is, and split_loads.hpp why it splits.
#pragma once

#include "../contract/norm.hpp"
#include "split_loads.hpp"

#if defined(__aarch64__) && ARMLET_HAS_NEON
#define ARMLET_HAS_SPLIT_FEED 1
#else
#define ARMLET_HAS_SPLIT_FEED 0
#endif

#if ARMLET_HAS_SPLIT_FEED
ARMLET_BEGIN_DETAIL

// For each vector of its arithmetic, a Work calls `early`, and some time afterwards `late`.
template <class T, Index Pieces>
class SplitFeed {
 public:
  using Array = Full<T>[size_t{Pieces}];
  static constexpr bool kCopiesAddends = true;  // a load would stop the arithmetic for longer

  ARMLET_INLINE explicit SplitFeed(const T* from) : from_(from) {}

  ARMLET_INLINE void early(Index vector) {
    if (vector % kVectorsOfPiece != 0) return;
    const Index piece = vector / kVectorsOfPiece;
    uppers_[piece] = fetch(from_, piece * kVectorBytes + kVectorBytes / 2);
  }

  // A Cortex-A53 issues a vector load only together with an insert, so each has the one of the piece before it.
  ARMLET_INLINE void late(Index vector) {
    if (vector % kVectorsOfPiece != 0) return;
    const Index piece = vector / kVectorsOfPiece;
    pieces_[piece] = load_lower<Full<T>>(from_, piece * kVectorBytes);
    if (piece > 0) insert<kUpper>(pieces_[piece - 1], uppers_[piece - 1]);
  }

  ARMLET_INLINE const Array& completed() {
    insert<kUpper>(pieces_[Pieces - 1], uppers_[Pieces - 1]);
    return pieces_;
  }

 private:
  static constexpr Index kVectorsOfPiece = kStepVectors / Pieces;

  const T* from_;
  Array pieces_;
  uint64_t uppers_[size_t{Pieces}];
};

ARMLET_END_DETAIL
#endif
