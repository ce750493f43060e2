// The compiled library's copy of the BFDOT and BFMMLA kernels.
#include "bf16_bfdot.hpp"

#if ARMLET_HAS_BF16
ARMLET_BEGIN_DETAIL
template struct Kernels<bf16::BfdotRecipe>;
template struct Kernels<bf16::BfmmlaRecipe>;
ARMLET_END_DETAIL
#endif
