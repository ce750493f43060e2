// A graph of one layer: unlike the operator API, the subgraph API is the same from release to release.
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

uint32_t define(xnn_subgraph_t graph, const std::vector<size_t>& shape, const void* data, uint32_t external,
                uint32_t flags) {
  uint32_t id = 0;
  succeed(xnn_define_tensor_value(graph, xnn_datatype_fp32, shape.size(), shape.data(), data, external, flags, &id));
  return id;
}

std::shared_ptr<xnn_subgraph> new_graph() {
  succeed(xnn_initialize(nullptr));
  xnn_subgraph_t graph = nullptr;
  succeed(xnn_create_subgraph(kExternalCount, 0, &graph));
  return {graph, xnn_delete_subgraph};
}

Call call_of(xnn_subgraph_t graph, const Pool& pool, void* input, void* output) {
  xnn_runtime_t created = nullptr;
  succeed(xnn_create_runtime_v2(graph, pool.get(), 0, &created));
  const std::shared_ptr<xnn_runtime> runtime(created, xnn_delete_runtime);
  const std::array<xnn_external_value, kExternalCount> externals{{{kInput, input}, {kOutput, output}}};
  succeed(xnn_setup_runtime(created, externals.size(), externals.data()));
  return [runtime] {
    succeed(xnn_invoke_runtime(runtime.get()));
    return armlet::Status::ok;
  };
}

GemmCalls xnnpack_gemm(GemmProblem& problem) {
  const GemmSpec& spec = problem.spec;
  const auto owner = new_graph();
  xnn_subgraph_t graph = owner.get();
  const uint32_t input = define(graph, {spec.m, spec.k}, nullptr, kInput, XNN_VALUE_FLAG_EXTERNAL_INPUT);
  const uint32_t output = define(graph, {spec.m, spec.n}, nullptr, kOutput, XNN_VALUE_FLAG_EXTERNAL_OUTPUT);
  const uint32_t weights = define(graph, {spec.n, spec.k}, problem.b.buffer.data(), XNN_INVALID_VALUE_ID, 0);
  succeed(xnn_define_fully_connected(graph, -INFINITY, INFINITY, input, weights, XNN_INVALID_VALUE_ID, output, 0));
  return {nullptr, call_of(graph, problem.pool, problem.a.buffer.data(), problem.c.buffer.data())};
}

// It recognises a depthwise convolution by its groups.
Call xnnpack_convolution(const network::Step<float>& step, const Pool& pool) {
  const network::Layer& layer = step.layer;
  const armlet::Image<float>& x = step.x;
  const armlet::Image<float>& y = step.y;
  const auto owner = new_graph();
  xnn_subgraph_t graph = owner.get();
  const size_t inputs = x.channels / layer.groups;
  const uint32_t input =
      define(graph, {1, x.height, x.width, x.channels}, nullptr, kInput, XNN_VALUE_FLAG_EXTERNAL_INPUT);
  const uint32_t output =
      define(graph, {1, y.height, y.width, y.channels}, nullptr, kOutput, XNN_VALUE_FLAG_EXTERNAL_OUTPUT);
  const uint32_t weights =
      define(graph, {y.channels, layer.kernel, layer.kernel, inputs}, step.weights.data(), XNN_INVALID_VALUE_ID, 0);
  const uint32_t biases = define(graph, {y.channels}, step.biases.data(), XNN_INVALID_VALUE_ID, 0);
  const auto kernel = static_cast<uint32_t>(layer.kernel);
  const auto stride = static_cast<uint32_t>(layer.stride);
  const uint32_t padding = kernel / 2;
  succeed(xnn_define_convolution_2d(graph, padding, padding, padding, padding, kernel, kernel, stride, stride, 1, 1,
                                    static_cast<uint32_t>(layer.groups), inputs, y.channels / layer.groups, -INFINITY,
                                    INFINITY, input, weights, biases, output, 0));
  return call_of(graph, pool, x.data, y.data);
}

}  // namespace

GemmInterface xnnpack() { return xnnpack_gemm; }
ConvInterface xnnpack_conv() { return xnnpack_convolution; }

}  // namespace bench
#else
bench::GemmInterface bench::xnnpack() { return nullptr; }
bench::ConvInterface bench::xnnpack_conv() { return nullptr; }
#endif
