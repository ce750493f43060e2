// A veto refuses a feature that the operating system reports, because some core of the device lacks it or gets it
// wrong.
//
// A thread can move to any core at any time, so one bad core rules the feature out for all. The bad core may even be
// offline at the first call, and show no MIDR: then the chip's name or its other cores give it away.
#pragma once

#include "system.hpp"

ARMLET_BEGIN_DETAIL

// Linux reports the features of the core that booted, which the others may lack.
[[gnu::cold]] inline FeatureSet lacked_by_a_core(const System& system) {
  for (size_t number = 0; number < system.core_count; ++number) {
    if (facts_of(system.cores[number].midr).generation == Generation::armv8_0) return kAfterArmv8;
  }
  return 0;
}

struct ChipVeto {
  char name[16];  // a part of one of System::chip_names
  FeatureSet features;
};

inline constexpr ChipVeto kChipVetoes[] = {
    // Its little cores are Armv8.2, and its big ones Armv8.0.
    {"exynos9810", kAfterArmv8},
    {"universal9810", kAfterArmv8},
};

[[gnu::cold]] inline FeatureSet lacked_by_the_chip(const System& system) {
  FeatureSet features = 0;
  for (const ChipVeto& veto : kChipVetoes) {
    if (std::strstr(system.chip_names, veto.name)) features |= veto.features;
  }
  return features;
}

// Some revisions of one design of core, and the features that they put in doubt.
struct CoreVeto {
  uint32_t design;
  uint32_t last_revision;
  FeatureSet features;
};
inline constexpr uint32_t kEveryRevision = 0xFF;

[[gnu::cold]] inline FeatureSet features_if_present(const System& system, const CoreVeto& veto) {
  for (size_t number = 0; number < system.core_count; ++number) {
    const uint32_t midr = system.cores[number].midr;
    if (design_of(midr) == veto.design && revision_of(midr) <= veto.last_revision) return veto.features;
  }
  return 0;
}

inline constexpr CoreVeto kErrata[] = {
    {0x41D46, 0x11, feature::kBfmmla},  // Arm's erratum 2658417: a Cortex-A510 up to r1p1 can get BFMMLA wrong
};

[[gnu::cold]] inline FeatureSet broken_by_an_erratum(const System& system) {
  FeatureSet features = 0;
  for (const CoreVeto& erratum : kErrata) features |= features_if_present(system, erratum);
  return features;
}

// A sound core that ships beside a bad one, and the number that the bad one has there.
struct Companion {
  CoreVeto veto;
  uint32_t bad_core;
};

inline constexpr Companion kCompanions[] = {
    {{0x41D05, 0x0F, kAfterArmv8}, 4},                 // the Cortex-A55 r0, beside the Exynos M3
    {{0x41D47, kEveryRevision, feature::kBfmmla}, 0},  // the Cortex-A710, beside the A510
    {{0x41D48, kEveryRevision, feature::kBfmmla}, 0},  // the Cortex-X2
    {{0x41D4D, kEveryRevision, feature::kBfmmla}, 0},  // the Cortex-A715
    {{0x41D4E, kEveryRevision, feature::kBfmmla}, 0},  // the Cortex-X3
};

[[gnu::cold]] inline FeatureSet doubted_for_an_offline_core(const System& system) {
  FeatureSet features = 0;
  for (const auto& [veto, bad_core] : kCompanions) {
    const bool may_exist = bad_core < system.core_count || !system.counts_offline_cores;
    const bool may_be_hiding = may_exist && !system.cores[bad_core].is_certain;
    if (may_be_hiding) features |= features_if_present(system, veto);
  }
  return features;
}

[[gnu::cold]] inline FeatureSet vetoed_features(const System& system) {
  return lacked_by_a_core(system) | lacked_by_the_chip(system) | broken_by_an_erratum(system) |
         doubted_for_an_offline_core(system) | system.cpuinfo_denies;
}

ARMLET_END_DETAIL
