// An `Ops` is one kind of tile arithmetic: all that differs between the kernels that tile.hpp makes.
//
// It says how a tile loads its operands:
//   A, B, AVector                 the element types, and the register that holds a chunk: some K values of a row of a
//   load_b(base, bytes, step)     a register of b, which widen_b then makes ready
// how it multiplies them:
//   multiply_add<Step>(sum, b, a) one instruction, for the Step-th step of the chunk
// and what it does with its sums, for which it inherits FloatSums or DotSums and overrides what it must.
//
// The Ops in this file need only float arithmetic, so every instruction set has them.
#pragma once

#include "../contract/gemm.hpp"
#include "../simd/formats.hpp"
#include "../simd/partial.hpp"

ARMLET_BEGIN_DETAIL

template <class Isa, class NarrowFormat>
struct FloatSums {
  using Sum = f32x4;
  using Result = f32x4;         // some neighbouring elements of c
  using Math = Isa;             // has add, minimum and maximum for a Result
  using Narrow = NarrowFormat;  // in which the tile can store, besides float

  static constexpr Form kForm = Form::outer_products;
  static constexpr Type kSums = Type::f32;
  static constexpr Type kResults = Type::f32;
  static constexpr Index kVectorCols = 4;
  static constexpr Index kUnit = 1;           // consecutive K values of a column that stay together in b
  static constexpr Index kStep = 1;           // K values that one multiply_add consumes
  static constexpr Index kRowsPerA = 1;       // rows in a register of a
  static constexpr Index kSumsPerVector = 1;  // sums for each kVectorCols columns

  static ARMLET_INLINE f32x4 result_of(const f32x4* sums) { return sums[0]; }
  static ARMLET_INLINE f32x4 as_result(f32x4 floats) { return floats; }
  static ARMLET_INLINE f32x4 load_bias(const float* bias, Index count) { return load_first<f32x4>(bias, count); }
};

// A dot product sums along its lanes, so four sums make one vector of results.
template <class Isa, class NarrowFormat>
struct DotSums : FloatSums<Isa, NarrowFormat> {
  static constexpr Form kForm = Form::dot_products;
  static constexpr Index kSumsPerVector = 4;

  static ARMLET_INLINE f32x4 result_of(const f32x4* sums) {
    return Isa::add_pairs(Isa::add_pairs(sums[0], sums[1]), Isa::add_pairs(sums[2], sums[3]));
  }
};

// Operands of one type that are multiplied as they are in memory.
template <class T, class ARegister, class BRegister>
struct Operands {
  using A = T;
  using B = T;
  using AVector = ARegister;

  static ARMLET_INLINE BRegister load_b(const T* base, Index bytes, Index /*step*/) {
    return load<BRegister>(add_bytes(base, bytes));
  }
  static ARMLET_INLINE BRegister widen_b(BRegister b) { return b; }
};

// a is float, and b is in any format, which widens in registers.
template <class Format, class ARegister>
struct WidenedOperands : Operands<typename Format::T, ARegister, Four<typename Format::T>> {
  using A = float;
  static ARMLET_INLINE f32x4 widen_b(Four<typename Format::T> b) { return Format::widen(b); }
};

template <class Isa, class Format>
struct FloatOps : FloatSums<Isa, Format>, WidenedOperands<Format, typename Isa::LaneVector> {
  template <int Step, class V>
  static ARMLET_INLINE void multiply_add(f32x4& sum, f32x4 b, V a) {
    Isa::template multiply_add_lane<Step>(sum, b, a);
  }
};

template <class Isa, class Format>
struct FloatDotOps : DotSums<Isa, Format>, WidenedOperands<Format, f32x4> {
  template <int Step>
  static ARMLET_INLINE void multiply_add(f32x4& sum, f32x4 b, f32x4 a) {
    Isa::multiply_add(sum, b, a);
  }
};

ARMLET_END_DETAIL
