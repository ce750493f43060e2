// A product with its data, which can check its own result against the oracle.
#pragma once

#include <optional>
#include <reference/gemm.hpp>

#include "checks.hpp"
#include "tensor.hpp"

namespace test {

struct Types {
  [[nodiscard]] Type narrowest() const { return a == Type::f32 ? b : a; }

  Type a;
  Type b;
  Type c;
};
inline constexpr Types kFloats{Type::f32, Type::f32, Type::f32};

// Every combination that gemm takes in which `type` is the narrowest.
std::vector<Types> combinations(Type type);

enum class Order { row_major, col_major, any };
enum class Packing { none, right, left, both };
inline constexpr Packing kPackings[] = {Packing::none, Packing::right, Packing::left, Packing::both};

struct ProductSpec {
  Types types;
  size_t m;
  size_t n;
  size_t k;
  size_t batch = 1;
  Order a = Order::row_major;
  Order b = Order::row_major;
  Order c = Order::row_major;
  Packing packing = Packing::none;
  Guard guard = Guard::either;
};

// The arguments of a call, once what the spec asks for has been packed.
struct Call {
  Status multiply(Context& context, Share share = {}) const;
  Status prepare(GemmPlan& plan) const;
  [[nodiscard]] GemmData data() const { return {a.data, b.data, c.data, options.residual.matrix.data}; }

  size_t batch;
  View a;
  View b;
  View c;
  GemmOptions options;
  Status packing;  // if packing fails, so do the other functions
  std::shared_ptr<Weights> left;
  std::shared_ptr<Weights> right;
};

// a, b and the biases start random, and c starts as NaN. A packed operand whose batch_stride is not 0 is packed for
// each product of the batch.
class Product {
 public:
  Product(const ProductSpec& shape, Variant variant);

  void use_biases();
  // Replaces both biases by ones of this type, which differ from product to product.
  void use_biases_for_each(Type type);
  void use_residual(Order order);
  void use_output_as_residual();
  // Picks alpha, beta, the biases, the residual, the activation and the clamp at random.
  void randomise_epilogue();
  // Fills a and b so that the result needs no oracle: for problems that are slow under an emulator.
  void use_outer_product();
  [[nodiscard]] testing::AssertionResult holds_outer_product() const;

  [[nodiscard]] Call call() const;
  // With these weights in place of the operand on their side.
  [[nodiscard]] Call call_with(const Weights& weights, Type type) const;
  Status run(Context& context) const { return call().multiply(context); }
  // Whether one call, a plan and shares, each on another schedule, give the same bits, and those pass holds_result.
  [[nodiscard]] testing::AssertionResult is_right(Context& context) const;
  // Whether c, which held `before` or else was not to be read, is within the tolerance, and its gaps are untouched.
  [[nodiscard]] testing::AssertionResult holds_result(const std::vector<double>& before = {}) const;
  [[nodiscard]] std::vector<reference::Expected> expected(const std::vector<double>& before = {}) const;

  [[nodiscard]] std::string describe() const;
  [[nodiscard]] const Tensor& result() const { return c; }

  ProductSpec spec;
  Tensor a;
  Tensor b;
  Tensor c;
  Tensor row_bias;
  Tensor col_bias;
  std::optional<Tensor> residual;  // unless it is c
  GemmOptions options;
  bool packs_for_other_sums = false;  // gives pack the other Accumulate than gemm
  reference::Tolerance tolerance = reference::Tolerance::typical;

 private:
  [[nodiscard]] Variant called_variant() const;
};

}  // namespace test
