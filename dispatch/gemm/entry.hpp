// The entry points of GEMM. `prepare` makes the decisions (decisions.hpp), `run` carries them out (run.hpp), and the
// one-call form is the two in a row.
#pragma once

#include "../../include/armlet/gemm_plan.hpp"
#include "../runtime/plans.hpp"
#include "run.hpp"

ARMLET_BEGIN_DETAIL

__attribute__((noinline)) inline Status decide_and_run(state::Context& context, const GemmArguments& given,
                                                       GemmCatalogue catalogue, Share share) {
  GemmDecisions plan;
  if (const Status status = decide(given, catalogue, plan); ARMLET_UNLIKELY(status != Status::ok)) return status;
  const armlet_matrix* residual = given.options.residual;
  const armlet_gemm_data data{given.a.packed ? nullptr : given.a.data, given.b.data, const_cast<void*>(given.c.data),
                              residual ? residual->data : nullptr};
  return run(context, plan, data, share);
}

namespace entry {

template <class Narrowest>
Status gemm_prepare(armlet_gemm_plan* plan, size_t batch, const armlet_matrix* a, const armlet_matrix* b,
                    const armlet_matrix* c, const armlet_gemm_options* options) {
  GemmDecisions decisions{};
  const Status status = decide({batch, *a, *b, *c, *options}, gemm_catalogue<Narrowest>(), decisions);
  if (status != Status::ok) return status;
  fill_plan(*reinterpret_cast<GemmPlan*>(plan), decisions, decisions.selection.kernel->name, decisions.buffers.bytes);
  return Status::ok;
}

ARMLET_FORCE_INLINE Status gemm_run(armlet_context* context, const armlet_gemm_plan* handle,
                                    const armlet_gemm_data* data, armlet_share share) {
  const auto& plan = *reinterpret_cast<const GemmPlan*>(handle);
  if (ARMLET_UNLIKELY(plan.empty())) return Status::plan_empty;
  return run(state_of(context), decisions_in<GemmDecisions>(plan), *data, {share.index, share.count});
}

template <class Narrowest>
ARMLET_FORCE_INLINE Status gemm_share(armlet_context* context, size_t batch, const armlet_matrix* a,
                                      const armlet_matrix* b, const armlet_matrix* c,
                                      const armlet_gemm_options* options, armlet_share share) {
  return decide_and_run(state_of(context), {batch, *a, *b, *c, *options}, gemm_catalogue<Narrowest>(),
                        {share.index, share.count});
}

}  // namespace entry
ARMLET_END_DETAIL
