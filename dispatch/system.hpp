// What the system says about its cores, as plain data. device.hpp decides how much of it to believe.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../include/armlet/namespace.hpp"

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
  CoreType core_types[kMaxCoreTypes];  // in cpuinfo's order, biggest first
  const char* disable;                 // the value of ARMLET_DISABLE, or null
};

ARMLET_END_DETAIL
