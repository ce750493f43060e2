// The compiled library's copy of the NEON kernels.
#include "neon.hpp"

#if ARMLET_HAS_NEON
ARMLET_BEGIN_DETAIL
template struct Kernels<neon::Recipe<float>>;
template struct Kernels<neon::Recipe<Half>>;
template struct Kernels<neon::Recipe<BFloat16>>;
#if defined(__arm__)
template struct Kernels<neon::FusedRecipe<float>>;
template struct Kernels<neon::FusedRecipe<Half>>;
template struct Kernels<neon::FusedRecipe<BFloat16>>;
#endif
ARMLET_END_DETAIL
#endif
