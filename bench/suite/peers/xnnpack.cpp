// A graph of one fully connected layer: unlike the operator API, the subgraph API is the same from release to release.
#include "peers.hpp"

#if ARMLET_BENCH_XNNPACK
#include <xnnpack.h>

#include <array>
#include <cmath>
#include <stdexcept>

namespace bench {
namespace {

enum External : uint32_t { kInput, kOutput, kExternalCount };

void succeed(xnn_status status) {
  if (status != xnn_status_success) throw std::runtime_error("XNNPACK failed with status " + std::to_string(status));
}

uint32_t define(xnn_subgraph_t graph, std::array<size_t, 2> shape, const void* data, uint32_t external,
                uint32_t flags) {
  uint32_t id = 0;
  succeed(xnn_define_tensor_value(graph, xnn_datatype_fp32, shape.size(), shape.data(), data, external, flags, &id));
  return id;
}

GemmCalls xnnpack_gemm(GemmProblem& problem) {
  const GemmSpec& spec = problem.spec;
  succeed(xnn_initialize(nullptr));
  xnn_subgraph_t graph = nullptr;
  succeed(xnn_create_subgraph(kExternalCount, 0, &graph));
  const std::shared_ptr<xnn_subgraph> graph_owner(graph, xnn_delete_subgraph);
  const uint32_t input = define(graph, {spec.m, spec.k}, nullptr, kInput, XNN_VALUE_FLAG_EXTERNAL_INPUT);
  const uint32_t output = define(graph, {spec.m, spec.n}, nullptr, kOutput, XNN_VALUE_FLAG_EXTERNAL_OUTPUT);
  const uint32_t weights = define(graph, {spec.n, spec.k}, problem.b.buffer.data(), XNN_INVALID_VALUE_ID, 0);
  succeed(xnn_define_fully_connected(graph, -INFINITY, INFINITY, input, weights, XNN_INVALID_VALUE_ID, output, 0));

  xnn_runtime_t created = nullptr;
  succeed(xnn_create_runtime_v2(graph, problem.pool.get(), 0, &created));
  const std::shared_ptr<xnn_runtime> runtime(created, xnn_delete_runtime);
  const std::array<xnn_external_value, kExternalCount> externals{
      {{kInput, problem.a.buffer.data()}, {kOutput, problem.c.buffer.data()}}};
  succeed(xnn_setup_runtime(created, externals.size(), externals.data()));
  return {nullptr, [runtime] {
            succeed(xnn_invoke_runtime(runtime.get()));
            return armlet::Status::ok;
          }};
}

}  // namespace

GemmInterface xnnpack() { return xnnpack_gemm; }

}  // namespace bench
#else
bench::GemmInterface bench::xnnpack() { return nullptr; }
#endif
