// What macOS and iOS say. They answer questions by name, through sysctl, and hide the MIDRs.
#pragma once

#include "system.hpp"

#if defined(__aarch64__) && defined(__APPLE__)
#include <sys/sysctl.h>

#include <cstdio>

ARMLET_BEGIN_DETAIL

// 0 for a name that this system does not know, or keeps from apps.
[[gnu::cold]] inline uint32_t read_sysctl(const char* prefix, const char* name) {
  char whole_name[32];
  std::snprintf(whole_name, sizeof whole_name, "%s%.15s", prefix, name);
  uint32_t value = 0;
  size_t size = sizeof value;
  return sysctlbyname(whole_name, &value, &size, nullptr, 0) == 0 ? value : 0;
}

// Before iOS 15 an app may be refused even the older names, but can ask for the chip's family.
struct AppleFamily {
  uint32_t family;
  FeatureSet features;
};
inline constexpr AppleFamily kAppleFamilies[] = {
    {0xE81E7EF6, feature::kFp16 | feature::kLse},                  // A11
    {0x07D34B9F, feature::kFp16 | feature::kLse},                  // A12
    {0x462504D2, feature::kFp16 | feature::kLse | feature::kFhm},  // A13
    {0x1B588BB3, feature::kFp16 | feature::kLse | feature::kFhm},  // A14 and M1
};

[[gnu::cold]] inline void read_apple(System& system) {
  system.reported = kNeonFma;
  for (const FeatureFacts& facts : kFeatureTable) {
    for (const char* name : facts.apple_sysctls) {
      if (*name != '\0' && read_sysctl("hw.optional.", name) != 0) system.reported |= facts.feature;
    }
  }
  const uint32_t this_family = read_sysctl("hw.", "cpufamily");
  for (const auto& [family, features] : kAppleFamilies) {
    if (family == this_family) system.reported |= features;
  }

  // The maker is all that is known of each core, and there is at least one.
  const uint32_t core_count = read_sysctl("hw.", "ncpu");
  for (size_t number = 0; number == 0 || number < core_count; ++number) {
    add_certain_core(system, number, kAppleImplementer << 24);
  }
}

ARMLET_END_DETAIL
#endif
