// Moving lanes between memory and registers, and among registers. Part of algorithms.hpp.

template <class To, class From>
ARMLET_INLINE To as(From vector) {
  return reinterpret_cast<To>(vector);
}

template <class V, class T>
ARMLET_INLINE V load(const T* from) {
  if constexpr (alignof(T) == 4 && sizeof(V) == 8) return as<V, f32x2>(*reinterpret_cast<const unaligned_f32x2*>(from));
  if constexpr (alignof(T) == 4 && sizeof(V) == 16)
    return as<V, f32x4>(*reinterpret_cast<const unaligned_f32x4*>(from));
  if constexpr (alignof(T) == 2 && sizeof(V) == 8) return as<V, u16x4>(*reinterpret_cast<const unaligned_u16x4*>(from));
  if constexpr (alignof(T) == 2 && sizeof(V) == 16)
    return as<V, u16x8>(*reinterpret_cast<const unaligned_u16x8*>(from));
}

ARMLET_INLINE void store(float* to, f32x4 vector) { *reinterpret_cast<unaligned_f32x4*>(to) = vector; }
ARMLET_INLINE void store(void* to, u16x4 vector) { *static_cast<unaligned_u16x4*>(to) = vector; }
ARMLET_INLINE void store(void* to, u16x8 vector) { *static_cast<unaligned_u16x8*>(to) = vector; }

// Has the vectors loaded by this point. GCC would otherwise put each load just before its use, where it cannot join
// its neighbour in one instruction, and where an in-order core waits for it.
template <class V, size_t Count>
ARMLET_INLINE void hold_all(V (&vectors)[Count]) {
  ARMLET_UNROLLED_FOR (pair, Index{Count} / 2) hold(vectors[2 * pair], vectors[2 * pair + 1]);
}

// An AArch32 vector load or store cannot add an offset, but it can step its pointer.
template <class T>
ARMLET_INLINE T* opaque_on_aarch32(T* pointer) {
  return ARMLET_BIT(__arm__) ? opaque(pointer) : pointer;
}
template <class T>
ARMLET_INLINE void step_over_piece(T*& pointer) {
  if (ARMLET_BIT(__arm__)) pointer = opaque(pointer + 16 / sizeof(T));
}
template <class T>
ARMLET_INLINE T* piece_at(T* pointer, Index piece) {
  return ARMLET_BIT(__arm__) ? pointer : add_bytes(pointer, 16 * piece);
}

// On AArch32, these two leave the pointer after the pieces.
template <class T, size_t Count>
ARMLET_INLINE void load_pieces(const T*& from, Full<T> (&pieces)[Count]) {
  ARMLET_UNROLLED_FOR (p, Index{Count}) {
    pieces[p] = load<Full<T>>(piece_at(from, p));
    if (ARMLET_BIT(__arm__)) hold(pieces[p]);
    step_over_piece(from);
  }
  hold_all(pieces);
}

template <class T, size_t Count>
ARMLET_INLINE void store_pieces(T*& to, const Full<T> (&pieces)[Count]) {
  ARMLET_UNROLLED_FOR (p, Index{Count}) store(piece_at(to, p), pieces[p]), step_over_piece(to);
}

template <class T, class V>
ARMLET_INLINE V keep_lanes(V vector, Index window) {
  using Bits = std::conditional_t<sizeof(V) == 8, u16x4, u16x8>;
  return as<V>(as<Bits>(vector) & load<Bits>(kMaskTable + window));
}
template <class T, class V>
ARMLET_INLINE V keep_last(V vector, Index count) {
  return keep_lanes<T>(vector, 8 - (kLanes<V, T> - count) * kBytes<T> / 2);
}
template <class T, class V>
ARMLET_INLINE V keep_first(V vector, Index count) {
  return keep_lanes<T>(vector, 16 - count * kBytes<T> / 2);
}

ARMLET_INLINE f32x4 splat(const float& value) { return f32x4{value, value, value, value}; }

template <int... Lanes, class V>
ARMLET_INLINE V shuffle(V a, V b) {
#if defined(__clang__)
  return __builtin_shufflevector(a, b, Lanes...);
#else
  return __builtin_shuffle(a, b, decltype(a == b){Lanes...});
#endif
}

// Interleaves the lower or the upper halves of two vectors, in pieces of so many bytes.
template <int Bytes, int Upper, class V>
ARMLET_INLINE V zip(V a, V b) {
  constexpr int kAt = Upper * 8 / Bytes;
  if constexpr (Bytes == 8) return as<V>(shuffle<kAt, kAt + 2>(as<u64x2>(a), as<u64x2>(b)));
  if constexpr (Bytes == 4) return as<V>(shuffle<kAt, kAt + 4, kAt + 1, kAt + 5>(as<u32x4>(a), as<u32x4>(b)));
  if constexpr (Bytes == 2) {
    return as<V>(shuffle<kAt, kAt + 8, kAt + 1, kAt + 9, kAt + 2, kAt + 10, kAt + 3, kAt + 11>(a, b));
  }
}

