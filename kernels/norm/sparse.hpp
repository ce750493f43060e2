// The kernels for a last block of eight halves that is mostly padding, such as the only one of an RGB picture.
//
// Converting halves costs more than all the rest, so these convert no padding. They transpose four pixels into a vector
// for each channel, and skip the fourth where there is none. contract/norm.hpp describes their jobs. A step's chain of
// instructions is longer than an older core looks ahead, so each loop overlaps several steps by itself.
#pragma once

#include "../isa/neon_formats.hpp"
#include "summing.hpp"
#include "writing.hpp"

#if ARMLET_HAS_NEON
ARMLET_BEGIN_DETAIL

inline constexpr Index kSparseStep = 4 * kWidestBlock;

// The first four channels of four pixels. Storing them makes the other channels zero.
class SparsePixels {
 public:
  // A loop reads ahead. After the last step the pixels stay, and what is made of them is not used.
  ARMLET_INLINE void read_next(const Half*& from, const Half* last) {
    if (ARMLET_UNLIKELY(from == last)) return;
    from = opaque(from + kSparseStep);
    read(from);
  }

#if defined(__aarch64__)
  ARMLET_INLINE void read(const Half* from) {
    u16x8 pixels[4];
    load_vectors(from, pixels);
    const u16x8 first = zip<2, kLower>(pixels[0], pixels[1]);
    const u16x8 second = zip<2, kLower>(pixels[2], pixels[3]);
    pairs_[0] = zip<4, kLower>(first, second);
    pairs_[1] = zip<4, kUpper>(first, second);
    hold_all(pairs_);
    prefetch<kPrefetchAlong>(from);
  }
  [[nodiscard]] ARMLET_INLINE f32x4 widen(Index channel) const {
    return widen_part<neon::HalfFormat>(pairs_[channel / 2], channel % 2);
  }
  template <size_t Channels>
  ARMLET_INLINE void narrow(const f32x4 (&channels)[Channels]) {
    pairs_[0] = neon::HalfFormat::narrow(channels[0], channels[1]);
    if constexpr (Channels == 4) pairs_[1] = neon::HalfFormat::narrow(channels[2], channels[3]);
    if constexpr (Channels == 3) asm volatile("fcvtn %0.4h, %1.4s" : "=w"(pairs_[1]) : "w"(channels[2]));
  }
  ARMLET_INLINE void write(Half* to) const {
    const u16x8 even = unzip<0>(pairs_[0], pairs_[1]);
    const u16x8 odd = unzip<1>(pairs_[0], pairs_[1]);
    const u16x8 zero{};
    const u16x8 pixels[4] = {unzip<0>(even, zero), unzip<0>(odd, zero), unzip<1>(even, zero), unzip<1>(odd, zero)};
    store_vectors(to, pixels);
  }

 private:
  u16x8 pairs_[2];
#else
  ARMLET_INLINE void read(const Half* from) {
    ARMLET_UNROLLED_FOR (pixel, 4) {
      fours_[pixel] = load<u16x4>(from);
      if (pixel == 0) prefetch<kPrefetchAlong>(from);
      if (pixel < 3) from = opaque(from + kWidestBlock);
    }
    transpose();
  }
  [[nodiscard]] ARMLET_INLINE f32x4 widen(Index channel) const { return neon::HalfFormat::widen(fours_[channel]); }
  template <size_t Channels>
  ARMLET_INLINE void narrow(const f32x4 (&channels)[Channels]) {
    fours_[3] = u16x4{};
    ARMLET_UNROLLED_FOR (c, Index{Channels}) fours_[c] = neon::HalfFormat::narrow(channels[c]);
  }
  ARMLET_INLINE void write(Half* to) {
    transpose();
    ARMLET_UNROLLED_FOR (half, 8) {
      store(to, half % 2 == 0 ? fours_[half / 2] : u16x4{});
      if (half < 7) to = opaque(to + 4);
    }
  }

 private:
  // VTRN works in place, and a compiler's shuffles would copy around it.
  ARMLET_INLINE void transpose() {
    asm volatile("vtrn.16 %P0, %P1\nvtrn.16 %P2, %P3\nvtrn.32 %P0, %P2\nvtrn.32 %P1, %P3"
                 : "+w"(fours_[0]), "+w"(fours_[1]), "+w"(fours_[2]), "+w"(fours_[3]));
  }

  u16x4 fours_[4];
#endif
};

