// What armlet asks of the process around it: its stack, its address space and its floating-point mode.
#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <cfenv>
#include <functional>

#include "support/fixtures.hpp"
#include "support/float_mode.hpp"

namespace test {
namespace {

ARMLET_SUITE(Process);

TEST_P(Process, KeepsItsFloatingPointMode) {
  const Product product({{type, type, type}, 13, 21, 30, 1, Order::any, Order::any, Order::any, Packing::right},
                        variant);
  const Normalisation norm(type, {Layout::nhwc, 1, 6, 40}, 0, variant);
  Tensor wide(Type::f32, 1, norm.y.size());
  wide.randomise();
  const uint64_t at_start = floating_point_mode();
  EXPECT_EQ(at_start & ~uint64_t{0x1F80}, 0U) << "loading changed the mode; only x86's exception masks start set";
  for (const int rounding : {FE_UPWARD, FE_TONEAREST}) {
    std::fesetround(rounding);
    const uint64_t mode = floating_point_mode();
    EXPECT_EQ(mode == at_start, rounding == FE_TONEAREST);
    const auto keeps_mode = [&](Status status) { return status == Status::ok && floating_point_mode() == mode; };
    EXPECT_TRUE(keeps_mode(product.run(context)));
    EXPECT_TRUE(keeps_mode(norm.run(context)));
    EXPECT_TRUE(type == Type::f32 || keeps_mode(narrow(type, wide.floats(), norm.y.view.data, wide.size(), variant)));
  }
}

TEST_P(Process, TakesARowStrideOf2To31Elements) {
  // A 32-bit process has room for less.
  constexpr size_t kStride = size_t{1} << (sizeof(size_t) == 8 ? 31 : 27);
  static const Reservation sparse(4 * kStride + page_bytes());
  const size_t row_bytes = kStride * bytes_of(type);
  for (const size_t row : {0U, 1U}) sparse.allow(row * row_bytes, page_bytes(), PROT_READ | PROT_WRITE);

  // The two rows of a, of b and of c lie side by side. Transposing all three moves the stride to the columns.
  for (const bool transposed : {false, true}) {
    const Order order = transposed ? Order::col_major : Order::row_major;
    const Product dense({{type, type, type}, transposed ? 19U : 2U, transposed ? 2U : 19U, 2, 1, order, order, order},
                        variant);
    const auto spread = [&](const Tensor& tensor, size_t offset) {
      const size_t half = tensor.memory.size() / 2;
      for (const size_t row : {0U, 1U})
        std::copy_n(tensor.memory.data() + row * half, half, sparse.data() + row * row_bytes + offset);
      View view = tensor;
      view.data = sparse.data() + offset;
      (transposed ? view.col_stride : view.row_stride) = kStride;
      return view;
    };
    ASSERT_EQ(gemm(context, spread(dense.a, 0), spread(dense.b, 100), spread(dense.c, 200), dense.options), Status::ok);
    const size_t half = dense.c.memory.size() / 2;
    for (const size_t row : {0U, 1U})
      std::copy_n(sparse.data() + row * row_bytes + 200, half, dense.c.memory.data() + row * half);
    EXPECT_TRUE(dense.holds_result({}));
  }
}

// The limit on the stack is for release builds: sanitizers and -O0 make every frame larger.
#if defined(NDEBUG)
// Returns the bytes that `work` uses of a 64 KiB stack. AArch64's glibc refuses so small a thread.
size_t stack_used_by(const std::function<void()>& work) {
  static const std::function<void()>* pending;
  pending = &work;
  const GuardedMemory stack(64 << 10, Guard::front);
  ucontext_t caller;
  ucontext_t callee;
  getcontext(&callee);
  callee.uc_stack.ss_sp = stack.data();
  callee.uc_stack.ss_size = stack.size();
  callee.uc_link = &caller;
  makecontext(
      &callee, [] { (*pending)(); }, 0);
  swapcontext(&caller, &callee);
  pending = nullptr;
  const unsigned char* start = stack.data();
  const unsigned char* end = start + stack.size();
  return size_t(end - std::find_if(start, end, [](unsigned char byte) { return byte != 0xFF; }));
}

TEST_P(Process, UsesAtMost16KiBOfStack) {
  const auto expect_little_stack = [&](const auto& problem) {
    Status status = Status::null_data;
    const size_t bytes = stack_used_by([&] { status = problem.run(context); });
    EXPECT_EQ(status, Status::ok);
    ASSERT_LE(bytes, 16U << 10) << problem.describe();
  };
  for (size_t round = 0; round < rounds(2); ++round) {
    expect_little_stack(random_product(between(1, 20), between(1, 40), between(1, 30), 1, Order::any));
    expect_little_stack(Normalisation(type, {kLayouts[round % 4], 2, 12, between(1, 70)}, 3, variant));
  }
}

TEST(SlowProcess, RunsLargeProblemsOnA64KiBStack) {
  Product product({{Type::f32, Type::f32, Type::f32}, 512, 512, 512}, Variant::automatic);
  product.use_outer_product();
  const Normalisation norm(Type::f32, {Layout::nhwc, 1, 640, 1024}, 32, Variant::automatic);
  Context context;
  bool succeeded = false;
  stack_used_by([&] { succeeded = product.run(context) == Status::ok && norm.run(context) == Status::ok; });
  ASSERT_TRUE(succeeded);
  EXPECT_TRUE(product.holds_outer_product());
  EXPECT_TRUE(norm.holds_result());
}
#endif

}  // namespace
}  // namespace test
