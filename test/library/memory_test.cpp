// Scratch memory. The linker routes the library's calls of malloc, its only allocator, through this file.
#include <algorithm>
#include <csetjmp>
#include <csignal>

#include "support/executors.hpp"
#include "support/fixtures.hpp"

namespace {
thread_local struct {
  size_t calls;
  size_t last_bytes;
  bool fail;
} allocations;
}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
extern "C" void* __real_malloc(size_t bytes);
extern "C" void* __wrap_malloc(size_t bytes) {
  ++allocations.calls;
  allocations.last_bytes = bytes;
  return allocations.fail ? nullptr : __real_malloc(bytes);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace test {
namespace {

template <class Call>
Status without_memory(const Call& call) {
  allocations.fail = true;
  const Status status = call();
  allocations.fail = false;
  return status;
}

// These need more scratch than the stack can give: both operands must be copied, and there are many channels.
Product hungry_product(const Kernels& kernels) {
  const Type type = kernels.type;
  return {{{type, type, type}, 13, 17, 600, 1, Order::col_major, Order::col_major}, kernels.variant};
}
Normalisation hungry_norm(const Kernels& kernels) {
  return {kernels.type, {Layout::nhwc, 1, 600, 5}, 3, kernels.variant};
}

// The bytes that a call on unmapped data asks for. It stops when its allocation fails or, with none, at the first
// fault.
template <class Call>
size_t bytes_asked_for(const Call& call) {
  static sigjmp_buf escape;
  struct sigaction action = {};
  struct sigaction usual = {};
  action.sa_handler = [](int /*signal*/) { siglongjmp(escape, 1); };
  sigaction(SIGSEGV, &action, &usual);
  allocations.last_bytes = 0;
  if (sigsetjmp(escape, 1) == 0) {
    EXPECT_EQ(without_memory(call), Status::out_of_memory);
  }
  allocations.fail = false;
  sigaction(SIGSEGV, &usual, nullptr);
  return allocations.last_bytes;
}

// For products without a Packed, which allocates.
template <class Problem>
void expect_no_allocation(Context& context, const Problem& problem) {
  const size_t calls = allocations.calls;
  EXPECT_EQ(problem.run(context), Status::ok);
  EXPECT_EQ(allocations.calls, calls);
}

// Gives the problem exactly what a context would allocate for it, against a guard page.
template <class Problem>
void expect_to_fit_its_scratch(const Problem& problem, Threads& threads) {
  const std::vector<unsigned char> before = problem.result().bytes();
  Context own{threads.executor()};
  Context lent{threads.executor()};
  ASSERT_EQ(problem.run(own), Status::ok);
  const std::vector<unsigned char> expected = problem.result().bytes();
  const GuardedMemory scratch(own.state.scratch.bytes(), Guard::back);
  lent.use_scratch(scratch.data(), scratch.size());
  problem.result().restore(before);
  EXPECT_EQ(problem.run(lent), Status::ok);
  EXPECT_TRUE(problem.result().bytes() == expected) << problem.describe();
}

ARMLET_SUITE(Memory);

TEST_P(Memory, AWarmContextAllocatesNothing) {
  const Product product = hungry_product(GetParam());
  const Normalisation norm = hungry_norm(GetParam());
  const size_t cold = allocations.calls;
  ASSERT_EQ(product.run(context), Status::ok);
  ASSERT_EQ(norm.run(context), Status::ok);
  ASSERT_GT(allocations.calls, cold);
  expect_no_allocation(context, product);
  expect_no_allocation(context, norm);
}

TEST_P(Memory, PreparingAndRunningAWarmPlanAllocateNothing) {
  Product product = hungry_product(GetParam());
  product.spec.packing = Packing::right;
  const Call call = product.call();
  ASSERT_EQ(call.multiply(context), Status::ok);
  product.c.fill(0);
  const size_t calls = allocations.calls;
  GemmPlan plan;
  EXPECT_EQ(call.prepare(plan), Status::ok);
  EXPECT_EQ(run_plan(context, plan, call.data()), Status::ok);
  EXPECT_EQ(allocations.calls, calls);
  EXPECT_TRUE(product.holds_result());
}

TEST_P(Memory, PackingIntoTheCallersMemoryAndOpeningItAllocateNothing) {
  const Tensor floats = Tensor(Type::f32, 600, 37).randomise();
  const PackOptions options{Side::right, Accumulate::f32, variant};
  const GuardedMemory memory(packed_size(type, floats, options));
  Weights weights;
  const size_t calls = allocations.calls;
  EXPECT_EQ(pack_into(type, memory.data(), memory.size(), floats, options), Status::ok);
  EXPECT_EQ(open_packed(type, memory.data(), memory.size(), weights, options), Status::ok);
  EXPECT_EQ(allocations.calls, calls);
  EXPECT_EQ(without_memory([&] { return repack(type, memory.data(), memory.size(), weights, options); }),
            Status::out_of_memory);
  EXPECT_EQ(static_cast<const void*>(weights.of(type).stored), memory.data());
}

// A plan names its scratch without touching any data, so this can try sizes that would take hours to run.
TEST_P(Memory, ScratchSizeBoundsEveryPlan) {
  const auto size = [] { return one_of({between(1, 20), between(1, 1100), between(1, 8300)}); };
  const auto matrix = [](Type element, size_t rows, size_t cols) {
    const ptrdiff_t step = one_of({1, 1, 1, 2});
    return one_in(3) ? View{element, nullptr, rows, cols, step, step * ptrdiff_t(rows)}
                     : View{element, nullptr, rows, cols, step * ptrdiff_t(cols), step};
  };
  const Tensor bias(type, 1, 8300);
  for (size_t round = 0; round < rounds(300); ++round) {
    const size_t m = size();
    const size_t n = size();
    const size_t k = size();
    const auto [types, sums] = arithmetics()[round % arithmetics().size()];
    GemmOptions options = gemm_defaults();
    options.variant = variant;
    options.accumulate = sums;
    options.activations = one_of({Activations::exact, Activations::rounded});
    if (one_in(2)) options.residual = residual_of(matrix(types.c, m, n));
    options.col_bias16.data = type != Type::f32 && one_in(2) ? bias.view.data : nullptr;
    options.col_bias16.type = type;
    GemmPlan plan;
    ASSERT_EQ(prepare(plan, 1, matrix(types.a, m, k), matrix(types.b, k, n), matrix(types.c, m, n), options),
              Status::ok);
    ASSERT_LE(plan.scratch_size(1), scratch_size(1)) << "M=" << m << " N=" << n << " K=" << k;
  }
}

TEST_P(Memory, SuppliedScratchOfAnyAlignmentReplacesAllocation) {
  const GuardedMemory scratch(scratch_size(1) + 1, Guard::front);
  context.use_scratch(scratch.data() + 1, scratch_size(1));
  const Product product = hungry_product(GetParam());
  const Normalisation norm = hungry_norm(GetParam());
  expect_no_allocation(context, product);
  expect_no_allocation(context, norm);
  EXPECT_TRUE(product.holds_result({}));
  EXPECT_TRUE(norm.holds_result());
}

TEST_P(Memory, EachCallStaysInsideTheScratchThatItAsksFor) {
  Threads one(1);
  for (size_t round = 0; round < rounds(2); ++round) {
    expect_to_fit_its_scratch(random_product(between(1, 30), between(1, 40), between(1, 300), 1, Order::any), one);
    Normalisation norm(type, {kLayouts[round % 4], 2, 3 * between(20, 250), between(1, 7)}, one_of({0U, 3U}), variant);
    expect_to_fit_its_scratch(norm, one);
  }
  Threads three(3);
  expect_to_fit_its_scratch(random_product(between(20, 30), between(30, 40), 1030, 1, Order::any), three);
  expect_to_fit_its_scratch(Normalisation(type, {Layout::nhwc, 9, 1100, 20}, 2, variant), three);
}

TEST_P(Memory, ScratchSizeBoundsCallsOfTenTimesTheUsualSize) {
  constexpr size_t kOperandBytes = size_t{1} << 28;
  static const Reservation memory(3 * kOperandBytes);
  const auto size = [] { return one_of({between(1, 20), between(1, 1100), between(1, 8192), size_t{8192}}); };
  const auto matrix = [&](size_t slot, Type element, size_t rows, size_t cols) {
    void* data = memory.data() + slot * kOperandBytes;
    return one_in(3) ? View{element, data, rows, cols, 1, ptrdiff_t(rows)}
                     : View{element, data, rows, cols, ptrdiff_t(cols), 1};
  };
  const auto start_one = [](void* /*state*/, void (*task)(void*, size_t), void* argument, size_t) {
    task(argument, 0);
  };
  size_t most = 0;
  for (size_t round = 0; round < rounds(30); ++round) {
    const size_t threads = one_of({1U, 1U, 2U, 8U});
    const size_t m = size();
    const size_t n = size();
    const size_t k = size();
    Context cold{{start_one, nullptr, threads}};
    const auto [types, accumulate] = arithmetics()[round % arithmetics().size()];
    GemmOptions options;
    options.variant = variant;
    options.accumulate = accumulate;
    options.alpha = one_of({1.0F, 2.0F});
    const View a = matrix(0, types.a, m, k);
    const View b = matrix(1, types.b, k, n);
    const View c = matrix(2, types.c, m, n);
    const size_t bytes = bytes_asked_for([&] { return gemm(cold, a, b, c, options); });
    ASSERT_LE(bytes, scratch_size(threads)) << "M=" << m << " N=" << n << " K=" << k;
    most = std::max(most, bytes);

    NormOptions norm;
    norm.variant = variant;
    const NormShape shape{kLayouts[round % 4], 1, m, n * std::max<size_t>(8192 / (m + 7), 1)};
    const size_t groups = one_in(2) ? 1 : m;
    ASSERT_LE(bytes_asked_for([&] { return group_norm(cold, shape, groups, type, a.data, c.data, norm); }),
              scratch_size(threads))
        << m << " channels of " << shape.spatial << " pixels";
  }
  EXPECT_GT(most, 0U);
}

TEST_P(Memory, ScratchSizeBoundsATallColumnWhoseSumsComeInParts) {
  constexpr size_t kDepth = 5000;
  constexpr size_t kRows = std::min<size_t>(1 << 20, PTRDIFF_MAX / (4 * kDepth));  // a larger `a` is refused
  static const Reservation memory(8 * kRows);
  const auto start_none = [](void* /*state*/, void (* /*task*/)(void*, size_t), void* /*argument*/, size_t) {};
  Context cold{{start_none, nullptr, 2}};
  GemmOptions options;
  options.variant = variant;
  const View a{type, memory.data(), kRows, kDepth, 0, 0};
  const View b{type, memory.data(), kDepth, 1, 0, 0};
  const View c{type, memory.data() + 4 * kRows, kRows, 1, 1, 1};
  const size_t bytes = bytes_asked_for([&] { return gemm(cold, a, b, c, options); });
  EXPECT_GT(bytes, 0U);
  EXPECT_LE(bytes, scratch_size(2));
}

TEST_P(Memory, AFailedAllocationWritesNothingAndCanBeRetried) {
  Product product = hungry_product(GetParam());
  const Normalisation norm = hungry_norm(GetParam());
  const std::vector<unsigned char> c = product.c.bytes();
  const std::vector<unsigned char> y = norm.y.bytes();
  EXPECT_EQ(without_memory([&] { return product.run(context); }), Status::out_of_memory);
  EXPECT_EQ(without_memory([&] { return norm.run(context); }), Status::out_of_memory);
  EXPECT_TRUE(product.c.bytes() == c && norm.y.bytes() == y);
  EXPECT_TRUE(product.is_right(context));
}

TEST_P(Memory, TooLittleScratchIsRefused) {
  const Product product = hungry_product(GetParam());
  const Normalisation norm = hungry_norm(GetParam());
  product.c.memory.make_read_only();
  norm.y.memory.make_read_only();
  char scratch[8];
  context.use_scratch(scratch, sizeof scratch);
  EXPECT_EQ(product.run(context), Status::scratch_too_small);
  EXPECT_EQ(norm.run(context), Status::scratch_too_small);
  context.use_scratch(nullptr, scratch_size(1));
  EXPECT_EQ(product.run(context), Status::scratch_too_small);
}

TEST_P(Memory, AFailedPackingKeepsTheEarlierOne) {
  const Product product({{type, type, type}, 5, 6, 7}, variant);
  const Tensor other(type, 40, 40);
  View packed = product.b;
  View larger = other;
  Weights weights;
  ASSERT_EQ(pack(Side::right, packed, weights, product.options), Status::ok);
  EXPECT_EQ(without_memory([&] { return pack(Side::right, larger, weights); }), Status::out_of_memory);
  ASSERT_EQ(gemm(context, product.a, packed, product.c), Status::ok);
  EXPECT_TRUE(product.holds_result({}));
}

ARMLET_SUITE(SlowMemory);

TEST_P(SlowMemory, BlockingDoesNotOutgrowTheScratch) {
  const GuardedMemory scratch(scratch_size(1), Guard::back);
  context.use_scratch(scratch.data(), scratch.size());
  Product product({{type, type, Type::f32}, 9, 4097, 513}, variant);
  product.use_outer_product();
  for (const Schedule schedule : {Schedule::in_order, Schedule::out_of_order}) {
    product.options.schedule = schedule;
    product.c.fill(0);
    ASSERT_EQ(product.run(context), Status::ok);
    EXPECT_TRUE(product.holds_outer_product());
  }
}

}  // namespace
}  // namespace test
