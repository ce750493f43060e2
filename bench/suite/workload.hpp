// A workload is one call with its data and its right answer. Every benchmark checks and times one in the same way.
#pragma once

#include <pthreadpool.h>

#include <armlet/context.hpp>
#include <armlet/status.hpp>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "buffer.hpp"

namespace bench {

using Call = std::function<armlet::Status()>;

// Outputs are checked at this many places, the first and the last among them.
constexpr size_t kSamples = 64;

struct Sample {
  size_t index;
  double expected, tolerance;
};

struct Workload {
  std::shared_ptr<void> data;  // what the other members point into
  Call call;
  Call reveal;  // brings an opaque result, such as packed weights, into the output; may be empty
  const Buffer* output = nullptr;
  std::vector<Sample> samples;
  double flops = 0, bytes = 0;
};

// The place of a sample along a dimension. `salt` keeps the dimensions independent.
size_t sample_position(size_t sample, size_t salt, size_t extent);

// Throws the message of a refusal.
void require(armlet::Status status);

// Makes the first call, which also warms the caches. Throws if its result is wrong.
void check(const Workload& workload);

// Null for one thread.
using Pool = std::shared_ptr<pthreadpool>;
Pool make_pool(size_t threads);
armlet::Context make_context(const Pool& pool);

// Registers workloads with Google Benchmark.
class Suite {
 public:
  // `once` times a single warm call, which is enough on the deterministic cycle model.
  explicit Suite(bool once) : once_(once) {}

  void add(const std::string& name, const std::function<Workload()>& prepare, const std::string& label = "");
  [[nodiscard]] bool failed() const { return failed_; }

 private:
  bool once_;
  bool failed_ = false;
};

}  // namespace bench
