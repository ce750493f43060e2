// The norm's schedule for in-order AArch64 cores. Part of neon.hpp.

// A row that takes in the next row, half by half, as its pieces are used up.
template <class T>
struct SplitPieces : Pieces<T> {
  using Pieces<T>::at, Pieces<T>::kCount, Pieces<T>::kParts;
  static constexpr bool kCopiesAddends = true;
  const T* next;
  uint64_t uppers[size_t{kCount}];

  ARMLET_INLINE void prepare(Index vector) {
    if ((vector + 1) % kParts == 0) uppers[vector / kParts] = fetch(next, vector / kParts * 16 + 8);
  }
  ARMLET_INLINE void release(Index vector) {
    if ((vector + 1) % kParts != 0) return;
    const Index piece = vector / kParts;
    reload_lower(at[piece], next, 16 * piece);
    if (piece > 0) complete(piece - 1);
  }
  ARMLET_INLINE void complete(Index piece = kCount - 1) { insert<1>(at[piece], uppers[piece]); }
};

struct SplitSweep {
  static constexpr bool kSplitsLoads = true;

  // There is at least one row. The last has nothing after it, so it takes in itself again.
  template <class T, class Measure, class Write>
  static ARMLET_INLINE void sweep_rows(Strip<T, Measure, Write>& strip, Index rows, Index stride) {
    asm volatile("" : : : "memory");  // stands for the reads below
    SplitPieces<T> to_write, to_measure;
    if (const T* first = strip.x; strip.kWrites) load_pieces(first, to_write.at);
    if (const T* first = strip.measured; strip.kMeasures) load_pieces(first, to_measure.at);
    Index after = rows - 1, step = after > 0 ? stride : 0;
    strip.x += step, strip.measured += step;
    do {
      to_write.next = strip.x, to_measure.next = strip.measured;
      strip.do_row(to_write, to_measure);
      step = after > 1 ? stride : 0;
      if (strip.kWrites) to_write.complete();
      strip.is_side_by_side(stride) ? strip.template advance<kPrefetchDown>(step, stride - kStripLanes)
                                    : strip.template advance<kPrefetchAlong>(step, 0);
      if (strip.kMeasures) to_measure.complete();
    } while ((after = opaque(after - 1)) >= 0);
    strip.x += stride, strip.measured += stride;
  }
};
