// The choices that several operations share. Each operation's own struct of options is in its header.
#pragma once

#include <cstddef>
#include <cstdint>

#include "numbers.hpp"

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

// Whether float activations may be rounded to the type of 16-bit weights, where that is faster.
enum class Activations { exact = ARMLET_ACTIVATIONS_EXACT, rounded = ARMLET_ACTIVATIONS_ROUNDED };

// The function that an operation applies to each result. ReLU and ReLU6 are clamps.
enum class Activation {
  none = ARMLET_ACTIVATION_NONE,
  leaky_relu = ARMLET_ACTIVATION_LEAKY_RELU,  // x, or slope * x below zero
  hard_swish = ARMLET_ACTIVATION_HARD_SWISH,  // x * clamp(x / 6 + 1 / 2, 0, 1)
  sigmoid = ARMLET_ACTIVATION_SIGMOID,
  silu = ARMLET_ACTIVATION_SILU,  // x * sigmoid(x)
  gelu = ARMLET_ACTIVATION_GELU,  // x * (1 + erf(x / sqrt(2))) / 2
  gelu_tanh = ARMLET_ACTIVATION_GELU_TANH,
};

// The blocked layouts hold ceil(channels / block) whole blocks for each image.
enum class Layout { nchw = ARMLET_NCHW, nhwc = ARMLET_NHWC, nc4hw4 = ARMLET_NC4HW4, nc8hw8 = ARMLET_NC8HW8 };

// The defaults of a clamp. They are made from bits, and no function returns them, since -ffast-math makes an infinite
// constant or result undefined.
ARMLET_HIDDEN inline constexpr float kNoClampMin = __builtin_bit_cast(float, uint32_t{0xFF800000});
ARMLET_HIDDEN inline constexpr float kNoClampMax = __builtin_bit_cast(float, uint32_t{0x7F800000});

// A pointer to Half or to BFloat16, for a bias, gamma or beta that has the tensor's own type.
struct Values16 {
  ARMLET_FORCE_INLINE constexpr Values16(std::nullptr_t /*none*/ = nullptr) {}
  ARMLET_FORCE_INLINE constexpr Values16(const Half* values) : data(values) {}
  ARMLET_FORCE_INLINE constexpr Values16(const BFloat16* values) : data(values), type(Type::bf16) {}

  [[nodiscard]] ARMLET_FORCE_INLINE bool suits(Type tensor) const { return data == nullptr || type == tensor; }

  const void* data = nullptr;
  Type type = Type::f16;
};

// The part of a call that one of the caller's threads does. Each index below `count` calls with the same arguments and
// a Context of its own, in any order or at once. Together they write the bits that one call would.
struct Share {
  size_t index = 0;
  size_t count = 1;
};

// The extensions that dispatch may use.
struct Features {
  bool neon;
  bool fma;
  bool fp16;
  bool fhm;
  bool bf16;
  bool lse;
};

ARMLET_END_TYPES
