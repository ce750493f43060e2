// An arithmetic is how a writer gets from elements to results. contract/norm.hpp gives the two formulas.
//
// Each has the types From and To, a Vector in which it computes, and the Coefficient in a lane of that. A formula has
// two halves, which a sweep runs apart: `begin` uses up x, and `end` gives the results. The rest converts.
#pragma once

#include "../simd/finish.hpp"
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

template <class Isa, class Reader, class Writer>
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

  static ARMLET_INLINE Vector limit(const float& value) { return splat(value); }
  static ARMLET_INLINE Four<To> narrow(Vector result) { return Writer::narrow(result); }

  static ARMLET_INLINE void narrow(const Step& results, Full<To> (&pieces)[size_t{kPiecesOut}]) {
    ARMLET_UNROLLED_FOR (piece, kPiecesOut) {
      if constexpr (kPiecesOut == kStepVectors) pieces[piece] = results[piece];
      if constexpr (kPiecesOut < kStepVectors)
        pieces[piece] = Writer::narrow(results[2 * piece], results[2 * piece + 1]);
    }
  }

  template <class Lanes>
  static ARMLET_INLINE void begin(Lanes& lanes, const Full<From> (&x)[size_t{kPiecesIn}], Step& begun) {
    constexpr Index kParts = kWidenedVectors<From>;
    ARMLET_UNROLLED_FOR (v, kStepVectors) begun[v] = widen_part<Reader>(x[v / kParts], v % kParts);
    ARMLET_UNROLLED_FOR (v, kStepVectors) begun[v] = Isa::subtract(begun[v], lanes.correction(v));
  }

  template <class Lanes, class Feed>
  static ARMLET_INLINE void end(Lanes& lanes, const Step& begun, Step& results, Feed& feed) {
    lanes.offsets.copy_to(results, feed);
    ARMLET_UNROLLED_FOR (v, kStepVectors) {
      Isa::multiply_add(results[v], begun[v], lanes.scale(v));
      feed.late(v);
    }
  }

  // The whole formula on one vector.
  template <class Lanes>
  static ARMLET_INLINE Vector apply(const Lanes& lanes, Input x, Index v) {
    Vector result = lanes.offset(v);
    Isa::multiply_add(result, Isa::subtract(Reader::widen(x), lanes.correction(v)), lanes.scale(v));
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

  static ARMLET_INLINE Vector limit(const float& value) { return HalfFormat::narrow(splat(value), splat(value)); }
  static ARMLET_INLINE Vector narrow(Vector result) { return result; }

  static ARMLET_INLINE void narrow(const Step& results, Step& pieces) {
    ARMLET_UNROLLED_FOR (v, kStepVectors) pieces[v] = results[v];
  }

  template <class Lanes>
  static ARMLET_INLINE void begin(Lanes& lanes, const Step& x, Step& begun) {
    ARMLET_UNROLLED_FOR (v, kStepVectors) begun[v] = x[v];
    static_cast<void>(lanes);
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
  static ARMLET_INLINE Vector apply(const Lanes& lanes, Input x, Index v) {
    Vector result = lanes.offset(v);
    Math::multiply_add(result, x, lanes.scale(v));
    return Math::subtract(result, lanes.correction(v));
  }
};

// Where a writer's results go: through the clamp, if there is one, and into y.
template <class Arithmetic>
struct Outlet {
  using Vector = typename Arithmetic::Vector;
  using To = typename Arithmetic::To;

  Vector min;
  Vector max;
  bool clamps;

  ARMLET_INLINE explicit Outlet(const Clamp& clamp)
      : min(Arithmetic::limit(clamp.min)), max(Arithmetic::limit(clamp.max)), clamps(clamp.active) {}

  ARMLET_INLINE void emit(typename Arithmetic::Step& results, To*& to, Index stride) const {
    if (ARMLET_UNLIKELY(clamps)) clamp_all<typename Arithmetic::Math>(results, min, max);
    Full<To> pieces[size_t{Arithmetic::kPiecesOut}];
    Arithmetic::narrow(results, pieces);
    store_step(to, stride, pieces);
  }

  [[nodiscard]] ARMLET_INLINE auto finished(Vector result) const {
    Vector one[1] = {result};
    if (ARMLET_UNLIKELY(clamps)) clamp_all<typename Arithmetic::Math>(one, min, max);
    return Arithmetic::narrow(one[0]);
  }
};

ARMLET_END_DETAIL