// `Way` has run<Channels>(job).
template <class Way>
struct Sparse {
  template <class Job>
  static ARMLET_INLINE void run(const Job& job) {
    if (job.patch.block == 4) return Way::template run<4>(job);
    Way::template run<3>(job);
  }
};

template <class Isa>
struct MeasureSparse {
  template <size_t Channels>
  static ARMLET_INLINE void run(const MeasureJob& job) {
    const auto* from = static_cast<const Half*>(job.patch.x);
    const Half* last = from + job.patch.cols - kSparseStep;
    f32x4 shifts[Channels];
    ARMLET_UNROLLED_FOR (c, Index{Channels}) shifts[c] = splat(job.moments.shifts[c]);
    SparsePixels pixels;
    pixels.read(from);
    f32x4 deviations[Channels];
    ARMLET_UNROLLED_FOR (c, Index{Channels}) deviations[c] = Isa::subtract(pixels.widen(c), shifts[c]);
    pixels.read_next(from, last);
    ARMLET_ROLLED for (Index left = divide_by_power(job.patch.cols, kSparseStep); left > 0; left -= kStretchSteps) {
      f32x4 sums[Channels];
      f32x4 squares[Channels];
      ARMLET_UNROLLED_FOR (c, Index{Channels}) sums[c] = f32x4{};
      ARMLET_UNROLLED_FOR (c, Index{Channels}) squares[c] = f32x4{};
      ARMLET_ROLLED for (Index steps = smaller(kStretchSteps, left); steps != 0; --steps) {
        ARMLET_UNROLLED_FOR (c, Index{Channels}) {
          Isa::multiply_add(squares[c], deviations[c], deviations[c]);
          sums[c] = Isa::add(sums[c], deviations[c]);
          hold(sums[c]);
          deviations[c] = pixels.widen(c);
        }
        pixels.read_next(from, last);
        ARMLET_UNROLLED_FOR (c, Index{Channels}) deviations[c] = Isa::subtract(deviations[c], shifts[c]);
      }
      report(sums, job.moments.sums);
      report(squares, job.moments.squares);
    }
  }

 private:
  // With three channels, the third also stands for the padding.
  template <size_t Channels>
  static ARMLET_INLINE void report(const f32x4 (&lanes)[Channels], float* totals) {
    const f32x4 four =
        Isa::add_pairs(Isa::add_pairs(lanes[0], lanes[1]), Isa::add_pairs(lanes[2], lanes[Channels - 1]));
    store(totals, Isa::add(load<f32x4>(totals), four));
  }
};

// The formula is y = x * scale + offset.
template <class Isa>
struct WriteSparse {
  template <size_t Channels>
  static ARMLET_INLINE void run(const WriteJob& job) {
    const Clamp clamp = job.clamp;
    const auto* from = static_cast<const Half*>(job.patch.x);
    auto* to = static_cast<Half*>(job.y);
    f32x4 scales[Channels];
    f32x4 offsets[Channels];
    ARMLET_UNROLLED_FOR (c, Index{Channels}) {
      scales[c] = splat(static_cast<const float*>(job.coefficients.scales)[c]);
      offsets[c] = splat(static_cast<const float*>(job.coefficients.offsets)[c]);
    }
    const Index steps = divide_by_power(job.patch.cols, kSparseStep);
    const Half* last = from + job.patch.cols - kSparseStep;
    SparsePixels input;
    SparsePixels output{};
    f32x4 results[Channels];
    ARMLET_UNROLLED_FOR (c, Index{Channels}) results[c] = f32x4{};
    input.read(from);
    // Each turn widens one step, narrows the one before it, and stores the one before that.
    ARMLET_ROLLED for (Index stored = -2; stored < steps; ++stored) {
      f32x4 wide[Channels];
      ARMLET_UNROLLED_FOR (c, Index{Channels}) wide[c] = input.widen(c);
      if (ARMLET_LIKELY(stored >= 0)) output.write(to + stored * kSparseStep);
      if (ARMLET_UNLIKELY(clamp.active)) clamp_all<Isa>(results, splat(clamp.min), splat(clamp.max));
      output.narrow(results);
      input.read_next(from, last);
      ARMLET_UNROLLED_FOR (c, Index{Channels}) results[c] = reloaded(offsets)[c];
      ARMLET_UNROLLED_FOR (c, Index{Channels}) Isa::multiply_add(results[c], wide[c], scales[c]);
    }
  }
};

ARMLET_END_DETAIL
#endif
