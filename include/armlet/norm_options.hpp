// What a norm takes besides x and y. With the residual first, as in ResNet, and with it last:
//
//   y = clamp(activation(gamma * normalised + beta + residual))
//   y = clamp(activation(gamma * normalised + beta)) + residual
#pragma once

#include <type_traits>

#include "image.hpp"
#include "matrix.hpp"
#include "options.hpp"

ARMLET_BEGIN_TYPES

// A dense image whose pixels are one run.
struct NormShape {
  Layout layout;
  size_t batch;
  size_t channels;
  size_t spatial;
};

// An image or a matrix with the type and the size of y, or none.
struct NormInput {
  enum class Kind { none, image, matrix };

  ARMLET_FORCE_INLINE constexpr NormInput() : nothing() {}
  template <class T>
  ARMLET_FORCE_INLINE NormInput(const Image<T>& view) : kind(Kind::image), image(untyped(view)) {}
  template <class T>
  ARMLET_FORCE_INLINE NormInput(const Matrix<T>& view) : kind(Kind::matrix), matrix(untyped(view)) {}

  [[nodiscard]] ARMLET_FORCE_INLINE const armlet_image* if_image() const {
    return kind == Kind::image ? &image : nullptr;
  }
  [[nodiscard]] ARMLET_FORCE_INLINE const armlet_matrix* if_matrix() const {
    return kind == Kind::matrix ? &matrix : nullptr;
  }

  Kind kind = Kind::none;
  union {
    char nothing;
    armlet_image image;
    armlet_matrix matrix;
  };
};

// A matrix with the type and the size of y, or none.
template <bool IsWritten>
struct OptionalMatrix {
  ARMLET_FORCE_INLINE constexpr OptionalMatrix() = default;
  template <class T>
  ARMLET_FORCE_INLINE OptionalMatrix(const Matrix<T>& view) : given(view) {
    static_assert(!IsWritten || !std::is_const_v<T>, "an output cannot be const");
  }

  NormInput given;
};

struct NormOptions {
  const float* gamma = nullptr;  // one value for each channel of an image, or column of a matrix; null means 1
  const float* beta = nullptr;   // likewise; null means 0
  float epsilon = 1e-5F;
  float clamp_min = kNoClampMin;
  float clamp_max = kNoClampMax;
  Variant variant = Variant::automatic;
  Schedule schedule = Schedule::automatic;
  Activation activation = Activation::none;
  float slope = 0.01F;    // of leaky_relu
  Values16 gamma16 = {};  // instead of gamma
  Values16 beta16 = {};
  NormInput residual = {};  // it may be y itself
  bool residual_last = false;

  // Only for layer_norm and rms_norm, which then normalise x + skip, and write that to `sum` if there is one.
  OptionalMatrix<false> skip = {};
  OptionalMatrix<true> sum = {};  // it may be x or skip itself
};

// The same options as the C ABI holds them. They point into `options`.
ARMLET_FORCE_INLINE armlet_norm_options untyped(const NormOptions& options) {
  return {sizeof(armlet_norm_options),
          options.gamma,
          options.beta,
          options.epsilon,
          options.clamp_min,
          options.clamp_max,
          static_cast<int>(options.variant),
          static_cast<int>(options.schedule),
          static_cast<int>(options.activation),
          options.slope,
          options.residual_last,
          options.gamma16.data,
          options.beta16.data,
          options.residual.if_image(),
          options.residual.if_matrix(),
          options.skip.given.if_matrix(),
          options.sum.given.if_matrix()};
}

ARMLET_END_TYPES
ARMLET_BEGIN_DETAIL

// The instance norm is the group norm with a group for each channel. No channels at all are one empty group.
ARMLET_FORCE_INLINE constexpr size_t instance_groups(size_t channels) { return channels == 0 ? 1 : channels; }

ARMLET_END_DETAIL
