// A variant is a set of kernels for one instruction set. This table says which types each one serves, which features it
// needs, and whether this build holds it. It names no kernels, so asking about a variant adds none to a program.
//
// The rows are in order of rank, best first. A variant's number is part of the C ABI, and says nothing of its rank.
#pragma once

#include "../../include/armlet/options.hpp"
#include "../../kernels/contract/build.hpp"
#include "../../kernels/contract/types.hpp"
#include "features.hpp"

ARMLET_BEGIN_DETAIL

using TypeSet = uint8_t;
constexpr TypeSet only(Type type) { return static_cast<TypeSet>(1U << static_cast<int>(type)); }
inline constexpr TypeSet kEveryType = (1U << kTypeCount) - 1;

struct VariantFacts {
  Variant variant;
  char name[14];
  TypeSet types;
  bool built;
  FeatureSet needs;
};

inline constexpr VariantFacts kRankedVariants[] = {
    {Variant::bf16_bfmmla, "bf16-bfmmla", only(Type::bf16), ARMLET_HAS_BF16,
     kNeonFma | feature::kBf16 | feature::kBfmmla},
    {Variant::bf16_bfdot, "bf16-bfdot", only(Type::bf16), ARMLET_HAS_BF16, kNeonFma | feature::kBf16},
    {Variant::neon_fhm, "neon-fhm", only(Type::f16), ARMLET_HAS_FP16, kNeonFma | feature::kFp16 | feature::kFhm},
    {Variant::neon_fp16, "neon-fp16", only(Type::f16), ARMLET_HAS_FP16, kNeonFma | feature::kFp16},
    // Only AArch32 has NEON without fused multiply-adds, so elsewhere these two are one.
    {Variant::neon_fma, "neon-fma", kIsAArch32 ? kEveryType : TypeSet{0}, ARMLET_HAS_NEON_AARCH32, kNeonFma},
    {Variant::neon, "neon", kEveryType, ARMLET_HAS_NEON, kIsAArch32 ? feature::kNeon : kNeonFma},
    {Variant::portable, "portable", kEveryType, true, 0},
};

inline constexpr VariantFacts kAutomaticVariant = {Variant::automatic, "automatic", 0, false, 0};
inline constexpr VariantFacts kUnknownVariant = {Variant::automatic, "unknown", 0, false, 0};

constexpr const VariantFacts& facts_of(Variant variant) {
  for (const VariantFacts& facts : kRankedVariants) {
    if (facts.variant == variant) return facts;
  }
  return variant == Variant::automatic ? kAutomaticVariant : kUnknownVariant;
}

constexpr bool serves(const VariantFacts& facts, Type type) { return is_type(type) && (facts.types & only(type)) != 0; }

constexpr const char* variant_name(Variant variant) { return facts_of(variant).name; }
constexpr FeatureSet needs_of(Variant variant) { return facts_of(variant).needs; }

constexpr bool is_built(Variant variant, Type type) {
  const VariantFacts& facts = facts_of(variant);
  return facts.built && serves(facts, type);
}

[[gnu::noinline]] constexpr bool can_run(Variant variant, Type type, FeatureSet features) {
  return detail::is_built(variant, type) && (needs_of(variant) & ~features) == 0;
}

ARMLET_END_DETAIL
