// Conversion between float and the 16-bit types: the scalar form against the definition, and the bulk form against it.
#include <cmath>

#include "support/fixtures.hpp"

namespace test {
namespace {

uint32_t float_bits(float value) { return __builtin_bit_cast(uint32_t, value); }
float float_from(uint32_t bits) { return __builtin_bit_cast(float, bits); }
uint16_t infinity_of(Type type) { return type == Type::f16 ? 0x7C00 : 0x7F80; }
bool is_nan(Type type, uint16_t bits) { return (bits & 0x7FFF) > infinity_of(type); }

struct Roundings {
  std::vector<float> wide;
  std::vector<uint16_t> narrow;
};

// Every value, every tie between two values, and the floats on each side of the tie, with where each must round.
Roundings roundings(Type type) {
  Roundings all;
  const auto add = [&](uint32_t wide, uint32_t narrow) {
    for (const uint32_t sign : {0U, 1U}) {
      all.wide.push_back(float_from(wide | sign << 31));
      all.narrow.push_back(uint16_t(narrow | sign << 15));
    }
  };
  for (uint16_t low = 0; low < infinity_of(type); ++low) {
    const auto high = uint16_t(low + 1);
    uint32_t tie = uint32_t{low} << 16 | 0x8000;
    if (type == Type::f16) tie = float_bits(low == 0x7BFF ? 65520 : (widen_one(type, low) + widen_one(type, high)) / 2);
    add(float_bits(widen_one(type, low)), low);
    add(tie - 1, low);
    add(tie, high & ~1U);
    add(tie + 1, high);
  }
  add(1, 0);
  add(0x7F7FFFFF, infinity_of(type));
  add(0x7F800000, infinity_of(type));
  for (const uint32_t nan : {0x7F800001U, 0x7FC00000U, 0x7FFFFFFFU, 0x7FFF8000U}) add(nan, 0x7FFF);
  return all;
}

// A NaN may change its payload.
testing::AssertionResult narrows_to(Type type, const Roundings& cases, const std::vector<uint16_t>& results) {
  for (size_t i = 0; i < results.size(); ++i) {
    const uint32_t wide = float_bits(cases.wide[i]);
    if (results[i] == cases.narrow[i] || (is_nan(type, results[i]) && is_nan(type, cases.narrow[i]))) continue;
    return testing::AssertionFailure() << (testing::Message() << std::hex << wide << " gives " << results[i] << ", not "
                                                              << cases.narrow[i]);
  }
  return testing::AssertionSuccess();
}

TEST(Scalars, NarrowToNearestEvenAndKeepNan) {
  for (const Type type : {Type::f16, Type::bf16}) {
    const Roundings cases = roundings(type);
    std::vector<uint16_t> results;
    for (const float& value : cases.wide) results.push_back(narrow_one(type, value));
    EXPECT_TRUE(narrows_to(type, cases, results)) << name_of(type);
  }
}

TEST(Scalars, WidenHalfExactly) {
  for (uint16_t bits = 0; bits < 0x7C00; ++bits) {
    const int exponent = bits >> 10;
    const int fraction = bits & 0x3FF;
    const double value = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
    ASSERT_EQ(widen_one(Type::f16, bits), value);
    ASSERT_EQ(widen_one(Type::f16, bits | 0x8000), -value);
  }
}

ARMLET_SUITE_FOR(Convert, Type::f16, Type::bf16);

TEST_P(Convert, WidensAll65536ValuesAsTheScalarFormDoes) {
  std::vector<uint16_t> all(65536);
  for (size_t i = 0; i < all.size(); ++i) all[i] = uint16_t(i);
  std::vector<float> wide(all.size());
  ASSERT_EQ(widen(type, all.data(), wide.data(), all.size(), variant), Status::ok);
  for (const uint16_t bits : all) {
    const bool same = float_bits(wide[bits]) == float_bits(widen_one(type, bits));
    ASSERT_TRUE(is_nan(type, bits) ? std::isnan(wide[bits]) : same) << bits << " gives " << wide[bits];
  }
}

TEST_P(Convert, NarrowsEveryValueAndTieAsTheScalarFormDoes) {
  const Roundings cases = roundings(type);
  std::vector<uint16_t> results(cases.wide.size());
  ASSERT_EQ(narrow(type, cases.wide.data(), results.data(), results.size(), variant), Status::ok);
  EXPECT_TRUE(narrows_to(type, cases, results));
}

TEST_P(Convert, StaysInsideBuffersOfSizes0To70) {
  for (size_t count = 0; count <= 70; ++count) {
    for (const Guard guard : {Guard::front, Guard::back}) {
      Tensor source({type, nullptr, 1, count, 0, 1}, 1, guard);
      const Tensor wide({Type::f32, nullptr, 1, count, 0, 1}, 1, guard);
      const Tensor copy(source.view, 1, guard);
      source.randomise();
      ASSERT_EQ(widen(type, source.view.data, static_cast<float*>(wide.view.data), count, variant), Status::ok);
      ASSERT_EQ(wide.values(), source.values());
      ASSERT_EQ(narrow(type, wide.floats(), copy.view.data, count, variant), Status::ok);
      ASSERT_EQ(copy.values(), source.values());
    }
  }
}

}  // namespace
}  // namespace test
