// The activation functions, on several vectors at once so that their long chains of latency overlap.
//
// Sigmoid, SiLU and both GELUs are one computation: a gate between 0 and 1, 1 / (1 + 2^-u), where u is an odd
// polynomial of x. The result is the gate, or x times the gate. Every step is in float32 whatever the tensor's type,
// and none can overflow. docs/epilogue.md states the errors.
#pragma once

#include "../contract/epilogue.hpp"
#include "../contract/float_bits.hpp"
#include "memory.hpp"

ARMLET_BEGIN_DETAIL

struct Gate {
  static constexpr int kMaxTerms = 7;

  float limit;             // below -limit the gate is 0, and above limit it is 1
  int term_count;          // of u / x, as a polynomial in the square of x
  float terms[kMaxTerms];  // the highest power first
};

// u = x / ln 2. The limit keeps 2^u, and what is made from it, well inside the range of a float.
inline constexpr Gate kSigmoidGate = {80, 1, {1.44269504F}};
// The usual cubic: 1 + tanh(t) is twice the sigmoid of 2t.
inline constexpr Gate kGeluTanhGate = {9, 2, {0.102943240F, 2.30220820F}};
// A minimax fit of the gate to the normal distribution function, within 3e-8.
inline constexpr Gate kGeluGate = {
    6,
    7,
    {5.06638106e-9F, -3.81605066e-7F, 1.14395641e-5F, -1.59578816e-4F, -9.40510203e-5F, 0.104835123F, 2.3022093F}};

template <class Isa, size_t Count>
struct Activator {
  using Vectors = f32x4[Count];
  static constexpr Index kCount = Count;

  static ARMLET_INLINE void apply(Vectors& x, const Epilogue& epilogue) {
    switch (epilogue.activation) {
      case Activation::none: return;
      case Activation::leaky_relu: return leaky_relu(x, splat(epilogue.slope));
      case Activation::hard_swish: return hard_swish(x);
      default: return gated(x, gate_of(epilogue.activation), epilogue.activation != Activation::sigmoid);
    }
  }

 private:
  static ARMLET_INLINE const Gate& gate_of(Activation activation) {
    if (activation == Activation::gelu) return kGeluGate;
    return activation == Activation::gelu_tanh ? kGeluTanhGate : kSigmoidGate;
  }

  static ARMLET_INLINE void leaky_relu(Vectors& x, f32x4 slope) {
    ARMLET_UNROLLED_FOR (v, kCount) {
      const f32x4 negative = Isa::minimum(x[v], f32x4{});
      x[v] = Isa::maximum(x[v], f32x4{});
      Isa::multiply_add(x[v], negative, slope);
    }
  }

  // Raising x to -3 first makes minus infinity give 0.
  static ARMLET_INLINE void hard_swish(Vectors& x) {
    Vectors gate;
    ARMLET_UNROLLED_FOR (v, kCount) x[v] = Isa::maximum(x[v], splat(-3));
    ARMLET_UNROLLED_FOR (v, kCount) gate[v] = Isa::add(Isa::minimum(x[v], splat(3)), splat(3));
    ARMLET_UNROLLED_FOR (v, kCount) gate[v] = Isa::multiply(gate[v], splat(1.0F / 6));
    ARMLET_UNROLLED_FOR (v, kCount) x[v] = Isa::multiply(x[v], gate[v]);
  }

  static ARMLET_INLINE void gated(Vectors& x, const Gate& shape, bool multiplies) {
    const f32x4 limit = splat(shape.limit);
    const auto lowest = as<u32x4>(limit) | kSignBit;
    Vectors gate;
    ARMLET_UNROLLED_FOR (v, kCount) gate[v] = Isa::minimum(Isa::maximum(x[v], as<f32x4>(lowest)), limit);
    odd_polynomial(gate, shape);
    logistic(gate);
    ARMLET_UNROLLED_FOR (v, kCount) {
      // As unsigned integers, negative floats sort by their magnitude. A NaN comes through the gate.
      const auto is_shut = as<u32x4>(as<u32x4>(x[v]) > lowest);
      const f32x4 factor = multiplies ? x[v] : splat(1);
      x[v] = Isa::multiply(as<f32x4>(as<u32x4>(factor) & ~is_shut), gate[v]);
    }
  }

  static ARMLET_INLINE void odd_polynomial(Vectors& x, const Gate& shape) {
    Vectors sum;
    ARMLET_UNROLLED_FOR (v, kCount) sum[v] = splat(shape.terms[0]);
    if (shape.term_count > 1) {
      Vectors square;
      ARMLET_UNROLLED_FOR (v, kCount) square[v] = Isa::multiply(x[v], x[v]);
      ARMLET_ROLLED for (int term = 1; term < shape.term_count; ++term) {
        const f32x4 addend = splat(shape.terms[term]);
        ARMLET_UNROLLED_FOR (v, kCount) sum[v] = Isa::multiply(sum[v], square[v]);
        ARMLET_UNROLLED_FOR (v, kCount) sum[v] = Isa::add(sum[v], addend);
      }
    }
    ARMLET_UNROLLED_FOR (v, kCount) x[v] = Isa::multiply(x[v], sum[v]);
  }

  // 2^u / (2^u + 1). With u = n + f for a whole n, 2^f is close to a ratio, (even + odd) / (even - odd), and one
  // division serves both that ratio and this one.
  static ARMLET_INLINE void logistic(Vectors& u) {
    constexpr float kRounder = 0x1.8p23F;  // adding it leaves the nearest integer in the lowest bits
    constexpr float kEven = 25.0391380F;   // even = f * f + kEven, and odd = f * kOdd: within 4.4e-7 of 2^f
    constexpr float kOdd = 8.67784963F;
    constexpr int kExponentShift = 23;
    Vectors rounded;
    Vectors even;
    Vectors divisor;
    ARMLET_UNROLLED_FOR (v, kCount) rounded[v] = Isa::add(u[v], splat(kRounder));
    ARMLET_UNROLLED_FOR (v, kCount) u[v] = Isa::subtract(u[v], Isa::subtract(rounded[v], splat(kRounder)));
    ARMLET_UNROLLED_FOR (v, kCount) even[v] = Isa::add(Isa::multiply(u[v], u[v]), splat(kEven));
    ARMLET_UNROLLED_FOR (v, kCount) u[v] = Isa::multiply(u[v], splat(kOdd));
    ARMLET_UNROLLED_FOR (v, kCount) {
      divisor[v] = Isa::subtract(even[v], u[v]);
      u[v] = as<f32x4>(as<u32x4>(Isa::add(even[v], u[v])) + (as<u32x4>(rounded[v]) << kExponentShift));
    }
    ARMLET_UNROLLED_FOR (v, kCount) divisor[v] = Isa::add(divisor[v], u[v]);
    Isa::divide_all(u, divisor);
    // A gate that rounded above 1 could make the largest float overflow.
    ARMLET_UNROLLED_FOR (v, kCount) u[v] = Isa::minimum(u[v], splat(1));
  }
};

ARMLET_END_DETAIL
