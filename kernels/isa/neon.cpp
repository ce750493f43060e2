// The compiled library's copy of the NEON kernels.
#include "recipes.hpp"

ARMLET_BEGIN_DETAIL
#if ARMLET_HAS_NEON
ARMLET_INSTANCES_OF_EACH_TYPE(template, neon);
#endif
#if ARMLET_HAS_NEON_AARCH32
ARMLET_INSTANCES_OF_EACH_TYPE(template, neon_fma);
#endif
ARMLET_END_DETAIL
