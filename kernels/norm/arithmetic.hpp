// An arithmetic is how a writer gets from elements to results. contract/norm.hpp gives the formulas.
//
// Each has the types From and To, a Vector in which it computes, and the Coefficient in a lane of that. A formula has
// two halves, which a sweep runs apart: `begin` takes one vector of x, and `end` gives the results of a step. `apply`
// is both, on one vector. The rest converts.
#pragma once

#include "../simd/formats.hpp"
#include "sweep.hpp"

ARMLET_BEGIN_DETAIL

// The coefficients of a step's lanes, which repeat after Distinct vectors.
template <class V, Index Distinct>
struct LaneCoefficients {
  V scales[size_t{Distinct}];
  V corrections[size_t{Distinct}];
  Addends<V, Distinct> offsets;

  [[nodiscard]] ARMLET_INLINE V scale(Index v) const { return scales[v % Distinct]; }
  [[nodiscard]] ARMLET_INLINE V correction(Index v) const { return corrections[v % Distinct]; }
  [[nodiscard]] ARMLET_INLINE V offset(Index v) const { return offsets.held[v % Distinct]; }
};

// The factors repeat after Distinct vectors.
template <class Math, class V, size_t Distinct, class Feed>
ARMLET_INLINE void multiply_step(const V (&values)[size_t{kStepVectors}], const V (&factors)[Distinct],
                                 V (&products)[size_t{kStepVectors}], Feed& feed) {
  ARMLET_UNROLLED_FOR (v, kStepVectors) {
    products[v] = Math::multiply(values[v], factors[v % Index{Distinct}]);
    hold(products[v]);
    feed.early(v);
    if (v > 0) feed.late(v - 1);
  }
  feed.late(kStepVectors - 1);
}

template <class Format, class = void>
inline constexpr bool kNarrowsByHalves = false;
template <class Format>
inline constexpr bool kNarrowsByHalves<Format, decltype(static_cast<void>(&Format::narrow_lower))> = true;

// Which of the correction and the offset a formula in floats has.
enum class Terms { both, offset, correction };

template <class Isa, class Reader, class Writer, Terms Has = Terms::both>
struct FloatArithmetic {
  using From = typename Reader::T;
  using To = typename Writer::T;
  using Math = Isa;
  using Vector = f32x4;
  using Coefficient = float;
  using Input = Four<From>;  // the elements of one Vector
  using Step = Vector[size_t{kStepVectors}];
  static constexpr Index kPiecesIn = kStepVectors / kWidenedVectors<From>;
  static constexpr Index kPiecesOut = kStepVectors / kWidenedVectors<To>;
  static constexpr bool kHasCorrection = Has != Terms::offset;
  static constexpr bool kHasOffset = Has != Terms::correction;
  static constexpr bool kRoundsByIntegers = std::is_same_v<To, BFloat16> && !kNarrowsByHalves<Writer>;

  static ARMLET_INLINE Vector limit(const float& value) { return splat(value); }
  static ARMLET_INLINE Four<To> narrow(Vector result) { return Writer::narrow(result); }

  static ARMLET_INLINE void narrow(const Step& results, Full<To> (&pieces)[size_t{kPiecesOut}]) {
    if constexpr (kPiecesOut == kStepVectors) {
      ARMLET_UNROLLED_FOR (v, kStepVectors) pieces[v] = results[v];
    } else if constexpr (kNarrowsByHalves<Writer>) {
      ARMLET_UNROLLED_FOR (piece, kPiecesOut) pieces[piece] = Writer::narrow_lower(results[2 * piece]);
      ARMLET_UNROLLED_FOR (piece, kPiecesOut)
        pieces[piece] = Writer::narrow_upper(pieces[piece], results[2 * piece + 1]);
    } else {
      ARMLET_UNROLLED_FOR (piece, kPiecesOut)
        pieces[piece] = Writer::narrow(results[2 * piece], results[2 * piece + 1]);
    }
  }

  static ARMLET_INLINE Vector widen(Input x) { return Reader::widen(x); }
  static ARMLET_INLINE void widen(const Full<From> (&x)[size_t{kPiecesIn}], Step& wide) {
    constexpr Index kParts = kWidenedVectors<From>;
    ARMLET_UNROLLED_FOR (v, kStepVectors) wide[v] = widen_part<Reader>(x[v / kParts], v % kParts);
  }

  template <class Lanes>
  static ARMLET_INLINE Vector begin(const Lanes& lanes, Vector x, Index v) {
    if constexpr (kHasCorrection) return Isa::subtract(x, lanes.correction(v));
    return x;
  }

  template <class Lanes, class Feed>
  static ARMLET_INLINE void end(Lanes& lanes, const Step& begun, Step& results, Feed& feed) {
    if constexpr (!kHasOffset) {
      multiply_step<Isa>(begun, lanes.scales, results, feed);
    } else {
      lanes.offsets.copy_to(results, feed);
      ARMLET_UNROLLED_FOR (v, kStepVectors) {
        Isa::multiply_add(results[v], begun[v], lanes.scale(v));
        feed.late(v);
      }
    }
  }

  template <class Lanes>
  static ARMLET_INLINE Vector apply(const Lanes& lanes, Vector x, Index v) {
    if constexpr (!kHasOffset) return Isa::multiply(begin(lanes, x, v), lanes.scale(v));
    Vector result = lanes.offset(v);
    Isa::multiply_add(result, begin(lanes, x, v), lanes.scale(v));
    return result;
  }
};

// Twice the lanes, and no conversions, which on most cores cost more than all the rest.
template <class HalfMath, class HalfFormat>
struct HalfArithmetic {
  using From = Half;
  using To = Half;
  using Math = HalfMath;
  using Vector = u16x8;
  using Coefficient = Half;
  using Input = u16x8;
  using Step = Vector[size_t{kStepVectors}];
  static constexpr Index kPiecesIn = kStepVectors;
  static constexpr Index kPiecesOut = kStepVectors;
  static constexpr bool kHasCorrection = true;
  static constexpr bool kHasOffset = true;
  static constexpr bool kRoundsByIntegers = false;

  static ARMLET_INLINE Vector limit(const float& value) { return HalfFormat::narrow(splat(value), splat(value)); }
  static ARMLET_INLINE Vector narrow(Vector result) { return result; }

  static ARMLET_INLINE void narrow(const Step& results, Step& pieces) {
    ARMLET_UNROLLED_FOR (v, kStepVectors) pieces[v] = results[v];
  }

  static ARMLET_INLINE Vector widen(Input x) { return x; }
  static ARMLET_INLINE void widen(const Step& x, Step& wide) { narrow(x, wide); }

  template <class Lanes>
  static ARMLET_INLINE Vector begin(const Lanes& /*lanes*/, Vector x, Index /*v*/) {
    return x;
  }

  template <class Lanes, class Feed>
  static ARMLET_INLINE void end(Lanes& lanes, const Step& begun, Step& results, Feed& feed) {
    lanes.offsets.copy_to(results, feed);
    ARMLET_UNROLLED_FOR (v, kStepVectors) Math::multiply_add(results[v], begun[v], lanes.scale(v));
    ARMLET_UNROLLED_FOR (v, kStepVectors) {
      results[v] = Math::subtract(results[v], lanes.correction(v));
      feed.late(v);
    }
  }

  template <class Lanes>
  static ARMLET_INLINE Vector apply(const Lanes& lanes, Vector x, Index v) {
    Vector result = lanes.offset(v);
    Math::multiply_add(result, x, lanes.scale(v));
    return Math::subtract(result, lanes.correction(v));
  }
};

ARMLET_END_DETAIL
