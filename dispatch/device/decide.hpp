// The decision: which features, variants, schedule and cache sizes to use on a System. The result is a Device.
//
// `decide` is a pure function, so the tests can try it on devices that they cannot run on. Whatever changes a result's
// bits is chosen once, for the biggest core. Only the schedule follows the core that a thread is on.
#pragma once

#include "variants.hpp"
#include "vetoes.hpp"

ARMLET_BEGIN_DETAIL

struct Device {
  FeatureSet features;  // those that are safe to use
  Variant variants[kTypeCount];
  Index l1_bytes;
  Index l2_bytes;
  bool follows_few_streams;  // the biggest core follows few cache misses at a time
  bool in_order;             // the biggest core is
  bool mixed;                // cores of both kinds are present
  uint64_t in_order_cores;   // a bit for each, by its number

  [[nodiscard]] Variant variant(Type type) const { return variants[static_cast<int>(type)]; }
};

[[gnu::cold]] inline FeatureSet known_of_every_core(const System& system) {
  if (!system.counts_offline_cores) return 0;
  for (size_t number = 0; number < system.core_count; ++number) {
    const Core& core = system.cores[number];
    if (!core.is_certain || facts_of(core.midr).generation != Generation::armv8_2) return 0;
  }
  return feature::kFp16;
}

// The cores vouch only for what the operating system has no way to report. It may hide the rest on purpose.
[[gnu::cold]] inline FeatureSet offered_features(const System& system) {
  return system.reported | (system.unreportable & known_of_every_core(system));
}

[[gnu::cold]] inline uint64_t in_order_cores(const System& system) {
  uint64_t cores = 0;
  for (size_t number = 0; number < system.core_count; ++number) {
    if (facts_of(system.cores[number].midr).pipeline == Pipeline::in_order) cores |= uint64_t{1} << number;
  }
  return cores;
}

// Among out-of-order cores, the bigger usually have the higher numbers. A core without a MIDR counts only if all lack
// one.
[[gnu::cold]] inline const Core& biggest_core(const System& system) {
  const Core* biggest = &system.cores[0];
  for (size_t number = 0; number < system.core_count; ++number) {
    const Core& core = system.cores[number];
    if (!has_midr(core)) continue;
    if (!has_midr(*biggest) || facts_of(core.midr).pipeline == Pipeline::out_of_order) biggest = &core;
  }
  return *biggest;
}

// cpuinfo's sizes are guesses, so they count only up to twice the least.
inline constexpr Index kLeastL1Kib = 32;
inline constexpr Index kLeastL2Kib = 256;
constexpr Index cache_bytes(Index guessed_kib, Index least_kib) {
  return (guessed_kib >= 2 * least_kib ? 2 * least_kib : least_kib) << 10;
}

[[gnu::cold]] inline Variant best_variant(Type type, FeatureSet features) {
  for (const VariantFacts& facts : kRankedVariants) {
    if (can_run(facts.variant, type, features)) return facts.variant;
  }
  return Variant::portable;
}

[[gnu::cold]] inline Device decide(const System& system) {
  const FeatureSet refused = vetoed_features(system) | kLeftOutOfBuild | disabled_features(system.disable);
  const Core& biggest = biggest_core(system);
  const CoreFacts& facts = facts_of(biggest.midr);

  Device device{};
  device.features = with_needs_met(offered_features(system) & ~refused);
  for (int type = 0; type < kTypeCount; ++type) {
    device.variants[type] = best_variant(static_cast<Type>(type), device.features & ~facts.slow_features);
  }
  device.l1_bytes = cache_bytes(biggest.l1_kib, kLeastL1Kib);
  device.l2_bytes = cache_bytes(biggest.l2_kib, kLeastL2Kib);
  device.follows_few_streams = facts.generation == Generation::armv8_0;
  device.in_order = facts.pipeline == Pipeline::in_order;
  device.in_order_cores = in_order_cores(system);
  device.mixed = !device.in_order && device.in_order_cores != 0;
  return device;
}

ARMLET_END_DETAIL
