// The C functions of the norms. dispatch/gemm/c_api.cpp is the model.
#include "../runtime/c_api.hpp"
