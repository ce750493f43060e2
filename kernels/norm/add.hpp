// The kernel that adds two arrays of one type, in float32. contract/norm.hpp describes its job.
#pragma once

#include "../contract/norm.hpp"
#include "../simd/formats.hpp"
#include "../simd/partial.hpp"

ARMLET_BEGIN_DETAIL

template <class Isa, class Format>
struct Adder {
  using T = typename Format::T;

  static ARMLET_INLINE void run(const AddJob& job) {
    const auto* x = static_cast<const T*>(job.x);
    const auto* skip = static_cast<const T*>(job.skip);
    auto* sum = static_cast<T*>(job.sum);
    const Index count = job.count;
    Index at = 0;
    ARMLET_ROLLED for (; at + kStepLanes <= count; at += kStepLanes) {
      f32x4 values[size_t{kStepVectors}];
      f32x4 addends[size_t{kStepVectors}];
      load_floats<Format>(x + at, values);
      load_floats<Format>(skip + at, addends);
      ARMLET_UNROLLED_FOR (v, kStepVectors) values[v] = Isa::add(values[v], addends[v]);
      store_floats<Format, kStepVectors>(sum + at, values);
    }
    ARMLET_ROLLED for (; at < count; at += 4) {
      const f32x4 value = Format::widen(load_first<Four<T>>(x + at, count - at));
      const f32x4 addend = Format::widen(load_first<Four<T>>(skip + at, count - at));
      store_first(sum + at, Format::narrow(Isa::add(value, addend)), count - at);
    }
  }
};

ARMLET_END_DETAIL
