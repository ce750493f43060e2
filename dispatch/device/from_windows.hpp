// What Windows says: a flag for each feature, and each core's MIDR in the registry.
#pragma once

#include "system.hpp"

#if defined(__aarch64__) && defined(_WIN32)
#include <cstdio>

ARMLET_BEGIN_DETAIL

// <windows.h> would leak its macros into the user's code. Under names of their own, these cannot clash with it.
namespace windows {
int has_feature(unsigned long flag) __asm__("IsProcessorFeaturePresent");
unsigned long current_core() __asm__("GetCurrentProcessorNumber");
long read_registry(intptr_t root, const char* key, const char* name, unsigned long flags, unsigned long* type,
                   void* value, unsigned long* size) __asm__("RegGetValueA");
}  // namespace windows

[[gnu::cold]] inline void read_registry_midrs(System& system) {
  constexpr intptr_t kLocalMachine = static_cast<int32_t>(0x80000002);  // HKEY_LOCAL_MACHINE
  constexpr unsigned long kOnly64Bits = 0x40;                           // RRF_RT_REG_QWORD
  for (unsigned number = 0; number < kMaxCores; ++number) {
    char key[64];
    std::snprintf(key, sizeof key, R"(HARDWARE\DESCRIPTION\System\CentralProcessor\%u)", number);
    uint64_t midr = 0;
    unsigned long size = sizeof midr;
    // The values are named for the registers' encodings.
    if (windows::read_registry(kLocalMachine, key, "CP 4000", kOnly64Bits, nullptr, &midr, &size) != 0) return;
    add_certain_core(system, number, static_cast<uint32_t>(midr));
  }
}

[[gnu::cold]] inline void read_windows(System& system) {
  system.reported = kNeonFma;
  for (const FeatureFacts& facts : kFeatureTable) {
    for (const OsFlag flag : facts.windows_flags) {
      if (flag != kNoFlag && windows::has_feature(flag) != 0) system.reported |= facts.feature;
    }
  }
  read_registry_midrs(system);
}

ARMLET_END_DETAIL
#endif
