// Moves the channels of pixels between an image and scratch, without looking at their type.
//
// A pixel of a few channels is one word, or two that overlap, so no byte beyond it is read or written.
#pragma once

#include "../contract/conv.hpp"
#include "../simd/transpose.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

inline constexpr Index kLineVectors = kCacheLine / kVectorBytes;

template <size_t Vectors, Index Ahead = 0>
ARMLET_INLINE void move_vectors(const char* from, char* to) {
  u16x8 vectors[Vectors];
  const auto* source = reinterpret_cast<const uint16_t*>(from);
  auto* target = reinterpret_cast<uint16_t*>(to);
  load_vectors(source, vectors);
  if constexpr (Ahead > 0) prefetch<Ahead>(source);
  store_vectors(target, vectors);
}

template <bool Compact>
class Mover {
 public:
  static ARMLET_INLINE void run(const MoveJob& shared) {
    MoveJob job = shared;
    if constexpr (!Compact) {
      constexpr Index kUsualRows = 3;  // of a kernel; one loop takes them all
      if (job.bytes == kCacheLine && job.rows.count == kUsualRows) return move_lines<kUsualRows>(job);
    }
    ARMLET_ROLLED for (Index left = job.rows.count; left > 0; --left) {
      move_row(job);
      job.from += job.rows.from_stride;
      job.to += job.rows.to_stride;
    }
  }

 private:
  using EightBytes = std::conditional_t<kIsAArch32, u16x4, uint64_t>;
  static constexpr Index kAtOnce = kIsAArch32 ? 2 : 4;  // short pixels
  static constexpr Index kAhead = 8 * kCacheLine;
  // Pixels of a few channels make short rows, so this reaches those that the next block of windows needs.
  static constexpr Index kRowsAhead = 63 * kCacheLine;

  static ARMLET_INLINE void move_row(const MoveJob& job) {
    if constexpr (!Compact) {
      if (job.bytes == kCacheLine) return move_lines<1>(job);
      if (job.bytes > kCacheLine) return move_long<kLineVectors>(job);
      if (job.bytes > 2 * kVectorBytes) return move_long<2>(job);
      if (job.bytes > kVectorBytes) return move_short<u16x8, 2>(job);
      if (job.bytes == kVectorBytes) return move_short<u16x8, 1>(job);
      if (job.bytes > kBytes<uint64_t>) return move_short<EightBytes, 2>(job);
      if (job.bytes == kBytes<uint64_t>) return move_short<EightBytes, 1>(job);
      if (job.bytes > kBytes<uint32_t>) return move_short<uint32_t, 2>(job);
      if (job.bytes == kBytes<uint32_t>) return move_short<uint32_t, 1>(job);
      return move_short<uint16_t, 1>(job);
    }
    for (Index block = 0; block < job.blocks.count; ++block) {
      for (Index pixel = 0; pixel < job.pixels.count; ++pixel) {
        __builtin_memcpy(job.to + block * job.blocks.to_stride + pixel * job.pixels.to_stride,
                         job.from + block * job.blocks.from_stride + pixel * job.pixels.from_stride,
                         static_cast<size_t>(job.bytes));
      }
    }
  }

  template <class Word>
  static ARMLET_INLINE Word read(const char* from) {
    if constexpr (!std::is_integral_v<Word>) {
      return load<Word>(reinterpret_cast<const uint16_t*>(from));
    } else {
      Word word;
      __builtin_memcpy(&word, from, sizeof word);
      return word;
    }
  }

  template <class Word>
  static ARMLET_INLINE void write(char* to, Word word) {
    if constexpr (!std::is_integral_v<Word>) {
      store(to, word);
    } else {
      __builtin_memcpy(to, &word, sizeof word);
    }
  }

  // The multiples of a stride, each in a register, so that no access waits for the address of the one before.
  struct Offsets {
    ARMLET_INLINE explicit Offsets(Index stride) {
      ARMLET_UNROLLED_FOR (i, kAtOnce + 1) of[i] = i < 2 ? i * stride : opaque(i * stride);
    }
    Index of[size_t{kAtOnce + 1}];
  };

  template <class Word, Index Words, Index Count>
  static ARMLET_INLINE void move_pixels(const char*& from, const Offsets& in_from, char*& to, const Offsets& in_to,
                                        Index second) {
    Word words[size_t{Count}][size_t{Words}];
    ARMLET_UNROLLED_FOR (i, Words) {
      const char* word = i == 0 ? from : opaque(from + second);
      ARMLET_UNROLLED_FOR (pixel, Count) words[pixel][i] = read<Word>(word + in_from.of[pixel]);
    }
    if constexpr (Count > 1) prefetch<(kBytes<Word> < kVectorBytes ? kRowsAhead : kAhead)>(from);
    ARMLET_UNROLLED_FOR (i, Words) {
      char* word = i == 0 ? to : opaque(to + second);
      ARMLET_UNROLLED_FOR (pixel, Count) write(word + in_to.of[pixel], words[pixel][i]);
    }
    from = opaque(from + in_from.of[Count]);
    to = opaque(to + in_to.of[Count]);
  }

  template <class Word, Index Words>
  static ARMLET_INLINE void move_short(const MoveJob& job) {
    const Offsets in_from(job.pixels.from_stride);
    const Offsets in_to(job.pixels.to_stride);
    const Index second = job.bytes - kBytes<Word>;
    ARMLET_ROLLED for (Index block = 0; block < job.blocks.count; ++block) {
      const char* from = job.from + block * job.blocks.from_stride;
      char* to = job.to + block * job.blocks.to_stride;
      Index left = job.pixels.count;
      ARMLET_ROLLED for (; left >= kAtOnce; left -= kAtOnce)
          move_pixels<Word, Words, kAtOnce>(from, in_from, to, in_to, second);
      ARMLET_ROLLED for (; left > 0; --left) move_pixels<Word, Words, 1>(from, in_from, to, in_to, second);
    }
  }

  // Each pixel is one cache line.
  template <Index Rows>
  static ARMLET_INLINE void move_lines(const MoveJob& job) {
    ARMLET_ROLLED for (Index block = 0; block < job.blocks.count; ++block) {
      const char* from = job.from + block * job.blocks.from_stride;
      char* to = job.to + block * job.blocks.to_stride;
      ARMLET_ROLLED for (Index left = job.pixels.count; left > 0; --left) {
        ARMLET_UNROLLED_FOR (row, Rows) {
          move_vectors<kLineVectors, kAhead>(opaque(from + row * job.rows.from_stride), to + row * job.rows.to_stride);
        }
        from = opaque(from + job.pixels.from_stride);
        to = opaque(to + job.pixels.to_stride);
      }
    }
  }

  // The last step of a pixel moves back to fit.
  template <size_t Vectors>
  static ARMLET_INLINE void move_long(const MoveJob& job) {
    constexpr Index kStep = Index{Vectors} * kVectorBytes;
    const Index last = job.bytes - kStep;
    ARMLET_ROLLED for (Index block = 0; block < job.blocks.count; ++block) {
      const char* from = job.from + block * job.blocks.from_stride;
      char* to = job.to + block * job.blocks.to_stride;
      ARMLET_ROLLED for (Index left = job.pixels.count; left > 0; --left) {
        ARMLET_ROLLED for (Index at = 0; at < last; at += kStep)
            move_vectors<Vectors, kAhead>(opaque(from + at), to + at);
        move_vectors<Vectors, kAhead>(opaque(from + last), to + last);
        from += job.pixels.from_stride;
        to += job.pixels.to_stride;
      }
    }
  }
};

}  // namespace conv
ARMLET_END_DETAIL
