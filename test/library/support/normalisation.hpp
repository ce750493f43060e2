// A norm with its data, which can check its own result.
#pragma once

#include "checks.hpp"
#include "norm_api.hpp"
#include "tensor.hpp"

namespace test {

inline constexpr Layout kLayouts[] = {Layout::nchw, Layout::nhwc, Layout::nc4hw4, Layout::nc8hw8};

// x starts random, with NaN in the padding of a blocked layout. `groups` is 0 for instance_norm.
class Normalisation {
 public:
  Normalisation(Type type, const NormShape& extent, size_t group_count, Variant variant, Guard guard = Guard::either);

  // Sets each element to value_at(channel, pixel).
  template <class Value>
  void generate(const Value& value_at) {
    std::vector<float> all(x.size(), __builtin_nanf(""));
    for (size_t image = 0; image < shape.batch; ++image)
      for (size_t channel = 0; channel < shape.channels; ++channel)
        for (size_t pixel = 0, at = first_of(image, channel); pixel < shape.spatial; ++pixel, at += block_)
          all[at] = static_cast<float>(value_at(channel, pixel));
    x.generate([&](size_t index) { return all[index]; });
  }
  void use_gamma_and_beta();
  // Picks gamma, beta, epsilon, the clamp and in_place at random.
  void randomise_options();

  Status run(Context& context) const;
  // Whether each schedule gives the same bits, within the error bound.
  [[nodiscard]] testing::AssertionResult is_right(Context& context);
  [[nodiscard]] testing::AssertionResult holds_result() const;
  // The output of one channel of the first image.
  [[nodiscard]] std::vector<double> output(size_t channel) const;

  [[nodiscard]] std::string describe() const;
  [[nodiscard]] const Tensor& result() const { return y; }

  NormShape shape;
  size_t groups;
  Tensor x, y, gamma, beta;
  NormOptions options;
  bool in_place = false;

 private:
  [[nodiscard]] size_t first_of(size_t image, size_t channel) const;

  size_t block_;
};

}  // namespace test
