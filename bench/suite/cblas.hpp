// Calls any library's cblas_sgemm on the plain call's layouts.
#pragma once

#include "gemm.hpp"

namespace bench {

using Sgemm = void(int order, int transpose_a, int transpose_b, int m, int n, int k, float alpha, const float* a,
                   int lda, const float* b, int ldb, float beta, float* c, int ldc);

inline GemmCalls call_sgemm(Sgemm* sgemm, GemmProblem& problem) {
  constexpr int kRowMajor = 101, kNoTranspose = 111, kTranspose = 112;
  const int m = static_cast<int>(problem.spec.m), n = static_cast<int>(problem.spec.n),
            k = static_cast<int>(problem.spec.k);
  return {nullptr, [=, &problem] {
            sgemm(kRowMajor, kNoTranspose, kTranspose, m, n, k, 1, problem.a.buffer.data<float>(), k,
                  problem.b.buffer.data<float>(), k, 0, problem.c.buffer.data<float>(), n);
            return armlet::Status::ok;
          }};
}

}  // namespace bench
