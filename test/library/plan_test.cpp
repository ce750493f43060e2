// Plans and shares. Product::is_right also takes every product of the suite through both.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "support/executors.hpp"
#include "support/fixtures.hpp"

namespace test {
namespace {

ARMLET_SUITE(Plans);

TEST_P(Plans, AreMadeWithoutDataAndRunOnAnyData) {
  const ProductSpec spec{{type, type, type}, 9, 21, 17, 2};
  Product shapes(spec, variant);
  shapes.use_residual(Order::col_major);
  Call without_data = shapes.call();
  for (View* view : {&without_data.a, &without_data.b, &without_data.c}) view->data = nullptr;
  without_data.options.residual.matrix.data = nullptr;
  GemmPlan plan;
  ASSERT_EQ(without_data.prepare(plan), Status::ok);
  for (int round = 0; round < 3; ++round) {
    Product product(spec, variant);
    product.use_residual(Order::col_major);
    ASSERT_EQ(run_plan(context, plan, product.call().data()), Status::ok);
    EXPECT_TRUE(product.holds_result());
  }
}

// Weights of 2 columns make the product go the other way round.
TEST_P(Plans, WithPackedWeightsTakeOnlyAnInputAndAnOutput) {
  for (const Packing packing : {Packing::right, Packing::left}) {
    for (const size_t n : {2U, 21U}) {
      ProductSpec spec{{type, type, type}, 9, n, 17};
      spec.packing = packing;
      const Product product(spec, variant);
      const Call call = product.call();
      GemmPlan plan;
      ASSERT_EQ(call.prepare(plan), Status::ok);
      const void* input = packing == Packing::right ? call.a.data : call.b.data;
      ASSERT_EQ(run_plan(context, plan, input, call.c.data), Status::ok);
      EXPECT_TRUE(product.holds_result());
    }
  }
}

TEST_P(Plans, RunInExactlyTheScratchThatTheyName) {
  for (size_t round = 0; round < rounds(2); ++round) {
    Threads threads(round % 10 == 0 ? 3 : 1);
    const size_t k = round % 10 == 0 ? 1030 : between(1, 300);
    const Product product = random_product(between(20, 30), between(30, 40), k, 1, Order::any);
    const Call call = product.call();
    const std::vector<unsigned char> before = product.c.bytes();
    ASSERT_EQ(call.multiply(context), Status::ok);
    const std::vector<unsigned char> expected = product.c.bytes();

    GemmPlan plan;
    ASSERT_EQ(call.prepare(plan), Status::ok);
    const GuardedMemory scratch(plan.scratch_size(threads.executor().threads), Guard::back);
    EXPECT_LE(scratch.size(), scratch_size(threads.executor().threads));
    Context lent{threads.executor()};
    lent.use_scratch(scratch.data(), scratch.size());
    product.c.restore(before);
    ASSERT_EQ(run_plan(lent, plan, call.data()), Status::ok) << product.describe();
    ASSERT_TRUE(product.c.bytes() == expected) << product.describe();
  }
}

class Plan : public Seeded {
 protected:
  Plan() {
    product.use_residual(Order::row_major);
    product.use_biases();
    call = product.call();
    EXPECT_EQ(call.prepare(plan), Status::ok);
  }

