// Packed weights in use: in the caller's memory, in a mapped file, narrowed, and one for each product of a batch.
// stored_format_test.cpp is about the bytes themselves.
#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "support/fixtures.hpp"

namespace test {
namespace {

class Packs : public OnVariant {
 protected:
  // Either side and either kind of sums, on shapes that give whole panels, edge panels and none.
  [[nodiscard]] PackOptions random_options() const {
    return {one_of({Side::right, Side::right, Side::left}), one_of({Accumulate::f32, Accumulate::f16}), variant};
  }
  [[nodiscard]] Product product_for(const PackOptions& options) const {
    const auto n = one_of<size_t>({between(1, 3), between(4, 70)});
    Product product({{type, type, type}, between(1, 14), n, between(1, 40), 1, Order::any, Order::any}, variant);
    product.options.accumulate = options.accumulate;
    return product;
  }
  static const Tensor& weights_of(const Product& product, Side side) {
    return side == Side::left ? product.a : product.b;
  }

  testing::AssertionResult is_right_with(const Product& product, const Weights& weights) {
    const Status status = product.call_with(weights, type).multiply(context);
    if (status != Status::ok) return testing::AssertionFailure() << message(status) << product.describe();
    return product.holds_result();
  }
};

ARMLET_SUITE_OF(PackedWeights, Packs, Type::f32, Type::f16, Type::bf16);

// The memory starts as 0xFF and then as 0, so equal bytes also show that every one of them is written.
TEST_P(PackedWeights, AreTheSameBytesInTheCallersMemory) {
  for (size_t round = 0; round < rounds(3); ++round) {
    const PackOptions options = random_options();
    const Product product = product_for(options);
    View weights = weights_of(product, options.side);
    Weights own;
    ASSERT_EQ(pack_as(type, weights, own, options), Status::ok);
    const GuardedMemory memory(packed_size(type, weights, options) / 4 * 4 + 4, Guard::back);
    const size_t bytes = own.of(type).stored_bytes;
    for (const int filler : {0xFF, 0}) {
      std::memset(memory.data(), filler, memory.size());
      ASSERT_EQ(pack_into(type, memory.data(), bytes, weights, options), Status::ok);
      ASSERT_EQ(bytes_in(memory.data(), bytes), stored_bytes(own, type)) << product.describe();
      ASSERT_EQ(bytes_in(memory.data() + bytes, memory.size() - bytes),
                std::vector<unsigned char>(memory.size() - bytes, static_cast<unsigned char>(filler)));
    }
    weights.data = nullptr;
    EXPECT_EQ(packed_size(type, weights, options), bytes);
  }
}

TEST_P(PackedWeights, OpenReadOnlyBytesWhereTheyAre) {
  for (size_t round = 0; round < rounds(3); ++round) {
    const PackOptions options = random_options();
    const Product product = product_for(options);
    const View weights = weights_of(product, options.side);
    const GuardedMemory memory(packed_size(type, weights, options));
    ASSERT_EQ(pack_into(type, memory.data(), memory.size(), weights, options), Status::ok);
    memory.make_read_only();
    Weights opened;
    ASSERT_EQ(open_packed(type, memory.data(), memory.size(), opened, options), Status::ok);
    EXPECT_EQ(static_cast<const void*>(opened.of(type).stored), memory.data());
    ASSERT_TRUE(is_right_with(product, opened));
  }
}

TEST_P(PackedWeights, OpenAMappedFile) {
  const PackOptions options{Side::right, Accumulate::f32, variant};
  const Product product({{type, type, type}, 7, 70, 40}, variant);
  Weights weights;
  ASSERT_EQ(pack_as(type, product.b, weights, options), Status::ok);
  const std::vector<unsigned char> bytes = stored_bytes(weights, type);
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::tmpfile(), std::fclose);
  ASSERT_EQ(std::fwrite(bytes.data(), 1, bytes.size(), file.get()), bytes.size());
  ASSERT_EQ(std::fflush(file.get()), 0);
  void* mapped = mmap(nullptr, bytes.size(), PROT_READ, MAP_SHARED, fileno(file.get()), 0);
  ASSERT_NE(mapped, MAP_FAILED);
  EXPECT_EQ(open_packed(type, mapped, bytes.size(), weights, options), Status::ok);
  EXPECT_TRUE(is_right_with(product, weights));
  munmap(mapped, bytes.size());
}

TEST_P(PackedWeights, OpenByReadingOnlyTheHeader) {
  constexpr size_t kHeaderBytes = 64;
  const PackOptions options{Side::right, Accumulate::f32, variant};
  Weights weights;
  ASSERT_EQ(pack_as(type, Tensor(type, 20, 30), weights, options), Status::ok);
  const std::vector<unsigned char> bytes = stored_bytes(weights, type);
  const GuardedMemory header(kHeaderBytes, Guard::back);
  std::copy_n(bytes.begin(), kHeaderBytes, header.data());
  Weights opened;
  ASSERT_EQ(open_packed(type, header.data(), bytes.size(), opened, options), Status::ok);
  EXPECT_EQ(opened.of(type).shape.rows, 20U);
  EXPECT_EQ(opened.of(type).shape.cols, 30U);
}

TEST_P(PackedWeights, GiveEachProductOfABatchItsOwnWeightsAndBiases) {
  for (const Packing packing : {Packing::right, Packing::left, Packing::both}) {
    for (const size_t n : {3U, 37U}) {
      ProductSpec spec{{type, type, type}, 5, n, 19, 3};
      spec.packing = packing;
      Product product(spec, variant);
      product.use_biases_for_each(one_of({Type::f32, type}));
      const Call call = product.call();
      EXPECT_EQ((call.right ? call.right : call.left)->of(type).shape.count, 3U);
      EXPECT_TRUE(product.is_right(context));
    }
  }
}

void expect_each_row_to_keep_its_bits(const Product& product) {
  Context context;
  Call call = product.call();
  const std::vector<unsigned char> before = product.c.bytes();
  ASSERT_EQ(call.multiply(context), Status::ok);
  const std::vector<double> of_all_rows = product.c.values();
  for (const size_t rows : {1U, 2U, 3U, 4U, 7U, 11U}) {
    product.c.restore(before);
    call.a.rows = rows;
    call.c.rows = rows;
    call.options.residual.matrix.rows = rows;
    ASSERT_EQ(call.multiply(context), Status::ok);
    std::vector<double> of_some = product.c.values();
    of_some.resize(rows * product.spec.n);
    ASSERT_TRUE(all_near(of_some, of_all_rows)) << " with " << rows << " rows" << product.describe();
  }
}

TEST_P(PackedWeights, KeepARowsBitsWhateverTheNumberOfRows) {
  for (const auto& [types, sums] : arithmetics()) {
    ProductSpec spec{types, 14, 3, 3000};
    spec.packing = Packing::right;
    Product product(spec, variant);
    product.options.accumulate = sums;
    expect_each_row_to_keep_its_bits(product);
  }
  for (size_t round = 0; round < rounds(3); ++round) {
    const bool is_deep = round % 10 == 0;
    const auto n = one_of<size_t>({between(1, 3), between(1, is_deep ? 9 : 70)});
    const size_t k = is_deep ? between(1000, 4200) : between(1, 70);
    Product product = random_product(is_deep ? 13 : between(13, 30), n, k, 1, one_of({Order::row_major, Order::any}));
    product.spec.packing = Packing::right;
    expect_each_row_to_keep_its_bits(product);
  }
}

ARMLET_SUITE_OF(Narrowing, Packs, Type::f16, Type::bf16);

TEST_P(Narrowing, PacksTheBytesOfWeightsThatWereConvertedFirst) {
  const double edges[] = {1 + ulp_of(type) / 2, 1 + 3 * ulp_of(type) / 2, 1e-39, 1e-7, 65520, -kInfinity};
  for (size_t round = 0; round < rounds(2); ++round) {
    PackOptions options = random_options();
    options.count = between(1, 2);
    const size_t k = round == 0 ? 2100 : between(1, 70);
    Product floats({kFloats, 1, between(1, 40), k, options.count, Order::any, Order::any}, Variant::automatic);
    floats.b.generate([&](size_t) { return one_in(9) ? edges[between(0, 5)] : uniform(-1, 1); });
    const std::vector<double> values = floats.b.values();
    Tensor converted({type, nullptr, k, floats.spec.n, ptrdiff_t(floats.spec.n), 1, ptrdiff_t(k * floats.spec.n)},
                     options.count);
    converted.generate([&](size_t i) { return values[i]; });

    Weights expected;
    options.stride = converted.view.batch_stride;
    ASSERT_EQ(pack_as(type, converted, expected, options), Status::ok);
    Weights narrowed;
    options.stride = floats.b.view.batch_stride;
    ASSERT_EQ(pack_as(type, floats.b, narrowed, options), Status::ok);
    ASSERT_EQ(stored_bytes(narrowed, type), stored_bytes(expected, type)) << floats.describe();
    const GuardedMemory memory(packed_size(type, floats.b, options));
    ASSERT_EQ(pack_into(type, memory.data(), memory.size(), floats.b, options), Status::ok);
    ASSERT_EQ(bytes_in(memory.data(), memory.size()), stored_bytes(expected, type)) << floats.describe();
  }
}

class BadPacking : public Seeded {
 protected:
  BadPacking() { memory.make_read_only(); }

