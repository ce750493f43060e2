// Calls through the BLAS and DLPack adapters, where this build has them.
#include "cblas.hpp"
#include "norm.hpp"

#if __has_include(<dlpack/dlpack.h>)
#include <algorithm>
#include <armlet/dlpack.hpp>
#include <array>
#endif

extern "C" bench::Sgemm cblas_sgemm;

namespace bench {

#if ARMLET_BENCH_BLAS
const GemmInterface kGemmThroughCblas = [](GemmProblem& problem) { return call_sgemm(cblas_sgemm, problem); };
#else
const GemmInterface kGemmThroughCblas = nullptr;
#endif

#if __has_include(<dlpack/dlpack.h>)
namespace {

// A DLTensor of rank 3 that owns its shape and strides.
std::shared_ptr<const DLTensor> make_tensor(const Buffer& buffer, std::array<size_t, 3> sizes,
                                            std::array<ptrdiff_t, 3> strides) {
  struct Owner {
    DLTensor tensor;
    std::array<int64_t, 3> shape, strides;
  };
  const auto owner = std::make_shared<Owner>();
  std::copy(sizes.begin(), sizes.end(), owner->shape.begin());
  std::copy(strides.begin(), strides.end(), owner->strides.begin());
  const DLDataType type{static_cast<uint8_t>(buffer.type() == Type::bf16 ? kDLBfloat : kDLFloat),
                        static_cast<uint8_t>(8 * bytes_of(buffer.type())), 1};
  owner->tensor = {buffer.data(), {kDLCPU, 0}, 3, type, owner->shape.data(), owner->strides.data(), 0};
  return {owner, &owner->tensor};
}

GemmCalls gemm_through_dlpack(GemmProblem& problem) {
  const auto tensor = [&](const Operand& operand) {
    return make_tensor(operand.buffer, {problem.spec.batch, operand.rows, operand.cols},
                       {operand.batch_stride, operand.row_stride, operand.col_stride});
  };
  return {nullptr, [&problem, a = tensor(problem.a), b = tensor(problem.b), c = tensor(problem.c)] {
            return armlet::dlpack::gemm(problem.context, *a, *b, *c, problem.options);
          }};
}

// Takes the layout nchw.
Call norm_through_dlpack(NormProblem& problem) {
  const auto tensor = [&shape = problem.spec.shape](const Buffer& buffer) {
    const auto plane = static_cast<ptrdiff_t>(shape.spatial), image = plane * static_cast<ptrdiff_t>(shape.channels);
    return make_tensor(buffer, {shape.batch, shape.channels, shape.spatial}, {image, plane, 1});
  };
  return [&problem, x = tensor(*problem.x), y = tensor(*problem.y)] {
    return armlet::dlpack::group_norm(problem.context, problem.groups, *x, *y, problem.options);
  };
}

}  // namespace

const GemmInterface kGemmThroughDlpack = gemm_through_dlpack;
const NormInterface kNormThroughDlpack = norm_through_dlpack;
#else
const GemmInterface kGemmThroughDlpack = nullptr;
const NormInterface kNormThroughDlpack = nullptr;
#endif

}  // namespace bench
