// The bounds of docs/accuracy.md, each attacked with its worst case. Tests that run on a -ffast-math build too have
// "Numerics" in the name of their suite.
#include <algorithm>
#include <cmath>

#include "support/fixtures.hpp"

namespace test {
namespace {

class Accuracy : public OnVariant {
 protected:
  // --gtest_output=xml shows how much of its tolerance a test used.
  void TearDown() override { RecordProperty("share_of_tolerance", testing::PrintToString(largest_share_)); }

  // With a float output, whose rounding hides nothing. `fill` sets the data.
  template <class Fill>
  void expect_on_every_path(Accumulate sums, size_t k, const Fill& fill) {
    for (const Types& types : combinations(type)) {
      if (types.c != Type::f32 || (sums == Accumulate::f16 && types.a != types.b)) continue;
      for (Product& product : on_every_path(types, 2, 4, k)) {
        product.options.accumulate = sums;
        product.tolerance = reference::Tolerance::bound;
        fill(product);
        expect_within_tolerance(product);
      }
    }
  }

  void expect_within_tolerance(const Product& product) {
    ASSERT_EQ(product.run(context), Status::ok);
    EXPECT_TRUE(product.holds_result());
    const std::vector<reference::Expected> expected = product.expected();
    const std::vector<double> results = product.c.values();
    for (size_t i = 0; i < results.size(); ++i) {
      largest_share_ = std::max(largest_share_, std::abs(results[i] - expected[i].value) / expected[i].bound);
    }
  }

  // The first term is 1. Each later one whose index is a multiple of `period` is `share` of the unit roundoff of the
  // sums, so every addition rounds the same way by almost as much as it can. A period of 8 loads one lane of a dot
  // product alone.
  void attack(Accumulate sums, size_t k, size_t period, double share) {
    const double small_a = sums == Accumulate::f16 ? 0x1p-5 : 0x1p-12;
    const double small_b = sums == Accumulate::f16 ? 0x1p-6 : 0x1p-12;
    const auto factor = [&](size_t step, double small) {
      if (step == 0) return 1.0;
      return step % period == 0 ? small : 0;
    };
    expect_on_every_path(sums, k, [&](Product& product) {
      product.a.generate([&](size_t i) { return factor(i % k, small_a); });
      product.b.generate([&](size_t i) { return factor(i / product.spec.n, small_b * share); });
    });
  }

  void expect_typical_error(Accumulate sums) {
    for (const size_t k : {100U, 1500U}) {
      for (Product& product : on_every_path({type, type, Type::f32}, k == 100 ? 13 : 3, 16, k)) {
        product.options.accumulate = sums;
        expect_within_tolerance(product);
      }
    }
  }

  static constexpr double kJustBelow = 1 - 0x1p-8;
  static constexpr double kJustAbove = 1 + 0x1p-7;

