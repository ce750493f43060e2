// A feed loads and widens the vectors of b some turns before a loop uses them, so that an in-order core need not wait.
//
// A turn is the multiply-adds that use one vector of b. How far ahead the feed runs is settled at compile time, by the
// latency that it must hide and the registers that the tile leaves free.
#pragma once

#include "ops.hpp"

ARMLET_BEGIN_DETAIL

// The loop has so many Turns, each with so many Uses of its vector, and leaves some Spare registers. The vectors of
// turns that are Neighbours apart are adjacent in memory; 0 means that none are.
template <class Ops, Index Turns, Index Uses, Index Spare, Index Neighbours>
class Feed {
 public:
  using Raw = decltype(Ops::load_b(nullptr, 0, 0));
  using Wide = decltype(Ops::widen_b(Raw{}));

  template <class Loop>
  ARMLET_INLINE void start(Loop& loop) {
    start_turns(loop, UpTo<int{kLoadAhead}>{});
  }

  // The vector for one use of a turn.
  template <class Loop>
  ARMLET_INLINE Wide take(Loop& loop, Index turn, Index use) {
    if (use == kLoadingUse) load_turn(loop, turn + kLoadAhead);
    if (use == 0) widen_turn(turn + kWidenAhead);
    return wide_[turn];
  }

 private:
  static constexpr bool kWidens = !std::is_same_v<Raw, Wide>;
  static constexpr Index kWidenings = kWidens ? 1 : 0;  // in a turn; each takes an instruction and a register
  // The distance to the turn that shares a load instruction with this one, or 0.
  static constexpr Index kPartner = smaller(Neighbours, kWidens || Spare <= Neighbours ? 0 : Turns);

  static constexpr Index kLatencyCycles = 4;
  static constexpr Index kLatencyTurns = divide_up(kLatencyCycles, Uses + kWidenings);
  static constexpr Index kWidenAhead = kWidens ? smaller(kLatencyTurns, larger(0, Spare - 1) / 2) : 0;

  // Clang spills sums if pairs of loads run ahead in a tile with fewer spare registers than this.
  static constexpr Index kSpareForPairsAhead = 8;
  static constexpr Index kRoom = kPartner > 0 && Spare < kSpareForPairsAhead ? 0 : Spare - 1 - kPartner - kWidenings;
  static constexpr Index kLoadAhead = smaller(kWidenAhead + kLatencyTurns, larger(0, kRoom));

  // The A53 refuses a load in the fourth cycle after a multiply-add, so it goes in the fourth after the widening.
  static constexpr Index kLoadingUse = kWidens && (kWidenAhead < kLoadAhead) && (Uses > 3) ? 3 : 0;

  // At -Oz, clang fails to unroll this as a loop.
  template <class Loop, int... FirstTurns>
  ARMLET_INLINE void start_turns([[maybe_unused]] Loop& loop, Sequence<FirstTurns...> /*turns*/) {
    ((load_turn(loop, FirstTurns), widen_turn(FirstTurns + kWidenAhead - kLoadAhead)), ...);
  }

  template <class Loop>
  ARMLET_INLINE void load_turn(Loop& loop, Index turn) {
    if (turn >= Turns) return;
    if constexpr (kPartner > 0) {
      if (turn % (2 * kPartner) >= kPartner) return;  // its partner has loaded it
      raw_[turn] = loop.template load_b<Ops>(turn);
      raw_[turn + kPartner] = loop.template load_b<Ops>(turn + kPartner);
      hold(raw_[turn], raw_[turn + kPartner]);
    } else {
      raw_[turn] = loop.template load_b<Ops>(turn);
      if constexpr (kLoadAhead > 0) hold(raw_[turn]);
    }
    loop.pass_b(turn + kPartner);
  }

  ARMLET_INLINE void widen_turn(Index turn) {
    if (turn >= 0 && turn < Turns) wide_[turn] = Ops::widen_b(raw_[turn]);
  }

  Raw raw_[size_t{Turns}];
  Wide wide_[size_t{Turns}];
};

ARMLET_END_DETAIL
