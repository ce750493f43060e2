// Runs a network on seeded weights, as a framework would: each layer is packed and planned once, and layers whose
// outputs are no longer needed pass their memory on. It uses only armlet's public API.
#pragma once

#include <algorithm>
#include <armlet/conv.hpp>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>

#include "layers.hpp"

namespace network {

struct Settings {
  size_t height = 0;
  size_t width = 0;
  size_t channels = 3;
  armlet::PaddingMode padding = armlet::PaddingMode::zeros;
  armlet::Accumulate accumulate = armlet::Accumulate::f32;
  armlet::Layout layout = armlet::Layout::nhwc;
};

template <class T>
T& element(const armlet::Image<T>& image, size_t channel, size_t row, size_t col) {
  const size_t block = armlet::block_size(image.layout);
  return image
      .data[static_cast<ptrdiff_t>(channel / block) * image.channel_stride + static_cast<ptrdiff_t>(channel % block) +
            static_cast<ptrdiff_t>(row) * image.row_stride + static_cast<ptrdiff_t>(col) * image.col_stride];
}

// Values within `spread` of `mean`. They repeat with a prime period, so that filling costs the cycle model little.
template <class T>
void fill(T* data, size_t count, uint32_t seed, float spread, float mean = 0) {
  constexpr size_t kPeriod = 4099;
  for (size_t i = 0; i < std::min(count, kPeriod); ++i) {
    seed = seed * 1664525 + 1013904223;
    data[i] = T(mean + spread * (static_cast<float>(seed >> 8) / (1 << 23) - 1));
  }
  for (size_t i = kPeriod; i < count; i += kPeriod)
    std::memcpy(data + i, data, std::min(kPeriod, count - i) * sizeof(T));
}

template <class T>
struct Step {
  Layer layer;
  armlet::Image<T> x{};
  armlet::Image<T> y{};
  armlet::Image<T> residual{};
  std::vector<T> weights;     // OHWI
  std::vector<float> scales;  // gamma
  std::vector<float> biases;  // or beta
  armlet::Filter<T> filter;
  armlet::ConvPlan conv;
  armlet::NormPlan norm;
};

template <class T>
class Network {
 public:
  // Throws if armlet refuses a layer.
  Network(const std::vector<Layer>& layers, const Settings& settings) : settings_(settings), steps_(layers.size()) {
    input_ = image(settings.channels, settings.height, settings.width);
    for (size_t i = 0; i < layers.size(); ++i) {
      steps_[i].layer = layers[i];
      steps_[i].y = output_of(layers[i], i == 0 ? input_ : steps_[i - 1].y);
    }
    place_images();
    for (size_t i = 0; i < steps_.size(); ++i) prepare(i);
    fill(input_.data, size_of(input_), 1, 1);
  }

  armlet::Status run(armlet::Context& context) const {
    for (const Step<T>& step : steps_) {
      armlet::Status status = armlet::Status::ok;
      if (step.layer.operation == Operation::conv) {
        status = armlet::run(context, step.conv, {step.x.data, step.y.data, step.residual.data});
      } else if (step.layer.operation == Operation::norm) {
        status = armlet::run(context, step.norm, {step.x.data, step.y.data, step.residual.data});
      } else {
        upsample(step);
      }
      if (status != armlet::Status::ok) return status;
    }
    return armlet::Status::ok;
  }

  // After a run, the network's input and the images of its last step are intact.
  [[nodiscard]] const std::vector<Step<T>>& steps() const { return steps_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }

 private:
  static constexpr std::align_val_t kCacheLine{64};
  struct Free {
    void operator()(T* memory) const { operator delete(memory, kCacheLine); }
  };
  struct Slot {
    size_t elements;
    size_t last_reader;
    std::unique_ptr<T, Free> memory;
  };

  static size_t size_of(const armlet::Image<T>& image) { return static_cast<size_t>(image.batch_stride); }

  static void require(armlet::Status status) {
    if (status != armlet::Status::ok) throw std::runtime_error(armlet::message(status));
  }

  [[nodiscard]] armlet::Image<T> image(size_t channels, size_t height, size_t width) const {
    return armlet::image<T>(nullptr, settings_.layout, 1, channels, height, width);
  }

  [[nodiscard]] armlet::Image<T> output_of(const Layer& layer, const armlet::Image<T>& x) const {
    if (layer.operation == Operation::norm) return x;
    if (layer.operation == Operation::upsample)
      return image(x.channels, x.height * layer.stride, x.width * layer.stride);
    const auto outputs = [&](size_t inputs) {
      return (inputs + layer.kernel / 2 * 2 - layer.kernel) / layer.stride + 1;
    };
    return image(layer.channels, outputs(x.height), outputs(x.width));
  }

  [[nodiscard]] size_t last_reader_of(size_t step) const {
    size_t last = step + 1;
    for (size_t later = last; later < steps_.size(); ++later) {
      if (steps_[later].layer.adds == step + 1) last = later;
    }
    return last;
  }

