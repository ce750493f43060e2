// From a Type to the C++ type that it names: each `with_` function calls `use` with a value of it.
#pragma once

#include <armlet/image.hpp>

namespace test {

template <class Use>
auto with_16_bits(armlet::Type type, const Use& use) {
  return type == armlet::Type::f16 ? use(armlet::Half{}) : use(armlet::BFloat16{});
}

template <class Use>
auto with_type(armlet::Type type, const Use& use) {
  return type == armlet::Type::f32 ? use(float{}) : with_16_bits(type, use);
}

template <class T>
armlet::Image<T> image_of(const armlet_image& view) {
  return {static_cast<T*>(const_cast<void*>(view.data)),
          static_cast<armlet::Layout>(view.layout),
          view.batch,
          view.channels,
          view.height,
          view.width,
          view.batch_stride,
          view.channel_stride,
          view.row_stride,
          view.col_stride};
}

}  // namespace test
