#include "fixtures.hpp"

#include <algorithm>
#include <cstdlib>

namespace test {

void PrintTo(const Kernels& kernels, std::ostream* out) {
  std::string name = name_of(kernels.variant);
  std::replace(name.begin(), name.end(), '-', '_');
  *out << name_of(kernels.type) << '_' << name;
}

std::vector<Kernels> built_kernels(std::initializer_list<Type> types) {
  std::vector<Kernels> all;
  for (const Type type : types)
    for (size_t i = 0; variant_at(i) != Variant::automatic; ++i)
      if (built(variant_at(i), type)) all.push_back({type, variant_at(i)});
  return all;
}

size_t rounds(size_t share) {
  const char* text = std::getenv("ARMLET_TEST_ROUNDS");
  return share * (text ? std::stoul(text) : 10);
}

Seeded::Seeded() { seed_random(testing::UnitTest::GetInstance()->current_test_info()->name()); }

void OnVariant::SetUp() {
  if (!available(variant, type)) GTEST_SKIP() << "this core cannot run " << name_of(variant);
}

std::vector<OnVariant::Arithmetic> OnVariant::arithmetics() const {
  std::vector<Arithmetic> all;
  for (const Types& types : combinations(type)) {
    all.push_back({types, Accumulate::f32});
    if (type == Type::f16 && types.a == types.b) all.push_back({types, Accumulate::f16});
  }
  return all;
}

Product OnVariant::random_product(size_t m, size_t n, size_t k, size_t batch, Order order) const {
  const std::vector<Types> types = combinations(type);
  // Half of them multiply the type by itself, which is where most variants have kernels of their own.
  ProductSpec spec{
      types[between(0, one_in(2) ? types.size() - 1 : types.size() / 3)], m, n, k, batch, order, order, order};
  if (order != Order::any && one_in(2)) spec.b = Order::col_major;
  spec.packing = one_of({Packing::none, Packing::none, Packing::right, Packing::right, Packing::left, Packing::both});
  Product product(spec, variant);
  product.randomise_epilogue();
  if (one_in(3)) product.options.accumulate = Accumulate::f16;
  if (one_in(4)) product.options.activations = Activations::rounded;
  product.packs_for_other_sums = one_in(4);
  return product;
}

std::vector<Product> OnVariant::on_every_path(const Types& types, size_t m, size_t n, size_t k) const {
  constexpr Order kRows = Order::row_major;
  constexpr Order kCols = Order::col_major;
  return {{{types, m, n, k}, variant},
          {{types, m, n, k, 1, kRows, kCols}, variant},
          {{types, m, n, k, 1, kCols, kRows, kCols}, variant},
          {{types, m, n, k, 1, kRows, kRows, kRows, Packing::right}, variant},
          {{types, m, n, k, 1, kRows, kRows, kRows, Packing::left}, variant}};
}

}  // namespace test
