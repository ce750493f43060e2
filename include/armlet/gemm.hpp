// The matrix product, c = a * b, with the epilogue that gemm_options.hpp describes.
//
// a and b are each a Matrix or a Packed. Of one 16-bit type, they give that type or float; with a float, float.
// `gemm` does everything in one call. A layer whose shapes are fixed calls `prepare` once, and then `run`.
// Both ways continue in dispatch/gemm/entry.hpp.
#pragma once

#include "entry.hpp"
#include "gemm_options.hpp"
#include "gemm_plan.hpp"
#include "packed.hpp"
#include "status.hpp"
#include "type_rules.hpp"

#if !ARMLET_BIT(ARMLET_COMPILED)
#include "../../dispatch/gemm/entry.hpp"
#endif

ARMLET_BEGIN_DETAIL

template <class Operand>
inline constexpr Type kElementType = Operand::is_not_a_matrix_or_a_packed;
template <class T>
inline constexpr Type kElementType<Matrix<T>> = type_of<T>;
template <class T>
inline constexpr Type kElementType<Packed<T>> = type_of<T>;

// The arguments of a product as the entry points take them.
template <class A, class B, class C>
struct UntypedProduct {
  static_assert(!std::is_const_v<C>, "the output of gemm cannot be const");
  static_assert(can_multiply(kElementType<A>, kElementType<B>, type_of<C>),
                "gemm does not take this combination of types");
  using Narrowest = TypeOf<narrowest(kElementType<A>, kElementType<B>)>;

  ARMLET_FORCE_INLINE UntypedProduct(const Batch& batch, const A& left, const B& right, const Matrix<C>& output,
                                     const GemmOptions& given)
      : a(untyped(left, batch.a_stride)),
        b(untyped(right, batch.b_stride)),
        c(untyped(output, batch.c_stride)),
        options(untyped(given)),
        biases_suit(given.row_bias16.suits(type_of<Narrowest>) && given.col_bias16.suits(type_of<Narrowest>)) {}

  armlet_matrix a;
  armlet_matrix b;
  armlet_matrix c;
  armlet_gemm_options options;
  bool biases_suit;
};

ARMLET_END_DETAIL
ARMLET_BEGIN_CODE

// One product for each index below batch.count.
template <class A, class B, class C>
Status gemm_batched(Context& context, const Batch& batch, const A& a, const B& b, const Matrix<C>& c,
                    const GemmOptions& options = {}, Share share = {}) {
  using Product = detail::UntypedProduct<A, B, C>;
  const Product product(batch, a, b, c, options);
  if (!product.biases_suit) return Status::unsupported_type;
  return static_cast<Status>(ARMLET_TYPED_ENTRY(gemm_share, typename Product::Narrowest)(
      context.handle(), batch.count, &product.a, &product.b, &product.c, &product.options, {share.index, share.count}));
}

template <class A, class B, class C>
Status gemm(Context& context, const A& a, const B& b, const Matrix<C>& c, const GemmOptions& options = {},
            Share share = {}) {
  return gemm_batched(context, {1, 0, 0, 0}, a, b, c, options, share);
}

// Only the types, sizes and strides of the matrices count, so their data may be null.
template <class A, class B, class C>
Status prepare(GemmPlan& plan, const Batch& batch, const A& a, const B& b, const Matrix<C>& c,
               const GemmOptions& options = {}) {
  using Product = detail::UntypedProduct<A, B, C>;
  const Product product(batch, a, b, c, options);
  if (!product.biases_suit) return Status::unsupported_type;
  return static_cast<Status>(ARMLET_TYPED_ENTRY(gemm_prepare, typename Product::Narrowest)(
      plan.handle(), batch.count, &product.a, &product.b, &product.c, &product.options));
}

template <class A, class B, class C>
Status prepare(GemmPlan& plan, const A& a, const B& b, const Matrix<C>& c, const GemmOptions& options = {}) {
  return prepare(plan, Batch{1, 0, 0, 0}, a, b, c, options);
}

inline Status run(Context& context, const GemmPlan& plan, const GemmData& data, Share share = {}) {
  const armlet_gemm_data pointers{data.a, data.b, data.c, data.residual};
  return static_cast<Status>(
      ARMLET_ENTRY(gemm_run)(context.handle(), plan.handle(), &pointers, {share.index, share.count}));
}

// For a plan with packed weights, whose other operand is `input`.
inline Status run(Context& context, const GemmPlan& plan, const void* input, void* output, Share share = {}) {
  const armlet_gemm_data pointers{input, nullptr, output, nullptr};
  return static_cast<Status>(
      ARMLET_ENTRY(gemm_run)(context.handle(), plan.handle(), &pointers, {share.index, share.count}));
}

ARMLET_END_CODE
