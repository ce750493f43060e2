// What the probe's operations share: seeded data, the clock, and the check of sampled outputs.
#pragma once

#include <algorithm>
#include <armlet/numbers.hpp>
#include <armlet/status.hpp>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string>
#include <type_traits>
#include <vector>

namespace probe {

// The words after the operation's name. The first is the type.
using Arguments = std::vector<std::string>;

// Each returns the program's exit status.
int gemm(const Arguments& arguments);
int norm(const Arguments& arguments);
int rownorm(const Arguments& arguments);
int conv(const Arguments& arguments);
int whole_network(const Arguments& arguments);

// Calls `call` with a value of the named element type.
template <class Call>
int with_type(const std::string& name, Call call) {
  if (name == "f32") return call(float{});
  return name == "bf16" ? call(armlet::BFloat16{}) : call(armlet::Half{});
}

inline uint32_t random_bits() {
  static uint32_t state = 1;
  return (state = state * 1664525 + 1013904223) >> 8;
}

// Values in [-1, 1], repeated from a table of prime length so that filling costs the cycle model little.
template <class T>
T* random_buffer(size_t count) {
  constexpr size_t kPeriod = 4099;
  auto* data = static_cast<T*>(std::aligned_alloc(64, (count * sizeof(T) + 63) / 64 * 64));
  for (size_t i = 0; i < std::min(count, kPeriod); ++i) data[i] = T(static_cast<float>(random_bits()) / (1 << 23) - 1);
  for (size_t i = kPeriod; i < count; i += kPeriod)
    std::memcpy(data + i, data, std::min(kPeriod, count - i) * sizeof(T));
  return data;
}

template <class T>
double widen(T value) {
  return static_cast<float>(value);
}

inline void require(armlet::Status status) {
  if (status == armlet::Status::ok) return;
  std::printf("refused: %s\n", armlet::message(status));
  std::exit(1);
}

inline int64_t now() {
  timespec t{};
  clock_gettime(CLOCK_MONOTONIC, &t);
  return int64_t{t.tv_sec} * 1'000'000'000 + t.tv_nsec;
}

template <class Call>
int64_t time_once(Call call) {
  now();  // warms the clock's own code
  const int64_t start = now();
  const armlet::Status status = call();
  const int64_t end = now();
  require(status);
  return end - start;
}

template <class Call>
int64_t time_warm(Call call) {
  require(call());
  return time_once(call);
}

// The largest error, as a share of the largest expected value.
class Error {
 public:
  void add(double got, double expected) {
    worst_ = std::isnan(got) ? INFINITY : std::max(worst_, std::abs(got - expected));
    scale_ = std::max(scale_, std::abs(expected));
  }
  [[nodiscard]] int report(int64_t ns, double tolerance) const {
    std::printf("ns=%lld err=%.2g\n", static_cast<long long>(ns), worst_ / scale_);
    return worst_ <= tolerance * scale_ ? 0 : 1;
  }

 private:
  double worst_ = 0;
  double scale_ = 0;
};

template <class T>
constexpr double kTolerance = std::is_same_v<T, float>          ? 1e-5
                              : std::is_same_v<T, armlet::Half> ? 1e-3
                                                                : 8e-3;

}  // namespace probe
