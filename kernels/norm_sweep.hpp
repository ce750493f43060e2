// The norm's passes over the data: one loop that measures, writes, or does both. Part of algorithms.hpp.
//
// Doing both, to the next channels and to these, keeps the load and store ports busy together. The loop hands each
// 128-bit piece of a row to a Measure and a Write, with the index of the first vector of floats that it covers.

inline constexpr Index kStripVectors = kStripLanes / 4;
using StripVectors = f32x4[size_t{kStripVectors}];

// Repeats a strip's `period` values across its lanes.
ARMLET_INLINE void load_periodic(StripVectors& vectors, const float* values, Index period) {
  if (period == 1) {
    const f32x4 all = splat(*values);
    ARMLET_UNROLLED_FOR (v, kStripVectors) vectors[v] = all;
  } else {
    ARMLET_UNROLLED_FOR (v, kStripVectors) vectors[v] = load<f32x4>(values + (4 * v & (period - 1)));
  }
}

ARMLET_INLINE void add_to(float* totals, f32x4 vector) { store(totals, add(load<f32x4>(totals), vector)); }

// The running moments of a strip's lanes.
struct StripMoments {
  StripVectors sums{}, squares{};

  ARMLET_INLINE StripMoments() {}  // NOLINT(modernize-use-equals-default): an implicit one would not be inlined

