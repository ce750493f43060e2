// group_norm from end to end: check the arguments, plan, and run the tasks.
#pragma once

#include "norm_task.hpp"

ARMLET_BEGIN_DETAIL

// The channels that are adjacent in memory, or 0 for an unknown layout.
inline size_t block_of(const NormShape& shape) {
  switch (shape.layout) {
    case Layout::nchw: return 1;
    case Layout::nhwc: return instance_groups(shape);
    case Layout::nc4hw4: return 4;
    case Layout::nc8hw8: return 8;
  }
  return 0;
}

inline Status check_norm_memory(Type type, size_t count, size_t channels, const void* x, void* y,
                                const NormOptions& options) {
  const Range output{y, count * static_cast<size_t>(bytes_of(type))};
  if (ARMLET_LIKELY(x && y && count < kQuickSizeLimit && (x == y || !output.meets({x, output.bytes})) &&
                    !output.meets({options.gamma, channels * 4}) && !output.meets({options.beta, channels * 4}))) {
    return Status::ok;
  }
  const Footprint inputs[] = {
      {x, type, x == y ? 0 : count}, optional_floats(options.gamma, channels), optional_floats(options.beta, channels)};
  return check_memory({y, type, count}, inputs, 3);
}

struct NormWork {
  const NormPlan& plan;
  char* scratch;
  Index units, run;  // a task is a run of units, so that each can be measured while the one before it is written

  static void claim_runs(const void* shared, Tasks& tasks, Index worker) {
    const auto& work = *static_cast<const NormWork*>(shared);
    const NormPlan& plan = work.plan;
    const NormTask task{
        plan, {plan, work.scratch + worker * NormArrays::bytes(plan)}, runs_in_order(plan.device, plan.schedule, true)};
    for (Index first = 0, last = 0; tasks.claim(first, last);)
      task.run(first * work.run, smaller(last * work.run, work.units));
  }
};

inline Status run_norm(state::Context& context, NormPlan& plan) {
  constexpr int64_t kCostOfElement = 4;  // in multiply-adds
  plan_units(plan);
  const Index units = plan.batch * plan.units_per_image;
  const int64_t cost = kCostOfElement * smaller(plan.batch * plan.image_elements, Index{1} << 30);
  const Index workers = count_workers(context.executor, cost);
  const bool by_units = workers > 1 && units > 1 && (units >= 2 * workers || plan.parts < units);
  Scratch memory(context.scratch);
  if (const Status status = memory.reserve((by_units ? workers : 1) * NormArrays::bytes(plan)); status != Status::ok)
    return status;

  char* const scratch = memory.start();
  if (by_units) {
    const NormWork work{plan, scratch, units, divide_up(units, workers * kTasksPerWorker)};
    Tasks::run(context.executor, plan.device, workers, divide_up(units, work.run), NormWork::claim_runs, &work);
  } else {
    const bool in_order = runs_in_order(plan.device, plan.schedule, cost >= kMinWorkerCost);
    NormTask{plan, {plan, scratch}, in_order, &context.executor, smaller(workers, plan.parts)}.run(0, units);
  }
  return Status::ok;
}

__attribute__((noinline)) inline Status group_norm(const Row<NormKernels>* table, Type type, state::Context& context,
                                                   const NormShape& shape, size_t groups, const void* x, void* y,
                                                   const NormOptions& options) {
  NormPlan plan;
  plan.device = this_device();
  const size_t block = block_of(shape);
  if (block == 0) return Status::unsupported_layout;
  if (groups == 0 || (groups != shape.channels && shape.channels % groups != 0)) return Status::invalid_groups;
  if (is_nan(options.epsilon) || rank_of(options.epsilon) < 0) return Status::invalid_epsilon;
  if (!is_valid(plan.clamp = clamp_of(options))) return Status::invalid_clamp;
  Variant variant = options.variant;

  plan.kernels = find_kernels(table, type, plan.device, variant);
  if (!plan.kernels) return Status::variant_unavailable;
  if (shape.batch == 0 || shape.channels == 0 || shape.spatial == 0) return Status::ok;

  const size_t padded = shape.layout == Layout::nhwc ? block : (shape.channels + block - 1) & (0 - block);
  size_t image = 0, count = 0;
  if (padded < shape.channels || __builtin_mul_overflow(padded, shape.spatial, &image) ||
      __builtin_mul_overflow(image, shape.batch, &count)) {
    return Status::size_overflow;
  }
  if (const Status status = check_norm_memory(type, count, shape.channels, x, y, options); status != Status::ok)
    return status;

  plan.schedule = options.schedule, plan.type = type;
  plan.x = static_cast<const char*>(x), plan.y = static_cast<char*>(y);
  plan.gamma = options.gamma, plan.beta = options.beta, plan.epsilon = options.epsilon;
  plan.batch = static_cast<Index>(shape.batch), plan.channels = static_cast<Index>(shape.channels);
  plan.spatial = static_cast<Index>(shape.spatial), plan.image_elements = static_cast<Index>(image);
  plan.group_size = groups == shape.channels ? 1 : static_cast<Index>(shape.channels / groups);
  plan.block = static_cast<Index>(block), plan.interleaved = block != 1 && block != 4 && block != 8;
  return run_norm(context, plan);
}

ARMLET_END_DETAIL
