// From the options that every operation has in common to the Epilogue that kernels take, and the checks on the way.
// `Options` is any operation's struct in armlet.h.
#pragma once

#include "../../include/armlet/status.hpp"
#include "../../kernels/contract/epilogue.hpp"
#include "../../kernels/contract/float_bits.hpp"

ARMLET_BEGIN_DETAIL

// Whether an int of the C ABI holds one of the constants from 0 to `last`.
ARMLET_FORCE_INLINE bool is_up_to(int value, int last) {
  return static_cast<unsigned>(value) <= static_cast<unsigned>(last);
}

// A limit that a Half would round to infinity becomes infinite here, where that raises no overflow flag. It changes in
// place, because -ffast-math makes an infinite result undefined.
ARMLET_FORCE_INLINE void fit_limit(Type output, float& limit) {
  constexpr uint32_t kHalfOverflowBits = 0x477FF000;  // 65520
  if (output != Type::f16 || magnitude_bits(limit) < kHalfOverflowBits) return;
  const uint32_t infinite = (bits_of(limit) & kSignBit) | kInfinityBits;
  __builtin_memcpy(&limit, &infinite, sizeof limit);
}

template <class Options>
ARMLET_FORCE_INLINE Status check_epilogue(const Options& options, Type output, Epilogue& epilogue) {
  constexpr auto kInfinity = int32_t{kInfinityBits};
  if (!is_up_to(options.activation, ARMLET_ACTIVATION_GELU_TANH)) return Status::invalid_option;
  if (!is_up_to(options.schedule, ARMLET_SCHEDULE_IN_ORDER)) return Status::variant_unavailable;
  epilogue.activation = static_cast<Activation>(options.activation);
  epilogue.slope = options.slope;
  epilogue.residual_last = options.residual_last != 0;

  epilogue.clamp = {options.clamp_min, options.clamp_max, false};
  if (bits_of(options.clamp_min) == (kSignBit | kInfinityBits) && bits_of(options.clamp_max) == kInfinityBits) {
    if (epilogue.activation == Activation::none) epilogue.residual_last = false;  // no step lies between
    return Status::ok;
  }
  const int32_t min = rank_of(options.clamp_min);
  const int32_t max = rank_of(options.clamp_max);
  if (min < -kInfinity || min > max || max > kInfinity) return Status::invalid_clamp;
  epilogue.clamp.active = true;
  if (!epilogue.residual_last) {
    fit_limit(output, epilogue.clamp.min);
    fit_limit(output, epilogue.clamp.max);
  }
  return Status::ok;
}

ARMLET_END_DETAIL
