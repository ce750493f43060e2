// The compiled library's copy of the FP16 and FHM kernels.
#include "recipes.hpp"

ARMLET_BEGIN_DETAIL
#if ARMLET_HAS_FP16
ARMLET_INSTANCES(template, Half, neon_fp16);
ARMLET_INSTANCES(template, Half, neon_fhm);
#endif
ARMLET_END_DETAIL
