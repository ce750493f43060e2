// A format converts an element type to and from float vectors. Part of algorithms.hpp.
//
// It has widen(Four) and narrow(f32x4), and for a 16-bit type also widen<Upper>(u16x8) and narrow(lower, upper).

struct FloatFormat {
  using T = float;
  static ARMLET_INLINE f32x4 widen(f32x4 four) { return four; }
  template <int Upper>
  static ARMLET_INLINE f32x4 widen(f32x4 full) {
    return full;
  }
  static ARMLET_INLINE f32x4 narrow(f32x4 four) { return four; }
  static ARMLET_INLINE void narrow_into(f32x4& full, f32x4 four) { full = four; }
};

// For cores without a vector conversion: the fp16 library, lane by lane.
struct ScalarHalfFormat {
  using T = Half;
  static ARMLET_KERNEL f32x4 widen(u16x4 four) {
    f32x4 wide{};
    for (int lane = 0; lane < 4; ++lane) wide[lane] = fp16_ieee_to_fp32_value(four[lane]);
    return wide;
  }
  template <int Upper>
  static ARMLET_INLINE f32x4 widen(u16x8 full) {
    return widen(half_of<Upper>(full));
  }
  static ARMLET_KERNEL u16x4 narrow(f32x4 wide) {
    u16x4 four{};
    for (int lane = 0; lane < 4; ++lane) four[lane] = Half(float{wide[lane]}).bits;
    return four;
  }
  static ARMLET_INLINE u16x8 narrow(f32x4 lower, f32x4 upper) { return join(narrow(lower), narrow(upper)); }
};

// Integer arithmetic alone, so it keeps denormals and signalling NaNs on every core.
struct IntegerBFloatFormat {
  using T = BFloat16;
  template <int Upper>
  static ARMLET_INLINE f32x4 widen(u16x8 full) {
    return as<f32x4>(zip<2, Upper>(u16x8{}, full));
  }
  static ARMLET_INLINE f32x4 widen(u16x4 four) { return widen<0>(join(four, four)); }

  static ARMLET_INLINE u16x8 narrow(f32x4 lower, f32x4 upper) {
    const u16x8 kept = unzip<1>(as<u16x8>(lower), as<u16x8>(upper)),
                dropped = unzip<0>(as<u16x8>(lower), as<u16x8>(upper));
    // Each comparison gives -1. It rounds up beyond the midpoint, and on it where the kept bits are odd.
    const auto rounds_up = as<u16x8>((dropped | (kept & 1)) > 0x8000);
    const auto is_nan = as<u16x8>(((kept & 0x7FFF) - as<u16x8>(dropped != 0)) > 0x7F80);
    return (is_nan & (kept | 0x40)) | (~is_nan & (kept - rounds_up));
  }
  static ARMLET_INLINE u16x4 narrow(f32x4 wide) { return half_of<0>(narrow(wide, wide)); }
};

// Cheaper forms that a format may have for the norm.
template <class Format>
struct Shortcuts {
  using WithoutPayloads = Format;  // for values whose NaNs have no payload in the bits that narrowing drops
  using LowerHalf = void;          // for blocks of eight whose upper half is padding
};

template <class Format>
ARMLET_INLINE f32x4 widen_part(Full<typename Format::T> piece, Index part) {
  return part ? Format::template widen<1>(piece) : Format::template widen<0>(piece);
}

// Vectors of floats from and to consecutive elements.
template <class Format, size_t Count>
ARMLET_INLINE void load_floats(const typename Format::T* from, f32x4 (&vectors)[Count]) {
  using T = typename Format::T;
  constexpr Index kParts = 4 / kBytes<T>;
  Full<T> pieces[Count / kParts];
  load_pieces(from, pieces);
  ARMLET_UNROLLED_FOR (v, Index{Count}) vectors[v] = widen_part<Format>(pieces[v / kParts], v % kParts);
}

template <class Format, Index Count>
ARMLET_INLINE void store_floats(typename Format::T* to, const f32x4* vectors) {
  constexpr Index kPairs = sizeof(*to) == 2 ? Count / 2 : 0;
  if constexpr (kPairs > 0) {
    u16x8 pairs[size_t{kPairs}];
    ARMLET_UNROLLED_FOR (pair, kPairs) pairs[pair] = Format::narrow(vectors[2 * pair], vectors[2 * pair + 1]);
    ARMLET_UNROLLED_FOR (pair, kPairs) store(to + 8 * pair, pairs[pair]);
  }
  ARMLET_UNROLLED_FOR (v, Count - 2 * kPairs) store(to + 4 * (2 * kPairs + v), Format::narrow(vectors[2 * kPairs + v]));
}
