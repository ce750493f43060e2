// Whole networks, and single convolutions, which are networks of one layer.
#include <sstream>

#include "../network/expected.hpp"
#include "catalogue.hpp"
#include "peers/peers.hpp"

namespace bench {
namespace {

struct ConvLayer {
  const char* name;
  size_t height;
  size_t width;
  size_t in_channels;
  size_t out_channels;
  size_t kernel;
  size_t stride;
  size_t groups;
};

struct NamedNetwork {
  const char* name;
  size_t side;
  armlet::PaddingMode padding;
  const char* layers;
};

struct NetworkSpec {
  std::vector<network::Layer> layers;
  network::Settings settings;
  size_t threads;
  ConvInterface peer = nullptr;
};

template <class T>
struct NetworkProblem {
  explicit NetworkProblem(const NetworkSpec& spec)
      : network(spec.layers, spec.settings), pool(make_pool(spec.threads)), context(make_context(pool)) {}

  // Calls `use` with the channel, the row and the column of a sample of the output.
  template <class Use>
  [[nodiscard]] double at_sample(size_t sample, Use use) const {
    const armlet::Image<T>& y = network.steps().back().y;
    return use(sample_position(sample, 0, y.channels), sample_position(sample, 1, y.height),
               sample_position(sample, 2, y.width));
  }

  network::Network<T> network;
  Pool pool;
  armlet::Context context;
  Buffer sampled{Type::f32, kSamples, 1};
};

// The samples are of the last layer, from the input that the layers before it gave.
template <class T>
std::vector<Sample> samples_of(NetworkProblem<T>& problem) {
  require(problem.network.run(problem.context));
  std::vector<Sample> samples;
  double largest = 0;
  for (size_t i = 0; i < kSamples; ++i) {
    samples.push_back(
        {i, problem.at_sample(i, [&](auto... place) { return expected_at(problem.network, place...); }), 0});
    largest = std::max(largest, std::abs(samples.back().expected));
  }
  for (Sample& sample : samples) sample.tolerance = largest * network::tolerance_of(problem.network);
  const armlet::Image<T>& y = problem.network.steps().back().y;
  std::fill_n(y.data, y.batch_stride, T{});
  return samples;
}

template <class T>
Workload network_workload(const NetworkSpec& spec) {
  const auto owner = std::make_shared<NetworkProblem<T>>(spec);
  NetworkProblem<T>* problem = owner.get();
  Workload workload;
  workload.data = owner;
  workload.samples = samples_of(*problem);
  workload.output = &problem->sampled;
  workload.call = [problem] { return problem->network.run(problem->context); };
  if constexpr (std::is_same_v<T, float>) {
    if (spec.peer) workload.call = spec.peer(problem->network.steps().back(), problem->pool);
  }
  workload.reveal = [problem] {
    const auto output = [&](auto... place) {
      return network::widen(network::element(problem->network.steps().back().y, place...));
    };
    for (size_t i = 0; i < kSamples; ++i)
      problem->sampled.template data<float>()[i] = static_cast<float>(problem->at_sample(i, output));
    return armlet::Status::ok;
  };
  for (const network::Step<T>& step : problem->network.steps()) {
    const auto weights = static_cast<double>(step.weights.size());
    workload.flops += 2 * weights * static_cast<double>(step.y.height * step.y.width);
    workload.bytes += sizeof(T) * (weights + static_cast<double>(step.x.batch_stride + step.y.batch_stride));
  }
  return workload;
}

void add_each_type(Suite& suite, const std::string& folder, NetworkSpec spec) {
  const auto add = [&](const char* type_name, Type type) {
    const auto prepare = [spec, type] {
      return with_type(type, [&](auto zero) { return network_workload<decltype(zero)>(spec); });
    };
    suite.add(path({folder, type_name, "armlet"}), prepare, armlet::name(armlet::selected_variant(type)));
  };
  for (const auto& [type_name, type] : kTypes) add(type_name, type);
  spec.settings.accumulate = armlet::Accumulate::f16;
  if (armlet::features().fp16) add("f16fast", Type::f16);
}

}  // namespace

void add_convolutions(Suite& suite, size_t threads) {
  const ConvLayer layers[] = {
#include "conv-shapes.inc"
  };
  for (const ConvLayer& layer : layers) {
    NetworkSpec spec{{{network::Operation::conv, layer.out_channels, layer.kernel, layer.stride, layer.groups}},
                     {layer.height, layer.width, layer.in_channels},
                     threads};
    add_each_type(suite, path({"conv", layer.name}), spec);
    spec.peer = xnnpack_conv();
    if (spec.peer)
      suite.add(path({"conv", layer.name, "f32", "xnnpack"}), [spec] { return network_workload<float>(spec); });
  }
}

void add_networks(Suite& suite, size_t threads) {
  const NamedNetwork networks[] = {
#include "networks.inc"
  };
  for (const NamedNetwork& named : networks) {
    std::istringstream file(named.layers);
    add_each_type(suite, path({"network", named.name}),
                  {network::read_layers(file), {named.side, named.side, 3, named.padding}, threads});
  }
}

}  // namespace bench