  // Folds the lanes of each channel together, and adds them to that channel's totals.
  template <Index Vectors = kStripVectors>
  ARMLET_INLINE void add_to_totals(const Moments& totals, Index at, Index period) {
    if (period == 4 * Vectors) {
      ARMLET_UNROLLED_FOR (v, Vectors)
        add_to(totals.sums + at + 4 * v, sums[v]), add_to(totals.squares + at + 4 * v, squares[v]);
    } else if constexpr (Vectors > 1) {
      ARMLET_UNROLLED_FOR (v, Vectors / 2)
        sums[v] = add(sums[v], sums[v + Vectors / 2]), squares[v] = add(squares[v], squares[v + Vectors / 2]);
      add_to_totals<Vectors / 2>(totals, at, period);
    } else {
      float *sum = totals.sums + at, *square = totals.squares + at;
      const f32x4 pairs = add_pairs(sums[0], squares[0]);
      const f32x4 both = add(add_pairs(pairs, pairs), zip<4, 0>(load_one<f32x4>(sum), load_one<f32x4>(square)));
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
  template <size_t Count>
  ARMLET_INLINE void operator()(const Full<typename Format::T> (&pieces)[Count], Index first, Index count) {
    constexpr Index kParts = 4 / kBytes<typename Format::T>, kVectors = Count * kParts;
    f32x4 x[size_t{kVectors}];
    ARMLET_UNROLLED_FOR (v, kVectors) x[v] = widen_part<Format>(pieces[v / kParts], v % kParts);
    if constexpr (Shifted) {
      ARMLET_UNROLLED_FOR (v, kVectors) x[v] = subtract(x[v], shift[first + v]);
      hold_all(x);
      if (ARMLET_UNLIKELY(has_gain)) {
        ARMLET_UNROLLED_FOR (v, kVectors) x[v] = multiply(x[v], gain[first + v]);
      }
      ARMLET_UNROLLED_FOR (v, kVectors)
        x[v] = count < 4 * (v + 1) ? keep_first<float>(x[v], larger(0, count - 4 * v)) : x[v];
      hold_all(x);
    }
    ARMLET_UNROLLED_FOR (v, kVectors) Isa::multiply_add(squares[first + v], x[v], x[v]);
    ARMLET_UNROLLED_FOR (v, kVectors) sums[first + v] = add(sums[first + v], x[v]);
  }
};

template <class Isa, class Format, bool Shifted, bool CopiesAddends = false>
struct WriteFloats {
  using Piece = Full<typename Format::T>;
  static constexpr Index kParts = 4 / kBytes<typename Format::T>;
  StripVectors shift, scale;
  StripVectors& offset;

  ARMLET_INLINE WriteFloats(const SweepJob& job, Index at, StripVectors& memory) : offset(memory) {
    if constexpr (Shifted) load_periodic(shift, job.coefficients.shift + at, job.period);
    load_periodic(scale, job.coefficients.scale + at, job.period);
    load_periodic(offset, job.coefficients.offset + at, job.period);
  }

  static ARMLET_INLINE f32x4 spread(f32x4 four) { return four; }

  template <size_t Count>
  ARMLET_INLINE void operator()(Piece (&pieces)[Count], Index first, bool clamps, f32x4 min, f32x4 max) const {
    f32x4 y[Count * kParts];
    if constexpr (CopiesAddends) {
      ARMLET_UNROLLED_FOR (v, Index{Count} * kParts) y[v] = offset[first + v];
      hold_all(y);
    } else {
      const auto* addends = reinterpret_cast<const float*>(reloaded(offset) + first);
      load_pieces(addends, y);
    }
    f32x4 x[Count * kParts];
    ARMLET_UNROLLED_FOR (v, Index{Count} * kParts) x[v] = widen_part<Format>(pieces[v / kParts], v % kParts);
    if constexpr (Shifted) {
      ARMLET_UNROLLED_FOR (v, Index{Count} * kParts) x[v] = subtract(x[v], shift[first + v]);
      hold_all(x);
    }
    ARMLET_UNROLLED_FOR (v, Index{Count} * kParts) Isa::multiply_add(y[v], x[v], scale[first + v]);
    if (ARMLET_UNLIKELY(clamps)) clamp_all(y, min, max);
    ARMLET_UNROLLED_FOR (p, Index{Count}) {
      if constexpr (kParts == 1) pieces[p] = y[p];
      if constexpr (kParts == 2) pieces[p] = Format::narrow(y[2 * p], y[2 * p + 1]);
    }
  }
};

// Stands for the half of the loop that is not wanted.
struct Skip {
  template <class... Arguments>
  ARMLET_INLINE explicit Skip(Arguments&... /*arguments*/) {}
  static ARMLET_INLINE f32x4 spread(f32x4 four) { return four; }
};

template <class T, class Measure, class Write>
struct Strip {
  using Piece = Full<T>;
  using Bound = decltype(Write::spread(f32x4{}));
  static constexpr bool kMeasures = !std::is_same_v<Measure, Skip>, kWrites = !std::is_same_v<Write, Skip>;
  static constexpr Index kPieceLanes = kLanes<Piece, T>;

  Measure measure;
  Write write;
  const T *measured, *x;
  T* y;

  ARMLET_INLINE void do_row(bool clamps, Bound min, Bound max) {
    Piece written[size_t{kStripLanes / kPieceLanes}], pieces[size_t{kStripLanes / kPieceLanes}];
    if constexpr (kWrites) load_pieces(x, written);
    if constexpr (kMeasures) load_pieces(measured, pieces);
    if constexpr (kWrites) write(written, 0, clamps, min, max);
    if constexpr (kMeasures) measure(pieces, 0, kStripLanes);
    if constexpr (kWrites) store_pieces(y, written);
  }

  // The first `count` lanes of one piece of a short row.
  template <Index First>
  ARMLET_INLINE void do_piece(Index lane, Index count, bool clamps, Bound min, Bound max) {
    if constexpr (kWrites) {
      Piece piece[1] = {load_first<Piece>(x + lane, count)};
      write(piece, First, clamps, min, max);
      store_first(y + lane, piece[0], count);
    }
    if constexpr (kMeasures) {
      const Piece piece[1] = {load_first<Piece>(measured + lane, count)};
      measure(piece, First, count);
    }
  }

  template <Index Ahead>
  ARMLET_INLINE void advance(Index elements) {
    if (kWrites) prefetch<Ahead>(x = opaque(x)), x += elements, y = opaque(y + elements);
    if (kMeasures) prefetch<Ahead>(measured = opaque(measured)), measured += elements;
  }
};

template <class T, class Measure, class Write>
ARMLET_KERNEL void sweep(const SweepJob& job) {
  using Walker = Strip<T, Measure, Write>;
  const auto min = Write::spread(splat(job.clamp.min)), max = Write::spread(splat(job.clamp.max));
  const Index stride = job.row_stride, tail = job.tail_lanes;
  const bool clamps = job.clamp.active, side_by_side = Walker::kWrites != Walker::kMeasures && stride > kStripLanes;

  for (Index index = 0; index < job.strips; ++index) {
    const Index at = index * job.period, start = index * job.strip_stride;
    StripVectors addends;
    Walker strip{Measure(job, at), Write(job, at, addends), static_cast<const T*>(job.measured) + start,
                 static_cast<const T*>(job.x) + start, static_cast<T*>(job.y) + start};
    ARMLET_ROLLED for (Index row = job.rows; row > 0; --row) {
      strip.do_row(clamps, min, max);
      side_by_side ? strip.template advance<kPrefetchDown>(stride - kStripLanes)
                   : strip.template advance<kPrefetchAlong>(0);
    }
    ARMLET_ROLLED for (Index row = job.tail_rows; row > 0; --row, strip.template advance<kPrefetchAlong>(stride)) {
      ARMLET_ROLLED for (Index lane = 0; lane < tail; lane += kTailPeriod) {
        strip.template do_piece<0>(lane, tail - lane, clamps, min, max);
        if (sizeof(T) == 4 && lane + 4 < tail)
          strip.template do_piece<sizeof(T) / 4>(lane + 4, tail - lane - 4, clamps, min, max);
      }
    }
    if constexpr (Walker::kMeasures) strip.measure.add_to_totals(job.moments, at, job.period);
  }
}
