// The linker keeps one copy of each inline function, so a copy built for a newer core, or by another version of
// armlet, could replace ours. Two inline namespaces prevent that:
//   data types are keyed on the version alone, so that every file can share them, and their members are forced inline;
//   code is keyed on the version and on the flags of the file that includes it.
#pragma once

#include "armlet.h"

// 1 if `macro` is defined as 1, otherwise 0.
#define ARMLET_BIT(macro) ARMLET_BIT_OF_VALUE(macro)
#define ARMLET_BIT_OF_VALUE(value) ARMLET_SECOND(ARMLET_COMMA_IF_##value 1, 0, unused)
#define ARMLET_COMMA_IF_1 unused,
#define ARMLET_SECOND(...) ARMLET_SECOND_OF(__VA_ARGS__)
#define ARMLET_SECOND_OF(first, second, ...) second

#define ARMLET_JOIN(...) ARMLET_JOIN_SIX(__VA_ARGS__)
#define ARMLET_JOIN_SIX(a, b, c, d, e, f) a##b##c##d##e##f
#define ARMLET_BITS(a, b, c, d, e, f) \
  ARMLET_JOIN(ARMLET_BIT(a), ARMLET_BIT(b), ARMLET_BIT(c), ARMLET_BIT(d), ARMLET_BIT(e), ARMLET_BIT(f))

#if defined(__ARM_ARCH) && defined(__ARM_FP)
#define ARMLET_TARGET_KEY                                                                                      \
  ARMLET_JOIN(ARMLET_JOIN(arm, __ARM_ARCH, _, __ARM_FP, _, ),                                                  \
              ARMLET_BITS(__thumb__, __ARM_NEON, __ARM_FEATURE_FMA, __ARM_FEATURE_IDIV, __ARM_FEATURE_CRC32,   \
                          __ARM_FEATURE_ATOMICS),                                                              \
              ARMLET_BITS(__ARM_FEATURE_QRDMX, __ARM_FEATURE_FP16_SCALAR_ARITHMETIC, __ARM_FEATURE_FP16_FML,   \
                          __ARM_FEATURE_DOTPROD, __ARM_FEATURE_SHA3, __ARM_FEATURE_COMPLEX),                   \
              ARMLET_BITS(__ARM_FEATURE_RCPC, __ARM_FEATURE_PAUTH, __ARM_FEATURE_FRINT,                        \
                          __ARM_FEATURE_BF16_VECTOR_ARITHMETIC, __ARM_FEATURE_MATMUL_INT8, __ARM_FEATURE_SVE), \
              ARMLET_BITS(__ARM_FEATURE_SVE2, __ARM_FEATURE_SME, __ARM_FEATURE_MOPS, __ARM_FEATURE_CSSC,       \
                          __ARM_PCS_VFP, __ARM_FEATURE_NUMERIC_MAXMIN), )
#else
#define ARMLET_TARGET_KEY \
  ARMLET_JOIN(host, ARMLET_BITS(__SSSE3__, __SSE4_1__, __AVX__, __AVX2__, __FMA__, __AVX512F__), , , , )
#endif

#define ARMLET_VERSION_KEY ARMLET_JOIN(v, ARMLET_VERSION_MAJOR, _, ARMLET_VERSION_MINOR, _, ARMLET_VERSION_PATCH)
#define ARMLET_CODE_KEY                                                                                               \
  ARMLET_JOIN(                                                                                                        \
      ARMLET_TARGET_KEY, _,                                                                                           \
      ARMLET_BITS(ARMLET_COMPILED, ARMLET_NO_CPUINFO, ARMLET_NO_NEON, ARMLET_NO_FP16, ARMLET_NO_BF16, ARMLET_NO_LSE), \
      ARMLET_BIT(__FAST_MATH__), , )

// GCC makes each visible inline variable a unique symbol, and a library that has one can never be unloaded.
#if defined(__ELF__)
#define ARMLET_HIDDEN __attribute__((visibility("hidden")))
#else
#define ARMLET_HIDDEN
#endif

// clang-format off
#define ARMLET_BEGIN_TYPES namespace armlet { inline namespace ARMLET_VERSION_KEY {
#define ARMLET_END_TYPES }}
#define ARMLET_BEGIN_CODE ARMLET_BEGIN_TYPES inline namespace ARMLET_CODE_KEY ARMLET_HIDDEN {
#define ARMLET_END_CODE }}}
#define ARMLET_BEGIN_DETAIL ARMLET_BEGIN_CODE namespace detail {
#define ARMLET_END_DETAIL }}}}
// clang-format on

#define ARMLET_FORCE_INLINE __attribute__((always_inline)) inline
