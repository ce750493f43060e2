// The kernels of each variant.
#pragma once

#include "../include/armlet/options.hpp"
#include "../kernels/bf16_bfdot.hpp"
#include "../kernels/neon.hpp"
#include "../kernels/neon_fp16.hpp"
#include "../kernels/portable.hpp"
#include "device/device.hpp"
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
// Operation is GemmKernels, NormKernels or ConvertKernels.
template <class Operation>
struct Row {
  const Operation* kernels;
};

template <class T, class Operation, class Recipe>
constexpr Row<Operation> row() {
  Row<Operation> made{nullptr};
  if constexpr (std::is_same_v<typename Recipe::T, T>) {
    if constexpr (std::is_same_v<Operation, GemmKernels>) made.kernels = &Kernels<Recipe>::gemm;
    if constexpr (std::is_same_v<Operation, NormKernels>) made.kernels = &Kernels<Recipe>::norm;
    if constexpr (std::is_same_v<Operation, ConvertKernels>) made.kernels = &Kernels<Recipe>::convert;
  }
  return made;
}

// In the order of enum Variant.
template <class T, class Operation>
inline constexpr Row<Operation> kTable[] = {
    row<T, Operation, ARMLET_IF_BUILT(ARMLET_HAS_BF16, bf16::BfmmlaRecipe)>(),
    row<T, Operation, ARMLET_IF_BUILT(ARMLET_HAS_BF16, bf16::BfdotRecipe)>(),
    row<T, Operation, ARMLET_IF_BUILT(ARMLET_HAS_FP16, fp16::Recipe<true>)>(),
    row<T, Operation, ARMLET_IF_BUILT(ARMLET_HAS_FP16, fp16::Recipe<false>)>(),
    row<T, Operation, ARMLET_IF_BUILT(ARMLET_HAS_NEON_AARCH32, neon::FusedRecipe<T>)>(),
    row<T, Operation, ARMLET_IF_BUILT(ARMLET_HAS_NEON, neon::Recipe<T>)>(),
    row<T, Operation, portable::Recipe<T>>(),
};

// Null if the caller insists on a variant that cannot run.
template <class Operation>
ARMLET_FORCE_INLINE const Operation* find_kernels(const Row<Operation>* table, Type type, const Device& device,
                                                  Variant& variant) {
  return resolve_variant(device, type, variant) ? table[static_cast<int>(variant) - 1].kernels : nullptr;
}

ARMLET_END_DETAIL
