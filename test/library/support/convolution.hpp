// A convolution with its data, which can check its own result.
#pragma once

#include <reference/conv.hpp>

#include "conv_api.hpp"
#include "fixtures.hpp"

namespace test {

struct ConvSpec {
  FilterShape filter;
  size_t height;
  size_t width;
  Padding padding = {};
  size_t batch = 1;
  Layout x_layout = Layout::nhwc;
  Layout y_layout = Layout::nhwc;
  bool has_gaps = false;  // the images get random strides

  [[nodiscard]] armlet_image x(Type type) const;
  [[nodiscard]] armlet_image y(Type type) const;
};

// A square kernel, padded by half its size.
ConvSpec same_padding(size_t height, size_t width, size_t in, size_t out, size_t kernel, size_t stride = 1,
                      size_t groups = 1);

// x and the weights start random, with NaN in the padding of a blocked layout.
class Convolution {
 public:
  Convolution(Type element, const ConvSpec& sizes, Variant variant, Accumulate sums = Accumulate::f32);

  // Sets each element to value_at(channel, row, col).
  template <class Value>
  static void generate(ImageTensor& tensor, const Value& value_at) {
    const armlet_image& image = tensor.image;
    std::vector<float> all(tensor.size(), __builtin_nanf(""));
    for (size_t plane = 0; plane < image.batch * image.channels; ++plane) {
      for (size_t pixel = 0; pixel < image.height * image.width; ++pixel) {
        const size_t channel = plane % image.channels;
        all[tensor.index_of(plane / image.channels, channel, pixel)] =
            static_cast<float>(value_at(channel, pixel / image.width, pixel % image.width));
      }
    }
    tensor.generate([&](size_t index) { return all[index]; });
  }
  // Sets every input to a value, and every weight to 1.
  void use_ones(double input = 1);
  void use_bias();
  void use_residual(bool in_place);
  void randomise_epilogue();

  // Packs the weights anew, and plans.
  Status prepare();
  // Brings y to what it holds before a call.
  void reset() const;
  [[nodiscard]] ConvData data() const;
  // Prepares and resets, and then runs in exactly the scratch that the plan asks for, which starts as NaN.
  Status run();
  // Whether a run succeeds, and holds_result.
  [[nodiscard]] testing::AssertionResult is_right();
  [[nodiscard]] testing::AssertionResult holds_result() const;

  // Image by image, channel by channel, and row by row.
  [[nodiscard]] std::vector<double> outputs() const;
  [[nodiscard]] std::vector<reference::Expected> expected_outputs() const;
  [[nodiscard]] std::string algorithm() const { return plan.kernel(); }
  [[nodiscard]] std::string describe() const;

  Type type;
  ConvSpec spec;
  ImageTensor x, y;
  Tensor weights;  // in the order that `packing` names
  FilterOptions packing;
  ConvOptions options;
  reference::Tolerance tolerance = reference::Tolerance::typical;
  AnyFilter filter;
  ConvPlan plan;

 private:
  [[nodiscard]] std::vector<double> weights_as_oihw() const;

  std::shared_ptr<Tensor> bias_;
  std::shared_ptr<ImageTensor> residual_;
  bool adds_in_place_ = false;
};

// The fixture of the suites that run convolutions on each variant.
class OnConvVariant : public OnVariant {
 protected:
  // The sums that this variant can take.
  [[nodiscard]] std::vector<Accumulate> kinds_of_sums() const;
  // With random sums and a random epilogue.
  [[nodiscard]] Convolution with_random_options(const ConvSpec& spec) const;
  // BF16's own kernels are as fast as Winograd's algorithm.
  [[nodiscard]] bool has_winograd() const { return variant != Variant::bf16_bfdot && variant != Variant::bf16_bfmmla; }
};

}  // namespace test

#define ARMLET_CONV_SUITE(Suite) ARMLET_SUITE_OF(Suite, OnConvVariant, Type::f32, Type::f16, Type::bf16)
