// A Filter stands for the constant weights of a convolution, in the order in which this device's kernels read them. It
// serves images of any size. conv.hpp has the functions that fill one and take one.
#pragma once

#include <cstddef>

#include "packed.hpp"

ARMLET_BEGIN_TYPES

// The channels are those of the images, over all groups. A depthwise filter has as many groups as channels.
struct FilterShape {
  size_t out_channels = 0;
  size_t in_channels = 0;
  size_t height = 1;
  size_t width = 1;
  size_t groups = 1;
  size_t stride_y = 1;
  size_t stride_x = 1;
  size_t dilation_y = 1;
  size_t dilation_x = 1;
};

// The axes of the weights, slowest first: Output channel, Input channel of its group, Height and Width.
enum class WeightOrder { oihw = ARMLET_OIHW, ohwi = ARMLET_OHWI };

struct FilterOptions {
  WeightOrder order = WeightOrder::oihw;
  Accumulate accumulate = Accumulate::f32;
  Variant variant = Variant::automatic;
  bool direct_only = false;  // leaves out Winograd's weights, which are four times as many
};

ARMLET_FORCE_INLINE armlet_filter_shape untyped(const FilterShape& shape) {
  return __builtin_bit_cast(armlet_filter_shape, shape);
}

ARMLET_FORCE_INLINE armlet_filter_options untyped(const FilterOptions& options) {
  return {sizeof(armlet_filter_options), static_cast<int>(options.order), static_cast<int>(options.accumulate),
          static_cast<int>(options.variant), options.direct_only};
}

namespace state {

struct Filter {
  ARMLET_MOVE_ONLY(Filter);

  [[nodiscard]] ARMLET_FORCE_INLINE bool empty() const { return memory.start() == nullptr; }

  Memory memory;
  const char* stored = nullptr;  // within `memory`
  size_t stored_bytes = 0;
  armlet_filter_shape shape{};
  Type sums = Type::f32;
  Packed direct;  // these two borrow from `stored`
  Packed winograd;
};

}  // namespace state

// Any number of threads may use one at once.
template <class T>
class Filter {
 public:
  ARMLET_MOVE_ONLY(Filter);

  [[nodiscard]] ARMLET_FORCE_INLINE bool empty() const { return state.empty(); }
  [[nodiscard]] ARMLET_FORCE_INLINE FilterShape shape() const {
    return __builtin_bit_cast(FilterShape, empty() ? armlet_filter_shape{} : state.shape);
  }

  // The stored format: write these bytes to a file, and open_filter takes them back.
  [[nodiscard]] ARMLET_FORCE_INLINE const void* data() const { return empty() ? nullptr : state.stored; }
  [[nodiscard]] ARMLET_FORCE_INLINE size_t bytes() const { return empty() ? 0 : state.stored_bytes; }

  ARMLET_FORCE_INLINE armlet_filter* handle() { return reinterpret_cast<armlet_filter*>(&state); }
  [[nodiscard]] ARMLET_FORCE_INLINE const armlet_filter* handle() const {
    return reinterpret_cast<const armlet_filter*>(&state);
  }

  state::Filter state;
};

ARMLET_END_TYPES
