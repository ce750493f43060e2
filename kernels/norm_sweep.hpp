// The norm's passes over the data: one loop that measures, writes, or does both. Part of algorithms.hpp.
// Doing both, to the next channels and to these, keeps the load and store ports busy together.

// Stands for the half of the loop that is not wanted.
struct Skip {
  template <class... Arguments>
  ARMLET_INLINE explicit Skip(Arguments&... /*arguments*/) {}
  static ARMLET_INLINE f32x4 spread(f32x4 four) { return four; }
};

template <class T, class Measure, class Write>
struct Strip {
  using Bound = decltype(Write::spread(f32x4{}));
  static constexpr bool kMeasures = !std::is_same_v<Measure, Skip>, kWrites = !std::is_same_v<Write, Skip>;
  static constexpr Index kStepped = ARMLET_BIT(__arm__) ? kStripLanes : 0;  // by load_pieces and store_pieces

  Measure measure;
  Write write;
  const T *measured, *x;
  T* y;
  bool clamps;
  Bound min, max;
  typename Pieces<T>::Array written{};  // lanes that a Write leaves alone stay zero

  // A sweep that does both things runs only along planes. A compact variant has no prefetch, so one loop is enough.
  static constexpr bool kOnlyPlanes = kWrites && kMeasures;
  static ARMLET_INLINE bool looks_down(const SweepJob& job) { return !kOnlyPlanes && !kCompact && job.looks_down; }
  static ARMLET_INLINE Index stride_of(const SweepJob& job) { return kOnlyPlanes ? kStripLanes : job.row_stride; }

  template <class Row>
  ARMLET_INLINE void do_row(Row& to_write, Row& to_measure) {
    if constexpr (kWrites) write(to_write, written, 0, clamps, min, max);
    if constexpr (kMeasures) measure(to_measure, 0, kStripLanes);
    if constexpr (kWrites) store_pieces(y, written);
  }

  // These two count bytes.
  ARMLET_INLINE void move_inputs(Index step) { x = add_bytes(x, step), measured = add_bytes(measured, step); }
  template <Index Ahead>
  ARMLET_INLINE void advance(Index input_step, Index output_step) {
    if (kWrites) prefetch<Ahead>(x), y = opaque(add_bytes(y, output_step));
    if (kMeasures) prefetch<Ahead>(measured);
    if (kWrites) x = opaque(add_bytes(x, input_step));
    if (kMeasures) measured = opaque(add_bytes(measured, input_step));
  }

  template <Index Ahead>
  ARMLET_INLINE void do_rows(Index rows, Index stride) {
    const Index step = (stride - kStepped) * kBytes<T>;
    ARMLET_ROLLED for (; rows > 0; --rows) {
      Pieces<T> to_write, to_measure;
      if (kWrites) load_pieces(x, to_write.at);
      if (kMeasures) load_pieces(measured, to_measure.at);
      do_row(to_write, to_measure);
      advance<Ahead>(step, step);
    }
  }

  // The first `count` lanes of one piece of a short row.
  template <Index First>
  ARMLET_INLINE void do_piece(Index count) {
    if constexpr (kWrites) {
      Pieces<T, 1> piece{{load_first<Full<T>>(x + 4 * First, count)}};
      Full<T> out[1] = {};
      write(piece, out, First, clamps, min, max);
      store_first(y + 4 * First, out[0], count);
    }
    if constexpr (kMeasures) {
      Pieces<T, 1> piece{{load_first<Full<T>>(measured + 4 * First, count)}};
      measure(piece, First, count);
    }
  }

  ARMLET_INLINE void do_tail(const Tail& tail, bool down) {
    ARMLET_ROLLED for (Index left = tail.elements; left > 0; left = opaque(left - tail.lanes)) {
      const Index count = smaller(left, tail.lanes);
      do_piece<0>(count);
      if (sizeof(T) == 4 && count > 4) do_piece<sizeof(T) / 4>(count - 4);
      if (down) prefetch<kPrefetchDown>(kWrites ? x : measured);
      if (kWrites) x = opaque(x + tail.stride), y = opaque(y + tail.stride);
      if (kMeasures) measured = opaque(measured + tail.stride);
    }
  }
};

template <class T, class Measure, class Write, class InOrder = NoInOrderSchedule>
ARMLET_KERNEL void sweep(const SweepJob& shared) {
  const SweepJob job = shared;
  const auto min = Write::spread(splat(job.clamp.min)), max = Write::spread(splat(job.clamp.max));
  const auto *measured = static_cast<const T*>(job.measured), *x = static_cast<const T*>(job.x);
  auto* y = static_cast<T*>(job.y);
  for (Index left = job.strips, at = 0, start = 0; left > 0; --left) {
    StripVectors addends;
    Strip<T, Measure, Write> strip{
        Measure(job, at), Write(job, at, addends), measured + start, x + start, y + start, job.clamp.active, min, max};
    // The hint gives the other loops first pick of the registers.
    if (InOrder::kSplitsLoads && ARMLET_UNLIKELY(job.in_order)) {
      if constexpr (InOrder::kSplitsLoads) InOrder::sweep_rows(strip, job);
    } else if (strip.looks_down(job)) {
      strip.template do_rows<kPrefetchDown>(job.rows, strip.stride_of(job));
    } else if (ARMLET_BIT(__arm__) && job.row_stride == kStripLanes) {  // the loads step to the next row themselves
      strip.template do_rows<kPrefetchAlong>(job.rows, kStripLanes);
    } else {
      strip.template do_rows<kPrefetchAlong>(job.rows, strip.stride_of(job));
    }
    strip.do_tail(job.tail, strip.looks_down(job));
    if constexpr (!std::is_same_v<Measure, Skip>) strip.measure.add_to_totals(job.moments, at, job.period);
    at = opaque(at + job.period), start = opaque(start + job.strip_stride);
  }
}
