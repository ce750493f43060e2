// What the system says about its cores, as plain data. device.hpp decides how much of it to believe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>

#if defined(__APPLE__)
#include <sys/sysctl.h>
#elif defined(__linux__)
#include <sys/auxv.h>
#endif
#if !ARMLET_NO_CPUINFO
#include <cpuinfo.h>
#endif

#include "../../include/armlet/namespace.hpp"

ARMLET_BEGIN_DETAIL

inline constexpr size_t kMaxCoreTypes = 8;

struct CoreType {
  uint32_t midr;  // 0 where cpuinfo has none to give
  uint32_t count;
  uint32_t l1_bytes, l2_bytes;  // cpuinfo's guesses
};

struct System {
  unsigned os_features;                // ARMLET_FEATURE_ bits from AT_HWCAP or sysctl
  size_t core_type_count;              // 0 where cpuinfo could not start
  CoreType core_types[kMaxCoreTypes];  // in cpuinfo's order
  const char* disable;                 // the value of ARMLET_DISABLE, or null
};

#if defined(__aarch64__) && defined(__APPLE__)
inline unsigned feature_if(const char* name, unsigned feature) {
  int value = 0;
  size_t size = sizeof value;
  return sysctlbyname(name, &value, &size, nullptr, 0) == 0 && value != 0 ? feature : 0;
}
inline unsigned read_os_features() {
  return ARMLET_FEATURE_NEON | ARMLET_FEATURE_FMA | feature_if("hw.optional.arm.FEAT_FP16", ARMLET_FEATURE_FP16) |
         feature_if("hw.optional.arm.FEAT_FHM", ARMLET_FEATURE_FHM) |
         feature_if("hw.optional.arm.FEAT_BF16", ARMLET_FEATURE_BF16) |
         feature_if("hw.optional.arm.FEAT_LSE", ARMLET_FEATURE_LSE);
}
#elif (defined(__aarch64__) || defined(__arm__)) && defined(__linux__)
// The bits go by number, because older C libraries lack their names.
inline unsigned feature_if(unsigned long word, int bit, unsigned feature) {
  return (getauxval(word) >> bit & 1) != 0 ? feature : 0;
}
inline unsigned read_os_features() {
#if defined(__aarch64__)
  return feature_if(AT_HWCAP, 1, ARMLET_FEATURE_NEON | ARMLET_FEATURE_FMA) |
         feature_if(AT_HWCAP, 8, ARMLET_FEATURE_LSE) | feature_if(AT_HWCAP, 10, ARMLET_FEATURE_FP16) |
         feature_if(AT_HWCAP, 23, ARMLET_FEATURE_FHM) | feature_if(AT_HWCAP2, 14, ARMLET_FEATURE_BF16);
#else
  return feature_if(AT_HWCAP, 12, ARMLET_FEATURE_NEON) | feature_if(AT_HWCAP, 16, ARMLET_FEATURE_FMA) |
         feature_if(AT_HWCAP, 23, ARMLET_FEATURE_FP16) | feature_if(AT_HWCAP, 25, ARMLET_FEATURE_FHM) |
         feature_if(AT_HWCAP, 26, ARMLET_FEATURE_BF16);
#endif
}
#else
inline unsigned read_os_features() { return ARMLET_BIT(__aarch64__) ? ARMLET_FEATURE_NEON | ARMLET_FEATURE_FMA : 0; }
#endif

#if ARMLET_NO_CPUINFO
inline void read_core_types(System& /*system*/) {}
inline uint32_t read_current_midr() { return 0; }
#else
inline uint32_t midr_of([[maybe_unused]] const cpuinfo_processor* processor) {
#if CPUINFO_ARCH_ARM || CPUINFO_ARCH_ARM64
  if (processor) return processor->core->midr;
#endif
  return 0;
}

// Goes by MIDR, since cpuinfo's own list of microarchitectures merges all those that it does not know.
inline void read_core_types(System& system) {
  if (!cpuinfo_initialize()) return;  // its getters would abort
  for (uint32_t i = 0; i < cpuinfo_get_processors_count(); ++i) {
    const cpuinfo_processor* processor = cpuinfo_get_processor(i);
    size_t type = 0;
    while (type < system.core_type_count && system.core_types[type].midr != midr_of(processor)) ++type;
    if (type == kMaxCoreTypes) continue;
    if (type == system.core_type_count) {
      const cpuinfo_cache *l1 = processor->cache.l1d, *l2 = processor->cache.l2;
      system.core_types[system.core_type_count++] = {midr_of(processor), 0, l1 ? l1->size : 0, l2 ? l2->size : 0};
    }
    ++system.core_types[type].count;
  }
}

// Costs a system call. Initialising again only orders this thread after the one that did the work.
inline uint32_t read_current_midr() { return cpuinfo_initialize() ? midr_of(cpuinfo_get_current_processor()) : 0; }
#endif

inline System read_system() {
  System system{};
  system.os_features = read_os_features();
  read_core_types(system);
  system.disable = std::getenv("ARMLET_DISABLE");  // NOLINT(concurrency-mt-unsafe): armlet never sets one
  return system;
}

ARMLET_END_DETAIL