// The even or the odd lanes of two vectors.
template <int Odd>
ARMLET_INLINE u16x8 unzip(u16x8 a, u16x8 b) {
  return shuffle<Odd, Odd + 2, Odd + 4, Odd + 6, Odd + 8, Odd + 10, Odd + 12, Odd + 14>(a, b);
}

// Interleaves four vectors in pieces of so many bytes. With 4 bytes, that transposes a 4 x 4 matrix.
template <int Bytes, class V>
ARMLET_INLINE void zip_four(V (&v)[4]) {
  const V lower[2] = {zip<Bytes, 0>(v[0], v[2]), zip<Bytes, 0>(v[1], v[3])};
  const V upper[2] = {zip<Bytes, 1>(v[0], v[2]), zip<Bytes, 1>(v[1], v[3])};
  v[0] = zip<Bytes, 0>(lower[0], lower[1]), v[1] = zip<Bytes, 1>(lower[0], lower[1]);
  v[2] = zip<Bytes, 0>(upper[0], upper[1]), v[3] = zip<Bytes, 1>(upper[0], upper[1]);
}

template <int Upper>
ARMLET_INLINE u16x4 half_of(u16x8 vector) {
  return as<u16x4, uint64_t>(as<u64x2>(vector)[Upper]);
}
ARMLET_INLINE u16x8 join(u16x4 lower, u16x4 upper) {
#if defined(__clang__)
  return __builtin_shufflevector(lower, upper, 0, 1, 2, 3, 4, 5, 6, 7);
#else
  return as<u16x8>(u64x2{as<uint64_t>(lower), as<uint64_t>(upper)});
#endif
}

// Loads `count` lanes of each vector, fewer than it has, and zeroes the rest. It goes by the bits of their size.
template <class V, class T, size_t Count>
ARMLET_INLINE void load_first_of_each(const T* const (&from)[Count], V (&vectors)[Count], Index count) {
  const Index bytes = count * kBytes<T>, eight = sizeof(V) == 8 ? 0 : bytes & 8;
  u16x8 parts[Count] = {};
  if (sizeof(T) == 2 && (bytes & 2) != 0) {
    ARMLET_UNROLLED_FOR (i, Index{Count}) parts[i] = load_lowest<uint16_t>(from[i] + count - 1);
  }
  if ((bytes & 4) != 0 || kLanes<V, T> == 2) {
    ARMLET_UNROLLED_FOR (i, Index{Count}) {
      const u16x8 word = load_lowest<uint32_t>(add_bytes(from[i], eight));
      parts[i] = sizeof(T) == 4 ? word : zip<4, 0>(word, parts[i]);
    }
  }
  if (eight != 0) {
    ARMLET_UNROLLED_FOR (i, Index{Count}) parts[i] = zip<8, 0>(load_lowest<uint64_t>(from[i]), parts[i]);
  }
  ARMLET_UNROLLED_FOR (i, Index{Count}) {
    if constexpr (sizeof(V) == 8) vectors[i] = as<V>(half_of<0>(parts[i]));
    if constexpr (sizeof(V) == 16) vectors[i] = as<V>(parts[i]);
  }
}

// Loads the first `count` lanes, at least one, and zeroes the rest.
template <class V, class T>
ARMLET_INLINE V load_first(const T* from, Index count) {
  if (ARMLET_LIKELY((count >= kLanes<V, T>))) return load<V>(from);
  const T* const only[1] = {from};
  V vector[1];
  return load_first_of_each(only, vector, count), vector[0];
}

template <class Word, class V>
ARMLET_INLINE void store_lowest(char*& to, V vector) {
  const Word word = vector[0];
  __builtin_memcpy(to, &word, sizeof word), to += sizeof word;
}

template <class V, class T>
ARMLET_INLINE void store_first(T* to, V vector, Index count) {
  if (count >= kLanes<V, T>) return store(to, vector);
  const Index bytes = count * kBytes<T>;
  auto* next = reinterpret_cast<char*>(to);
  u32x4 rest;
  if constexpr (sizeof(V) == 8) rest = as<u32x4>(join(vector, vector));
  if constexpr (sizeof(V) == 16) rest = as<u32x4>(vector);
  if (sizeof(V) == 16 && (bytes & 8) != 0) store_lowest<uint64_t>(next, as<u64x2>(rest)), rest = zip<8, 1>(rest, rest);
  if ((bytes & 4) != 0) store_lowest<uint32_t>(next, rest), rest = shuffle<1, 1, 1, 1>(rest, rest);
  if (sizeof(T) == 2 && (bytes & 2) != 0) store_lowest<uint16_t>(next, as<u16x8>(rest));
}

template <class V, size_t Count>
ARMLET_INLINE void clamp_all(V (&vectors)[Count], V min, V max) {
  ARMLET_UNROLLED_FOR (i, Index{Count}) vectors[i] = minimum(maximum(vectors[i], min), max);
}
