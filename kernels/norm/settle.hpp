// The kernel that makes each channel's coefficients from its sums. contract/norm.hpp describes its job.
//
// A channel is hard if its sums cannot be trusted, or if its coefficients do not fit the writer's arithmetic. Dispatch
// takes such a channel through float64. Each test is on bits, so a NaN fails it without raising a flag.
#pragma once

#include "../contract/float_bits.hpp"
#include "../contract/norm.hpp"
#include "../simd/formats.hpp"
#include "../simd/partial.hpp"

ARMLET_BEGIN_DETAIL

// One float for each channel of a step. An operation takes each vector in turn, so that their latencies overlap.
template <class Isa>
struct ChannelFloats {
  f32x4 at[size_t{kStepVectors}];

  static ARMLET_INLINE ChannelFloats all(const float& value) {
    ChannelFloats result;
    ARMLET_UNROLLED_FOR (v, kStepVectors) result.at[v] = splat(value);
    return result;
  }
  static ARMLET_INLINE ChannelFloats from(const float* values) {
    ChannelFloats result;
    load_floats<FloatFormat>(values, result.at);
    return result;
  }

#define ARMLET_LANEWISE(symbol, operation)                                                   \
  ARMLET_INLINE ChannelFloats operator symbol(const ChannelFloats& other) const {            \
    ChannelFloats result;                                                                    \
    ARMLET_UNROLLED_FOR (v, kStepVectors) result.at[v] = Isa::operation(at[v], other.at[v]); \
    return result;                                                                           \
  }
  ARMLET_LANEWISE(+, add)
  ARMLET_LANEWISE(-, subtract)
  ARMLET_LANEWISE(*, multiply)
#undef ARMLET_LANEWISE
};

ARMLET_INLINE u32x4 magnitude_bits(f32x4 values) { return as<u32x4>(values) & ~kSignBit; }
template <int Exponent>
ARMLET_INLINE u32x4 is_beyond(f32x4 values) {
  return as<u32x4>(magnitude_bits(values) > bits_of_power(Exponent));
}

// What a writer's coefficients are made from. The mean is shift + excess.
template <class Isa>
struct Settled {
  using Floats = ChannelFloats<Isa>;

  Floats shift;
  Floats excess;
  Floats squares;
  Floats inverse_deviation;
  Floats scale;
  Floats beta;
  u32x4 is_hard[size_t{kStepVectors}];

  // A scale that underflows is still good enough where the deviations that multiply it are small.
  template <int Greatest, int LeastNormal, int LeastInverseDeviation>
  ARMLET_INLINE void require_range(const Floats& offset) {
    ARMLET_UNROLLED_FOR (v, kStepVectors) {
      const u32x4 of_scale = magnitude_bits(scale.at[v]);
      const u32x4 of_offset = magnitude_bits(offset.at[v]);
      const u32x4 greater = of_scale > of_offset ? of_scale : of_offset;
      const auto has_large_deviation = as<u32x4>(inverse_deviation.at[v]) < bits_of_power(LeastInverseDeviation);
      const auto underflows = (of_scale < bits_of_power(LeastNormal)) & has_large_deviation;
      is_hard[v] |= as<u32x4>((greater > bits_of_power(Greatest)) | underflows);
    }
  }

  // For a formula that multiplies x itself, and so loses precision in proportion to the mean. A constant channel needs
  // no scale, and gives beta whatever its mean. The shift tells it from a channel whose squares have underflowed.
  template <class T>
  ARMLET_INLINE void require_modest_mean(const Floats& mean) {
    constexpr int kGreatestMeanInDeviations = std::is_same_v<T, Half> ? 11 : 14;  // as a power of two
    constexpr int kLeastShift = -30;
    const Floats mean_in_deviations = mean * inverse_deviation;
    ARMLET_UNROLLED_FOR (v, kStepVectors) {
      const u32x4 is_constant = as<u32x4>(as<u32x4>(squares.at[v]) == 0) & is_beyond<kLeastShift>(shift.at[v]);
      is_hard[v] |= is_beyond<kGreatestMeanInDeviations>(mean_in_deviations.at[v]) & ~is_constant;
      scale.at[v] = as<f32x4>(as<u32x4>(scale.at[v]) & ~(is_constant & ~is_beyond<127>(scale.at[v])));
    }
  }
};

// The correction is the float nearest to the mean, and the offset makes up for the rest of it.
struct CentredCoefficients {
  static constexpr int kSpreadExponent = kTrustedSpreadExponent;

  template <class Isa>
  static ARMLET_INLINE void make(Settled<Isa>& channels, const Coefficients& to, Index first) {
    const auto mean = channels.shift + channels.excess;
    const auto offset = channels.beta + ((mean - channels.shift) - channels.excess) * channels.scale;
    channels.template require_range<120, -126, -16>(offset);
    store_floats<FloatFormat, kStepVectors>(static_cast<float*>(to.scales) + first, channels.scale.at);
    store_floats<FloatFormat, kStepVectors>(static_cast<float*>(to.offsets) + first, offset.at);
    store_floats<FloatFormat, kStepVectors>(static_cast<float*>(to.corrections) + first, mean.at);
  }
};

// Results of 16 bits hide what one float loses of a modest mean, so a formula takes the offset or the correction alone.
template <class T>
struct DirectCoefficients {
  // Around a large mean BFloat16 has so few values that a shift is often far out, and its results can afford that.
  static constexpr int kSpreadExponent = std::is_same_v<T, BFloat16> ? 6 : kTrustedSpreadExponent;

