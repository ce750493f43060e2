// A System is what the operating system and cpuinfo say about the machine, as plain data.
//
// Some of it is missing, guessed or false. read_system.hpp only collects it, and decide.hpp says how much to believe,
// so a test can write down any device.
#pragma once

#include <cstddef>
#include <cstring>

#include "cores.hpp"
#include "disable.hpp"

ARMLET_BEGIN_DETAIL

// Machines with more cores than this have only one kind.
inline constexpr size_t kMaxCores = 64;

struct Core {
  uint32_t midr;    // 0 if nothing is known, as for a core that is offline
  bool is_certain;  // the operating system gave this MIDR for this very core
  uint16_t l1_kib;  // cpuinfo's guesses, or 0
  uint16_t l2_kib;
};

constexpr bool has_midr(const Core& core) { return implementer_of(core.midr) != 0; }

struct System {
  FeatureSet reported;        // by the operating system
  FeatureSet unreportable;    // the operating system may be too old to have a flag for these
  FeatureSet cpuinfo_denies;  // whatever the operating system reports
  bool cpuinfo_started;
  bool counts_offline_cores;  // otherwise there may be more than core_count
  size_t core_count;          // at most kMaxCores
  Core cores[kMaxCores];      // by the operating system's numbers
  char chip_names[256];       // each in lower case without spaces, and followed by a space
  const char* disable;        // the value of ARMLET_DISABLE, or null
};

// Counts the core and those before it. Null for one beyond the limit.
[[gnu::cold]] inline Core* add_core(System& system, size_t number) {
  if (number >= kMaxCores) return nullptr;
  if (number >= system.core_count) system.core_count = number + 1;
  return &system.cores[number];
}

[[gnu::cold]] inline void add_certain_core(System& system, size_t number, uint32_t midr) {
  Core* core = add_core(system, number);
  if (!core) return;
  core->midr = midr;
  core->is_certain = true;
}

// One chip goes by "exynos9810", "Samsung EXYNOS9810" and "Exynos 9810".
[[gnu::cold]] inline void add_chip_name(System& system, const char* name) {
  constexpr size_t kMaxLength = sizeof system.chip_names - 2;
  const size_t start = std::strlen(system.chip_names);
  size_t length = start;
  for (; *name != '\0' && length < kMaxLength; ++name) {
    if (*name > ' ') system.chip_names[length++] = lower_case(*name);
  }
  if (length > start) system.chip_names[length] = ' ';
}

ARMLET_END_DETAIL
