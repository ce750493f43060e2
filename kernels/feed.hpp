// Loads and widens the vectors of b some turns before a loop uses them, so that an in-order core need not wait.
// Part of algorithms.hpp.

// A loop has so many Turns, each with so many Uses of one vector, and leaves some Spare registers. The vectors of turns
// that are Neighbours apart are adjacent in memory; 0 means none are.
template <class Ops, Index Turns, Index Uses, Index Spare, Index Neighbours>
struct Feed {
  using Raw = decltype(Ops::load_b(nullptr, 0, 0));
  using Wide = decltype(Ops::widen_b(Raw{}));
  static constexpr bool kWidens = !std::is_same_v<Raw, Wide>;
  static constexpr Index kPartner = Neighbours * (!kWidens && Spare > Neighbours);   // shares the load instruction
  static constexpr Index kLatency = 4, kWait = divide_up(kLatency, Uses + kWidens);  // in cycles, and in turns
  static constexpr Index kWidenAhead = kWidens ? smaller(kWait, larger(0, Spare - 1) / 2) : 0;
  static constexpr Index kRoom =
      kPartner > 0 && Spare < 8 ? 0 : Spare - 1 - kPartner - kWidens;  // or clang spills sums
  static constexpr Index kLoadAhead = smaller(kWidenAhead + kWait, larger(0, kRoom));
  // The A53 refuses a load in the fourth cycle after a multiply-add, so it goes in the fourth after the widening.
  static constexpr Index kLoadingUse = (kWidenAhead < kLoadAhead) && kWidens && (Uses > 3) ? 3 : 0;

  Raw raw[size_t{Turns}];
  Wide wide[size_t{Turns}];

  template <class Loop>
  ARMLET_INLINE void load_turn(Loop& loop, Index turn) {
    if (turn >= Turns || (kPartner > 0 && turn % larger(1, 2 * kPartner) >= kPartner)) return;
    const Index partner = turn + kPartner;
    raw[turn] = loop.template load_b<Ops>(turn);
    if constexpr (kPartner > 0) raw[partner] = loop.template load_b<Ops>(partner), hold(raw[turn], raw[partner]);
    if constexpr (kPartner == 0 && kLoadAhead > 0) hold(raw[turn]);
    loop.pass_b(partner);
  }
  ARMLET_INLINE void widen_turn(Index turn) {
    if (turn >= 0 && turn < Turns) wide[turn] = Ops::widen_b(raw[turn]);
  }

  template <class Loop>
  ARMLET_INLINE void start(Loop& loop) {
    ARMLET_UNROLLED_FOR (turn, kLoadAhead) load_turn(loop, turn), widen_turn(turn + kWidenAhead - kLoadAhead);
  }
  template <class Loop>
  ARMLET_INLINE Wide take(Loop& loop, Index turn, Index use) {
    if (use == kLoadingUse) load_turn(loop, turn + kLoadAhead);
    if (use == 0) widen_turn(turn + kWidenAhead);
    return wide[turn];
  }
};
