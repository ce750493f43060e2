// What the norm does to one row of a strip: a Measure adds to the moments, and a Write normalises.
// Each takes the row's Pieces, and the index of the first vector of floats that they cover. Part of algorithms.hpp.

inline constexpr Index kStripVectors = kStripLanes / 4;
using StripVectors = f32x4[size_t{kStripVectors}];

// Some 128-bit pieces of a row.
template <class T, Index Count = kStripLanes / kLanes<Full<T>, T>>
struct Pieces {
  static constexpr Index kCount = Count, kParts = 4 / kBytes<T>, kVectors = Count * kParts;
  // Loading an addend beats copying it, except on AArch32, where only the conversions of halves leave the load port
  // idle.
  static constexpr bool kCopiesAddends =
      ARMLET_BIT(__arm__) && (std::is_same_v<T, float> || std::is_same_v<T, BFloat16>);
  using Array = Full<T>[size_t{Count}];
  using Floats = f32x4[size_t{kVectors}];
  Array at;

  // Where another schedule can load the next row: between the operations on a vector, and after the last of them.
  ARMLET_INLINE void prepare(Index /*vector*/) {}
  ARMLET_INLINE void release(Index /*vector*/) {}
};

template <class Format, class Row>
ARMLET_INLINE void widen_all(const Row& row, typename Row::Floats& x) {
  ARMLET_UNROLLED_FOR (v, Row::kVectors) x[v] = widen_part<Format>(row.at[v / Row::kParts], v % Row::kParts);
}

// Repeats a strip's `period` values across its lanes.
template <size_t Count>
ARMLET_INLINE void load_periodic(f32x4 (&vectors)[Count], const float* values, Index period) {
  if (period == 1) {
    const f32x4 all = splat(*values);
    ARMLET_UNROLLED_FOR (v, Index{Count}) vectors[v] = all;
  } else {
    ARMLET_UNROLLED_FOR (v, Index{Count}) vectors[v] = load<f32x4>(values + (4 * v & (period - 1)));
  }
}

// The running moments of a strip's lanes.
struct StripMoments {
  StripVectors sums{}, squares{};

  ARMLET_INLINE StripMoments() {}  // NOLINT(modernize-use-equals-default): an implicit one would not be inlined

  // Folds the lanes of each channel together, and adds them to that channel's totals.
  template <Index Vectors = kStripVectors>
  ARMLET_INLINE void add_to_totals(const Moments& totals, Index at, Index period) {
    if (period == 4 * Vectors) {
      float *to_sums = totals.sums + at, *to_squares = totals.squares + at;
      f32x4 new_sums[size_t{Vectors}], new_squares[size_t{Vectors}];
      const float *old_sums = to_sums, *old_squares = to_squares;
      load_pieces(old_sums, new_sums), load_pieces(old_squares, new_squares);
      ARMLET_UNROLLED_FOR (v, Vectors)
        new_sums[v] = add(new_sums[v], sums[v]), new_squares[v] = add(new_squares[v], squares[v]);
      hold_all(new_sums), hold_all(new_squares);
      store_pieces(to_sums, new_sums), store_pieces(to_squares, new_squares);
    } else if constexpr (Vectors > 1) {
      ARMLET_UNROLLED_FOR (v, Vectors / 2)
        sums[v] = add(sums[v], sums[v + Vectors / 2]), squares[v] = add(squares[v], squares[v + Vectors / 2]);
      add_to_totals<Vectors / 2>(totals, at, period);
    } else {
      float *sum = totals.sums + at, *square = totals.squares + at;
      const f32x4 pairs = add_pairs(sums[0], squares[0]);
      auto before = as<f32x4>(load_lowest<uint32_t>(sum));
      before[1] = *square;
      const f32x4 both = add(add_pairs(pairs, pairs), before);
      *sum = both[0], *square = both[1];
    }
  }
};

template <class Isa, class Format, bool Shifted>
struct MeasureFloats : StripMoments {
  StripVectors shift, gain{};
  bool has_gain;

  ARMLET_INLINE MeasureFloats(const SweepJob& job, Index at) : has_gain(job.has_gain) {
    if constexpr (Shifted) {
      load_periodic(shift, job.coefficients.shift + at, job.period);
      if (has_gain) load_periodic(gain, job.coefficients.gain + at, job.period);
    }
  }

