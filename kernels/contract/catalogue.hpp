// The catalogue is where dispatch finds kernels: there is an entry for each operation, element type and variant.
//
// An operation is named by the struct that lists its kernels, such as GemmKernels, and fills its entries by
// specialising Recipe. Entries are templates, so a program compiles only those of the operations and types that it
// calls. The compiled library instantiates each in the translation unit of its instruction set.
#pragma once

#include "../../include/armlet/options.hpp"
#include "build.hpp"
#include "types.hpp"

ARMLET_BEGIN_DETAIL

// Has `template <class T, Variant V> static constexpr Operation make()`.
template <class Operation>
struct Recipe;

template <class Operation, class T, Variant V>
struct Catalogue {
  static const Operation kKernels;
};
template <class Operation, class T, Variant V>
const Operation Catalogue<Operation, T, V>::kKernels = Recipe<Operation>::template make<T, V>();

// Where the baseline has NEON, the compiler's own vectors are NEON too, so the portable variant needs no kernels.
#if ARMLET_HAS_NEON && defined(__ARM_NEON)
#define ARMLET_HAS_PORTABLE_KERNELS 0
#else
#define ARMLET_HAS_PORTABLE_KERNELS 1
#endif

inline constexpr Variant kBaselineVariant = ARMLET_HAS_PORTABLE_KERNELS ? Variant::portable : Variant::neon;

// The variant must be built for T.
template <class Operation, class T>
ARMLET_FORCE_INLINE const Operation& kernels_of([[maybe_unused]] Variant variant) {
  if constexpr (ARMLET_HAS_BF16 && std::is_same_v<T, BFloat16>) {
    if (variant == Variant::bf16_bfmmla) return Catalogue<Operation, T, Variant::bf16_bfmmla>::kKernels;
    if (variant == Variant::bf16_bfdot) return Catalogue<Operation, T, Variant::bf16_bfdot>::kKernels;
  }
  if constexpr (ARMLET_HAS_FP16 && std::is_same_v<T, Half>) {
    if (variant == Variant::neon_fhm) return Catalogue<Operation, T, Variant::neon_fhm>::kKernels;
    if (variant == Variant::neon_fp16) return Catalogue<Operation, T, Variant::neon_fp16>::kKernels;
  }
  if constexpr (ARMLET_HAS_NEON_AARCH32) {
    if (variant == Variant::neon_fma) return Catalogue<Operation, T, Variant::neon_fma>::kKernels;
  }
  if constexpr (ARMLET_HAS_NEON && ARMLET_HAS_PORTABLE_KERNELS) {
    if (variant == Variant::neon) return Catalogue<Operation, T, Variant::neon>::kKernels;
  }
  return Catalogue<Operation, T, kBaselineVariant>::kKernels;
}

ARMLET_END_DETAIL
