// Eigen's product of two mapped matrices, on one thread.
#include "peers.hpp"

#if ARMLET_BENCH_EIGEN
#include <Eigen/Core>

namespace bench {
namespace {

// Eigen is column-major, so it computes the transposed product.
GemmCalls eigen_gemm(GemmProblem& problem) {
  return {nullptr, [&problem] {
            const auto map = [](const Operand& operand, size_t rows, size_t cols) {
              return Eigen::MatrixXf::Map(operand.buffer.data<float>(), static_cast<Eigen::Index>(rows),
                                          static_cast<Eigen::Index>(cols));
            };
            const GemmSpec& spec = problem.spec;
            map(problem.c, spec.n, spec.m).noalias() =
                map(problem.b, spec.k, spec.n).transpose() * map(problem.a, spec.k, spec.m);
            return armlet::Status::ok;
          }};
}

}  // namespace

GemmInterface eigen() { return eigen_gemm; }

}  // namespace bench
#else
bench::GemmInterface bench::eigen() { return nullptr; }
#endif
