// The compiled library's copy of the FP16 and FHM kernels.
#include "neon_fp16.hpp"

#if ARMLET_HAS_FP16
ARMLET_BEGIN_DETAIL
template struct Kernels<fp16::Recipe<false>>;
template struct Kernels<fp16::Recipe<true>>;
ARMLET_END_DETAIL
#endif
