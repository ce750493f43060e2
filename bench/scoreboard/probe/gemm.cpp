// A linear layer: row-major activations, N x K weights and a bias. Packing and planning are not timed.
#include <armlet/gemm.hpp>
#include <armlet/pack.hpp>

#include "probe.hpp"

namespace probe {
namespace {

template <class T>
int time_gemm(size_t m, size_t n, size_t k, bool packs, armlet::Accumulate accumulate) {
  const T* a = random_buffer<T>(m * k);
  const T* w = random_buffer<T>(n * k);
  T* c = random_buffer<T>(m * n);
  armlet::GemmOptions options;
  options.col_bias = random_buffer<float>(n);
  options.accumulate = accumulate;

  const auto input = armlet::row_major(a, m, k);
  const auto weights = armlet::row_major(w, n, k).transposed();
  const auto output = armlet::row_major(c, m, n);
  armlet::Packed<T> packed;
  armlet::GemmPlan plan;
  if (packs) {
    require(armlet::pack_right(weights, packed, options));
    require(armlet::prepare(plan, input, packed, output, options));
  } else {
    require(armlet::prepare(plan, input, weights, output, options));
  }
  armlet::Context context;
  const int64_t ns = time_warm([&] { return armlet::run(context, plan, {a, w, c}); });

  Error error;
  for (int sample = 0; sample < 64; ++sample) {
    const size_t i = sample ? random_bits() % m : m - 1;
    const size_t j = sample ? random_bits() % n : n - 1;
    double sum = options.col_bias[j];
    for (size_t p = 0; p < k; ++p) sum += widen(a[i * k + p]) * widen(w[j * k + p]);
    error.add(widen(c[i * n + j]), sum);
  }
  return error.report(ns, accumulate == armlet::Accumulate::f16 ? 8e-3 : kTolerance<T>);
}

}  // namespace

int gemm(const Arguments& arguments) {
  const auto accumulate = arguments[0] == "f16fast" ? armlet::Accumulate::f16 : armlet::Accumulate::f32;
  return with_type(arguments[0], [&](auto element) {
    return time_gemm<decltype(element)>(std::stoul(arguments[1]), std::stoul(arguments[2]), std::stoul(arguments[3]),
                                        arguments[4] == "packed", accumulate);
  });
}

}  // namespace probe
