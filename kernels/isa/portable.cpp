// The compiled library's copy of the portable kernels.
#include "recipes.hpp"

ARMLET_BEGIN_DETAIL
#if ARMLET_HAS_PORTABLE_KERNELS
ARMLET_INSTANCES_OF_EACH_TYPE(template, portable);
#endif
ARMLET_END_DETAIL
