// What armlet knows about a core from its MIDR. A core that is not listed counts as big, and vetoes nothing.
#pragma once

#include <cstdint>

#include "../../include/armlet/namespace.hpp"

ARMLET_BEGIN_DETAIL

struct CoreFacts {
  uint8_t implementer;
  uint16_t part;
  bool in_order;
  bool predates_armv8_1;  // so it has no LSE, FP16, FHM or BF16, whatever the kernel says
  char name[18];
};

inline constexpr CoreFacts kUnlistedCore = {0, 0, false, false, "unlisted core"};
inline constexpr CoreFacts kCores[] = {
    {0x41, 0xC05, true, true, "Cortex-A5"},        {0x41, 0xC07, true, true, "Cortex-A7"},
    {0x41, 0xC08, true, true, "Cortex-A8"},        {0x41, 0xC09, false, true, "Cortex-A9"},
    {0x41, 0xC0E, false, true, "Cortex-A17"},      {0x41, 0xC0F, false, true, "Cortex-A15"},
    {0x41, 0xD01, true, true, "Cortex-A32"},       {0x41, 0xD03, true, true, "Cortex-A53"},
    {0x41, 0xD04, true, true, "Cortex-A35"},       {0x41, 0xD05, true, false, "Cortex-A55"},
    {0x41, 0xD07, false, true, "Cortex-A57"},      {0x41, 0xD08, false, true, "Cortex-A72"},
    {0x41, 0xD09, false, true, "Cortex-A73"},      {0x41, 0xD0B, false, false, "Cortex-A76"},
    {0x41, 0xD0C, false, false, "Neoverse N1"},    {0x41, 0xD40, false, false, "Neoverse V1"},
    {0x41, 0xD46, true, false, "Cortex-A510"},     {0x41, 0xD47, false, false, "Cortex-A710"},
    {0x41, 0xD80, true, false, "Cortex-A520"},     {0x4E, 0x003, false, true, "Denver 2"},
    {0x51, 0x800, false, true, "Kryo 2xx Gold"},   {0x51, 0x801, true, true, "Kryo 2xx Silver"},
    {0x51, 0x803, true, false, "Kryo 3xx Silver"}, {0x51, 0x805, true, false, "Kryo 4xx Silver"},
    {0x53, 0x001, false, true, "Exynos M1 or M2"}, {0x53, 0x002, false, true, "Exynos M3"},
};

inline const CoreFacts& facts_of(uint32_t midr) {
  for (const CoreFacts& core : kCores) {
    if (core.implementer == midr >> 24 && core.part == (midr >> 4 & 0xFFF)) return core;
  }
  return kUnlistedCore;
}

ARMLET_END_DETAIL
