// The compiled library's copy of the portable kernels.
#include "portable.hpp"

ARMLET_BEGIN_DETAIL
template struct Kernels<portable::Recipe<float>>;
template struct Kernels<portable::Recipe<Half>>;
template struct Kernels<portable::Recipe<BFloat16>>;
ARMLET_END_DETAIL
