// The entries of the catalogue that armlet::compiled holds, by instruction set.
//
// The translation unit of each instruction set defines its own, and every other file of the library only declares
// them. A header-only program does neither: it instantiates what it calls.
#pragma once

#include "../contract/catalogue.hpp"

ARMLET_BEGIN_DETAIL

struct ConvKernels;
struct ConvertKernels;
struct GemmKernels;
struct ImageNormKernels;
struct RowNormKernels;

// `prefix` is `template` to define, or `extern template` to declare.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define ARMLET_INSTANCES(prefix, T, variant)                      \
  prefix struct Catalogue<ConvKernels, T, Variant::variant>;      \
  prefix struct Catalogue<ConvertKernels, T, Variant::variant>;   \
  prefix struct Catalogue<GemmKernels, T, Variant::variant>;      \
  prefix struct Catalogue<ImageNormKernels, T, Variant::variant>; \
  prefix struct Catalogue<RowNormKernels, T, Variant::variant>

#define ARMLET_INSTANCES_OF_EACH_TYPE(prefix, variant) \
  ARMLET_INSTANCES(prefix, float, variant);            \
  ARMLET_INSTANCES(prefix, Half, variant);             \
  ARMLET_INSTANCES(prefix, BFloat16, variant)
// NOLINTEND(bugprone-macro-parentheses)

ARMLET_INSTANCES_OF_EACH_TYPE(extern template, portable);
ARMLET_INSTANCES_OF_EACH_TYPE(extern template, neon);
ARMLET_INSTANCES_OF_EACH_TYPE(extern template, neon_fma);
ARMLET_INSTANCES(extern template, Half, neon_fp16);
ARMLET_INSTANCES(extern template, Half, neon_fhm);
ARMLET_INSTANCES(extern template, BFloat16, bf16_bfdot);
ARMLET_INSTANCES(extern template, BFloat16, bf16_bfmmla);

ARMLET_END_DETAIL
