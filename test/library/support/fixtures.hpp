// The fixtures. A suite that derives from OnVariant runs once for each cell of the table of variants.
#pragma once

#include "normalisation.hpp"
#include "product.hpp"

namespace test {

inline constexpr Type kTypes[] = {Type::f32, Type::f16, Type::bf16};

struct Kernels {
  Type type;
  Variant variant;
};

// Such as f16_neon_fhm.
void PrintTo(const Kernels& kernels, std::ostream* out);  // NOLINT(readability-identifier-naming): GoogleTest's name
std::vector<Kernels> built_kernels(std::initializer_list<Type> types);

// The number of random cases for a test: `share` times ARMLET_TEST_ROUNDS, which is 10 by default.
size_t rounds(size_t share);

class Seeded : public testing::Test {
 protected:
  Seeded();
  Context context;
};

class OnVariant : public Seeded, public testing::WithParamInterface<Kernels> {
 protected:
  void SetUp() override;

  // A combination of types, and the sums, for each kind of product that this variant serves.
  struct Arithmetic {
    Types types;
    Accumulate accumulate;
  };
  [[nodiscard]] std::vector<Arithmetic> arithmetics() const;
  // With random types, sums, packing and epilogue.
  [[nodiscard]] Product random_product(size_t m, size_t n, size_t k, size_t batch, Order order) const;
  // One product for each packing, and for each order of b and c: these decide which kernels run.
  [[nodiscard]] std::vector<Product> on_every_path(const Types& types, size_t m, size_t n, size_t k) const;

  const Type type = GetParam().type;
  const Variant variant = GetParam().variant;
};

}  // namespace test

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define ARMLET_SUITE_OF(Suite, Base, ...) \
  class Suite : public Base {};           \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(built_kernels({__VA_ARGS__})), testing::PrintToStringParamName())
#define ARMLET_SUITE_FOR(Suite, ...) ARMLET_SUITE_OF(Suite, OnVariant, __VA_ARGS__)
#define ARMLET_SUITE(Suite) ARMLET_SUITE_FOR(Suite, Type::f32, Type::f16, Type::bf16)
