// What armlet knows about a core from its MIDR, the register that names its maker, design and revision.
//
// The facts are those that the operating system's feature flags do not give, or give wrongly. A core that is not listed
// counts as big, vetoes nothing, and vouches for nothing.
#pragma once

#include "../../kernels/contract/features.hpp"

ARMLET_BEGIN_DETAIL

// A MIDR reads 0xIIVAPPPR: implementer, variant, architecture, part and revision.
constexpr uint32_t implementer_of(uint32_t midr) { return midr >> 24; }
// 0xIIPPP
constexpr uint32_t design_of(uint32_t midr) { return implementer_of(midr) << 12 | (midr >> 4 & 0xFFF); }
// 0x12 for what Arm calls r1p2.
constexpr uint32_t revision_of(uint32_t midr) { return (midr >> 16 & 0xF0) | (midr & 0xF); }

inline constexpr uint32_t kAppleImplementer = 0x61;

enum class Generation : uint8_t {
  unknown,
  armv8_0,  // or older: it has nothing beyond NEON and FMA
  armv8_2,  // or newer, with FP16
};
enum class Pipeline : uint8_t { out_of_order, in_order };

struct CoreFacts {
  uint32_t design;
  Generation generation;
  Pipeline pipeline;
  char name[18];
  FeatureSet slow_features;  // a variant that needs one of these is no faster than the next
};

inline constexpr CoreFacts kUnlistedCore = {0, Generation::unknown, Pipeline::out_of_order, "unlisted core", 0};

// By cpufp's measurements, an M2 does half as much with BFMMLA or BFDOT as with float32's FMLA.
inline constexpr CoreFacts kAppleCore = {0, Generation::unknown, Pipeline::out_of_order, "Apple core", feature::kBf16};

