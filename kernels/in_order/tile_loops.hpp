// Which loop over K each size of tile takes on AArch64, where it also holds a schedule for in-order cores.
//
// Both schedules are in the same function and give the same bits, so each thread can take the one for its core.
#pragma once

#include "../gemm/describe.hpp"
#include "split_tile.hpp"

#if defined(__aarch64__)
ARMLET_BEGIN_DETAIL

// For tiles with too few multiply-adds for SplitLoop: only the loads of b are split, and widen_b joins the halves.
template <class Ops>
struct SplitB {
  using Vector = Full<typename Ops::B>;
  struct Split {
    uint64_t upper;
    Vector lower;
    friend ARMLET_INLINE void hold(Split /*split*/) {}
  };

  static ARMLET_INLINE Split load_b(const void* base, Index bytes, Index /*step*/) {
    return {fetch(base, bytes + kVectorBytes / 2), load_lower<Vector>(base, bytes)};
  }
  static ARMLET_INLINE Vector widen_b(Split b) {
    insert<kUpper>(b.lower, b.upper);
    return b.lower;
  }
};

struct InOrderLoops {
  template <class Ops, int Rows, int Vectors>
  struct Choice {
    static constexpr bool kTakesDots = Ops::kForm == Form::dot_products;
    static constexpr bool kSplitsAll = !kTakesDots && Rows >= 4 && Vectors >= 2;
    // A smaller tile waits on the latency of its own sums, whatever the loads do.
    static constexpr bool kSplitsB = kTakesDots || Rows * Vectors >= 8 || Vectors == kMaxTileVectors;
    using Plain = PlainLoops::Loop<Ops, Rows, Vectors, std::conditional_t<kSplitsB, SplitB<Ops>, Ops>>;
    using Loop = std::conditional_t<kSplitsAll, SplitLoop<Ops, Rows, Vectors>, Plain>;
  };

  template <class Ops, int Rows, int Vectors>
  using Loop = typename Choice<Ops, Rows, Vectors>::Loop;
};

ARMLET_END_DETAIL
#endif
