// The entry points of convolution. `prepare` makes the decisions (check, select, block), `run` carries them out, and
// the one-call form is the two in a row.
#pragma once

#include "../runtime/plans.hpp"
#include "block.hpp"
#include "run.hpp"

ARMLET_BEGIN_DETAIL
namespace conv {

// The kernels of one element type, for each variant.
struct Catalogues {
  GemmCatalogue gemm;
  const ConvKernels& (*of)(Variant);
};

template <class T>
ARMLET_FORCE_INLINE Catalogues catalogues() {
  return {gemm_catalogue<T>(), kernels_of<ConvKernels, T>};
}

inline const state::Filter& state_of(const armlet_filter* filter) {
  return *reinterpret_cast<const state::Filter*>(filter);
}

inline int64_t cost_of(const Layer& layer) {
  constexpr Index kEnough = 1 << 24;
  const int64_t outputs = smaller(layer.batch * layer.out_pixels() * layer.out_channels(), kEnough);
  return outputs * smaller(layer.shape.inputs * layer.shape.taps(), kEnough);
}

__attribute__((noinline)) inline Status decide(const Arguments& given, Catalogues catalogues, Decisions& plan) {
  const state::Filter& filter = given.filter;
  if (const Status status = check(given, plan.layer); status != Status::ok) return status;
  plan.filter = range_at(filter.stored, {0, filter.stored_bytes});
  plan.depthwise_weights = static_cast<const char*>(filter.direct.matrix.data);
  plan.kernels = &catalogues.of(filter.direct.variant);
  plan.copies = &catalogues.gemm.of(filter.direct.variant);
  plan.arithmetic = filter.sums == Type::f32 ? plan.kernels->floats : plan.kernels->halves;
  plan.schedule = static_cast<Schedule>(given.options.schedule);
  plan.algorithm = Algorithm::windows;
  // An empty batch has held its other sizes and strides to nothing.
  if (plan.layer.batch == 0) return Status::ok;
  plan.algorithm = select(given, plan.layer, plan.arithmetic->lanes);
  plan.cost = cost_of(plan.layer);
  return Blocker(given, catalogues.gemm, plan).choose();
}

__attribute__((noinline)) inline Status prepare(ConvPlan& plan, const Arguments& given, Catalogues catalogues) {
  Decisions decisions{};
  const Status status = decide(given, catalogues, decisions);
  if (status == Status::ok) fill_plan(plan, decisions, name_of(decisions.algorithm), decisions.buffers.bytes);
  return status;
}

__attribute__((noinline)) inline Status convolve(state::Context& context, const Arguments& given, Catalogues catalogues,
                                                 Share share) {
  Decisions decisions{};
  if (const Status status = decide(given, catalogues, decisions); status != Status::ok) return status;
  const armlet_image* residual = given.options.residual;
  return run(context, decisions, {given.x.data, const_cast<void*>(given.y.data), residual ? residual->data : nullptr},
             share);
}

}  // namespace conv

namespace entry {

template <class T>
Status conv_prepare(armlet_conv_plan* plan, const armlet_image* x, const armlet_filter* filter, const armlet_image* y,
                    const armlet_conv_options* options) {
  return conv::prepare(*reinterpret_cast<ConvPlan*>(plan), {*x, conv::state_of(filter), *y, *options},
                       conv::catalogues<T>());
}

inline Status conv_run(armlet_context* context, const armlet_conv_plan* handle, const armlet_conv_data* data,
                       armlet_share share) {
  const auto& plan = *reinterpret_cast<const ConvPlan*>(handle);
  if (plan.empty()) return Status::plan_empty;
  return conv::run(state_of(context), decisions_in<conv::Decisions>(plan), *data, {share.index, share.count});
}

template <class T>
Status conv2d(armlet_context* context, const armlet_image* x, const armlet_filter* filter, const armlet_image* y,
              const armlet_conv_options* options, armlet_share share) {
  return conv::convolve(state_of(context), {*x, conv::state_of(filter), *y, *options}, conv::catalogues<T>(),
                        {share.index, share.count});
}

}  // namespace entry
ARMLET_END_DETAIL
