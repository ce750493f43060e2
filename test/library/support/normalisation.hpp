// A norm with its data, which can check its own result.
#pragma once

#include "checks.hpp"
#include "norm_api.hpp"
#include "tensor.hpp"

namespace test {

inline constexpr Layout kLayouts[] = {Layout::nchw, Layout::nhwc, Layout::nc4hw4, Layout::nc8hw8};
inline constexpr NormKind kRowNorms[] = {NormKind::layer, NormKind::rms};

// Views without data. A matrix is the nchw image with a channel for each row.
armlet_image dense_image(Type type, Layout layout, size_t batch, size_t channels, size_t height, size_t width);
armlet_image dense_rows(Type type, size_t rows, size_t cols);

// An image between guard pages. Its memory reaches from the lowest element to the highest, and starts as NaN.
class ImageTensor : public Tensor {
 public:
  ImageTensor(const armlet_image& strides, Guard guard);

  // Where an element is among values(). Pixels are numbered row by row.
  [[nodiscard]] size_t index_of(size_t batch_index, size_t channel, size_t pixel) const;
  // Whether the bytes between the elements are as they started.
  [[nodiscard]] bool has_untouched_gaps() const;

  armlet_image image;
};

// x starts random, with NaN in the padding of a blocked layout.
class Normalisation {
 public:
  // `views` gives the kind, and the sizes and strides of x and y.
  Normalisation(const NormCall& views, Variant variant, Guard guard = Guard::either);
  // `groups` is 0 for instance_norm.
  Normalisation(Type type, const NormShape& extent, size_t group_count, Variant variant, Guard guard = Guard::either);
  Normalisation(Type type, NormKind row_kind, size_t rows, size_t cols, Variant variant, Guard guard = Guard::either);

  // Sets each element to value_at(channel, pixel).
  template <class Value>
  void generate(const Value& value_at) {
    std::vector<float> all(x.size(), __builtin_nanf(""));
    for (size_t image = 0; image < shape.batch; ++image) {
      for (size_t channel = 0; channel < shape.channels; ++channel) {
        for (size_t pixel = 0; pixel < shape.spatial; ++pixel) {
          all[x.index_of(image, channel, pixel)] = static_cast<float>(value_at(channel, pixel));
        }
      }
    }
    x.generate([&](size_t index) { return all[index]; });
  }
  void use_gamma_and_beta();
  void use_16_bit_parameters();
  void use_residual();
  void use_skip(bool keeps_sum);
  // Picks gamma, beta, epsilon, the clamp and in_place at random.
  void randomise_options();
  // Picks 16-bit parameters, an activation, a residual and a skip at random.
  void randomise_epilogue();

  // What `run` passes to the library.
  [[nodiscard]] NormCall call() const;
  [[nodiscard]] armlet::NormData data() const;
  // Brings y to what it holds before a call.
  void reset() const;
  Status run(Context& context) const;
  // Whether each schedule gives the same bits, within the error bound.
  [[nodiscard]] testing::AssertionResult is_right(Context& context);
  [[nodiscard]] testing::AssertionResult holds_result() const;
  // The output of one channel of the first image.
  [[nodiscard]] std::vector<double> output(size_t channel) const;

  [[nodiscard]] std::string describe() const;
  [[nodiscard]] const Tensor& result() const { return y; }

  NormKind kind;
  NormShape shape;
  size_t groups;
  ImageTensor x, y;
  Tensor gamma, beta;
  NormOptions options;
  bool in_place = false;  // y starts as x, and stands for it

 private:
  [[nodiscard]] bool takes_rows() const { return kind == NormKind::layer || kind == NormKind::rms; }
  [[nodiscard]] std::shared_ptr<ImageTensor> random_operand() const;
  [[nodiscard]] std::shared_ptr<Tensor> narrowed(Tensor& parameters) const;
  [[nodiscard]] std::vector<double> normalised_input() const;

  std::shared_ptr<ImageTensor> residual_, skip_, sum_;
  std::shared_ptr<Tensor> gamma16_, beta16_;
};

}  // namespace test
