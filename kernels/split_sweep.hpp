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
  static ARMLET_INLINE void sweep_rows(Strip<T, Measure, Write>& strip, const SweepJob& job) {
    asm volatile("" : : : "memory");  // stands for the reads below
    SplitPieces<T> to_write, to_measure;
    if (strip.kWrites) load_pieces(strip.x, to_write.at);
    if (strip.kMeasures) load_pieces(strip.measured, to_measure.at);
    const Index stride = opaque(strip.stride_of(job) * kBytes<T>);
    Index after = job.rows - 1;
    strip.move_inputs(after > 0 ? stride : 0);
    do {
      to_write.next = strip.x, to_measure.next = strip.measured;
      strip.do_row(to_write, to_measure);
      after = opaque(after) - 1;
      const Index step = after > 0 ? stride : 0;
      if (strip.kWrites) to_write.complete();
      strip.looks_down(job) ? strip.template advance<kPrefetchDown>(step, stride)
                            : strip.template advance<kPrefetchAlong>(step, stride);
      if (strip.kMeasures) to_measure.complete();
    } while (after >= 0);
    strip.move_inputs(stride);
  }
};
