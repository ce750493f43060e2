// What a convolution takes besides x, its filter and y. With the residual first, as in ResNet, and with it last:
//
//   y = clamp(activation(convolution + bias + residual))
//   y = clamp(activation(convolution + bias)) + residual
#pragma once

#include "image.hpp"
#include "plan.hpp"

ARMLET_BEGIN_TYPES

// What lies beyond the edge of a b c: 0 0 | a b c, or c b | a b c, or a a | a b c.
enum class PaddingMode { zeros = ARMLET_PAD_ZEROS, reflect = ARMLET_PAD_REFLECT, repeat = ARMLET_PAD_REPEAT };

// In pixels, and in the order of ONNX's `pads`.
struct Padding {
  size_t top = 0;
  size_t left = 0;
  size_t bottom = 0;
  size_t right = 0;
  PaddingMode mode = PaddingMode::zeros;
};

// `direct` rules out Winograd's algorithm, which rounds differently.
enum class ConvAlgorithm { automatic = ARMLET_CONV_AUTO, direct = ARMLET_CONV_DIRECT };

// An image of the type and size of y, in any layout, or none. It may be y itself.
struct ResidualImage {
  ARMLET_FORCE_INLINE constexpr ResidualImage() = default;
  template <class T>
  ARMLET_FORCE_INLINE ResidualImage(const Image<T>& residual) : image(untyped(residual)), is_given(true) {}

  armlet_image image{};
  bool is_given = false;
};

struct ConvOptions {
  Padding padding = {};
  const float* bias = nullptr;  // one value for each channel of y
  Values16 bias16 = {};         // instead of bias
  float clamp_min = kNoClampMin;
  float clamp_max = kNoClampMax;
  Activation activation = Activation::none;
  float slope = 0.01F;  // of leaky_relu
  ResidualImage residual = {};
  bool residual_last = false;
  ConvAlgorithm algorithm = ConvAlgorithm::automatic;
  Schedule schedule = Schedule::automatic;
};

// The same options as the C ABI holds them. They point into `options`.
ARMLET_FORCE_INLINE armlet_conv_options untyped(const ConvOptions& options) {
  return {sizeof(armlet_conv_options),
          options.padding.top,
          options.padding.left,
          options.padding.bottom,
          options.padding.right,
          options.bias,
          options.bias16.data,
          options.residual.is_given ? &options.residual.image : nullptr,
          options.clamp_min,
          options.clamp_max,
          options.slope,
          static_cast<int>(options.activation),
          options.residual_last,
          static_cast<int>(options.padding.mode),
          static_cast<int>(options.algorithm),
          static_cast<int>(options.schedule)};
}

using ConvPlan = Plan<armlet_conv_plan, 384>;

// The first element of each image, of the type and strides that the plan was prepared with.
struct ConvData {
  const void* x = nullptr;
  void* y = nullptr;
  const void* residual = nullptr;
};

ARMLET_END_TYPES
