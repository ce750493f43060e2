// Other libraries' float32 GEMM. Each takes the plain call's layouts: row-major a and c, and N x K weights.
#pragma once

#include "../gemm.hpp"

namespace bench {

// Each is null where the library is not installed.
GemmInterface openblas();
GemmInterface eigen();
GemmInterface xnnpack();

}  // namespace bench