// On Oryon and the little cores, BFMMLA does no more than BFDOT, and needs its activations interleaved.
inline constexpr CoreFacts kCoreTable[] = {
    {0x41B76, Generation::armv8_0, Pipeline::in_order, "ARM1176", 0},
    {0x41C05, Generation::armv8_0, Pipeline::in_order, "Cortex-A5", 0},
    {0x41C07, Generation::armv8_0, Pipeline::in_order, "Cortex-A7", 0},
    {0x41C08, Generation::armv8_0, Pipeline::in_order, "Cortex-A8", 0},
    {0x41C09, Generation::armv8_0, Pipeline::out_of_order, "Cortex-A9", 0},
    {0x41C0C, Generation::armv8_0, Pipeline::out_of_order, "Cortex-A12", 0},
    {0x41C0D, Generation::armv8_0, Pipeline::out_of_order, "Cortex-A12", 0},
    {0x41C0E, Generation::armv8_0, Pipeline::out_of_order, "Cortex-A17", 0},
    {0x41C0F, Generation::armv8_0, Pipeline::out_of_order, "Cortex-A15", 0},
    {0x41D01, Generation::armv8_0, Pipeline::in_order, "Cortex-A32", 0},
    {0x41D02, Generation::armv8_0, Pipeline::in_order, "Cortex-A34", 0},
    {0x41D03, Generation::armv8_0, Pipeline::in_order, "Cortex-A53", 0},
    {0x41D04, Generation::armv8_0, Pipeline::in_order, "Cortex-A35", 0},
    {0x41D05, Generation::armv8_2, Pipeline::in_order, "Cortex-A55", 0},
    {0x41D06, Generation::armv8_2, Pipeline::out_of_order, "Cortex-A65", 0},
    {0x41D07, Generation::armv8_0, Pipeline::out_of_order, "Cortex-A57", 0},
    {0x41D08, Generation::armv8_0, Pipeline::out_of_order, "Cortex-A72", 0},
    {0x41D09, Generation::armv8_0, Pipeline::out_of_order, "Cortex-A73", 0},
    {0x41D0A, Generation::armv8_2, Pipeline::out_of_order, "Cortex-A75", 0},
    {0x41D0B, Generation::armv8_2, Pipeline::out_of_order, "Cortex-A76", 0},
    {0x41D0C, Generation::armv8_2, Pipeline::out_of_order, "Neoverse N1", 0},
    {0x41D0D, Generation::armv8_2, Pipeline::out_of_order, "Cortex-A77", 0},
    {0x41D0E, Generation::armv8_2, Pipeline::out_of_order, "Cortex-A76AE", 0},
    {0x41D40, Generation::armv8_2, Pipeline::out_of_order, "Neoverse V1", 0},
    {0x41D41, Generation::armv8_2, Pipeline::out_of_order, "Cortex-A78", 0},
    {0x41D42, Generation::armv8_2, Pipeline::out_of_order, "Cortex-A78AE", 0},
    {0x41D44, Generation::armv8_2, Pipeline::out_of_order, "Cortex-X1", 0},
    {0x41D46, Generation::armv8_2, Pipeline::in_order, "Cortex-A510", feature::kBfmmla},
    {0x41D47, Generation::armv8_2, Pipeline::out_of_order, "Cortex-A710", 0},
    {0x41D48, Generation::armv8_2, Pipeline::out_of_order, "Cortex-X2", 0},
    {0x41D49, Generation::armv8_2, Pipeline::out_of_order, "Neoverse N2", 0},
    {0x41D4B, Generation::armv8_2, Pipeline::out_of_order, "Cortex-A78C", 0},
    {0x41D4C, Generation::armv8_2, Pipeline::out_of_order, "Cortex-X1C", 0},
    {0x41D4D, Generation::armv8_2, Pipeline::out_of_order, "Cortex-A715", 0},
    {0x41D4E, Generation::armv8_2, Pipeline::out_of_order, "Cortex-X3", 0},
    {0x41D4F, Generation::armv8_2, Pipeline::out_of_order, "Neoverse V2", 0},
    {0x41D80, Generation::armv8_2, Pipeline::in_order, "Cortex-A520", feature::kBfmmla},
    {0x41D81, Generation::armv8_2, Pipeline::out_of_order, "Cortex-A720", 0},
    {0x41D82, Generation::armv8_2, Pipeline::out_of_order, "Cortex-X4", 0},
    {0x41D84, Generation::armv8_2, Pipeline::out_of_order, "Neoverse V3", 0},
    {0x41D85, Generation::armv8_2, Pipeline::out_of_order, "Cortex-X925", 0},
    {0x41D87, Generation::armv8_2, Pipeline::out_of_order, "Cortex-A725", 0},
    {0x41D88, Generation::armv8_2, Pipeline::in_order, "Cortex-A520AE", feature::kBfmmla},
    {0x41D8A, Generation::armv8_2, Pipeline::in_order, "C1-Nano", feature::kBfmmla},
    {0x41D8B, Generation::armv8_2, Pipeline::out_of_order, "C1-Pro", 0},
    {0x41D8C, Generation::armv8_2, Pipeline::out_of_order, "C1-Ultra", 0},
    {0x41D8E, Generation::armv8_2, Pipeline::out_of_order, "Neoverse N3", 0},
    {0x41D8F, Generation::armv8_2, Pipeline::in_order, "Cortex-A320", feature::kBfmmla},
    {0x41D90, Generation::armv8_2, Pipeline::out_of_order, "C1-Premium", 0},
    {0x4200F, Generation::armv8_0, Pipeline::out_of_order, "Brahma B15", 0},
    {0x42100, Generation::armv8_0, Pipeline::in_order, "Brahma B53", 0},
    {0x48D40, Generation::armv8_2, Pipeline::out_of_order, "Cortex-A76", 0},
    {0x48D41, Generation::armv8_2, Pipeline::out_of_order, "Cortex-A77", 0},
    {0x4E000, Generation::armv8_0, Pipeline::out_of_order, "Denver", 0},
    {0x4E003, Generation::armv8_0, Pipeline::out_of_order, "Denver 2", 0},
    {0x4E004, Generation::armv8_2, Pipeline::out_of_order, "Carmel", 0},
    {0x50000, Generation::armv8_0, Pipeline::out_of_order, "X-Gene", 0},
    {0x51001, Generation::armv8_2, Pipeline::out_of_order, "Oryon", feature::kBfmmla},
    {0x51002, Generation::armv8_2, Pipeline::out_of_order, "Oryon", feature::kBfmmla},
    {0x5100F, Generation::armv8_0, Pipeline::out_of_order, "Scorpion", 0},
    {0x5102D, Generation::armv8_0, Pipeline::out_of_order, "Scorpion", 0},
    {0x5104D, Generation::armv8_0, Pipeline::out_of_order, "Krait", 0},
    {0x5106F, Generation::armv8_0, Pipeline::out_of_order, "Krait", 0},
    {0x51201, Generation::armv8_0, Pipeline::out_of_order, "Kryo", 0},
    {0x51205, Generation::armv8_0, Pipeline::out_of_order, "Kryo", 0},
    {0x51211, Generation::armv8_0, Pipeline::out_of_order, "Kryo", 0},
    {0x51800, Generation::armv8_0, Pipeline::out_of_order, "Kryo 2xx Gold", 0},
    {0x51801, Generation::armv8_0, Pipeline::in_order, "Kryo 2xx Silver", 0},
    {0x51802, Generation::armv8_2, Pipeline::out_of_order, "Kryo 3xx Gold", 0},
    {0x51803, Generation::armv8_2, Pipeline::in_order, "Kryo 3xx Silver", 0},
    {0x51804, Generation::armv8_2, Pipeline::out_of_order, "Kryo 4xx Gold", 0},
    {0x51805, Generation::armv8_2, Pipeline::in_order, "Kryo 4xx Silver", 0},
    {0x51C00, Generation::armv8_0, Pipeline::out_of_order, "Falkor", 0},
    {0x53001, Generation::armv8_0, Pipeline::out_of_order, "Exynos M1 or M2", 0},
    {0x53002, Generation::armv8_0, Pipeline::out_of_order, "Exynos M3", 0},
    {0x53003, Generation::armv8_2, Pipeline::out_of_order, "Exynos M4", 0},
    {0x53004, Generation::armv8_2, Pipeline::out_of_order, "Exynos M5", 0},
    {0x56581, Generation::armv8_0, Pipeline::out_of_order, "PJ4", 0},
    {0x56584, Generation::armv8_0, Pipeline::out_of_order, "PJ4", 0},
};

[[gnu::cold]] inline const CoreFacts& facts_of(uint32_t midr) {
  for (const CoreFacts& facts : kCoreTable) {
    if (facts.design == design_of(midr)) return facts;
  }
  return implementer_of(midr) == kAppleImplementer ? kAppleCore : kUnlistedCore;
}

ARMLET_END_DETAIL
