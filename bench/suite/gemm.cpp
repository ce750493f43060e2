#include "gemm.hpp"

#include <armlet/device.hpp>
#include <reference/gemm.hpp>

namespace bench {
namespace {

size_t leading_stride(size_t length, Strides strides) {
  if (strides == Strides::tight) return length;
  if (strides == Strides::padded) return length + 3;  // leaves most rows unaligned
  size_t stride = 1024;                               // long enough to crowd the rows into a few cache sets
  while (stride < length) stride *= 2;
  return stride;
}

Operand make_operand(const GemmSpec& spec, Type type, size_t rows, size_t cols, Order order, unsigned seed) {
  const bool by_rows = order == Order::row_major;
  const size_t stride = leading_stride(by_rows ? cols : rows, spec.strides), count = stride * (by_rows ? rows : cols);
  const auto leading = static_cast<ptrdiff_t>(stride);
  return {rows,
          cols,
          by_rows ? leading : 1,
          by_rows ? 1 : leading,
          static_cast<ptrdiff_t>(count),
          Buffer(type, spec.batch * count, seed)};
}

std::shared_ptr<GemmProblem> make_problem(const GemmSpec& spec) {
  const Pool pool = make_pool(spec.threads);
  auto problem = std::make_shared<GemmProblem>(
      GemmProblem{spec, make_operand(spec, spec.a_type, spec.m, spec.k, spec.a_order, 1),
                  make_operand(spec, spec.b_type, spec.k, spec.n, spec.b_order, 2),
                  make_operand(spec, spec.c_type, spec.m, spec.n, spec.c_order, 3), Buffer(Type::f32, spec.m, 4),
                  Buffer(Type::f32, spec.n, 5), spec.options, pool, make_context(pool)});
  if (spec.packing == Packing::left) problem->a.batch_stride = 0;  // one Packed serves the whole batch
  if (spec.packing == Packing::right) problem->b.batch_stride = 0;
  if (spec.row_bias) problem->options.row_bias = problem->row_bias.data<float>();
  if (spec.col_bias) problem->options.col_bias = problem->col_bias.data<float>();
  if (spec.adds_output) {
    with_type(spec.c_type, [&](auto element) {
      problem->options.residual = {view<decltype(element)>(problem->c), problem->c.batch_stride};
    });
  }
  return problem;
}

size_t index_of(const Operand& operand, size_t batch, size_t row, size_t col) {
  return batch * static_cast<size_t>(operand.batch_stride) + row * static_cast<size_t>(operand.row_stride) +
         col * static_cast<size_t>(operand.col_stride);
}

double element(const Operand& operand, size_t batch, size_t row, size_t col) {
  return operand.buffer[index_of(operand, batch, row, col)];
}

Sample sample_at(const GemmProblem& problem, size_t batch, size_t row, size_t col) {
  const GemmSpec& spec = problem.spec;
  const armlet::GemmOptions& options = problem.options;
  std::vector<double> a_row(spec.k);
  std::vector<double> b_col(spec.k);
  for (size_t step = 0; step < spec.k; ++step) {
    a_row[step] = element(problem.a, batch, row, step);
    b_col[step] = element(problem.b, batch, step, col);
  }
  reference::Terms terms{a_row.data(), b_col.data(), 1, spec.k, element(problem.c, batch, row, col), 0, 0, 0};
  if (spec.row_bias) terms.row_bias = options.row_bias[row];
  if (spec.col_bias) terms.col_bias = options.col_bias[col];
  if (spec.adds_output) terms.residual = terms.c;

  const armlet::Variant variant = armlet::selected_variant(spec.a_type == Type::f32 ? spec.b_type : spec.a_type);
  const auto arithmetic = reference::arithmetic_of(spec.a_type, spec.b_type, spec.c_type, options, variant);
  const reference::Expected expected = reference::gemm_element(terms, options, arithmetic);
  return {index_of(problem.c, batch, row, col), expected.value, expected.bound};
}

Workload untimed_workload(const std::shared_ptr<GemmProblem>& problem) {
  const GemmSpec& spec = problem->spec;
  Workload workload;
  workload.data = problem;
  workload.output = &problem->c.buffer;
  for (size_t i = 0; i < kSamples; ++i)
    workload.samples.push_back(sample_at(*problem, sample_position(i, 0, spec.batch), sample_position(i, 1, spec.m),
                                         sample_position(i, 2, spec.n)));
  return workload;
}

double size_in_bytes(const Operand& operand) {
  return static_cast<double>(operand.rows * operand.cols * bytes_of(operand.buffer.type()));
}

}  // namespace

Workload gemm_workload(const GemmSpec& spec) {
  const auto problem = make_problem(spec);
  Workload workload = untimed_workload(problem);
  const GemmCalls calls = spec.interface(*problem);
  if (calls.pack) require(calls.pack());
  workload.call = calls.multiply;
  const auto batch = static_cast<double>(spec.batch);
  workload.flops = 2 * batch * static_cast<double>(spec.m * spec.n) * static_cast<double>(spec.k);
  workload.bytes = batch * (size_in_bytes(problem->a) + size_in_bytes(problem->b) + size_in_bytes(problem->c));
  return workload;
}

Workload packing_workload(const GemmSpec& spec) {
  const auto problem = make_problem(spec);
  Workload workload = untimed_workload(problem);
  const GemmCalls calls = spec.interface(*problem);
  workload.call = calls.pack;
  workload.reveal = calls.multiply;
  workload.bytes = 2 * size_in_bytes(spec.packing == Packing::left ? problem->a : problem->b);
  return workload;
}

}  // namespace bench
