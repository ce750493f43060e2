// The Work of a sweep that writes: elements go through a formula and the clamp, if there is one, and into y.
//
// Every lane goes through the same operations wherever it is, so a result does not depend on how a patch was cut.
#pragma once

#include "../simd/finish.hpp"
#include "arithmetic.hpp"

ARMLET_BEGIN_DETAIL

// `Formula` has an arithmetic's begin, end and apply. The coefficients repeat after Distinct vectors.
template <class Arithmetic, Index Distinct, class Formula = Arithmetic>
struct Writing {
  using Element = typename Arithmetic::From;
  using To = typename Arithmetic::To;
  using Vector = typename Arithmetic::Vector;
  using Coefficient = typename Arithmetic::Coefficient;
  using Lanes = LaneCoefficients<Vector, Distinct>;
  using OffsetMemory = typename Addends<Vector, Distinct>::Memory;
  static constexpr Index kPieces = Arithmetic::kPiecesIn;
  static constexpr bool kInterleaves = false;
  static constexpr Index kPiecesOut = Arithmetic::kPiecesOut;
  static constexpr Index kVectorLanes = kLanes<Vector, Coefficient>;
  static constexpr Index kLanesOfStep = kStepVectors * kVectorLanes;

  Vector min;
  Vector max;
  bool clamps;
  Index hop;
  To* to;  // a hop short of the next step, since a compiler copies a pointer that moves after its stores
  Formula formula;
  Lanes lanes;
  typename Arithmetic::Step begun;
  typename Arithmetic::Step results;

  // Steps of y lie `stride` elements apart.
  ARMLET_INLINE Writing(const Clamp& clamp, Index stride)
      : min(Arithmetic::limit(clamp.min)),
        max(Arithmetic::limit(clamp.max)),
        clamps(clamp.active),
        hop(rest_of_stride<To>(stride, kPiecesOut)) {}

  ARMLET_INLINE void start_at(To* first) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): that may lie before the buffer
    to = reinterpret_cast<To*>(reinterpret_cast<uintptr_t>(first) - static_cast<uintptr_t>(hop));
  }

  static ARMLET_INLINE const Coefficient* at(const void* coefficients, Index channel) {
    return static_cast<const Coefficient*>(coefficients) + channel;
  }

  // Takes the coefficients of a block, for a sweep along its row.
  ARMLET_INLINE void load_block(const Coefficients& all, Index channel, Index block, OffsetMemory& memory) {
    load_repeating(lanes.scales, at(all.scales, channel), block);
    load_repeating(lanes.offsets.held, at(all.offsets, channel), block);
    load_repeating(lanes.corrections, at(all.corrections, channel), block);
    if constexpr (Formula::kHasOffset) lanes.offsets.store_in(memory);
  }

  template <bool Emits, class Feed>
  ARMLET_INLINE void take(const Full<Element> (&pieces)[size_t{kPieces}], Feed& feed) {
    Full<To> out[size_t{kPiecesOut}];
    Arithmetic::widen(pieces, begun);
    if constexpr (kPieces < kStepVectors && Feed::kCopiesAddends) outlive(pieces);
    if constexpr (Emits) finish(out);
    ARMLET_UNROLLED_FOR (v, kStepVectors) {
      begun[v] = Formula::begin(lanes, begun[v], v);
      hold(begun[v]);
      if (const Index piece = v - (kStepVectors - kPiecesOut); Emits && piece >= 0) {
        store(walk_to(to, piece), out[piece]);
        walk_on(to);
      }
      feed.last(v);
    }
  }

  template <class Feed>
  ARMLET_INLINE void compute(Feed& feed) {
    formula.end(lanes, begun, results, feed);
  }

  ARMLET_INLINE void emit() {
    Full<To> out[size_t{kPiecesOut}];
    finish(out);
    store_vectors(to, out);
  }

  // One vector, as the one at place `v` of a step.
  [[nodiscard]] ARMLET_INLINE auto one(typename Arithmetic::Input x, Index v) const {
    Vector result[1] = {formula.apply(lanes, Arithmetic::widen(x), v)};
    if (ARMLET_UNLIKELY(clamps)) clamp_all<typename Arithmetic::Math>(result, min, max);
    return Arithmetic::narrow(result[0]);
  }

 private:
  ARMLET_INLINE void finish(Full<To> (&out)[size_t{kPiecesOut}]) {
    if (ARMLET_UNLIKELY(clamps)) clamp_all<typename Arithmetic::Math>(results, min, max);
    Arithmetic::narrow(results, out);
    if constexpr (Arithmetic::kRoundsByIntegers) outlive(results);
    to = opaque(add_bytes(to, hop));
  }
};

ARMLET_END_DETAIL
