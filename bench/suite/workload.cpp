#include "workload.hpp"

#include <benchmark/benchmark.h>

#include <armlet/pthreadpool.hpp>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <stdexcept>

namespace bench {
namespace {

// Without this, a short call is several per cent slower when it is the first of its kind in the process.
void train_branch_predictor(const Workload& workload) {
  constexpr double kShortCallBytes = 64 << 10;
  if (workload.bytes > kShortCallBytes) return;
  for (int call = 0; call < 4; ++call) require(workload.call());
}

// The clock is read here because Google Benchmark's own timers would add hundreds of cycles to a single call.
void measure(benchmark::State& state, const Workload& workload) {
  using Clock = std::chrono::steady_clock;
  const auto calls = state.max_iterations;
  while (state.KeepRunningBatch(calls)) {
    armlet::Status status = armlet::Status::ok;
    Clock::now();  // warms the clock's own code
    const auto start = Clock::now();
    for (auto left = calls; left > 0 && status == armlet::Status::ok; --left) status = workload.call();
    const std::chrono::duration<double> elapsed = Clock::now() - start;
    require(status);
    state.SetIterationTime(elapsed.count());
    const double billions_of_calls_per_second = 1e-9 * static_cast<double>(calls) / elapsed.count();
    if (workload.flops > 0) state.counters["GFLOP/s"] = workload.flops * billions_of_calls_per_second;
    state.counters["GB/s"] = workload.bytes * billions_of_calls_per_second;
  }
}

}  // namespace

size_t sample_position(size_t sample, size_t salt, size_t extent) {
  if (sample < 2) return sample * (extent - 1);
  const uint64_t hash = (sample + salt * kSamples) * uint64_t{0x9E3779B97F4A7C15};
  return static_cast<size_t>((hash ^ hash >> 29) % extent);
}

void require(armlet::Status status) {
  if (status != armlet::Status::ok) throw std::runtime_error(armlet::message(status));
}

void check(const Workload& workload) {
  require(workload.call());
  if (workload.reveal) require(workload.reveal());
  for (const auto& [index, expected, tolerance] : workload.samples) {
    const double actual = (*workload.output)[index];
    if (std::isnan(actual) || std::abs(actual - expected) > tolerance)
      throw std::runtime_error("wrong result: element " + std::to_string(index) + " is " + std::to_string(actual) +
                               " instead of " + std::to_string(expected));
  }
}

Pool make_pool(size_t threads) {
  if (threads == 1) return nullptr;
  pthreadpool_t pool = pthreadpool_create(threads);
  if (pool == nullptr) throw std::runtime_error("cannot start " + std::to_string(threads) + " threads");
  return {pool, pthreadpool_destroy};
}

armlet::Context make_context(const Pool& pool) {
  return pool ? armlet::Context(armlet::executor(pool.get())) : armlet::Context();
}

void Suite::add(const std::string& name, const std::function<Workload()>& prepare, const std::string& label) {
  const auto run = [this, name, prepare, label](benchmark::State& state) {
    try {
      const Workload workload = prepare();
      state.SetLabel(label);
      check(workload);
      train_branch_predictor(workload);
      measure(state, workload);
    } catch (const std::exception& error) {
      failed_ = true;
      std::fprintf(stderr, "%s: %s\n", name.c_str(), error.what());
      state.SkipWithError(error.what());
    }
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): Google Benchmark owns the entry
  auto* entry = benchmark::RegisterBenchmark(name.c_str(), run)->UseManualTime();
  if (once_) entry->Iterations(1);
}

}  // namespace bench
