// What netlib's testers leave out: linking, NaNs, lower case, blocks of one array, threads, and having no xerbla.
#include <gtest/gtest.h>

#include <cmath>
#include <thread>
#include <vector>

extern "C" {
void sgemm_(const char*, const char*, const int*, const int*, const int*, const float*, const float*, const int*,
            const float*, const int*, const float*, float*, const int*);
void cblas_sgemm(int, int, int, int, int, int, float, const float*, int, const float*, int, float, float*, int);
}

namespace {

using Floats = std::vector<float>;
constexpr int kRowMajor = 101;
constexpr int kColMajor = 102;
constexpr int kNoTrans = 111;
constexpr int kTrans = 112;

Floats product(float alpha, const Floats& a, const Floats& b, float beta, Floats c, int k = 2) {
  cblas_sgemm(kRowMajor, kNoTrans, kNoTrans, 2, 2, k, alpha, a.data(), 2, b.data(), 2, beta, c.data(), 2);
  return c;
}

TEST(Blas, DoesNotReadTheInputsWhenAlphaIsZero) {
  EXPECT_EQ(product(0, Floats(4, NAN), Floats(4, INFINITY), 2, {1, 2, 3, 4}), (Floats{2, 4, 6, 8}));
  EXPECT_EQ(product(0, {}, {}, 0, Floats(4, NAN)), Floats(4, 0));
}

TEST(Blas, DoesNotReadTheOutputWhenBetaIsZero) {
  EXPECT_EQ(product(1, {1, 2, 3, 4}, {5, 6, 7, 8}, 0, Floats(4, NAN)), (Floats{19, 22, 43, 50}));
}

TEST(Blas, IgnoresAlphaWhenKIsZero) { EXPECT_EQ(product(INFINITY, {}, {}, 2, {1, 2, 3, 4}, 0), (Floats{2, 4, 6, 8})); }

TEST(Blas, TakesLowerCaseLetters) {
  const Floats a{1, 2, 3, 4};
  const Floats b{5, 6, 7, 8};
  const int two = 2;
  const float one = 1;
  const float zero = 0;
  for (const char* transpose : {"t", "c"}) {
    Floats c(4);
    sgemm_(transpose, "n", &two, &two, &two, &one, a.data(), &two, b.data(), &two, &zero, c.data(), &two);
    EXPECT_EQ(c, (Floats{17, 39, 23, 53}));
  }
}

TEST(Blas, TakesBlocksThatInterleaveWithUnlikeStrides) {
  Floats all{1, 2, 0, 0, 5, 6, 3, 4, 0, 0, 9, 9, 7, 8};  // a at 0 and 6, c at 2 and 8, b at 4 and 12
  cblas_sgemm(kColMajor, kNoTrans, kTrans, 2, 2, 2, 1, all.data(), 6, &all[4], 8, 0, &all[2], 6);
  EXPECT_EQ(all, (Floats{1, 2, 26, 38, 5, 6, 3, 4, 30, 44, 9, 9, 7, 8}));
}

TEST(Blas, CopiesInputsThatTheOutputOverlaps) {
  Floats x{1, 2, 3, 4};
  cblas_sgemm(kRowMajor, kNoTrans, kNoTrans, 2, 2, 2, 1, x.data(), 2, x.data(), 2, 1, x.data(), 2);
  EXPECT_EQ(x, (Floats{8, 12, 18, 26}));
}

TEST(Blas, NamesABadArgumentAndWritesNothingWithoutAHandler) {
  Floats c(4, 7);
  const int two = 2;
  const int one = 1;
  testing::internal::CaptureStderr();
  cblas_sgemm(kRowMajor, kNoTrans, kNoTrans, 2, 2, 2, 1, c.data(), 1, c.data(), 2, 0, c.data(), 2);
  sgemm_("N", "N", &two, &two, &two, c.data(), c.data(), &two, c.data(), &two, c.data(), c.data(), &one);
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "armlet: argument 9 of cblas_sgemm has an illegal value\n"
            "armlet: argument 13 of SGEMM has an illegal value\n");
  EXPECT_EQ(c, Floats(4, 7));
}

TEST(Blas, ServesManyThreadsAtOnce) {
  constexpr int kSize = 48;
  constexpr int kThreads = 4;
  constexpr int kRounds = 8;
  constexpr size_t kElements = size_t{kSize} * kSize;
  const Floats ones(kElements, 1);
  std::vector<Floats> sums(kThreads, Floats(kElements));
  std::vector<std::thread> threads;
  for (size_t i = 0; i < kThreads; ++i) {
    threads.emplace_back([&, i] {
      const Floats a(kElements, static_cast<float>(i + 1));
      for (int round = 0; round < kRounds; ++round)
        cblas_sgemm(kColMajor, kTrans, kNoTrans, kSize, kSize, kSize, 1, a.data(), kSize, ones.data(), kSize, 1,
                    sums[i].data(), kSize);
    });
  }
  for (auto& thread : threads) thread.join();
  for (size_t i = 0; i < kThreads; ++i)
    EXPECT_EQ(sums[i], Floats(kElements, static_cast<float>((i + 1) * kSize * kRounds)));
}

}  // namespace
