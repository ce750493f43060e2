// The Device of this process: decided at the first call, from any thread, and never changed.
//
// This is the header through which the rest of dispatch asks what it may use. The decision itself is in decide.hpp.
#pragma once

#include "decide.hpp"
#include "read_system.hpp"

ARMLET_BEGIN_DETAIL

// A static local would do the same through the C++ runtime, which the library does without.
inline Device decided_device;
inline uint32_t device_is_claimed = 0;
inline uint32_t device_is_decided = 0;

// True for exactly one caller. On AArch64 the builtin would call the compiler's outline atomics, which may use LSE.
inline bool claim_device() {
#if defined(__aarch64__)
  uint32_t was_claimed;
  uint32_t failed;
  asm volatile("1: ldxr %w0, %2\nstxr %w1, %w3, %2\ncbnz %w1, 1b"
               : "=&r"(was_claimed), "=&r"(failed), "+Q"(device_is_claimed)
               : "r"(1));
  return was_claimed == 0;
#else
  return __atomic_exchange_n(&device_is_claimed, 1, __ATOMIC_RELAXED) == 0;
#endif
}

// Threads that race all decide, and the first to finish publishes. The others wait only for its copy of a few words.
[[gnu::noinline, gnu::cold]] inline void detect_device() {
  const Device device = decide(read_system());
  if (claim_device()) {
    decided_device = device;
    __atomic_store_n(&device_is_decided, 1, __ATOMIC_RELEASE);
  }
  while (__atomic_load_n(&device_is_decided, __ATOMIC_ACQUIRE) == 0) continue;
}

inline const Device& this_device() {
  if (__atomic_load_n(&device_is_decided, __ATOMIC_ACQUIRE) == 0) detect_device();
  return decided_device;
}

// Replaces `automatic` by the device's choice. False if the caller insists on a variant that cannot run.
inline bool resolve_variant(const Device& device, Type type, Variant& variant) {
  if (variant != Variant::automatic) return can_run(variant, type, device.features);
  variant = device.variant(type);
  return true;
}

// Asking which core this is costs a system call, which only a long task repays.
inline bool runs_in_order(const Device& device, Schedule schedule, bool long_task) {
  if (schedule != Schedule::automatic) return schedule != Schedule::out_of_order;
  if (!long_task || !device.mixed) return device.in_order;
  const size_t core = current_core();
  return core < kMaxCores && (device.in_order_cores >> core & 1) != 0;
}

ARMLET_END_DETAIL
