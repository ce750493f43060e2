// All that a GemmPlan holds, and the steps that fill it: check, select, block. run.hpp then carries it out.
#pragma once

#include "../runtime/workers.hpp"
#include "block.hpp"
#include "catalogue.hpp"
#include "check.hpp"

ARMLET_BEGIN_DETAIL

struct GemmDecisions {
  Product product;
  Selection selection;
  Blocking blocking;
  Buffers buffers;
  BlockJob job;  // its setup serves every block, and the rest is set only if it is the only job
  int64_t cost;  // in multiply-adds, up to a limit
  Schedule schedule;
  bool needs_scratch;
  bool is_one_job;
};

// A product with few rows or columns waits on memory, so it costs as much as one with several.
ARMLET_FORCE_INLINE int64_t cost_of(const Product& product) {
  constexpr Index kSeveral = 4;
  constexpr int64_t kEnough = 1 << 24;
  const int64_t outputs = int64_t{product.batch} * larger(product.m, kSeveral) * larger(product.n, kSeveral);
  return (outputs < kEnough ? outputs : kEnough) * smaller(product.k + kSeveral, kEnough);
}

ARMLET_FORCE_INLINE void set_up_blocks(GemmDecisions& plan) {
  const Product& product = plan.product;
  const Selection& selection = plan.selection;
  const GemmKernel& kernel = *selection.kernel;
  BlockSetup& setup = plan.job.setup;
  setup.a_stride = (selection.copies_a ? plan.buffers.line_stride : product.a.row_stride) * bytes_of(kernel.a);
  const bool is_direct = selection.path_of_c == PathOfC::direct;
  const Type stored = is_direct ? product.c.type : kernel.results;
  setup.c_row_stride = (is_direct ? product.c.row_stride : plan.buffers.staged_stride) * bytes_of(stored);
  setup.c_col_stride = (is_direct ? product.c.col_stride : 1) * bytes_of(stored);
  setup.narrows = stored != Type::f32;
  setup.panel_cols = selection.layout.panel_cols;
  setup.clamp = product.epilogue.clamp;
  if (selection.path_of_c == PathOfC::finished) setup.clamp.active = false;
  setup.columns = selection.columns;
  setup.streams_a = plan.blocking.streams_a;
  setup.a_in_pairs = selection.pairs_rows;
}

// It then lacks only the addresses of a, b and c.
ARMLET_FORCE_INLINE void set_up_only_job(GemmDecisions& plan) {
  const Product& product = plan.product;
  const Selection& selection = plan.selection;
  BlockJob& job = plan.job;
  job.b = product.b_is_in_panels
              ? panels_at(nullptr, product.b.type, selection.layout, product.k, product.n)
              : panels_in(product.b.at(nullptr), selection.kernel->form, selection.layout, product.n);
  job.rows = product.m;
  job.cols = product.n;
  job.depth = product.k;
  job.biases = {};
  if (!selection.kernel_adds_biases) return;
  job.biases = {reinterpret_cast<const float*>(product.row_bias.values),
                reinterpret_cast<const float*>(product.col_bias.values)};
}

// Panels suit only the variant that they were made for.
ARMLET_FORCE_INLINE bool choose_variant(const GemmArguments& given, Type type, const Device& device, Variant& variant) {
  variant = static_cast<Variant>(given.options.variant);
  const state::Packed* packed = packed_of(given.b);
  if (!packed || packed->shape.layout.panel_cols == 0) return resolve_variant(device, type, variant);
  if (variant == Variant::automatic) variant = packed->variant;
  return variant == packed->variant;
}

__attribute__((noinline)) inline Status decide(const GemmArguments& given, GemmCatalogue catalogue,
                                               GemmDecisions& plan) {
  Product& product = plan.product;
  if (const Status status = check(given, catalogue.type, product); ARMLET_UNLIKELY(status != Status::ok)) return status;
  const Device& device = this_device();
  Variant variant = Variant::automatic;
  if (ARMLET_UNLIKELY(!choose_variant(given, catalogue.type, device, variant))) return Status::variant_unavailable;

  const armlet_gemm_options& options = given.options;
  const Allowances allowed{options.accumulate == ARMLET_F16, options.activations == ARMLET_ACTIVATIONS_ROUNDED};
  if (product.b_is_in_panels) plan.selection.layout = packed_of(given.b)->shape.layout;
  const GemmKernels& kernels = catalogue.of(variant);
  plan.buffers.bytes = 0;
  if (ARMLET_UNLIKELY(product.is_empty())) {
    // Its other sizes and strides have been held to nothing.
    plan.selection.kernel = kernels.best_first[kernels.count - 1];
    plan.is_one_job = false;
    return Status::ok;
  }
  select(product, kernels, allowed, device, plan.selection);

  choose_blocks(product, plan.selection, device, plan.blocking);
  plan.needs_scratch = uses_buffers(product, plan.selection);
  if (plan.needs_scratch) lay_out_buffers(product, plan.selection, plan.blocking, plan.buffers);
  set_up_blocks(plan);
  plan.cost = cost_of(product);
  plan.schedule = static_cast<Schedule>(options.schedule);
  plan.job.in_order = runs_in_order(device, plan.schedule, false);
  plan.is_one_job =
      plan.blocking.is_one_block && !could_repay_workers(plan.cost) && !product.has_residual && !widens_biases(product);
  if (plan.is_one_job) set_up_only_job(plan);
  return Status::ok;
}

ARMLET_END_DETAIL
