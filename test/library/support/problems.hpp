// A product and a norm, each with its data and its float64 reference.
#pragma once

#include <gtest/gtest.h>

#include "tensor.hpp"

namespace test {

struct Types {
  Type a, b, c;
};

// Every combination that gemm takes in which `type` is the narrowest.
std::vector<Types> combinations(Type type);

enum class Order { row_major, col_major, any };
enum class Packing { none, right, left, both };
inline constexpr Packing kPackings[] = {Packing::none, Packing::right, Packing::left, Packing::both};

struct ProductSpec {
  Types types;
  size_t m, n, k, batch = 1;
  Order a = Order::row_major, b = Order::row_major, c = Order::row_major;
  Packing packing = Packing::none;
  Guard guard = Guard::either;
};

// a, b and the biases start random, and c starts as NaN.
class Product {
 public:
  Product(const ProductSpec& shape, Variant variant);

  void use_biases();
  // Fills a and b so that the result needs no reference product: for problems that are slow under an emulator.
  void use_outer_product();
  [[nodiscard]] testing::AssertionResult holds_outer_product() const;
  // Picks alpha, beta, the biases and the clamp at random.
  void randomise_epilogue();

  // Packs what the spec asks for, and multiplies.
  Status run(Context& context) const;
  // Whether each schedule gives the same bits, within the error bound, and writes only to the elements of c.
  [[nodiscard]] testing::AssertionResult is_right(Context& context);
  // As is_right, for one run that has been made on a c that held `before`.
  [[nodiscard]] testing::AssertionResult holds_result(const std::vector<double>& before) const;

  [[nodiscard]] std::string describe() const;
  [[nodiscard]] const Tensor& result() const { return c; }

  ProductSpec spec;
  Tensor a, b, c, row_bias, col_bias;
  GemmOptions options;
  bool packs_for_other_sums = false;  // gives pack the other Accumulate than gemm
  double half_sum_error = 2e-3;
};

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

// Whether every value is within `tolerance` of the expected ones, which repeat. A NaN expects a NaN.
testing::AssertionResult all_near(const std::vector<double>& values, const std::vector<double>& expected,
                                  double tolerance = 0);

}  // namespace test
