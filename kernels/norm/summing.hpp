// The Work of a sweep that measures: it sums each lane's deviations from its shift, and their squares.
//
// The sums are float32 whatever the elements are. Each way to find a deviation gives x - shift, rounded once.
#pragma once

#include "../simd/formats.hpp"
#include "sweep.hpp"

ARMLET_BEGIN_DETAIL

using StepFloats = f32x4[size_t{kStepVectors}];

// The RMS norm has no shifts, and needs only the squares.
enum class Shifts { subtracted, none };

// `Fused` is void, or has multiply_add(sum, a, b, which), which widens half of the lanes of two vectors as it
// multiplies them, and the bits of kMinusOne. A Work that `Keeps` also stores the elements as floats.
template <class Arithmetic, class Reader, Shifts Kind = Shifts::subtracted, bool Keeps = false, class Fused = void>
struct SumParts {
  using Isa = Arithmetic;
  using Format = Reader;
  using Widener = Fused;
  static constexpr bool kShifts = Kind == Shifts::subtracted;
  static constexpr bool kKeeps = Keeps;
  static constexpr bool kIsFused = !std::is_void_v<Fused>;
};

// Its shifts repeat after Distinct vectors.
template <class Parts, Index Distinct>
struct Summing {
  using Isa = typename Parts::Isa;
  using Format = typename Parts::Format;
  using Element = typename Format::T;
  static constexpr Index kParts = kWidenedVectors<Element>;
  static constexpr Index kPieces = kStepVectors / kParts;
  // Conversions in a row would leave the other pipe of an older core idle.
  static constexpr bool kInterleaves = std::is_same_v<Element, Half> && !Parts::kIsFused;
  using Pieces = Full<Element>[size_t{kPieces}];

  Addends<f32x4, Distinct> shifts;
  Pieces elements;
  StepFloats deviations;  // a fused Work has their negatives
  StepFloats sums;
  StepFloats squares;
  float* kept;

  ARMLET_INLINE void clear() {
    ARMLET_UNROLLED_FOR (v, kStepVectors) sums[v] = f32x4{};
    ARMLET_UNROLLED_FOR (v, kStepVectors) squares[v] = f32x4{};
  }

  // Instead of `clear` and a step, which take twice as long.
  ARMLET_INLINE void start_with(const Element* from) {
    Pieces pieces;
    load_vectors(from, pieces);
    prefetch<kPrefetchAlong>(from);
    PlainFeed plain;
    take<false>(pieces, plain);
    if constexpr (Parts::kIsFused && !Parts::kShifts) {
      clear();
      compute(plain);
    } else {
      ARMLET_UNROLLED_FOR (v, kStepVectors) squares[v] = Isa::multiply(deviations[v], deviations[v]);
      ARMLET_UNROLLED_FOR (v, kStepVectors) {
        sums[v] = Parts::kShifts ? deviations[v] : f32x4{};
        if constexpr (Parts::kIsFused) sums[v] = Isa::subtract(f32x4{}, deviations[v]);
      }
    }
  }

  template <bool Emits, class Feed>
  ARMLET_INLINE void take(const Pieces& pieces, Feed& feed) {
    if constexpr (Parts::kIsFused && !Parts::kShifts) {
      ARMLET_UNROLLED_FOR (piece, kPieces) elements[piece] = pieces[piece];
      ARMLET_UNROLLED_FOR (v, kStepVectors) feed.last(v);
    } else if constexpr (Parts::kIsFused) {
      PlainFeed plain;
      shifts.copy_to(deviations, plain);
      ARMLET_UNROLLED_FOR (v, kStepVectors) {
        Parts::Widener::multiply_add(deviations[v], pieces[v / 2], u16x8{} + Parts::Widener::kMinusOne, v % 2);
        feed.last(v);
      }
    } else {
      ARMLET_UNROLLED_FOR (v, kStepVectors) deviations[v] = widen_part<Format>(pieces[v / kParts], v % kParts);
      if constexpr (kPieces < kStepVectors) outlive(pieces);
      keep_and_shift(feed);
    }
  }

  template <class Feed>
  ARMLET_INLINE void compute(Feed& feed) {
    ARMLET_UNROLLED_FOR (v, kStepVectors) {
      if constexpr (Parts::kIsFused && !Parts::kShifts) {
        Parts::Widener::multiply_add(squares[v], elements[v / 2], elements[v / 2], v % 2);
      } else {
        Isa::multiply_add(squares[v], deviations[v], deviations[v]);
      }
      feed.early(v);
      if constexpr (Parts::kShifts) {
        sums[v] = copy_of(Parts::kIsFused ? Isa::subtract(sums[v], deviations[v]) : Isa::add(sums[v], deviations[v]));
      }
      feed.late(v);
    }
  }

  ARMLET_INLINE void compute_and_take(const Pieces& pieces) {
    ARMLET_UNROLLED_FOR (v, kStepVectors) {
      add(deviations[v], v);
      if constexpr (Parts::kShifts) hold(sums[v]);
      deviations[v] = widen_part<Format>(pieces[v / kParts], v % kParts);
    }
    PlainFeed plain;
    keep_and_shift(plain);
  }

  ARMLET_INLINE void emit() {}

  // These two serve what is not a whole step, a vector at a time.
  [[nodiscard]] ARMLET_INLINE f32x4 shifted(f32x4 x, Index v) const {
    if constexpr (Parts::kShifts) return Isa::subtract(x, shifts.held[v % Distinct]);
    return x;
  }
  ARMLET_INLINE void add(f32x4 deviation, Index v) {
    Isa::multiply_add(squares[v], deviation, deviation);
    if constexpr (Parts::kShifts) sums[v] = Isa::add(sums[v], deviation);
  }

 private:
  template <class Feed>
  ARMLET_INLINE void keep_and_shift(Feed& feed) {
    if constexpr (Parts::kKeeps) {
      store_vectors(kept, deviations);
      if constexpr (!kIsAArch32) kept += kStepLanes;
    }
    ARMLET_UNROLLED_FOR (v, kStepVectors) {
      deviations[v] = shifted(deviations[v], v);
      if constexpr (Parts::kShifts) hold(deviations[v]);
      feed.last(v);
    }
  }
};

// Adds up the lanes of one channel. If it `adds`, the results join those that are there.
template <class Isa>
ARMLET_INLINE void report_channel(f32x4 lane_sums, f32x4 lane_squares, float* sums, float* squares, bool adds) {
  const f32x4 pairs = Isa::add_pairs(lane_sums, lane_squares);
  f32x4 both = Isa::add_pairs(pairs, pairs);
  if (ARMLET_UNLIKELY(adds)) both = Isa::add(both, f32x4{*sums, *squares, 0, 0});
  *sums = both[0];
  *squares = both[1];
}

ARMLET_END_DETAIL
