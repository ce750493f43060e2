// Fills in a System from the sources that this target has. Each source has a file of its own, named from_*.hpp.
#pragma once

#include <cstdlib>
#if defined(__linux__)
#include <sched.h>
#endif

#include "from_apple.hpp"
#include "from_cpuinfo.hpp"
#include "from_hwcap.hpp"
#include "from_linux.hpp"
#include "from_windows.hpp"

ARMLET_BEGIN_DETAIL

[[gnu::cold]] inline System read_system() {
  System system{};
#if (defined(__aarch64__) || defined(__arm__)) && defined(__linux__)
  read_hwcaps(system);
  read_linux(system);
#elif (defined(__aarch64__) || defined(__arm__)) && defined(__FreeBSD__)
  read_hwcaps(system);
#elif defined(__aarch64__) && defined(__APPLE__)
  read_apple(system);
#elif defined(__aarch64__) && defined(_WIN32)
  read_windows(system);
#elif defined(__aarch64__)
  system.reported = kNeonFma;
#endif
#if !ARMLET_BIT(ARMLET_NO_CPUINFO)
  read_cpuinfo(system);
#endif
  system.disable = std::getenv("ARMLET_DISABLE");  // NOLINT(concurrency-mt-unsafe): armlet never sets one
  return system;
}

// The number of the core that this thread is on, or at least kMaxCores if the system does not say.
inline size_t current_core() {
#if defined(__linux__)
  return static_cast<size_t>(sched_getcpu());
#elif defined(__aarch64__) && defined(_WIN32)
  return windows::current_core();
#else
  return kMaxCores;
#endif
}

ARMLET_END_DETAIL