  // An output takes the memory that was read most recently and is now free, since that is still in a cache.
  size_t choose_slot(size_t step, size_t slot_of_input) {
    const bool works_in_place = steps_[step].layer.operation == Operation::norm && step + 1 < steps_.size() &&
                                steps_[step].layer.adds != step && slots_[slot_of_input].last_reader == step;
    if (works_in_place) return slot_of_input;
    size_t best = slots_.size();
    for (size_t slot = 0; slot < slots_.size(); ++slot) {
      const size_t reader = slots_[slot].last_reader;
      if (reader < step && (best == slots_.size() || reader > slots_[best].last_reader)) best = slot;
    }
    if (best == slots_.size()) slots_.push_back({0, 0, nullptr});
    return best;
  }

  void place_images() {
    slots_.push_back({size_of(input_), steps_.size(), nullptr});
    std::vector<size_t> slot_of{0};  // by the number of a layer
    for (size_t i = 0; i < steps_.size(); ++i) {
      slot_of.push_back(choose_slot(i, slot_of.back()));
      Slot& slot = slots_[slot_of.back()];
      slot.elements = std::max(slot.elements, size_of(steps_[i].y));
      slot.last_reader = last_reader_of(i);
    }
    constexpr size_t kSlack = 128;  // XNNPACK, which armlet-bench runs on these images, reads past their end
    for (Slot& slot : slots_)
      slot.memory.reset(static_cast<T*>(operator new(slot.elements * sizeof(T) + kSlack, kCacheLine)));
    input_.data = slots_[0].memory.get();
    for (size_t i = 0; i < steps_.size(); ++i) {
      Step<T>& step = steps_[i];
      step.x = i == 0 ? input_ : steps_[i - 1].y;
      step.y.data = slots_[slot_of[i + 1]].memory.get();
      if (step.layer.adds != 0) step.residual = steps_[step.layer.adds - 1].y;
    }
  }

  template <class Options>
  static Options with_epilogue(const Step<T>& step) {
    Options options;
    if (step.layer.rectifier != Rectifier::none) options.clamp_min = 0;
    if (step.layer.rectifier == Rectifier::relu6) options.clamp_max = 6;
    if (step.layer.adds != 0) options.residual = step.residual;
    return options;
  }

  void prepare(size_t index) {
    Step<T>& step = steps_[index];
    const Layer& layer = step.layer;
    const auto seed = static_cast<uint32_t>(index + 1) * 0x9E3779B9U;
    step.biases.resize(step.y.channels);
    fill(step.biases.data(), step.biases.size(), seed, 0.25F);
    if (layer.operation == Operation::norm) {
      step.scales.resize(step.y.channels);
      fill(step.scales.data(), step.scales.size(), seed + 1, 0.25F, 1);
      auto options = with_epilogue<armlet::NormOptions>(step);
      options.gamma = step.scales.data();
      options.beta = step.biases.data();
      require(armlet::prepare_instance_norm(step.norm, step.x, step.y, options));
    }
    if (layer.operation != Operation::conv) return;

    // These weights keep the size of the activations from layer to layer.
    const size_t inputs = layer.kernel * layer.kernel * step.x.channels / layer.groups;
    const float gain = layer.rectifier == Rectifier::none ? 1 : 2;
    step.weights.resize(layer.channels * inputs);
    fill(step.weights.data(), step.weights.size(), seed + 2, std::sqrt(3 * gain / static_cast<float>(inputs)));
    const armlet::FilterShape shape{layer.channels, step.x.channels, layer.kernel, layer.kernel,
                                    layer.groups,   layer.stride,    layer.stride};
    require(armlet::pack_filter(shape, step.weights.data(), step.filter,
                                {armlet::WeightOrder::ohwi, settings_.accumulate}));
    auto options = with_epilogue<armlet::ConvOptions>(step);
    const size_t padding = layer.kernel / 2;
    options.padding = {padding, padding, padding, padding, settings_.padding};
    options.bias = step.biases.data();
    require(armlet::prepare(step.conv, step.x, step.filter, step.y, options));
  }

  // The images are dense, so each is planes of pixels whose elements are contiguous.
  static void upsample(const Step<T>& step) {
    const auto pixel = static_cast<size_t>(step.x.col_stride);
    const size_t times = step.layer.stride;
    const size_t row = step.y.width * pixel;
    const T* from = step.x.data;
    for (T* to = step.y.data; to != step.y.data + size_of(step.y); to += times * row) {
      for (size_t col = 0; col < step.x.width; ++col) {
        for (size_t copy = 0; copy < times * times; ++copy) {
          std::memcpy(to + copy / times * row + (col * times + copy % times) * pixel, from, pixel * sizeof(T));
        }
        from += pixel;
      }
    }
  }

  Settings settings_;
  std::vector<Step<T>> steps_;
  std::vector<Slot> slots_;
  armlet::Image<T> input_{};
};

}  // namespace network