  template <class Isa>
  static ARMLET_INLINE void make(Settled<Isa>& channels, const Coefficients& to, Index first) {
    const auto mean = channels.shift + channels.excess;
    channels.template require_modest_mean<T>(mean);
    const auto offset = channels.beta - mean * channels.scale;
    channels.template require_range<120, -126, -16>(offset);
    store_floats<FloatFormat, kStepVectors>(static_cast<float*>(to.scales) + first, channels.scale.at);
    store_floats<FloatFormat, kStepVectors>(static_cast<float*>(to.offsets) + first, offset.at);
    store_floats<FloatFormat, kStepVectors>(static_cast<float*>(to.corrections) + first, mean.at);
  }
};

// The offset is worked out for the scale as rounded, so that rounding is not multiplied by the mean. The correction is
// what the offset then loses in its own rounding.
template <class HalfFormat>
struct HalfCoefficients {
  static constexpr int kSpreadExponent = kTrustedSpreadExponent;

  template <class Isa>
  static ARMLET_INLINE void make(Settled<Isa>& channels, const Coefficients& to, Index first) {
    using Floats = ChannelFloats<Isa>;
    const Floats mean = channels.shift + channels.excess;
    channels.template require_modest_mean<Half>(mean);
    channels.template require_range<15, -14, -10>(channels.beta - mean * channels.scale);
    const Floats scale = store_rounded(to.scales, first, unless_hard(channels.scale, channels));
    const Floats offset = unless_hard(channels.beta - mean * scale, channels);
    const Floats correction = store_rounded(to.offsets, first, offset) - offset;
    store_floats<HalfFormat, kStepVectors>(static_cast<Half*>(to.corrections) + first, correction.at);
  }

 private:
  // Narrowing what does not fit would raise the overflow flag.
  template <class Isa>
  static ARMLET_INLINE ChannelFloats<Isa> unless_hard(ChannelFloats<Isa> values, const Settled<Isa>& channels) {
    ARMLET_UNROLLED_FOR (v, kStepVectors) values.at[v] = as<f32x4>(as<u32x4>(values.at[v]) & ~channels.is_hard[v]);
    return values;
  }

  template <class Floats>
  static ARMLET_INLINE Floats store_rounded(void* to, Index first, Floats values) {
    u16x8 halves[size_t{kStepVectors / 2}];
    ARMLET_UNROLLED_FOR (v, kStepVectors / 2) halves[v] = HalfFormat::narrow(values.at[2 * v], values.at[2 * v + 1]);
    ARMLET_UNROLLED_FOR (v, kStepVectors / 2) store(static_cast<Half*>(to) + first + 8 * v, halves[v]);
    ARMLET_UNROLLED_FOR (v, kStepVectors) values.at[v] = widen_part<HalfFormat>(halves[v / 2], v % 2);
    return values;
  }
};

template <class Isa, class Kind>
struct Settler {
  using Floats = ChannelFloats<Isa>;

  static ARMLET_INLINE bool run(const SettleJob& shared) {
    const SettleJob job = shared;
    u32x4 any_hard{};
    ARMLET_ROLLED for (Index first = 0; first < job.channels; first += kStepLanes) {
      Settled<Isa> channels;
      find_statistics(job, first, channels);
      channels.scale = channels.inverse_deviation * parameters(job.gamma, first, job.channels, 1);
      channels.beta = job.beta ? parameters(job.beta, first, job.channels, 0) : Floats::all(0);
      Kind::make(channels, job.coefficients, first);
      ARMLET_UNROLLED_FOR (v, kStepVectors) {
        store(reinterpret_cast<float*>(job.is_hard + first) + 4 * v, as<f32x4>(channels.is_hard[v]));
        any_hard |= channels.is_hard[v];
      }
    }
    return (as<u64x2>(any_hard)[0] | as<u64x2>(any_hard)[1]) != 0;
  }

 private:
  static ARMLET_INLINE void find_statistics(const SettleJob& job, Index first, Settled<Isa>& channels) {
    constexpr uint32_t kLeast = bits_of_power(-kTrustedRangeExponent);
    constexpr uint32_t kGreatest = bits_of_power(kTrustedRangeExponent);
    const Floats inverse_count = Floats::all(job.inverse_count);
    channels.shift = Floats::from(job.moments.shifts + first);
    channels.excess = Floats::from(job.moments.sums + first) * inverse_count;
    channels.squares = Floats::from(job.moments.squares + first);
    // Both of these include epsilon.
    const Floats spread = channels.squares * inverse_count + Floats::all(job.epsilon);
    Floats variance = spread - channels.excess * channels.excess;
    ARMLET_UNROLLED_FOR (v, kStepVectors) {
      const auto bits = as<u32x4>(variance.at[v]);
      const auto is_far = as<u32x4>(spread.at[v]) > bits + (Kind::kSpreadExponent << kFractionBits);
      channels.is_hard[v] = as<u32x4>(is_far | (bits - kLeast > kGreatest - kLeast));
      variance.at[v] = Isa::maximum(variance.at[v], as<f32x4>(u32x4{} + kLeast));  // 0 would raise a flag
    }
    Isa::inverse_sqrt_all(channels.inverse_deviation.at, variance.at);
  }

  // Zeros follow the last channel, so the padding of a block comes out as zero.
  static ARMLET_INLINE Floats parameters(const float* values, Index first, Index channels, const float& otherwise) {
    const Index count = channels - first;
    if (ARMLET_LIKELY(count >= kStepLanes)) return values ? Floats::from(values + first) : Floats::all(otherwise);
    float padded[size_t{kStepLanes}];
    store_floats<FloatFormat, kStepVectors>(padded, Floats::all(0).at);
    ARMLET_ROLLED for (Index i = 0; i < count; i += 4) {
      store(padded + i, values ? load_first<f32x4>(values + first + i, count - i)
                               : keep_first<float>(splat(otherwise), smaller(count - i, 4)));
    }
    return Floats::from(padded);
  }
};

ARMLET_END_DETAIL
