// Conversion of whole arrays between float and a 16-bit type.
#pragma once

#include "entry.hpp"
#include "options.hpp"
#include "status.hpp"
#include "type_rules.hpp"

#if !ARMLET_BIT(ARMLET_COMPILED)
#include "../../dispatch/convert/entry.hpp"
#endif

ARMLET_BEGIN_CODE

// The results are those of the scalar conversion.
template <class From, class To>
Status convert(const From* from, To* to, size_t count, Variant variant = Variant::automatic) {
  static_assert(detail::can_convert(type_of<From>, type_of<To>), "convert goes between float and a 16-bit type");
  using Narrow [[maybe_unused]] = detail::TypeOf<detail::narrowest(type_of<From>, type_of<To>)>;
  return static_cast<Status>(ARMLET_TYPED_ENTRY(convert, Narrow)(
      static_cast<int>(type_of<From>), from, static_cast<int>(type_of<To>), to, count, static_cast<int>(variant)));
}

ARMLET_END_CODE
