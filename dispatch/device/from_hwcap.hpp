// The features that Linux and FreeBSD report. Both hand each process two words of flags, AT_HWCAP and AT_HWCAP2, and
// agree on their bits.
#pragma once

#include "../../kernels/contract/build.hpp"
#include "system.hpp"

#if (defined(__aarch64__) || defined(__arm__)) && (defined(__linux__) || defined(__FreeBSD__))
#include <sys/auxv.h>

ARMLET_BEGIN_DETAIL

[[gnu::cold]] inline bool has_hwcap(OsFlag flag) {
  if (flag == kNoFlag) return false;
#if defined(__linux__)
  const unsigned long word = getauxval(flag < kHwcap2 ? AT_HWCAP : AT_HWCAP2);
#else
  unsigned long word = 0;
  elf_aux_info(flag < kHwcap2 ? AT_HWCAP : AT_HWCAP2, &word, sizeof word);
#endif
  return (word >> flag % kHwcap2 & 1) != 0;
}

[[gnu::cold]] inline void read_hwcaps(System& system) {
  for (const FeatureFacts& facts : kFeatureTable) {
    if (has_hwcap(kIsAArch64 ? facts.aarch64_hwcap : facts.aarch32_hwcap)) system.reported |= facts.feature;
  }
  // A 32-bit process has no flag for anything after Armv8.0 before Linux 6.2, and few phones have that. But every
  // newer core has CRC32. Without it, this is an older core or an emulator of one, whatever the host's MIDRs are.
  constexpr OsFlag kAArch32Crc = kHwcap2 + 4;
  if (kIsAArch32 && has_hwcap(kAArch32Crc)) system.unreportable = kAfterArmv8;
}

ARMLET_END_DETAIL
#endif
