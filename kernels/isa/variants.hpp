// What each variant is made of: its float arithmetic, and the formats in which it reads and writes an element type.
// An operation's recipe builds its kernels from these, and replaces some where the variant has 16-bit arithmetic.
#pragma once

#include "../contract/catalogue.hpp"
#include "../simd/finish.hpp"
#include "bf16.hpp"
#include "fp16.hpp"
#include "portable.hpp"

ARMLET_BEGIN_DETAIL

template <class Arithmetic, class T>
struct PartsFrom {
  using Isa = Arithmetic;
  // Variants that differ only in how they write share the kernels that only read.
  using Reader = PickFormat<T, typename Isa::HalfFormat, typename Isa::BFloatFormat>;
  using Writer = Reader;  // for the results of arithmetic
  // It may be slower, but converts every bit pattern as the scalar conversion does.
  using Exact = PickFormat<T, typename Isa::HalfFormat, IntegerBFloatFormat>;
};

#if ARMLET_HAS_NEON
template <class T, Variant V>
struct Parts : PartsFrom<neon::FusedIsa, T> {};
template <class T>
struct Parts<T, Variant::neon> : PartsFrom<neon::Isa, T> {};
#else
template <class T, Variant V>
struct Parts;
#endif

template <class T>
struct Parts<T, Variant::portable> : PartsFrom<portable::Isa, T> {};

#if ARMLET_HAS_BF16
template <>
struct Parts<BFloat16, Variant::bf16_bfdot> : PartsFrom<neon::FusedIsa, BFloat16> {
  using Writer = bf16::Format;
};
template <>
struct Parts<BFloat16, Variant::bf16_bfmmla> : Parts<BFloat16, Variant::bf16_bfdot> {};
#endif

// The finishing kernel that writes T. Every operation takes it from here, so a program has one copy.
template <class T, Variant V>
constexpr Finish finish_kernel() {
  using Isa = typename Parts<T, V>::Isa;
  return Isa::template kernel<Finisher<Isa, typename Parts<T, V>::Writer>>;
}

ARMLET_END_DETAIL
