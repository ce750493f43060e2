// Which instruction sets this build holds kernels for. Each macro is 0 or 1.
//
// That follows from the architecture and from the ARMLET_NO_ options, and never from -march: kernels carry what they
// need beyond the baseline themselves.
#pragma once

#include "../../include/armlet/namespace.hpp"

#if defined(__arm__) && defined(__ARM_FP) && __ARM_ARCH >= 6 && !ARMLET_BIT(ARMLET_NO_NEON)
#define ARMLET_HAS_NEON_AARCH32 1
#else
#define ARMLET_HAS_NEON_AARCH32 0
#endif

#if ARMLET_HAS_NEON_AARCH32 || (defined(__aarch64__) && !ARMLET_BIT(ARMLET_NO_NEON))
#define ARMLET_HAS_NEON 1
#else
#define ARMLET_HAS_NEON 0
#endif

#if ARMLET_HAS_NEON && !ARMLET_BIT(ARMLET_NO_FP16)
#define ARMLET_HAS_FP16 1
#else
#define ARMLET_HAS_FP16 0
#endif

#if ARMLET_HAS_NEON && !ARMLET_BIT(ARMLET_NO_BF16)
#define ARMLET_HAS_BF16 1
#else
#define ARMLET_HAS_BF16 0
#endif

#if defined(__aarch64__) && !ARMLET_BIT(ARMLET_NO_LSE)
#define ARMLET_HAS_LSE 1
#else
#define ARMLET_HAS_LSE 0
#endif

ARMLET_BEGIN_DETAIL

inline constexpr bool kIsAArch64 = ARMLET_BIT(__aarch64__);
inline constexpr bool kIsAArch32 = ARMLET_BIT(__arm__);

ARMLET_END_DETAIL
