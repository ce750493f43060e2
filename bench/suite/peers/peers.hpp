// Other libraries' float32 GEMM and convolution. Each GEMM takes the plain call's layouts: row-major a and c, and N x K
// weights.
#pragma once

#include "../../network/network.hpp"
#include "../gemm.hpp"

namespace bench {

// Each is null where the library is not installed.
GemmInterface openblas();
GemmInterface eigen();
GemmInterface xnnpack();

// Makes the call that does one NHWC convolution of a network, from its input to its output.
using ConvInterface = Call (*)(const network::Step<float>& step, const Pool& pool);
ConvInterface xnnpack_conv();

}  // namespace bench