 private:
  double largest_share_ = 0;
};

ARMLET_SUITE_OF(BoundNumerics, Accuracy, Type::f32, Type::f16, Type::bf16);

TEST_P(BoundNumerics, HoldsWhenEveryRoundingLeansOneWay) {
  for (const double share : {kJustBelow, kJustAbove, 1e-7 / 0x1p-24}) attack(Accumulate::f32, 1024, 1, share);
  attack(Accumulate::f32, 2048, 1, kJustBelow);
  attack(Accumulate::f32, 8199, 1, kJustBelow);
}

TEST_P(BoundNumerics, HoldsForTermsOfOneSign) {
  expect_on_every_path(Accumulate::f32, 2048, [](Product& product) {
    product.a.randomise(0, 1);
    product.b.randomise(0, 1);
  });
}

TEST_P(BoundNumerics, TypicalErrorIsFarSmaller) { expect_typical_error(Accumulate::f32); }

TEST_P(BoundNumerics, HoldsWhenRoundedActivationsLoseTheMost) {
  for (const Accumulate sums : {Accumulate::f32, Accumulate::f16}) {
    // The second is below the normal range of Half.
    for (const double value : {1 + kJustBelow * ulp_of(type) / 2, 1.49 * 0x1p-24}) {
      for (Product& product : on_every_path({Type::f32, type, Type::f32}, 13, 8, 16)) {
        product.a.fill(value);
        product.b.fill(1024);
        product.options.activations = Activations::rounded;
        product.options.accumulate = sums;
        product.tolerance = reference::Tolerance::bound;
        expect_within_tolerance(product);
      }
    }
  }
}

// Each of the four large addends in turn. A sum that started from it would round every term away.
TEST_P(BoundNumerics, ALargeAddendDoesNotSwallowTheProduct) {
  constexpr double kLarge = 1e4;
  constexpr double kUlpOfLarge = 0x1p-10;
  for (const size_t m : {1U, 7U}) {
    for (int addend = 0; addend < 4; ++addend) {
      for (Product& product : on_every_path({type, type, Type::f32}, m, 5, 1024)) {
        product.a.fill(1);
        const double term = product.b.fill(2e-4).values()[0];
        if (addend == 0) product.options.col_bias = product.col_bias.fill(kLarge).floats();
        if (addend == 1) product.options.row_bias = product.row_bias.fill(kLarge).floats();
        if (addend == 2) product.options.beta = 1;
        if (addend == 3) product.use_output_as_residual();
        product.c.fill(kLarge);
        ASSERT_EQ(product.run(context), Status::ok);
        ASSERT_TRUE(all_near(product.c.values(), {kLarge + 1024 * term}, kUlpOfLarge)) << product.describe();
      }
    }
  }
}

ARMLET_SUITE_OF(RangeNumerics, Accuracy, Type::f32, Type::bf16);

TEST_P(RangeNumerics, BoundHoldsWhereProductsUnderflow) {
  for (const float alpha : {1.0F, 1e30F}) {
    expect_on_every_path(Accumulate::f32, 100, [&](Product& product) {
      product.a.fill(0x1p-63);
      product.b.fill(0x1p-63 * kJustBelow);
      product.options.alpha = alpha;
    });
  }
}

TEST_P(RangeNumerics, BoundHoldsForSubnormalFactors) {
  expect_on_every_path(Accumulate::f32, 20, [](Product& product) {
    product.a.generate([](size_t i) { return i % 2 == 0 ? 1e-39 : 1e30; });
    product.b.generate([](size_t i) { return i / 4 % 2 == 0 ? 1e30 : 1e-39; });
  });
}

TEST_P(RangeNumerics, BoundHoldsForSumsThatBarelyFit) {
  expect_on_every_path(Accumulate::f32, 64, [](Product& product) {
    product.a.fill(0x1p61);
    product.b.fill(0x1p61 * kJustBelow);
  });
}

ARMLET_SUITE_OF(HalfBoundNumerics, Accuracy, Type::f16);

TEST_P(HalfBoundNumerics, HoldsWhenEveryRoundingLeansOneWay) {
  for (const double share : {kJustBelow, kJustAbove}) {
    attack(Accumulate::f16, 128, 1, share);
    attack(Accumulate::f16, 2048, 1, share);
    attack(Accumulate::f16, 2048, 8, share);
  }
}

// The products are near 1e-8, or just under half of the smallest Half, so they are lost whole.
TEST_P(HalfBoundNumerics, HoldsWhereProductsUnderflow) {
  for (const double value : {1e-4, 0x1p-13 * 1.41}) {
    expect_on_every_path(Accumulate::f16, 300, [&](Product& product) {
      product.a.fill(value);
      product.b.fill(value);
    });
  }
}

TEST_P(HalfBoundNumerics, HoldsWhenOnlyEachBlockOfTheSumFitsAHalf) {
  expect_on_every_path(Accumulate::f16, 8192, [](Product& product) {
    product.a.fill(4);
    product.b.fill(7);
  });
}

TEST_P(HalfBoundNumerics, TypicalErrorIsFarSmaller) { expect_typical_error(Accumulate::f16); }

}  // namespace
}  // namespace test
