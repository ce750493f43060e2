// What cpuinfo adds to the operating system's word: the sizes of the caches, a guess at the cores that show no MIDR,
// and the features that it denies. It adds nothing where it cannot start, or in a build with ARMLET_NO_CPUINFO.
#pragma once

#include "system.hpp"

#if !ARMLET_BIT(ARMLET_NO_CPUINFO)
#include <cpuinfo.h>

ARMLET_BEGIN_DETAIL

inline uint16_t kib_of(const cpuinfo_cache* cache) {
  const uint32_t kib = cache ? cache->size >> 10 : 0;
  return static_cast<uint16_t>(kib < UINT16_MAX ? kib : UINT16_MAX);
}

[[gnu::cold]] inline void read_cpuinfo(System& system) {
  if (!cpuinfo_initialize()) return;  // its getters would abort
  system.cpuinfo_started = true;
  for (uint32_t index = 0; index < cpuinfo_get_processors_count(); ++index) {
    const cpuinfo_processor& processor = *cpuinfo_get_processor(index);
#if defined(__linux__)
    Core* core = add_core(system, static_cast<size_t>(processor.linux_id));
#else
    Core* core = add_core(system, index);
#endif
    if (!core) continue;
    core->l1_kib = kib_of(processor.cache.l1d);
    core->l2_kib = kib_of(processor.cache.l2);
#if CPUINFO_ARCH_ARM || CPUINFO_ARCH_ARM64
    if (!core->is_certain && implementer_of(processor.core->midr) != 0) core->midr = processor.core->midr;
#endif
  }

  // Only here does cpuinfo start from the system's flags. Elsewhere it also says no for a core that is newer than it.
#if defined(__aarch64__) && defined(__linux__)
  if (!cpuinfo_has_arm_neon_fp16_arith()) system.cpuinfo_denies |= feature::kFp16;
  if (!cpuinfo_has_arm_atomics()) system.cpuinfo_denies |= feature::kLse;
#endif
}

ARMLET_END_DETAIL
#endif
