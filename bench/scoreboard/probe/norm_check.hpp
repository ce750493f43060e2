// The check that both norms' probes make: one group of the output against the oracle, within the documented bound.
#pragma once

#include <reference/norm.hpp>

#include "probe.hpp"

namespace probe {

// Each gamma is between 0.5 and 1.5, since a warm-up's output is the timed call's input.
inline float* random_gamma(size_t count) {
  auto* gamma = random_buffer<float>(count);
  for (size_t i = 0; i < count; ++i) gamma[i] = 1 + gamma[i] / 2;
  return gamma;
}

// A channel or a row. It is copied before a call that works in place, and sampled afterwards.
template <class T>
class CheckedGroup {
 public:
  CheckedGroup(const T* first, size_t count, size_t stride) : first_(first), stride_(stride), before_(count) {
    for (size_t i = 0; i < count; ++i) before_[i] = widen(first[i * stride]);
  }

  // `parameter_of` gives the index in gamma and beta for an element's.
  template <class ParameterOf>
  [[nodiscard]] bool is_right(const armlet::NormOptions& options, reference::Centre centre,
                              reference::NormArithmetic arithmetic, ParameterOf parameter_of) const {
    constexpr int kSamples = 32;
    const reference::NormGroup group(before_, options.epsilon, centre);
    for (int sample = 0; sample < kSamples; ++sample) {
      const size_t i = sample == 0 ? before_.size() - 1 : random_bits() % before_.size();
      const size_t parameter = parameter_of(i);
      const reference::Expected expected = group.normalised(before_[i], options.gamma[parameter],
                                                            options.beta ? options.beta[parameter] : 0, arithmetic);
      if (!stored_as(armlet::type_of<T>, expected).admits(widen(first_[i * stride_]), armlet::type_of<T>)) return false;
    }
    return true;
  }

 private:
  const T* first_;
  size_t stride_;
  std::vector<double> before_;
};

inline int report_norm(int64_t ns, bool is_right) {
  std::printf("ns=%lld%s\n", static_cast<long long>(ns), is_right ? "" : ", but the result is wrong");
  return is_right ? 0 : 1;
}

}  // namespace probe
