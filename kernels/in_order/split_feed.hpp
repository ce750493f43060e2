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

template <class T, Index Pieces, class Cursor>
class SplitFeed {
 public:
  using Array = Full<T>[size_t{Pieces}];
  static constexpr bool kCopiesAddends = true;  // a load would stop the arithmetic for longer

  ARMLET_INLINE explicit SplitFeed(Cursor& cursor) : cursor_(cursor) {}

  ARMLET_INLINE void early(Index vector) {
    if (vector % kVectorsOfPiece != 0) return;
    const Index piece = vector / kVectorsOfPiece;
    uppers_[piece] = fetch(cursor_.from, piece * kVectorBytes + kVectorBytes / 2);
  }

  // A Cortex-A53 issues a vector load only together with an insert, so each has the one of the piece before it.
  ARMLET_INLINE void late(Index vector) {
    if (vector % kVectorsOfPiece != 0) return;
    const Index piece = vector / kVectorsOfPiece;
    pieces_[piece] = load_lower<Full<T>>(cursor_.from, piece * kVectorBytes);
    if (piece > 0) insert<kUpper>(pieces_[piece - 1], uppers_[piece - 1]);
  }

  ARMLET_INLINE const Array& completed() {
    insert<kUpper>(pieces_[Pieces - 1], uppers_[Pieces - 1]);
    return pieces_;
  }

  ARMLET_INLINE void last(Index vector) {
    if (vector == 0) cursor_.look_ahead();
    if (vector == 1) cursor_.move_on();
  }

 private:
  static constexpr Index kVectorsOfPiece = kStepVectors / Pieces;

  Cursor& cursor_;
  Array pieces_;
  uint64_t uppers_[size_t{Pieces}];
};

ARMLET_END_DETAIL
#endif
