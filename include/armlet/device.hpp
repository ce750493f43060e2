// What armlet found on this device, and what it chose. Programs need none of this to get the best kernels: it is for
// logs, tests and benchmarks.
#pragma once

#include "entry.hpp"
#include "options.hpp"

#if !ARMLET_BIT(ARMLET_COMPILED)
#include "../../dispatch/entry.hpp"
#endif

ARMLET_BEGIN_CODE

// The bytes for Context::use_scratch that suffice for every call on an executor of so many threads.
inline size_t scratch_size(size_t threads = 1) { return ARMLET_ENTRY(scratch_size)(threads); }

// What the device has, less what the build leaves out and what ARMLET_DISABLE names.
inline Features features() {
  const unsigned bits = ARMLET_ENTRY(features)();
  return {(bits & ARMLET_FEATURE_NEON) != 0, (bits & ARMLET_FEATURE_FMA) != 0,  (bits & ARMLET_FEATURE_FP16) != 0,
          (bits & ARMLET_FEATURE_FHM) != 0,  (bits & ARMLET_FEATURE_BF16) != 0, (bits & ARMLET_FEATURE_LSE) != 0};
}

// Every variant, best first.
inline constexpr Variant kVariants[] = {Variant::bf16_bfmmla, Variant::bf16_bfdot, Variant::neon_fhm,
                                        Variant::neon_fp16,   Variant::neon_fma,   Variant::neon,
                                        Variant::portable};

inline const char* name(Variant variant) { return ARMLET_ENTRY(variant_name)(static_cast<int>(variant)); }

// Whether this build holds the variant's kernels for a type, and whether this device can also run them.
inline bool is_built(Variant variant, Type type) {
  return ARMLET_ENTRY(is_built)(static_cast<int>(variant), static_cast<int>(type)) != 0;
}
inline bool is_available(Variant variant, Type type) {
  return ARMLET_ENTRY(is_available)(static_cast<int>(variant), static_cast<int>(type)) != 0;
}

// The variant that serves a type. A product of float and 16-bit matrices goes by the 16-bit type.
inline Variant selected_variant(Type type) {
  return static_cast<Variant>(ARMLET_ENTRY(selected_variant)(static_cast<int>(type)));
}

// Describes the cores, caches and features, and the reason for each choice. Writes and returns as snprintf does.
inline size_t dispatch_report(char* text, size_t capacity) { return ARMLET_ENTRY(dispatch_report)(text, capacity); }

ARMLET_END_CODE