  const Tensor weights = Tensor(Type::f32, 9, 21).randomise();
  const size_t bytes = packed_size(Type::f32, weights);
  const GuardedMemory memory{bytes + 8, Guard::front};
};

TEST_F(BadPacking, IntoMemoryThatIsShortMisalignedOrNull) {
  EXPECT_EQ(pack_into(Type::f32, memory.data(), bytes - 1, weights), Status::memory_too_small);
  EXPECT_EQ(pack_into(Type::f32, memory.data() + 2, bytes, weights), Status::memory_misaligned);
  EXPECT_EQ(pack_into(Type::f32, nullptr, bytes, weights), Status::null_data);
}

TEST_F(BadPacking, OverTheWeightsThemselves) {
  View inside = weights;
  inside.data = memory.data() + 64;
  EXPECT_EQ(pack_into(Type::f32, memory.data(), bytes, inside), Status::output_overlaps_input);
}

TEST_F(BadPacking, WithOptionsThatMeanNothing) {
  const std::pair<PackOptions, Status> cases[] = {
      {{Side{2}}, Status::unsupported_layout},
      {{Side::right, Accumulate{2}}, Status::unsupported_type},
      {{Side::right, Accumulate::f32, Variant{99}}, Status::variant_unavailable},
      {{Side::right, Accumulate::f32, Variant::automatic, 0}, Status::invalid_option},
      {{Side::right, Accumulate::f32, Variant::automatic, SIZE_MAX}, Status::size_overflow}};
  for (const auto& [options, status] : cases) {
    EXPECT_EQ(pack_into(Type::f32, memory.data(), bytes, weights, options), status);
    EXPECT_EQ(packed_size(Type::f32, weights, options), 0U);
  }
}

TEST_F(BadPacking, ForAnotherSizeOfBatch) {
  ProductSpec spec{kFloats, 5, 6, 7, 3};
  spec.packing = Packing::right;
  const Product product(spec, Variant::automatic);
  product.c.memory.make_read_only();
  Call call = product.call();
  for (const size_t batch : {1U, 2U}) {
    call.batch = batch;
    EXPECT_EQ(call.multiply(context), Status::packed_count_differs);
  }
}

TEST_F(BadPacking, InTheMemoryOfTheOutput) {
  const GuardedMemory stored(bytes);
  ASSERT_EQ(pack_into(Type::f32, stored.data(), bytes, weights), Status::ok);
  stored.make_read_only();
  Weights opened;
  ASSERT_EQ(open_packed(Type::f32, stored.data(), bytes, opened), Status::ok);
  const View c{Type::f32, stored.data() + bytes - 21 * sizeof(float), 1, 21, 21, 1};
  EXPECT_EQ(gemm(context, Tensor(Type::f32, 1, 9), view_of(opened, Type::f32), c), Status::output_overlaps_input);
}

}  // namespace
}  // namespace test
