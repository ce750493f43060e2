// armlet-bench must not time a call that gives a wrong answer.
#include <gtest/gtest.h>

#include <cmath>
#include <stdexcept>

#include "../../../bench/suite/gemm.hpp"
#include "../../../bench/suite/norm.hpp"

namespace bench {
namespace {

Workload gemm_through(GemmInterface interface) {
  GemmSpec spec{9, 11, 13};
  spec.interface = interface;
  return gemm_workload(spec);
}

Workload norm_through(NormInterface interface) {
  NormSpec spec{{armlet::Layout::nc4hw4, 2, 5, 17}};
  spec.interface = interface;
  return norm_workload(spec);
}

TEST(BenchCheck, AcceptsRightResults) {
  EXPECT_NO_THROW(check(gemm_through(compiled::gemm)));
  EXPECT_NO_THROW(check(norm_through(compiled::norm)));
}

TEST(BenchCheck, RejectsAProductThatIsSlightlyOff) {
  const Workload workload = gemm_through([](GemmProblem& problem) {
    problem.options.alpha = 1.0001F;
    return compiled::gemm(problem);
  });
  EXPECT_THROW(check(workload), std::runtime_error);
}

TEST(BenchCheck, RejectsNanInTheLastElement) {
  Workload workload = gemm_through(compiled::gemm);
  workload.reveal = [&] {
    workload.output->data<float>()[9 * 11 - 1] = NAN;
    return armlet::Status::ok;
  };
  EXPECT_THROW(check(workload), std::runtime_error);
}

TEST(BenchCheck, RejectsANormThatDoesNothing) {
  const Workload workload = norm_through([](NormProblem&) -> Call { return [] { return armlet::Status::ok; }; });
  EXPECT_THROW(check(workload), std::runtime_error);
}

TEST(BenchCheck, RejectsARefusal) {
  Workload workload = gemm_through(compiled::gemm);
  workload.reveal = [] { return armlet::Status::out_of_memory; };
  EXPECT_THROW(check(workload), std::runtime_error);
}

}  // namespace
}  // namespace bench
