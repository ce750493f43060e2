// Loads and stores of whole vectors, at any element's address.
#pragma once

#include "vectors.hpp"

ARMLET_BEGIN_DETAIL

// NOLINTBEGIN(modernize-use-using): GCC drops these attributes from an alias.
typedef float unaligned_f32x2 __attribute__((vector_size(8), aligned(4), may_alias));
typedef float unaligned_f32x4 __attribute__((vector_size(16), aligned(4), may_alias));
typedef uint16_t unaligned_u16x4 __attribute__((vector_size(8), aligned(2), may_alias));
typedef uint16_t unaligned_u16x8 __attribute__((vector_size(16), aligned(2), may_alias));
// NOLINTEND(modernize-use-using)

template <class V, class T>
ARMLET_INLINE V load(const T* from) {
  if constexpr (alignof(T) == 4 && sizeof(V) == 8) {
    return as<V, f32x2>(*reinterpret_cast<const unaligned_f32x2*>(from));
  } else if constexpr (alignof(T) == 4) {
    return as<V, f32x4>(*reinterpret_cast<const unaligned_f32x4*>(from));
  } else if constexpr (sizeof(V) == 8) {
    return as<V, u16x4>(*reinterpret_cast<const unaligned_u16x4*>(from));
  } else {
    return as<V, u16x8>(*reinterpret_cast<const unaligned_u16x8*>(from));
  }
}

ARMLET_INLINE void store(float* to, f32x4 vector) { *reinterpret_cast<unaligned_f32x4*>(to) = vector; }
ARMLET_INLINE void store(void* to, u16x4 vector) { *static_cast<unaligned_u16x4*>(to) = vector; }
ARMLET_INLINE void store(void* to, u16x8 vector) { *static_cast<unaligned_u16x8*>(to) = vector; }

// A walk over consecutive vectors. An AArch64 access adds an offset. An AArch32 one cannot, but it can step its
// pointer.
template <class T>
ARMLET_INLINE T* walk_to(T* pointer, Index vector) {
  return kIsAArch32 ? pointer : add_bytes(pointer, kVectorBytes * vector);
}
template <class T>
ARMLET_INLINE void walk_on(T*& pointer) {
  if (kIsAArch32) pointer = opaque(add_bytes(pointer, kVectorBytes));
}

// On AArch32, these two leave the pointer after the vectors.
template <class T, size_t Count>
ARMLET_INLINE void load_vectors(const T*& from, Full<T> (&vectors)[Count]) {
  ARMLET_UNROLLED_FOR (v, Index{Count}) {
    vectors[v] = load<Full<T>>(walk_to(from, v));
    if (kIsAArch32) hold(vectors[v]);
    walk_on(from);
  }
  hold_all(vectors);
}

template <class T, size_t Count>
ARMLET_INLINE void store_vectors(T*& to, const Full<T> (&vectors)[Count]) {
  ARMLET_UNROLLED_FOR (v, Index{Count}) {
    store(walk_to(to, v), vectors[v]);
    walk_on(to);
  }
}

// One element as a lane holds it.
ARMLET_FORCE_INLINE float lane_of(const float* element) { return *element; }
template <class T>
ARMLET_FORCE_INLINE uint16_t lane_of(const T* element) {
  return element->bits;
}

ARMLET_FORCE_INLINE void set_element(float* element, float lane) { *element = lane; }
template <class T>
ARMLET_FORCE_INLINE void set_element(T* element, uint16_t lane) {
  element->bits = lane;
}

ARMLET_END_DETAIL
