// A sweep is the loop of every kernel that measures or writes: it loads x step by step, and hands each step to a Work.
//
// A Work has three stages, so that a step can load while the one before it is computed:
//   take(pieces)     uses up the loaded vectors
//   compute(feed)    does the rest of the arithmetic, and calls the feed between its instructions
//   emit()           stores the results, after the next step's `take` has hidden their latency
// It also names its Element, and kPieces, the full vectors of them in a step.
#pragma once

#include "../contract/norm.hpp"
#include "../in_order/split_feed.hpp"
#include "../simd/memory.hpp"

ARMLET_BEGIN_DETAIL

// A feed loads the next step. This one leaves the order to the core.
struct PlainFeed {
  // A multiply-add overwrites its addend. Loading a fresh one spares the vector pipes, but AArch32 needs an address.
  static constexpr bool kCopiesAddends = !kIsAArch64;

  ARMLET_INLINE void early(Index /*vector*/) {}
  ARMLET_INLINE void late(Index /*vector*/) {}
};

// Stores a step, and leaves `to` at the next.
template <class T, size_t Count>
ARMLET_INLINE void store_step(T*& to, Index stride, const Full<T> (&pieces)[Count]) {
  store_vectors(to, pieces);
  to = opaque(add_bytes(to, stride * kBytes<T> - (kIsAArch32 ? Index{sizeof pieces} : 0)));
}

// Steps lie `stride` elements apart, and there is at least one.
template <class Work>
ARMLET_INLINE void sweep(Work& work, const typename Work::Element* from, Index stride, Index steps,
                         [[maybe_unused]] bool in_order) {
  using T = typename Work::Element;
  Full<T> pieces[size_t{Work::kPieces}];
  const Index hop = stride * kBytes<T> - (kIsAArch32 ? Index{sizeof pieces} : 0);  // AArch32's loads step by themselves
  PlainFeed plain;
  load_vectors(from, pieces);
  prefetch<kNormPrefetch>(from);
  work.take(pieces);
  --steps;
#if ARMLET_HAS_SPLIT_FEED
  if (ARMLET_UNLIKELY(in_order)) {  // the hint gives the other loop first pick of the registers
    before_split_loads();
    ARMLET_ROLLED for (; steps > 0; steps = opaque(steps) - 1) {
      from = opaque(add_bytes(from, hop));
      SplitFeed<T, Work::kPieces> feed(from);
      work.compute(feed);
      prefetch<kNormPrefetch>(from);
      work.take(feed.completed());
      work.emit();
    }
  }
#endif
  ARMLET_ROLLED for (; steps > 0; --steps) {
    from = opaque(add_bytes(from, hop));
    work.compute(plain);
    load_vectors(from, pieces);
    prefetch<kNormPrefetch>(from);
    work.take(pieces);
    work.emit();
  }
  work.compute(plain);
  work.emit();
}

// The values of a block's channels, as they repeat along a row.
template <class V, class T, size_t Count>
ARMLET_INLINE void load_repeating(V (&vectors)[Count], const T* values, Index block) {
  if (block == 1) {
    V all;
    if constexpr (std::is_same_v<T, float>) all = splat(*values);
    if constexpr (!std::is_same_v<T, float>) all = V{} + lane_of(values);
    ARMLET_UNROLLED_FOR (v, Index{Count}) vectors[v] = all;
  } else if constexpr (std::is_same_v<T, float>) {
    ARMLET_UNROLLED_FOR (v, Index{Count}) vectors[v] = load<V>(values + (4 * v & (block - 1)));
  } else {
    vectors[0] = join(load<u16x4>(values), load<u16x4>(values + block - 4));
  }
}

// Vectors that multiply-adds start from, again and again. They repeat after Distinct vectors.
template <class V, Index Distinct>
struct Addends {
  using Array = V[size_t{Distinct}];
  using Lane = std::conditional_t<std::is_same_v<V, f32x4>, float, Half>;

  Array held;
  const void* stored;  // the same vectors in memory

  ARMLET_INLINE void store_in(Array& memory) {
    if constexpr (!PlainFeed::kCopiesAddends) {
      ARMLET_UNROLLED_FOR (v, Distinct) memory[v] = held[v];
      stored = reloaded(memory);
    }
  }

  template <class Feed>
  ARMLET_INLINE void copy_to(V (&fresh)[size_t{kStepVectors}], Feed& feed) {
    if constexpr (Feed::kCopiesAddends) {
      ARMLET_UNROLLED_FOR (v, kStepVectors) {
        fresh[v] = copy_of(held[v % Distinct]);
        feed.early(v);
      }
    } else {
      ARMLET_UNROLLED_FOR (v, kStepVectors) {
        if (v % Distinct == 0) stored = opaque(stored);
        fresh[v] = load<V>(add_bytes(static_cast<const Lane*>(stored), v % Distinct * kVectorBytes));
      }
    }
  }
};

ARMLET_END_DETAIL
