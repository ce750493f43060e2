// The way out, for results that a kernel leaves in scratch: on to the partial sums while K has blocks to come, and at
// last through the rest of the epilogue to c. A block is small enough to make that way within the L1 cache.
#pragma once

#include "inputs.hpp"

ARMLET_BEGIN_DETAIL

ARMLET_FORCE_INLINE View stage_view(const Work& work, Stage stage, Type type = Type::f32) {
  const Buffers& buffers = work.plan.buffers;
  char* start = work.scratch + buffers.staged + static_cast<Index>(stage) * buffers.stage_bytes;
  return {start, buffers.staged_stride, 1, type};
}

ARMLET_FORCE_INLINE View partial_sums_of(const Work& work, const Block& block) {
  const Buffers& buffers = work.plan.buffers;
  const View section{work.scratch + buffers.partial_sums, buffers.partial_stride, 1, Type::f32};
  return section.from(block.rows.start - block.section_row, block.cols.start - block.section_col);
}

ARMLET_FORCE_INLINE View block_of_c(const Work& work, const Block& block) {
  return work.plan.product.c.at(work.at.c).from(block.rows.start, block.cols.start);
}

class Delivery {
 public:
  ARMLET_FORCE_INLINE Delivery(const Work& work, const Block& block)
      : work_(work), block_(block), product_(work.plan.product), kernels_(*work.plan.selection.kernels) {}

  ARMLET_FORCE_INLINE void deliver() const {
    const Selection& selection = work_.plan.selection;
    View results = stage_view(work_, Stage::results, selection.kernel->results);
    if (results.type != Type::f32 && only_adds_residual()) return add_residual(results);
    if (results.type != Type::f32) results = copy_to_floats(results, Stage::widened_results);
    if (selection.path_of_c == PathOfC::copied) return copy_to_c(results);

    FinishJob job = job_for(results);
    const View earlier = block_.depth.start > 0 ? partial_sums_of(work_, block_) : View{};
    if (block_.depth.end() < product_.k) {
      job.residual = earlier.data;
      job.residual_stride = earlier.row_stride;
      return finish_into(partial_sums_of(work_, block_), job);
    }

    Blend blend{earlier.floats(), earlier.row_stride, product_.alpha, product_.beta, {}};
    if (!selection.kernel_adds_biases) blend.biases = biases_of(work_, block_);
    if (!selection.kernel_adds_biases || !is_zero(product_.beta)) job.blend = &blend;
    job.epilogue = product_.epilogue;
    finish_into_c(job);
  }

 private:
  [[nodiscard]] ARMLET_FORCE_INLINE FinishJob job_for(const View& values) const {
    FinishJob job{};
    job.values = values.data;
    job.values_stride = values.row_stride;
    job.rows = block_.rows.count;
    job.cols = block_.cols.count;
    return job;
  }

  [[nodiscard]] ARMLET_FORCE_INLINE View block_of_residual() const {
    if (!product_.has_residual) return {nullptr, 0, 1, product_.c.type};
    return product_.residual.at(work_.at.residual).from(block_.rows.start, block_.cols.start);
  }

  [[nodiscard]] ARMLET_FORCE_INLINE bool only_adds_residual() const {
    const Epilogue& epilogue = product_.epilogue;
    if (!product_.has_residual || epilogue.activation != Activation::none || epilogue.residual_last) return false;
    return work_.plan.selection.kernel_adds_biases && is_zero(product_.beta) && product_.has_rows();
  }

  ARMLET_FORCE_INLINE void add_residual(const View& results) const {
    const View c = block_of_c(work_, block_);
    const View residual = block_of_residual();
    work_.plan.selection.kernel->add_residual({results.data, results.row_stride, c.data, c.row_stride, residual.data,
                                               residual.row_stride, block_.rows.count, block_.cols.count, nullptr,
                                               product_.epilogue});
  }

  // The finishing kernel takes only contiguous rows, so other strides pass through buffers of floats.
  ARMLET_FORCE_INLINE void finish_into_c(FinishJob& job) const {
    const View c = block_of_c(work_, block_);
    View residual = block_of_residual();
    const bool has_rows = product_.has_rows();
    if (!has_rows && product_.has_residual) residual = copy_to_floats(residual, Stage::residual);
    job.residual = residual.data;
    job.residual_stride = residual.row_stride;
    if (has_rows) return finish_into(c, job);

    const View output = is_zero(product_.beta) ? stage_view(work_, Stage::output) : copy_to_floats(c, Stage::output);
    finish_into(output, job);
    copy_to_c(output);
  }

  ARMLET_FORCE_INLINE void finish_into(const View& to, FinishJob& job) const {
    job.to = to.data;
    job.to_stride = to.row_stride;
    (to.type == Type::f32 ? kernels_.finish_floats : kernels_.finish_narrow)(job);
  }

  [[nodiscard]] ARMLET_FORCE_INLINE View copy_to_floats(const View& from, Stage stage) const {
    const View floats = stage_view(work_, stage);
    copy(operand_copier(kernels_, from.type, Type::f32), from, floats, block_.rows.count, block_.cols.count);
    return floats;
  }

  ARMLET_FORCE_INLINE void copy_to_c(const View& floats) const {
    const View c = block_of_c(work_, block_);
    const Copy copier = c.type == Type::f32 ? kernels_.copy_floats : kernels_.narrow_results;
    // Copies are fast where the target's rows are contiguous.
    if (ARMLET_UNLIKELY(c.col_stride != 1 && c.row_stride == 1)) {
      return copy(copier, floats.transposed(), c.transposed(), block_.cols.count, block_.rows.count);
    }
    copy(copier, floats, c, block_.rows.count, block_.cols.count);
  }

  const Work& work_;
  const Block& block_;
  const Product& product_;
  const GemmKernels& kernels_;
};

// Runs a job whose results do not go straight to c.
__attribute__((noinline)) inline void run_staged(const Work& work, const Block& block, BlockJob& job) {
  const GemmKernel& kernel = *work.plan.selection.kernel;
  const bool starts_partial_sums = block.depth.start == 0 && block.depth.count < work.plan.product.k;
  if (starts_partial_sums && kernel.results == Type::f32) {
    const View sums = partial_sums_of(work, block);
    job.c = sums.data;
    job.setup.c_row_stride = sums.row_stride * kBytes<float>;
    return kernel.run(job);
  }
  job.c = stage_view(work, Stage::results).data;
  kernel.run(job);
  Delivery(work, block).deliver();
}

ARMLET_END_DETAIL
