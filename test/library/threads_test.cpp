// Work on the caller's threads. The suites whose names hold "Thread" also run under ThreadSanitizer.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "support/executors.hpp"
#include "support/fixtures.hpp"

namespace test {
namespace {

template <class Problem>
void expect_the_bits_of_one_thread(const Problem& problem) {
  const std::vector<unsigned char> before = problem.result().bytes();
  Context serial;
  ASSERT_EQ(problem.run(serial), Status::ok);
  const std::vector<unsigned char> expected = problem.result().bytes();
  Pool two(2);
  Pool eight(8);
  Threads three(3);
  for (Threads* threads : std::initializer_list<Threads*>{&two, &three, &eight}) {
    SCOPED_TRACE(testing::Message() << threads->executor().threads << " threads" << problem.describe());
    problem.result().restore(before);
    Context context{threads->executor()};
    ASSERT_EQ(problem.run(context), Status::ok);
    EXPECT_GT(threads->steps, 0U) << "the work was not shared";
    EXPECT_TRUE(problem.result().bytes() == expected);
  }
}

// With an alpha of 0 there would be too little work to share.
void expect_the_bits_of_one_thread(Product product) {
  if (product.options.alpha == 0) product.options.alpha = 1;
  expect_the_bits_of_one_thread<Product>(product);
}

ARMLET_SUITE(ThreadCount);

TEST_P(ThreadCount, DoesNotChangeTheBitsOfGemm) {
  expect_the_bits_of_one_thread(random_product(between(100, 110), between(100, 110), 60, 1, Order::any));
  expect_the_bits_of_one_thread(random_product(between(14, 20), between(36, 40), 1100, 1, Order::row_major));
}

TEST_P(ThreadCount, DoesNotChangeTheBitsOfGemv) {
  expect_the_bits_of_one_thread(random_product(1, between(1030, 1100), 515, 1, Order::row_major));
  expect_the_bits_of_one_thread(random_product(between(530, 600), 1, 260, 1, Order::row_major));
}

TEST_P(ThreadCount, DoesNotChangeTheBitsOfABatch) {
  expect_the_bits_of_one_thread(random_product(25, 33, 20, between(30, 36), Order::any));
}

TEST_P(ThreadCount, DoesNotChangeTheBitsOfANorm) {
  for (const Layout layout : kLayouts) {
    // Many small images are shared out whole, and a few large channels in parts.
    const bool large = one_in(2);
    const NormShape shape = large ? NormShape{layout, 1, 3, between(66000, 67000)} : NormShape{layout, 23, 18, 400};
    Normalisation norm(type, shape, one_of({0U, 1U, 3U}), variant);
    norm.randomise_options();
    expect_the_bits_of_one_thread(norm);
  }
}

class Threaded : public Seeded {};

TEST_F(Threaded, EveryTypeIsRightOnAPthreadpool) {
  Pool pool(4);
  Context shared{pool.executor()};
  for (const Type type : kTypes) {
    const Product product({{type, type, type}, 83, 81, 80}, Variant::automatic);
    const Normalisation norm(type, {Layout::nchw, 1, 2, 66001}, 0, Variant::automatic);
    pool.steps = 0;
    ASSERT_EQ(product.run(shared), Status::ok);
    EXPECT_TRUE(product.holds_result({}));
    EXPECT_EQ(pool.steps, 1U);
    ASSERT_EQ(norm.run(shared), Status::ok);
    EXPECT_TRUE(norm.holds_result());
    EXPECT_GT(pool.steps, 1U);
  }
}

TEST_F(Threaded, SmallProblemsStayOnTheCallingThread) {
  Threads threads(8);
  Context shared{threads.executor()};
  EXPECT_TRUE(Product({kFloats, 16, 16, 16}, Variant::automatic).is_right(shared));
  EXPECT_TRUE(Normalisation(Type::f32, {Layout::nhwc, 1, 16, 49}, 0, Variant::automatic).is_right(shared));
  EXPECT_EQ(threads.steps, 0U);
}

TEST_F(Threaded, ANullPoolIsTheCallingThread) {
  EXPECT_EQ(armlet::executor(nullptr).threads, 1U);
  Context alone{armlet::executor(nullptr)};
  EXPECT_TRUE(Product({kFloats, 83, 81, 80}, Variant::automatic).is_right(alone));
}

TEST_F(Threaded, PlainContextsWorkInsideTheCallersPool) {
  std::vector<Product> products;
  while (products.size() < 8) products.emplace_back(ProductSpec{kFloats, 83, 81, 80}, Variant::automatic);
  Pool(4).for_each(8, [&](size_t i) {
    Context plain;
    EXPECT_EQ(products[i].run(plain), Status::ok);
  });
  for (const Product& product : products) EXPECT_TRUE(product.holds_result({}));
}

TEST_F(Threaded, AForkedChildWorksOnANewContext) {
  Product product({kFloats, 83, 81, 80}, Variant::automatic);
  Pool pool(2);
  Context shared{pool.executor()};
  ASSERT_EQ(product.run(shared), Status::ok);
  ASSERT_GT(pool.steps, 0U);
  product.c.fill(0);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    Context fresh;
    _exit(product.run(fresh) == Status::ok && product.holds_result({}) ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

// Workers that take turns by a clock of their own, so that no timing is involved. The first write to a page of the
// read-only output faults, and costs the worker 1 tick if it is one of the two fast ones, or else 4.
class UnevenWorkers : public Threads {
 public:
  UnevenWorkers() : Threads(kCount) {}

  void for_each(size_t count, const Task& task) override {
    struct sigaction action = {};
    struct sigaction usual = {};
    action.sa_sigaction = charge_for_page;
    action.sa_flags = SA_SIGINFO;
    for (size_t i = 0; i < kCount; ++i) clocks[i] = i < count ? 0 : kFinished;
    sigaction(SIGSEGV, &action, &usual);
    Threads::for_each(count, [&](size_t i) {
      worker = i;
      wait_for_turn();
      task(i);
      finish = std::max(finish, clocks[i].load());
      clocks[i] = kFinished;
    });
    sigaction(SIGSEGV, &usual, nullptr);
  }

  int finish = 0;

 private:
  static void wait_for_turn() {
    for (size_t other = 0; other < kCount; ++other)
      while (std::pair(clocks[other].load(), other) < std::pair(clocks[worker].load(), worker)) usleep(100);
  }
  static void charge_for_page(int /*signal*/, siginfo_t* fault, void* /*context*/) {
    char* const address = static_cast<char*>(fault->si_addr);
    if (mprotect(address - reinterpret_cast<uintptr_t>(address) % page_bytes(), 1, PROT_READ | PROT_WRITE) != 0)
      abort();
    clocks[worker] += worker < 2 ? 1 : 4;
    wait_for_turn();
  }

  static constexpr size_t kCount = 8;
  static constexpr int kFinished = 1 << 30;
  static inline std::atomic<int> clocks[kCount];
  static inline thread_local size_t worker;
};

#if defined(__linux__)
// Together the workers write 3.5 pages in a tick, and with equal shares they would write 2. Since they change turns in
// the middle of their tasks, a right result also shows that they share no scratch.
template <class Problem>
void expect_work_shared_by_speed(const Problem& problem) {
  const auto pages = double(problem.result().memory.size()) / double(page_bytes());
  problem.result().memory.make_read_only();
  UnevenWorkers workers;
  Context shared{workers.executor()};
  ASSERT_EQ(problem.run(shared), Status::ok);
  EXPECT_GE(workers.finish, pages / 3.5);
  EXPECT_LE(workers.finish, pages / 2.5) << problem.describe();
}

TEST_F(Threaded, FastWorkersTakeMoreOfAProduct) {
  for (const size_t batch : {1U, 64U}) {
    const size_t m = 768 / batch;
    Product product({kFloats, m, 8, 400, batch, Order::col_major}, Variant::automatic);
    const auto page = ptrdiff_t(page_bytes() / 4);
    product.c = Tensor({Type::f32, nullptr, m, 8, page, 1, page * ptrdiff_t(m)}, batch, Guard::front);
    expect_work_shared_by_speed(product);
    EXPECT_TRUE(product.holds_result({}));
  }
}

TEST_F(Threaded, FastWorkersTakeMoreOfANorm) {
  const Normalisation norm(Type::f32, {Layout::nchw, 64, 9, page_bytes() / 4}, 0, Variant::automatic, Guard::front);
  expect_work_shared_by_speed(norm);
  EXPECT_TRUE(norm.holds_result());
}
#endif

// ctest gives this a process of its own, in which these calls are the first.
TEST(RacingThreads, MakeTheirFirstCallsAndShareAPacked) {
  const Product product({{Type::f16, Type::f16, Type::f32}, 13, 21, 30}, Variant::automatic);
  std::vector<Tensor> outputs;
  while (outputs.size() < 8) outputs.emplace_back(Type::f32, 13, 21);
  View b = product.b;
  const auto race = [&] {
    std::atomic<size_t> ready{0};
    Threads(8).for_each(8, [&](size_t i) {
      for (++ready; ready < 8;) std::this_thread::yield();
      Context own;
      EXPECT_EQ(gemm(own, product.a, b, outputs[i].fill(0)), Status::ok);
    });
    Context serial;
    ASSERT_EQ(gemm(serial, product.a, b, product.c), Status::ok);
    EXPECT_TRUE(product.holds_result({}));
    for (const Tensor& output : outputs) EXPECT_EQ(output.bytes(), product.c.bytes());
  };
  race();
  Weights weights;
  ASSERT_EQ(pack(Side::right, b, weights), Status::ok);
  race();
}

}  // namespace
}  // namespace test
