// The entry points that belong to no operation: the size of scratch, and what dispatch chose.
// include/armlet/entry.hpp says what an entry point is.
#pragma once

#include "device/report.hpp"
#include "runtime/scratch.hpp"

ARMLET_BEGIN_DETAIL
namespace entry {

inline size_t scratch_size(size_t threads) { return state::scratch_for(threads, kMaxWorkerScratch); }

inline unsigned features() { return this_device().features & feature::kPublic; }

inline const char* variant_name(int variant) { return detail::variant_name(static_cast<Variant>(variant)); }

inline int is_built(int variant, int type) {
  return detail::is_built(static_cast<Variant>(variant), static_cast<Type>(type));
}

inline int is_available(int variant, int type) {
  return can_run(static_cast<Variant>(variant), static_cast<Type>(type), this_device().features);
}

inline int selected_variant(int type) {
  if (!is_type(static_cast<Type>(type))) return ARMLET_VARIANT_AUTO;
  return static_cast<int>(this_device().variant(static_cast<Type>(type)));
}

inline size_t dispatch_report(char* text, size_t capacity) {
  return write_report(read_system(), this_device(), text, capacity);
}

}  // namespace entry
ARMLET_END_DETAIL
