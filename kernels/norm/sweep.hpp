// A sweep is the loop of every kernel that measures or writes: it loads x step by step, and hands each step to a Work.
//
// A Work has three stages, so that a step can load while the one before it is computed:
//   take<Emits>(pieces, feed)   uses up the loaded vectors. If it Emits, it also stores the results of the step before,
//                               whose latency is thereby hidden
//   compute(feed)               does the rest of the arithmetic
//   emit()                      stores the results of the last step
// It also names its Element, and kPieces, the full vectors of them in a step. If it kInterleaves, it has
// compute_and_take(pieces), which does those two stages vector by vector.
#pragma once

#include "../contract/norm.hpp"
#include "../in_order/split_feed.hpp"
#include "../simd/memory.hpp"

ARMLET_BEGIN_DETAIL

// A feed loads the next step between the instructions of a Work. For each vector, `compute` calls `early` and some time
// afterwards `late`, and `take` calls `last`. This feed does nothing, and leaves the order to the core.
struct PlainFeed {
  // A multiply-add overwrites its addend. Loading a fresh one spares the vector pipes of an Arm core.
  static constexpr bool kCopiesAddends = !ARMLET_HAS_NEON;

  ARMLET_INLINE void early(Index /*vector*/) {}
  ARMLET_INLINE void late(Index /*vector*/) {}
  ARMLET_INLINE void last(Index /*vector*/) {}
};

// What is left of a stride after a walk over so many vectors, in bytes. AArch32's accesses step by themselves.
template <class T>
ARMLET_INLINE Index rest_of_stride(Index stride, Index vectors) {
  return stride * kBytes<T> - (kIsAArch32 ? vectors * kVectorBytes : 0);
}

// Where a sweep reads. It passes the end of the patch after the last step, so it moves as an integer.
template <class T, Index Ahead>
struct Cursor {
  const T* from;
  Index hop;

  ARMLET_INLINE void look_ahead() const {
    if constexpr (Ahead != 0) prefetch<Ahead>(from);
  }
  ARMLET_INLINE void move_on() {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    from = reinterpret_cast<const T*>(opaque(reinterpret_cast<uintptr_t>(from) + static_cast<uintptr_t>(hop)));
  }

  template <size_t Count>
  ARMLET_INLINE void load_step(Full<T> (&pieces)[Count]) {
    load_vectors(from, pieces);
    look_ahead();
    move_on();
  }
};

// Steps lie `stride` elements apart, and there is at least one. Each prefetches so many bytes `Ahead`.
template <Index Ahead, class Work>
ARMLET_INLINE void sweep(Work& work, const typename Work::Element* from, Index stride, Index steps,
                         [[maybe_unused]] bool in_order) {
  using T = typename Work::Element;
  Cursor<T, Ahead> cursor{from, rest_of_stride<T>(stride, Work::kPieces)};
  Full<T> pieces[size_t{Work::kPieces}];
  PlainFeed plain;
  cursor.load_step(pieces);
  work.template take<false>(pieces, plain);
  --steps;
#if ARMLET_HAS_SPLIT_FEED
  if (ARMLET_UNLIKELY(in_order)) {  // the hint gives the other loop first pick of the registers
    before_split_loads();
    ARMLET_ROLLED for (; steps != 0; --steps) {
      SplitFeed<T, Work::kPieces, Cursor<T, Ahead>> feed(cursor);
      work.compute(feed);
      work.template take<true>(feed.completed(), feed);
    }
  }
#endif
  if constexpr (!Work::kInterleaves) work.compute(plain);
  ARMLET_ROLLED for (; steps != 0; --steps) {
    cursor.load_step(pieces);
    if constexpr (Work::kInterleaves) {
      work.compute_and_take(pieces);
    } else {
      work.template take<true>(pieces, plain);
      work.compute(plain);
    }
  }
  if constexpr (Work::kInterleaves) work.compute(plain);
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

// Loads vectors that multiply-adds will overwrite, and which repeat in memory after so many. It is asm because a
// compiler would load each only once and copy it, or load it into one register and copy it to another.
template <Index Period, class V>
ARMLET_INLINE void load_afresh([[maybe_unused]] const void* from, [[maybe_unused]] V (&fresh)[size_t{kStepVectors}]) {
#if defined(__aarch64__)
  ARMLET_UNROLLED_FOR (pair, kStepVectors / 2) {
    V first;
    V second;
    const auto& bytes = *static_cast<const char(*)[Period * kVectorBytes]>(from);
    if (2 * pair % Period == 0) asm volatile("ldp %q0, %q1, [%2]" : "=w"(first), "=w"(second) : "r"(from), "m"(bytes));
    if (2 * pair % Period != 0)
      asm volatile("ldp %q0, %q1, [%2, 32]" : "=w"(first), "=w"(second) : "r"(from), "m"(bytes));
    fresh[2 * pair] = first;
    fresh[2 * pair + 1] = second;
  }
#endif
}

// Vectors that multiply-adds start from, again and again. They repeat after Distinct vectors.
template <class V, Index Distinct>
struct Addends {
  static constexpr Index kStored = larger(Distinct, 2);
  using Memory = V[size_t{kStored}];

  V held[size_t{Distinct}];
  const void* stored;  // the same vectors
  const void* second;  // of those, since an AArch32 load cannot add an offset

  ARMLET_INLINE void find_at(const void* memory) {
    stored = opaque(memory);
    second = add_bytes(memory, kVectorBytes);
  }

  ARMLET_INLINE void store_in(Memory& memory) {
    if constexpr (!PlainFeed::kCopiesAddends) {
      ARMLET_UNROLLED_FOR (v, kStored) memory[v] = held[v % Distinct];
      find_at(&memory);
    }
  }

  template <class Feed>
  ARMLET_INLINE void copy_to(V (&fresh)[size_t{kStepVectors}], Feed& feed) {
    if constexpr (Feed::kCopiesAddends) {
      ARMLET_UNROLLED_FOR (v, kStepVectors) {
        fresh[v] = copy_of(held[v % Distinct]);
        feed.early(v);
      }
    } else if constexpr (kIsAArch64) {
      load_afresh<kStored>(stored, fresh);
    } else {
      using Lane = std::conditional_t<std::is_same_v<V, f32x4>, float, Half>;
      stored = opaque(stored);
      second = opaque(second);
      fresh[0] = load<V>(static_cast<const Lane*>(stored));
      fresh[1] = load<V>(static_cast<const Lane*>(second));
    }
  }
};

ARMLET_END_DETAIL
