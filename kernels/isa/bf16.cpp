// The compiled library's copy of the BFDOT and BFMMLA kernels.
#include "recipes.hpp"

ARMLET_BEGIN_DETAIL
#if ARMLET_HAS_BF16
ARMLET_INSTANCES(template, BFloat16, bf16_bfdot);
ARMLET_INSTANCES(template, BFloat16, bf16_bfmmla);
#endif
ARMLET_END_DETAIL
