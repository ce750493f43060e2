// The floating-point mode and flags of the threads that armlet runs on.
#include <cfenv>
#include <cstring>

#include "support/executors.hpp"
#include "support/fixtures.hpp"
#include "support/float_mode.hpp"

namespace test {
namespace {

// Like the threads of a pool that started earlier, these have the default mode whatever the caller's is.
class ThreadsInDefaultMode : public Threads {
 public:
  ThreadsInDefaultMode() : Threads(3) {}

  void for_each(size_t count, const Task& task) override {
    Threads::for_each(count, [&](size_t i) {
      std::fesetenv(FE_DFL_ENV);
      const uint32_t own_mode = floating_point_mode();
      task(i);
      EXPECT_EQ(floating_point_mode(), own_mode);
    });
  }
};

ARMLET_SUITE(ThreadMode);

TEST_P(ThreadMode, IsTheCallersForTheLengthOfATask) {
  for (const bool flushes : {true, false}) {
    Product product({{Type::f32, type, Type::f32}, 84, 80, 80}, variant);
    if (flushes) product.a.fill(1e-39);
    if (flushes) product.b.fill(1e3);
    ThreadsInDefaultMode threads;
    Context shared{threads.executor()};

    std::fenv_t usual;
    std::fegetenv(&usual);
    flushes ? flush_to_zero() : void(std::fesetround(FE_UPWARD));
    EXPECT_EQ(product.run(context), Status::ok);
    const std::vector<unsigned char> of_one_thread = product.c.bytes();
    product.c.fill(1);
    EXPECT_EQ(product.run(shared), Status::ok);
    std::fesetenv(&usual);
    EXPECT_GT(threads.steps, 0U);
    EXPECT_TRUE(product.c.bytes() == of_one_thread) << (flushes ? "with flush-to-zero" : "rounding upward");
  }
}

// Small scratch comes from the stack.
__attribute__((noinline)) void fill_the_stack(uint16_t pattern) {
  volatile uint16_t stack[16 << 10];
  for (volatile uint16_t& word : stack) word = pattern;
}

ARMLET_SUITE(Flags);

TEST_P(Flags, AreNotRaisedByStaleScratch) {
  // Repeated, the first is a signalling NaN as a float and a BFloat16. The second is one as a Half, and a huge float.
  for (const uint16_t pattern : {uint16_t{0x7FA0}, uint16_t{0x7D00}}) {
    const std::vector<uint16_t> stale(scratch_size(1) / 2, pattern);
    std::vector<uint16_t> scratch = stale;
    context.use_scratch(scratch.data(), scratch_size(1));
    for (size_t round = 0; round < rounds(3); ++round) {
      const size_t k = one_in(6) ? 2100 : between(1, 70);
      const Product product = round == 0 ? Product({{type, type, type}, 1, 1, 1100}, variant)
                                         : random_product(between(1, 14), between(1, 21), k, 1, Order::any);
      const Call call = product.call();
      std::memcpy(scratch.data(), stale.data(), scratch_size(1));
      std::feclearexcept(FE_ALL_EXCEPT);
      fill_the_stack(pattern);
      const Status status = call.multiply(context);
      ASSERT_EQ(std::fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO), 0) << product.describe();
      ASSERT_EQ(status, Status::ok);
    }
  }
}

}  // namespace
}  // namespace test
