// Loads for in-order AArch64 cores. Part of neon.hpp.
//
// On a Cortex-A53 or A55 a 128-bit load stops the multiply-adds for two cycles. So it is split in halves, and the upper
// one passes through an integer register, whose load issues beside a multiply-add.

// These loads are asm so that they stay where they are put.
template <class V>
ARMLET_INLINE V load_lower(const void* base, Index bytes) {
  V vector;
  asm volatile("ldr %d0, [%1, %2]" : "=w"(vector) : "r"(base), "ri"(bytes));
  return vector;
}
template <class V>
ARMLET_INLINE void reload_lower(V& vector, const void* base, Index bytes) {
  ARMLET_UPDATE(vector, "ldr %d0, [%1, %2]", "r"(base), "ri"(bytes));
}
ARMLET_INLINE uint64_t fetch(const void* base, Index bytes) {
  uint64_t half;
  asm volatile("ldr %0, [%1, %2]" : "=r"(half) : "r"(base), "ri"(bytes));
  return half;
}
template <class T>
ARMLET_INLINE uint64_t fetch_and_advance(const T*& from) {
  uint64_t half;
  const T* pointer = from;
  asm volatile("ldr %0, [%1], 8" : "=r"(half), "+r"(pointer));
  from = pointer;
  return half;
}
template <int Upper, class V>
ARMLET_INLINE void insert(V& vector, uint64_t half) {
  ARMLET_UPDATE(vector, "ins %0.d[%c2], %1", "r"(half), "n"(Upper));
}

// For the tiles that have too few multiply-adds for SplitLoop: only b is split, and joined by widen_b.
template <class Ops>
struct SplitB {
  using Vector = Full<typename Ops::B>;
  struct Halves {
    uint64_t upper;
    Vector lower;
    friend ARMLET_INLINE void hold(Halves /*halves*/) {}
  };
  static ARMLET_INLINE Halves load_b(const void* base, Index bytes, Index /*step*/) {
    return {fetch(base, bytes + 8), load_lower<Vector>(base, bytes)};
  }
  static ARMLET_INLINE Vector widen_b(Halves b) { return insert<1>(b.lower, b.upper), b.lower; }
};
