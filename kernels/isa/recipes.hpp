// Every operation's recipe, for the translation units of armlet::compiled.
#pragma once

#include "../conv/kernels.hpp"
#include "../convert/kernels.hpp"
#include "../gemm/kernels.hpp"
#include "../norm/kernels.hpp"
#include "instances.hpp"
