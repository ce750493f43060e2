// The C functions for contexts, conversion and the report. Each operation with a plan has a file of its own.
#include "runtime/c_api.hpp"

#include "convert/entry.hpp"
#include "entry.hpp"

namespace detail = armlet::detail;
namespace entry = armlet::detail::entry;

armlet_context* armlet_context_create(const armlet_executor* executor) {
  auto* context = detail::create<armlet::state::Context, armlet_context>();
  if (context && executor) detail::state_of(context).executor = *executor;
  return context;
}

void armlet_context_destroy(armlet_context* context) { detail::destroy<armlet::state::Context>(context); }

void armlet_context_use_scratch(armlet_context* context, void* memory, size_t bytes) {
  if (context) detail::state_of(context).use_scratch(memory, bytes);
}

size_t armlet_scratch_size(size_t threads) { return entry::scratch_size(threads); }

armlet_status armlet_convert(int from_type, const void* from, int to_type, void* to, size_t count, int variant) {
  const auto source = static_cast<armlet::Type>(from_type);
  const auto target = static_cast<armlet::Type>(to_type);
  if (!detail::can_convert(source, target)) return ARMLET_UNSUPPORTED_TYPE;
  return detail::with_type(detail::narrowest(source, target), [&](auto narrow) {
    return entry::convert<decltype(narrow)>(from_type, from, to_type, to, count, variant);
  });
}

const char* armlet_message(armlet_status status) { return armlet::message(static_cast<armlet::Status>(status)); }
unsigned armlet_features() { return entry::features(); }
const char* armlet_variant_name(int variant) { return entry::variant_name(variant); }
int armlet_is_built(int variant, int type) { return entry::is_built(variant, type); }
int armlet_is_available(int variant, int type) { return entry::is_available(variant, type); }
int armlet_selected_variant(int type) { return entry::selected_variant(type); }
size_t armlet_dispatch_report(char* text, size_t capacity) { return entry::dispatch_report(text, capacity); }
