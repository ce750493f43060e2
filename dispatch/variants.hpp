// The one table of variants. Dispatch, the report, the tests and the benchmarks all walk it.
#pragma once

#include "../include/armlet/options.hpp"
#include "../kernels/bf16_bfdot.hpp"
#include "../kernels/neon.hpp"
#include "../kernels/neon_fp16.hpp"
#include "../kernels/portable.hpp"
#include "erase.hpp"

ARMLET_BEGIN_DETAIL

struct NotBuilt {
  using T = void;
};
#define ARMLET_IF_BUILT(built, ...) ARMLET_IF_BUILT_BIT(ARMLET_BIT(built), __VA_ARGS__)
#define ARMLET_IF_BUILT_BIT(bit, ...) ARMLET_JOIN(ARMLET_IF_BUILT_, bit, , , , )(__VA_ARGS__)
#define ARMLET_IF_BUILT_0(...) NotBuilt
#define ARMLET_IF_BUILT_1(...) __VA_ARGS__

// The table has a copy for each type and operation, so that a program holds only the kernels that it can call.
// Operation is GemmKernels, NormKernels, ConvertKernels, or void for no kernels at all.
template <class Operation>
struct Row {
  const char* name;
  unsigned needs;
  bool built;
  const Operation* kernels;
};

template <class T, class Operation, class Recipe>
constexpr Row<Operation> row(const char* name, unsigned needs) {
  Row<Operation> made{name, needs, std::is_same_v<typename Recipe::T, T>, nullptr};
  if constexpr (std::is_same_v<typename Recipe::T, T>) {
    if constexpr (std::is_same_v<Operation, GemmKernels>) made.kernels = &Kernels<Recipe>::gemm;
    if constexpr (std::is_same_v<Operation, NormKernels>) made.kernels = &Kernels<Recipe>::norm;
    if constexpr (std::is_same_v<Operation, ConvertKernels>) made.kernels = &Kernels<Recipe>::convert;
  }
  return made;
}

inline constexpr unsigned kNeonFma = ARMLET_FEATURE_NEON | ARMLET_FEATURE_FMA;
inline constexpr int kVariantCount = ARMLET_VARIANT_PORTABLE;

// Best first, in the order of enum Variant.
template <class T, class Operation>
inline constexpr Row<Operation> kTable[kVariantCount] = {
    row<T, Operation, ARMLET_IF_BUILT(ARMLET_HAS_BF16, bf16::BfmmlaRecipe)>("bf16-bfmmla",
                                                                            kNeonFma | ARMLET_FEATURE_BF16),
    row<T, Operation, ARMLET_IF_BUILT(ARMLET_HAS_BF16, bf16::BfdotRecipe)>("bf16-bfdot",
                                                                           kNeonFma | ARMLET_FEATURE_BF16),
    row<T, Operation, ARMLET_IF_BUILT(ARMLET_HAS_FP16, fp16::Recipe<true>)>(
        "neon-fhm", kNeonFma | ARMLET_FEATURE_FP16 | ARMLET_FEATURE_FHM),
    row<T, Operation, ARMLET_IF_BUILT(ARMLET_HAS_FP16, fp16::Recipe<false>)>("neon-fp16",
                                                                             kNeonFma | ARMLET_FEATURE_FP16),
    row<T, Operation, ARMLET_IF_BUILT(ARMLET_HAS_NEON_AARCH32, neon::FusedRecipe<T>)>("neon-fma", kNeonFma),
    row<T, Operation, ARMLET_IF_BUILT(ARMLET_HAS_NEON, neon::Recipe<T>)>("neon",
                                                                         ARMLET_BY_ARCH(kNeonFma, ARMLET_FEATURE_NEON)),
    row<T, Operation, portable::Recipe<T>>("portable", 0),
};

inline bool is_variant(Variant variant) { return static_cast<unsigned>(variant) - 1 < unsigned{kVariantCount}; }

inline const Row<void>& row_of(Variant variant, Type type) {
  const auto& table = type == Type::f32   ? kTable<float, void>
                      : type == Type::f16 ? kTable<Half, void>
                                          : kTable<BFloat16, void>;
  return table[static_cast<int>(variant) - 1];
}

inline const char* variant_name(Variant variant) {
  return is_variant(variant)             ? row_of(variant, Type::f32).name
         : variant == Variant::automatic ? "automatic"
                                         : "unknown";
}

inline bool is_built(Variant variant, Type type) {
  return is_variant(variant) && is_type(type) && row_of(variant, type).built;
}

inline bool can_run(Variant variant, Type type, unsigned features) {
  return is_built(variant, type) && (row_of(variant, type).needs & ~features) == 0;
}

ARMLET_END_DETAIL
