// What a layer should give, in float64, from inputs that are either the runner's own or float64 themselves.
#pragma once

#include "network.hpp"

namespace network {

inline double widen(double value) { return value; }
template <class T>
double widen(T value) {
  return static_cast<float>(value);
}

// One channel of a layer's output.
template <class T, class Input>
class ExpectedChannel {
 public:
  ExpectedChannel(const Step<T>& step, armlet::PaddingMode padding, const armlet::Image<Input>& x,
                  const armlet::Image<Input>& residual, size_t channel)
      : step_(step), padding_(padding), x_(x), residual_(residual), channel_(channel) {
    if (step.layer.operation == Operation::norm) measure();
  }

  [[nodiscard]] double at(size_t row, size_t col) const {
    const Layer& layer = step_.layer;
    if (layer.operation == Operation::upsample)
      return widen(element(x_, channel_, row / layer.stride, col / layer.stride));
    double value = step_.biases[channel_];
    if (layer.operation == Operation::conv) value += convolved(row, col);
    if (layer.operation == Operation::norm) value += (widen(element(x_, channel_, row, col)) - mean_) * scale_;
    if (layer.adds != 0) value += widen(element(residual_, channel_, row, col));
    if (layer.rectifier != Rectifier::none) value = std::max(value, 0.0);
    return layer.rectifier == Rectifier::relu6 ? std::min(value, 6.0) : value;
  }

 private:
  void measure() {
    const size_t pixels = x_.height * x_.width;
    const auto value = [&](size_t pixel) { return widen(element(x_, channel_, pixel / x_.width, pixel % x_.width)); };
    for (size_t pixel = 0; pixel < pixels; ++pixel) mean_ += value(pixel) / static_cast<double>(pixels);
    double variance = 0;
    for (size_t pixel = 0; pixel < pixels; ++pixel)
      variance += (value(pixel) - mean_) * (value(pixel) - mean_) / static_cast<double>(pixels);
    scale_ = step_.scales[channel_] / std::sqrt(variance + armlet::NormOptions{}.epsilon);
  }

  // The pixel under a tap, or `size` for a zero.
  [[nodiscard]] size_t source(size_t output, size_t tap, size_t size) const {
    const size_t padding = step_.layer.kernel / 2;
    const size_t padded = output * step_.layer.stride + tap;
    if (padded >= padding && padded - padding < size) return padded - padding;
    if (padding_ == armlet::PaddingMode::zeros) return size;
    if (padding_ == armlet::PaddingMode::repeat) return padded < padding ? 0 : size - 1;
    return padded < padding ? padding - padded : 2 * (size - 1) - (padded - padding);
  }

  [[nodiscard]] double convolved(size_t row, size_t col) const {
    const Layer& layer = step_.layer;
    const size_t inputs = x_.channels / layer.groups;
    const size_t first = channel_ / (layer.channels / layer.groups) * inputs;
    const size_t taps = layer.kernel * layer.kernel;
    double sum = 0;
    for (size_t tap = 0; tap < taps; ++tap) {
      const size_t y = source(row, tap / layer.kernel, x_.height);
      const size_t x = source(col, tap % layer.kernel, x_.width);
      if (y == x_.height || x == x_.width) continue;
      const T* weights = &step_.weights[(channel_ * taps + tap) * inputs];
      for (size_t i = 0; i < inputs; ++i) sum += widen(element(x_, first + i, y, x)) * widen(weights[i]);
    }
    return sum;
  }

  const Step<T>& step_;
  armlet::PaddingMode padding_;
  armlet::Image<Input> x_;
  armlet::Image<Input> residual_;
  size_t channel_;
  double mean_ = 0;
  double scale_ = 0;
};

// What one layer may be off by, as a share of its largest output.
template <class T>
double tolerance_of(const Network<T>& network) {
  if (std::is_same_v<T, float>) return 1e-5;
  if (std::is_same_v<T, armlet::BFloat16>) return 8e-3;
  return network.settings().accumulate == armlet::Accumulate::f16 ? 2e-2 : 1e-3;
}

// An output of the last layer, from the input that the run gave it.
template <class T>
double expected_at(const Network<T>& network, size_t channel, size_t row, size_t col) {
  const Step<T>& last = network.steps().back();
  return ExpectedChannel<T, T>(last, network.settings().padding, last.x, last.residual, channel).at(row, col);
}

}  // namespace network