  // Lanes beyond `count` are zero.
  template <class Row>
  ARMLET_INLINE void operator()(Row& row, Index first, Index count) {
    typename Row::Floats x;
    widen_all<Format>(row, x);
    if constexpr (Shifted) {
      ARMLET_UNROLLED_FOR (v, Row::kVectors) x[v] = subtract(x[v], shift[first + v]);
      hold_all(x);
      if (ARMLET_UNLIKELY(has_gain)) {
        ARMLET_UNROLLED_FOR (v, Row::kVectors) x[v] = multiply(x[v], gain[first + v]);
      }
      ARMLET_UNROLLED_FOR (v, Row::kVectors)
        x[v] = count < 4 * (v + 1) ? keep_first<float>(x[v], larger(0, count - 4 * v)) : x[v];
      hold_all(x);
    }
    ARMLET_UNROLLED_FOR (v, Row::kVectors) {
      Isa::multiply_add(squares[first + v], x[v], x[v]), row.prepare(v);
      sums[first + v] = add(sums[first + v], x[v]), hold(sums[first + v]), row.release(v);
    }
  }
};

// A multiply-add overwrites its addend, so each needs a fresh copy: from a register, or from memory.
// They repeat after so many vectors.
template <Index Distinct>
struct Addends {
  f32x4 held[size_t{Distinct}];
  StripVectors& memory;

  ARMLET_INLINE void keep(Index v, f32x4 addend) { held[v] = memory[v] = addend; }

  template <class Row, class V, size_t Count>
  ARMLET_INLINE void copy_to(V (&fresh)[Count], Row& row, Index first) const {
    if constexpr (Row::kCopiesAddends) {
      ARMLET_UNROLLED_FOR (v, Index{Count}) {
        fresh[v] = copy_of(as<V>(held[(first + v) % Distinct]));
        row.prepare((v + 1) * Row::kVectors / Index{Count} - 1);
      }
    } else {
      const float* from = nullptr;
      ARMLET_UNROLLED_FOR (v, Index{Count}) {
        if (v % Distinct == 0)
          from = opaque_on_aarch32(reinterpret_cast<const float*>(reloaded(memory) + first % Distinct));
        fresh[v] = load<V>(piece_at(from, v % Distinct)), step_over_piece(from);
      }
      if (Distinct <= 2) hold_all(fresh);  // with more, GCC adds copies
    }
  }
};

// The coefficients repeat after Distinct vectors: after two, where the strips are blocks of at most 8 channels.
template <class Isa, class Format, bool Shifted, Index Distinct = kStripVectors>
struct WriteFloats {
  f32x4 shift[size_t{Distinct}], scale[size_t{Distinct}];
  Addends<Distinct> offsets;

  ARMLET_INLINE WriteFloats(const SweepJob& job, Index at, StripVectors& memory) : offsets{{}, memory} {
    f32x4 offset[size_t{Distinct}];
    if constexpr (Shifted) load_periodic(shift, job.coefficients.shift + at, job.period);
    load_periodic(scale, job.coefficients.scale + at, job.period);
    load_periodic(offset, job.coefficients.offset + at, job.period);
    ARMLET_UNROLLED_FOR (v, Distinct) offsets.keep(v, offset[v]);
  }

  static ARMLET_INLINE f32x4 spread(f32x4 four) { return four; }

  template <class Row>
  ARMLET_INLINE void operator()(Row& row, typename Row::Array& out, Index first, bool clamps, f32x4 min,
                                f32x4 max) const {
    typename Row::Floats x, y;
    widen_all<Format>(row, x);
    if constexpr (Shifted) {
      ARMLET_UNROLLED_FOR (v, Row::kVectors) x[v] = subtract(x[v], shift[first + v]);
      hold_all(x);
    }
    offsets.copy_to(y, row, first);
    ARMLET_UNROLLED_FOR (v, Row::kVectors) Isa::multiply_add(y[v], x[v], scale[(first + v) % Distinct]), row.release(v);
    if (ARMLET_UNLIKELY(clamps)) clamp_all(y, min, max);
    ARMLET_UNROLLED_FOR (p, Row::kCount) {
      if constexpr (Row::kParts == 1) Format::narrow_into(out[p], y[p]);
      if constexpr (Row::kParts == 2) out[p] = Format::narrow(y[2 * p], y[2 * p + 1]);
    }
  }
};
