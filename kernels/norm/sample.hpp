// The kernel that picks each channel's shift. contract/norm.hpp describes its job.
//
// The median of three elements ignores one outlier, and makes every deviation of a constant channel exactly zero.
#pragma once

#include "../contract/norm.hpp"
#include "../simd/partial.hpp"

ARMLET_BEGIN_DETAIL

template <class Isa, class Format>
struct Sampler {
  using T = typename Format::T;

  static ARMLET_INLINE void run(const SampleJob& shared) {
    const SampleJob job = shared;
    if (job.block == 1) return gather(job);
    Index block_start = 0;
    Index in_block = 0;
    ARMLET_ROLLED for (Index channel = 0; channel < job.channels; channel += 4) {
      Four<T> samples[3];
      ARMLET_UNROLLED_FOR (i, 3) {
        const T* from = static_cast<const T*>(job.pixels[i]) + block_start + in_block;
        samples[i] = load_first<Four<T>>(from, job.channels - channel);
      }
      store(job.shifts + channel, median(samples));
      in_block += 4;
      if (in_block == job.block) {
        block_start += job.stride;
        in_block = 0;
      }
    }
  }

 private:
  // Lane by lane. The last four repeat a channel where they run out.
  static ARMLET_INLINE void gather(const SampleJob& job) {
    Index at[4] = {0, job.stride, 2 * job.stride, 3 * job.stride};
    ARMLET_ROLLED for (Index channel = 0; channel < job.channels; channel += 4) {
      if (ARMLET_UNLIKELY(channel + 4 > job.channels)) {
        ARMLET_UNROLLED_FOR (lane, 4) at[lane] = channel + lane < job.channels ? at[lane] : 0;
      }
      const Index first = channel * job.stride;
      const Four<T> samples[3] = {pick(job.pixels[0], first, at), pick(job.pixels[1], first, at),
                                  pick(job.pixels[2], first, at)};
      store(job.shifts + channel, median(samples));
    }
  }

  static ARMLET_INLINE Four<T> pick(const void* pixel, Index first, const Index (&at)[4]) {
    const T* from = static_cast<const T*>(pixel) + first;
    Four<T> four{};
    ARMLET_UNROLLED_FOR (lane, 4) four[lane] = lane_of(from + at[lane]);
    return four;
  }

  static ARMLET_INLINE f32x4 median(const Four<T> (&samples)[3]) {
    f32x4 wide[3];
    ARMLET_UNROLLED_FOR (i, 3) wide[i] = Format::widen(samples[i]);
    const f32x4 lower = Isa::minimum(wide[0], wide[1]);
    const f32x4 upper = Isa::maximum(wide[0], wide[1]);
    return Isa::maximum(lower, Isa::minimum(upper, wide[2]));
  }
};

ARMLET_END_DETAIL
