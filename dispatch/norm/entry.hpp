// The entry points of the norms. `prepare` checks, selects and blocks; `run` carries out what it decided (run.hpp); and
// the one-call form is the two in a row.
#pragma once

#include "../../include/armlet/norm_plan.hpp"
#include "../../kernels/norm/kernels.hpp"
#include "../runtime/plans.hpp"
#include "run.hpp"

ARMLET_BEGIN_DETAIL
namespace norm {

// A typed entry point passes its own kernels to code that serves every type.
template <class Kernels>
using KernelsOf = const Kernels& (*)(Variant);

__attribute__((noinline)) inline Status decide_images(KernelsOf<ImageNormKernels> kernels, size_t groups,
                                                      const armlet_image& x, const armlet_image& y,
                                                      const armlet_norm_options& options, ImageDecisions& decisions) {
  decisions.begin(run<Bundles>);
  const Problem& problem = decisions.problem;
  const Status status = check_images(groups, x, y, options, decisions.problem);
  if (status != Status::ok || problem.is_empty()) return status;
  decisions.selection = select(problem, kernels(problem.variant));
  decisions.name = decisions.selection.name;
  decisions.blocking = block(problem, decisions.selection);
  decisions.buffers = lay_out(problem, decisions.blocking);
  decisions.scratch_bytes = decisions.buffers.bytes;
  decisions.items = problem.batch * decisions.blocking.granules;
  decisions.item_channels = decisions.blocking.granule;
  decisions.bundle_channels = smaller(decisions.blocking.bundle, problem.channels);
  decisions.choose_samples(kX);
  return Status::ok;
}

__attribute__((noinline)) inline Status decide_rows(KernelsOf<RowNormKernels> kernels, RowNorm kind,
                                                    const armlet_matrix& x, const armlet_matrix& y,
                                                    const armlet_norm_options& options, RowDecisions& decisions) {
  decisions.begin(run<Rows>);
  const Status status = check_matrices(x, y, options, decisions.problem);
  if (status != Status::ok || decisions.problem.is_empty()) return status;
  select_rows(kind, kernels(decisions.problem.variant), decisions);
  block_rows(decisions);
  decisions.choose_samples(decisions.source());
  return Status::ok;
}

template <class Decided>
Status keep(Status status, const Decided& decisions, armlet_norm_plan* plan) {
  if (status == Status::ok)
    fill_plan(*reinterpret_cast<NormPlan*>(plan), decisions, decisions.name, decisions.scratch_bytes);
  return status;
}

template <class T>
Status prepare_rows(RowNorm kind, armlet_norm_plan* plan, const armlet_matrix& x, const armlet_matrix& y,
                    const armlet_norm_options& options) {
  RowDecisions decisions{};
  return keep(decide_rows(kernels_of<RowNormKernels, T>, kind, x, y, options, decisions), decisions, plan);
}

template <class T>
Status normalise_rows(RowNorm kind, armlet_context* context, const armlet_matrix& x, const armlet_matrix& y,
                      const armlet_norm_options& options, armlet_share share) {
  RowDecisions decisions;
  const Status status = decide_rows(kernels_of<RowNormKernels, T>, kind, x, y, options, decisions);
  if (status != Status::ok) return status;
  const auto data_of = [](const armlet_matrix* matrix) { return matrix ? const_cast<void*>(matrix->data) : nullptr; };
  const armlet_norm_data data{x.data, data_of(&y), data_of(options.residual_matrix), data_of(options.skip),
                              data_of(options.sum)};
  return decisions.run(state_of(context), decisions, data, {share.index, share.count});
}

}  // namespace norm

namespace entry {

template <class T>
Status group_norm_prepare(armlet_norm_plan* plan, size_t groups, const armlet_image* x, const armlet_image* y,
                          const armlet_norm_options* options) {
  norm::ImageDecisions decisions{};
  return keep(decide_images(kernels_of<ImageNormKernels, T>, groups, *x, *y, *options, decisions), decisions, plan);
}

template <class T>
Status group_norm_image(armlet_context* context, size_t groups, const armlet_image* x, const armlet_image* y,
                        const armlet_norm_options* options, armlet_share share) {
  norm::ImageDecisions decisions;
  const Status status = decide_images(kernels_of<ImageNormKernels, T>, groups, *x, *y, *options, decisions);
  if (status != Status::ok) return status;
  const void* residual = options->residual_image ? options->residual_image->data : nullptr;
  const armlet_norm_data data{x->data, const_cast<void*>(y->data), residual, nullptr, nullptr};
  return decisions.run(state_of(context), decisions, data, {share.index, share.count});
}

template <class T>
Status layer_norm_prepare(armlet_norm_plan* plan, const armlet_matrix* x, const armlet_matrix* y,
                          const armlet_norm_options* options) {
  return norm::prepare_rows<T>(norm::RowNorm::layer, plan, *x, *y, *options);
}

template <class T>
Status rms_norm_prepare(armlet_norm_plan* plan, const armlet_matrix* x, const armlet_matrix* y,
                        const armlet_norm_options* options) {
  return norm::prepare_rows<T>(norm::RowNorm::rms, plan, *x, *y, *options);
}

template <class T>
Status layer_norm(armlet_context* context, const armlet_matrix* x, const armlet_matrix* y,
                  const armlet_norm_options* options, armlet_share share) {
  return norm::normalise_rows<T>(norm::RowNorm::layer, context, *x, *y, *options, share);
}

template <class T>
Status rms_norm(armlet_context* context, const armlet_matrix* x, const armlet_matrix* y,
                const armlet_norm_options* options, armlet_share share) {
  return norm::normalise_rows<T>(norm::RowNorm::rms, context, *x, *y, *options, share);
}

inline Status norm_run(armlet_context* context, const armlet_norm_plan* handle, const armlet_norm_data* data,
                       armlet_share share) {
  const auto& plan = *reinterpret_cast<const NormPlan*>(handle);
  if (plan.empty()) return Status::plan_empty;
  const auto& decisions = decisions_in<norm::Decisions>(plan);
  return decisions.run(state_of(context), decisions, *data, {share.index, share.count});
}

}  // namespace entry
ARMLET_END_DETAIL
