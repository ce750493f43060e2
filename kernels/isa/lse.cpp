// The compiled library's copy of the LSE counter.
#include "lse.hpp"

#if ARMLET_HAS_LSE
ARMLET_BEGIN_DETAIL
template uint32_t lse::fetch_add(uint32_t*, uint32_t);
ARMLET_END_DETAIL
#endif
