// What an operation takes besides its data. Each struct has the layout of its namesake in armlet.h.
#pragma once

#include <cstddef>
#include <cstdint>

#include "namespace.hpp"

ARMLET_BEGIN_TYPES

// A set of kernels for one instruction set. Only tests and benchmarks need to name one.
enum class Variant {
  automatic = ARMLET_VARIANT_AUTO,
  bf16_bfmmla = ARMLET_VARIANT_BF16_BFMMLA,
  bf16_bfdot = ARMLET_VARIANT_BF16_BFDOT,
  neon_fhm = ARMLET_VARIANT_NEON_FHM,
  neon_fp16 = ARMLET_VARIANT_NEON_FP16,
  neon_fma = ARMLET_VARIANT_NEON_FMA,
  neon = ARMLET_VARIANT_NEON,
  portable = ARMLET_VARIANT_PORTABLE,
};

// The order of a kernel's instructions. It changes the speed and never the result.
enum class Schedule {
  automatic = ARMLET_SCHEDULE_AUTO,
  out_of_order = ARMLET_SCHEDULE_OUT_OF_ORDER,
  in_order = ARMLET_SCHEDULE_IN_ORDER,
};

// f16 lets a product of two Half matrices sum in half precision, where the core can.
enum class Accumulate { f32 = ARMLET_F32, f16 = ARMLET_F16 };

// The clamps default to infinities that are made from bits, since -ffast-math makes the constant undefined.
struct GemmOptions {
  float alpha = 1;
  float beta = 0;                   // 0: c is not read
  const float* row_bias = nullptr;  // one value for each row of c
  const float* col_bias = nullptr;  // one value for each column of c
  float clamp_min = __builtin_bit_cast(float, uint32_t{0xFF800000});
  float clamp_max = __builtin_bit_cast(float, uint32_t{0x7F800000});
  Accumulate accumulate = Accumulate::f32;
  Variant variant = Variant::automatic;
  Schedule schedule = Schedule::automatic;
};

// The blocked layouts hold ceil(channels / block) whole blocks for each image.
enum class Layout { nchw = ARMLET_NCHW, nhwc = ARMLET_NHWC, nc4hw4 = ARMLET_NC4HW4, nc8hw8 = ARMLET_NC8HW8 };

struct NormShape {
  Layout layout;
  size_t batch, channels, spatial;
};

struct NormOptions {
  const float* gamma = nullptr;  // one value for each channel; null means 1
  const float* beta = nullptr;   // one value for each channel; null means 0
  float epsilon = 1e-5F;
  float clamp_min = __builtin_bit_cast(float, uint32_t{0xFF800000});
  float clamp_max = __builtin_bit_cast(float, uint32_t{0x7F800000});
  Variant variant = Variant::automatic;
  Schedule schedule = Schedule::automatic;
};

// The extensions that dispatch may use.
struct Features {
  bool neon, fma, fp16, fhm, bf16, lse;
};

ARMLET_END_TYPES
