// The one table of features: what each is called, which others it needs, and how each operating system reports it.
//
// Reading the system, ARMLET_DISABLE and the report all walk this table, so a new feature is a bit in the contract and
// a row here.
#pragma once

#include "../../kernels/contract/features.hpp"

ARMLET_BEGIN_DETAIL

// The systems' flags go by number, because older headers lack their names.
using OsFlag = uint8_t;
inline constexpr OsFlag kNoFlag = 255;
inline constexpr OsFlag kHwcap2 = 64;  // added to the number of a bit in AT_HWCAP2

struct FeatureFacts {
  FeatureSet feature;
  char name[8];
  FeatureSet needs;
  OsFlag aarch64_hwcap;  // on Linux and FreeBSD
  OsFlag aarch32_hwcap;
  OsFlag windows_flags[2];    // for IsProcessorFeaturePresent; either will do
  char apple_sysctls[2][16];  // under hw.optional, since iOS 15 and before it
};

// A feature comes after those that it needs. Windows had no flag for FP16 until 2024, but each of its cores that has
// the dot product, flag 43, has FP16 too.
// clang-format off
inline constexpr FeatureFacts kFeatureTable[] = {
    {feature::kNeon,   "neon",   0,              1,            12,      {kNoFlag, kNoFlag}, {}},
    {feature::kFma,    "fma",    feature::kNeon, 1,            16,      {kNoFlag, kNoFlag}, {}},
    {feature::kFp16,   "fp16",   feature::kFma,  10,           23,      {67, 43},           {"arm.FEAT_FP16", "neon_fp16"}},
    {feature::kFhm,    "fhm",    feature::kFp16, 23,           25,      {kNoFlag, kNoFlag}, {"arm.FEAT_FHM", "armv8_2_fhm"}},
    {feature::kBf16,   "bf16",   feature::kFma,  kHwcap2 + 14, 26,      {68, kNoFlag},      {"arm.FEAT_BF16"}},
    {feature::kBfmmla, "bfmmla", feature::kBf16, kHwcap2 + 14, 26,      {68, kNoFlag},      {"arm.FEAT_BF16"}},
    {feature::kLse,    "lse",    0,              8,            kNoFlag, {34, kNoFlag},      {"arm.FEAT_LSE", "armv8_1_atomics"}},
};
// clang-format on

// All that Armv8.0 has of these, and the rest.
inline constexpr FeatureSet kNeonFma = feature::kNeon | feature::kFma;
inline constexpr FeatureSet kAfterArmv8 = ~kNeonFma;

inline constexpr FeatureSet kLeftOutOfBuild =
    (ARMLET_BIT(ARMLET_NO_NEON) ? feature::kNeon : 0) | (ARMLET_BIT(ARMLET_NO_FP16) ? feature::kFp16 : 0) |
    (ARMLET_BIT(ARMLET_NO_BF16) ? feature::kBf16 : 0) | (ARMLET_BIT(ARMLET_NO_LSE) ? feature::kLse : 0);

// Drops each feature that needs one which is not in the set.
[[gnu::cold]] inline FeatureSet with_needs_met(FeatureSet features) {
  for (const FeatureFacts& facts : kFeatureTable) {
    if ((facts.needs & ~features) != 0) features &= ~facts.feature;
  }
  return features;
}

ARMLET_END_DETAIL
