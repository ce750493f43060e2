// Vectors of which only some lanes count, as at the end of a row. No byte beyond those lanes is read or written, since
// it may belong to someone else or to no page at all. Lanes that are not loaded are zero.
#pragma once

#include "memory.hpp"

ARMLET_BEGIN_DETAIL

// A window onto this table is a mask for the first or the last bytes of a vector.
inline constexpr uint16_t kMaskTable[24] = {0,      0,      0,      0,      0,      0,      0,      0,
                                            0xFFFF, 0xFFFF, 0xFFFF, 0xFFFF, 0xFFFF, 0xFFFF, 0xFFFF, 0xFFFF};
inline constexpr Index kFirstOnes = 8;
inline constexpr Index kEndOfOnes = 16;

template <class V>
ARMLET_INLINE V mask_by_window(V vector, Index window) {
  using Bits = std::conditional_t<sizeof(V) == 8, u16x4, u16x8>;
  return as<V>(as<Bits>(vector) & load<Bits>(kMaskTable + window));
}

// These two zero all but `count` lanes of T.
template <class T, class V>
ARMLET_INLINE V keep_last(V vector, Index count) {
  return mask_by_window(vector, kFirstOnes - (kLanes<V, T> - count) * kBytes<T> / kBytes<uint16_t>);
}
template <class T, class V>
ARMLET_INLINE V keep_first(V vector, Index count) {
  return mask_by_window(vector, kEndOfOnes - count * kBytes<T> / kBytes<uint16_t>);
}

// A word, and zeros after it.
template <class Word>
ARMLET_INLINE u16x8 load_lowest(const void* from) {
#if defined(__aarch64__)
  // GCC would clear the register first and then insert. Without `volatile` it moves the load above the test that says
  // the word exists.
  const auto& bytes = *static_cast<const char(*)[sizeof(Word)]>(from);
  u16x8 vector;
  if constexpr (sizeof(Word) == 2) asm volatile("ldr %h0, %1" : "=w"(vector) : "m"(bytes));
  if constexpr (sizeof(Word) == 4) asm volatile("ldr %s0, %1" : "=w"(vector) : "m"(bytes));
  if constexpr (sizeof(Word) == 8) asm volatile("ldr %d0, %1" : "=w"(vector) : "m"(bytes));
  return vector;
#else
  if constexpr (sizeof(Word) == 8) {
    return join(load<u16x4>(static_cast<const uint16_t*>(from)), u16x4{});
  } else {
    Word word;
    __builtin_memcpy(&word, from, sizeof word);
    return as<u16x8>(u32x4{word, 0, 0, 0});
  }
#endif
}

// Loads `count` lanes of each vector, fewer than it has. It goes by the bits of their size, from the last lanes back.
template <class V, class T, size_t Count>
ARMLET_INLINE void load_first_of_each(const T* const (&from)[Count], V (&vectors)[Count], Index count) {
  const Index bytes = count * kBytes<T>;
  const Index eight_bytes = sizeof(V) == 8 ? 0 : bytes & 8;
  u16x8 parts[Count] = {};
  if (sizeof(T) == 2 && (bytes & 2) != 0) {
    ARMLET_UNROLLED_FOR (i, Index{Count}) parts[i] = load_lowest<uint16_t>(from[i] + count - 1);
  }
  if ((bytes & 4) != 0 || kLanes<V, T> == 2) {
    ARMLET_UNROLLED_FOR (i, Index{Count}) {
      const u16x8 word = load_lowest<uint32_t>(add_bytes(from[i], eight_bytes));
      parts[i] = sizeof(T) == 4 ? word : zip<4, kLower>(word, parts[i]);
    }
  }
  if (eight_bytes != 0) {
    ARMLET_UNROLLED_FOR (i, Index{Count}) parts[i] = zip<8, kLower>(load_lowest<uint64_t>(from[i]), parts[i]);
  }
  ARMLET_UNROLLED_FOR (i, Index{Count}) {
    if constexpr (sizeof(V) == 8) vectors[i] = as<V>(half_of<kLower>(parts[i]));
    if constexpr (sizeof(V) == 16) vectors[i] = as<V>(parts[i]);
  }
}

// `count` is at least one, and may be more than the vector has.
template <class V, class T>
ARMLET_INLINE V load_first(const T* from, Index count) {
  if (ARMLET_LIKELY((count >= kLanes<V, T>))) return load<V>(from);
  const T* const only[1] = {from};
  V vector[1];
  load_first_of_each(only, vector, count);
  return vector[0];
}

// Leaves `to` after the word.
template <class Word, class V>
ARMLET_INLINE void store_lowest(char*& to, V vector) {
  const Word word = vector[0];
  __builtin_memcpy(to, &word, sizeof word);
  to += sizeof word;
}

template <class V, class T>
ARMLET_INLINE void store_first(T* to, V vector, Index count) {
  if (count >= kLanes<V, T>) return store(to, vector);
  const Index bytes = count * kBytes<T>;
  auto* next = reinterpret_cast<char*>(to);
  u32x4 rest;
  if constexpr (sizeof(V) == 8) rest = as<u32x4>(join(vector, vector));
  if constexpr (sizeof(V) == 16) rest = as<u32x4>(vector);
  if (sizeof(V) == 16 && (bytes & 8) != 0) {
    store_lowest<uint64_t>(next, as<u64x2>(rest));
    rest = zip<8, kUpper>(rest, rest);
  }
  if ((bytes & 4) != 0) {
    store_lowest<uint32_t>(next, rest);
    rest = shuffle<1, 1, 1, 1>(rest, rest);
  }
  if (sizeof(T) == 2 && (bytes & 2) != 0) store_lowest<uint16_t>(next, as<u16x8>(rest));
}

ARMLET_END_DETAIL