  Product product{{kFloats, 9, 21, 17}, Variant::automatic};
  Call call{};
  GemmPlan plan;
};

TEST_F(Plan, IsEmptyUntilItIsPrepared) {
  const GemmPlan empty;
  EXPECT_TRUE(empty.empty());
  EXPECT_STREQ(empty.kernel(), "");
  EXPECT_EQ(run_plan(context, empty, call.data()), Status::plan_empty);
  EXPECT_FALSE(plan.empty());
  EXPECT_STRNE(plan.kernel(), "");
}

TEST_F(Plan, OutlivesItsOriginalAndTheOptions) {
  const GemmData data = call.data();
  const GemmPlan copy = plan;
  std::memset(static_cast<void*>(&plan), 0xFF, sizeof plan);
  std::memset(static_cast<void*>(&call.options), 0xFF, sizeof call.options);
  ASSERT_EQ(run_plan(context, copy, data), Status::ok);
  EXPECT_TRUE(product.holds_result());
}

TEST_F(Plan, StaysAsItWasWhenPrepareFails) {
  Call faulty = call;
  faulty.a.cols = 3;
  EXPECT_EQ(faulty.prepare(plan), Status::inner_dimensions_differ);
  faulty = call;
  faulty.c.row_stride = 1;
  EXPECT_EQ(faulty.prepare(plan), Status::output_overlaps_itself);
  faulty = call;
  faulty.options.variant = Variant{99};
  EXPECT_EQ(faulty.prepare(plan), Status::variant_unavailable);
  ASSERT_EQ(run_plan(context, plan, call.data()), Status::ok);
  EXPECT_TRUE(product.holds_result());
}

TEST_F(Plan, RefusesNullPointersAsItRuns) {
  product.c.memory.make_read_only();
  const auto [a, b, c, residual] = call.data();
  EXPECT_EQ(run_plan(context, plan, {nullptr, b, c, residual}), Status::null_data);
  EXPECT_EQ(run_plan(context, plan, {a, nullptr, c, residual}), Status::null_data);
  EXPECT_EQ(run_plan(context, plan, {a, b, nullptr, residual}), Status::null_data);
  EXPECT_EQ(run_plan(context, plan, {a, b, c, nullptr}), Status::null_data);
}

TEST_F(Plan, RefusesOverlappingPointersAsItRuns) {
  for (const Tensor* tensor : {&product.c, &product.col_bias}) tensor->memory.make_read_only();
  const auto [a, b, c, residual] = call.data();
  const float* last_of_c = product.c.floats() + product.c.size() - 1;
  EXPECT_EQ(run_plan(context, plan, {last_of_c, b, c, residual}), Status::output_overlaps_input);
  EXPECT_EQ(run_plan(context, plan, {a, last_of_c, c, residual}), Status::output_overlaps_input);
  EXPECT_EQ(run_plan(context, plan, {a, b, c, last_of_c}), Status::output_overlaps_input);
  EXPECT_EQ(run_plan(context, plan, {a, b, product.col_bias.view.data, residual}), Status::output_overlaps_input);
}

TEST_F(Plan, RefusesAShareBeyondItsCount) {
  product.c.memory.make_read_only();
  for (const Share share : {Share{0, 0}, Share{1, 1}, Share{SIZE_MAX, 4}}) {
    EXPECT_EQ(run_plan(context, plan, call.data(), share), Status::invalid_share);
    EXPECT_EQ(call.multiply(context, share), Status::invalid_share);
  }
}

TEST_F(Plan, TakesSharesOfAnyCount) {
  for (size_t index = 0; index < 9 * 21; ++index) ASSERT_EQ(call.multiply(context, {index, SIZE_MAX}), Status::ok);
  EXPECT_TRUE(product.holds_result());
  product.c.memory.make_read_only();
  EXPECT_EQ(call.multiply(context, {SIZE_MAX - 1, SIZE_MAX}), Status::ok);
}

TEST(ThreadsOfTheCaller, RunOnePlanAtOnce) {
  ProductSpec spec{{Type::f32, Type::f16, Type::f32}, 13, 21, 300};
  spec.packing = Packing::right;
  const Product product(spec, Variant::automatic);
  const Call call = product.call();
  GemmPlan plan;
  ASSERT_EQ(call.prepare(plan), Status::ok);
  std::vector<Tensor> outputs;
  while (outputs.size() < 4) outputs.emplace_back(Type::f32, spec.m, spec.n);
  Threads(4).for_each(4, [&](size_t i) {
    Context own;
    EXPECT_EQ(run_plan(own, plan, call.a.data, outputs[i].view.data), Status::ok);
  });
  for (const Tensor& output : outputs) {
    product.c.restore(output.bytes());
    EXPECT_TRUE(product.holds_result());
  }
}

// With beta set, an element that two shares both wrote would differ too.
void expect_shares_to_give_the_bits_of_one_call(Product product) {
  product.options.beta = 1;
  const std::vector<unsigned char> before = product.c.randomise().bytes();
  const Call call = product.call();
  Context whole;
  ASSERT_EQ(call.multiply(whole), Status::ok);
  const std::vector<unsigned char> expected = product.c.bytes();
  for (const size_t count : {2U, 7U, 300U}) {
    product.c.restore(before);
    constexpr size_t kThreads = 4;
    Threads(kThreads).for_each(kThreads, [&](size_t thread) {
      Context own;
      for (size_t i = thread; i < count; i += kThreads) EXPECT_EQ(call.multiply(own, {i, count}), Status::ok);
    });
    ASSERT_TRUE(product.c.bytes() == expected) << count << " shares" << product.describe();
  }
}

ARMLET_SUITE(ThreadShares);

TEST_P(ThreadShares, GiveTheBitsOfOneCall) {
  for (size_t round = 0; round < rounds(1); ++round) {
    const Order order = one_of({Order::row_major, Order::any});
    expect_shares_to_give_the_bits_of_one_call(
        random_product(between(1, 30), between(1, 90), between(1, 40), 1, order));
  }
  expect_shares_to_give_the_bits_of_one_call(random_product(1, 151, 96, 1, Order::row_major));
  expect_shares_to_give_the_bits_of_one_call(random_product(7, 35, 2100, 1, Order::row_major));
}

TEST_P(ThreadShares, GiveTheBitsOfOneBatchedCall) {
  for (size_t round = 0; round < rounds(1); ++round) {
    const size_t batch = between(2, 9);
    expect_shares_to_give_the_bits_of_one_call(random_product(between(1, 14), between(1, 35), 12, batch, Order::any));
  }
}

TEST_P(ThreadShares, DivideTheWorkEvenly) {
  for (const auto& [m, n] : {std::pair<size_t, size_t>{1, 1024}, {480, 8}, {48, 128}}) {
    for (const Packing packing : {Packing::none, Packing::right}) {
      ProductSpec spec{{type, type, type}, m, n, 8};
      spec.packing = packing;
      Product product(spec, variant);
      const Call call = product.call();
      for (size_t index = 0; index < 4; ++index) {
        product.c.fill(kNan);
        ASSERT_EQ(call.multiply(context, {index, 4}), Status::ok);
        const std::vector<double> c = product.c.values();
        const auto written = std::count_if(c.begin(), c.end(), [](double value) { return !std::isnan(value); });
        EXPECT_NEAR(double(written) / double(c.size()), 0.25, 0.05) << product.describe();
      }
    }
  }
}

TEST(ThreadsOfTheCaller, MayEachLendAnExecutorToTheirShare) {
  Product product({kFloats, 84, 80, 80}, Variant::automatic);
  product.use_outer_product();
  const Call call = product.call();
  for (size_t index = 0; index < 2; ++index) {
    Threads helpers(2);
    Context context{helpers.executor()};
    ASSERT_EQ(call.multiply(context, {index, 2}), Status::ok);
  }
  EXPECT_TRUE(product.holds_outer_product());
}

}  // namespace
}  // namespace test
