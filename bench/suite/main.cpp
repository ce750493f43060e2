// armlet-bench: reads the command line, registers the benchmarks that it asks for, and runs them.
#include <benchmark/benchmark.h>

#include <armlet/armlet.hpp>
#include <charconv>
#include <cstdio>
#include <stdexcept>
#include <utility>

#include "catalogue.hpp"

namespace bench {
namespace {

constexpr const char* kUsage =
    R"(armlet-bench times MobileNetV2 and a style-transfer network, their layers, and those of transformers.
  --gemm=MxNxK                     time this shape instead; may be repeated
  --norm=BATCHxCHANNELSxSPATIAL    the same for the norm
  --patterns                       time each way of calling armlet instead
  --huge                           --patterns, with a 1024x1024x1024 product and a 1080p frame
  --threads=N                      run on a pool of N threads (default: the calling thread)
  --once                           time one warm call of each, for the cycle model
It also takes the options of Google )";

struct Request {
  std::vector<GemmLayer> gemm;
  std::vector<NormLayer> norm;
  size_t threads = 1;
  bool patterns = false, huge = false, once = false;
};

// Reads Count positive numbers joined by 'x'.
template <size_t Count>
std::array<size_t, Count> parse_numbers(const std::string& text, size_t largest, const std::string& complaint) {
  std::array<size_t, Count> numbers{};
  const char *at = text.data(), *end = at + text.size();
  for (size_t i = 0; i < Count; ++i) {
    if (i > 0 && *at++ != 'x') throw std::invalid_argument(complaint);
    at = std::from_chars(at, end, numbers[i]).ptr;
    if (numbers[i] == 0 || numbers[i] > largest) throw std::invalid_argument(complaint);
  }
  if (at != end) throw std::invalid_argument(complaint);
  return numbers;
}

// Each tensor's bytes must fit a 32-bit size_t, even with its channels padded to a block.
void require_size(const std::string& argument, std::initializer_list<size_t> extents) {
  double elements = 1;
  for (const size_t extent : extents) elements *= static_cast<double>(extent);
  if (elements > 0x1p29) throw std::invalid_argument(argument + ": a tensor may hold at most 2^29 elements");
}

void parse_argument(const std::string& argument, Request& request) {
  const size_t equals = argument.find('=');
  const std::string flag = argument.substr(0, equals),
                    value = equals == std::string::npos ? "" : argument.substr(equals + 1);
  const auto shape = [&] {
    return parse_numbers<3>(value, 1 << 29, argument + ": give three positive sizes, as in " + flag + "=8x64x256");
  };
  if (flag == "--gemm") {
    const auto [m, n, k] = shape();
    for (const auto& matrix : {std::pair{m, k}, std::pair{k, n}, std::pair{m, n}})
      require_size(argument, {matrix.first, matrix.second});
    for (const Weights weights : kWeights) request.gemm.push_back({value, m, n, k, weights});
  } else if (flag == "--norm") {
    const auto [batch, channels, spatial] = shape();
    require_size(argument, {batch, channels + 7, spatial});
    request.norm.push_back({value, batch, channels, spatial});
  } else if (flag == "--threads") {
    request.threads = parse_numbers<1>(value, 1024, argument + ": give a number from 1 to 1024, as in --threads=4")[0];
  } else if (argument == "--patterns") {
    request.patterns = true;
  } else if (argument == "--huge") {
    request.patterns = request.huge = true;
  } else if (argument == "--once") {
    request.once = true;
  } else {
    throw std::invalid_argument("unknown option " + argument + ": see --help");
  }
}

void add_requested(Suite& suite, Request request) {
  const bool by_default = !request.patterns && request.gemm.empty() && request.norm.empty();
  if (by_default) {
    request.gemm = network_gemm_layers();
    request.norm = network_norm_layers();
    add_networks(suite, request.threads);
    add_convolutions(suite, request.threads);
    add_thread_scaling(suite, request.threads);
  }
  for (const GemmLayer& layer : request.gemm) add_layer(suite, layer, request.threads);
  for (const NormLayer& layer : request.norm) add_layer(suite, layer, request.threads);
  if (request.patterns) {
    add_gemm_patterns(suite, request.threads, request.huge);
    add_norm_patterns(suite, request.threads, request.huge);
    add_copy_patterns(suite);
  }
}

std::string dispatch_report() {
  std::string report(armlet::dispatch_report(nullptr, 0), '\0');
  armlet::dispatch_report(report.data(), report.size() + 1);
  return report;
}

void print_help() {
  std::fputs(kUsage, stdout);
  benchmark::PrintDefaultHelp();
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv, bench::print_help);
  bench::Request request;
  for (int i = 1; i < argc; ++i) bench::parse_argument(argv[i], request);

  bench::Suite suite(request.once);
  bench::add_requested(suite, request);
  benchmark::AddCustomContext("armlet_dispatch", bench::dispatch_report());
  benchmark::AddCustomContext("armlet_threads", std::to_string(request.threads));
  const size_t matched = benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return matched == 0 || suite.failed() ? 1 : 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "armlet-bench: %s\n", error.what());
  return 2;
}
