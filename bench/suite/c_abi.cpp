// Calls through the C ABI.
#include <armlet/armlet.h>

#include "gemm.hpp"
#include "norm.hpp"

namespace bench {
namespace {

std::shared_ptr<armlet_context> create_context(const armlet::Context& like) {
  const armlet_executor& executor = like.state.executor;
  return {armlet_context_create(executor.run != nullptr ? &executor : nullptr), armlet_context_destroy};
}

armlet_matrix describe(const Operand& operand) {
  return {static_cast<int>(operand.buffer.type()),
          operand.buffer.data(),
          operand.rows,
          operand.cols,
          operand.row_stride,
          operand.col_stride,
          operand.batch_stride,
          nullptr};
}

}  // namespace

// Packs the right operand.
GemmCalls gemm_through_c_abi(GemmProblem& problem) {
  const auto context = create_context(problem.context);
  const std::shared_ptr<armlet_packed> packed(armlet_packed_create(), armlet_packed_destroy);
  const auto options = untyped(problem.options);
  const armlet_matrix a = describe(problem.a), weights = describe(problem.b), c = describe(problem.c);
  armlet_matrix b{};
  b.packed = packed.get();
  return {[=] { return static_cast<armlet::Status>(armlet_pack(ARMLET_RIGHT, &weights, packed.get(), &options)); },
          [=, keeps_weights = packed, batch = problem.spec.batch] {
            return static_cast<armlet::Status>(armlet_gemm(context.get(), batch, &a, &b, &c, &options));
          }};
}

Call norm_through_c_abi(NormProblem& problem) {
  const auto context = create_context(problem.context);
  const auto shape = __builtin_bit_cast(armlet_norm_shape, problem.spec.shape);
  const auto options = untyped(problem.options);
  return [=, &problem] {
    return static_cast<armlet::Status>(armlet_group_norm(context.get(), &shape, problem.groups,
                                                         static_cast<int>(problem.spec.type), problem.x->data(),
                                                         problem.y->data(), &options));
  };
}

}  // namespace bench
