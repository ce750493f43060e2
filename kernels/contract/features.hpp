// A feature is an extension of the instruction set that some kernel needs. A set of them is a word of these bits.
//
// Kernels say which features they need, and dispatch says which the device has. That is all that the two know of each
// other's instruction sets.
#pragma once

#include <cstdint>

#include "../../include/armlet/namespace.hpp"

ARMLET_BEGIN_DETAIL

using FeatureSet = uint32_t;

namespace feature {

// Users see these, so armlet.h fixes their bits.
inline constexpr FeatureSet kNeon = ARMLET_FEATURE_NEON;
inline constexpr FeatureSet kFma = ARMLET_FEATURE_FMA;
inline constexpr FeatureSet kFp16 = ARMLET_FEATURE_FP16;
inline constexpr FeatureSet kFhm = ARMLET_FEATURE_FHM;
inline constexpr FeatureSet kBf16 = ARMLET_FEATURE_BF16;
inline constexpr FeatureSet kLse = ARMLET_FEATURE_LSE;
inline constexpr FeatureSet kPublic = 0xFFFF;

// BFMMLA is part of BF16, but has a bit of its own because an erratum can rule it out alone.
inline constexpr FeatureSet kBfmmla = 1U << 16;

}  // namespace feature

ARMLET_END_DETAIL
