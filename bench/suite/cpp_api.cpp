// Calls through the C++ API. This file is built twice: against armlet::compiled, and header-only.
#include <armlet/armlet.hpp>

#include "gemm.hpp"
#include "norm.hpp"

namespace bench {
namespace {

template <class A, class B, class C>
GemmCalls typed_gemm(GemmProblem& problem) {
  const auto a = view<const A>(problem.a);
  const auto b = view<const B>(problem.b);
  const auto c = view<C>(problem.c);
  const armlet::Batch batch{problem.spec.batch, problem.a.batch_stride, problem.b.batch_stride, problem.c.batch_stride};
  const auto multiply = [&problem, batch, c](const auto& left, const auto& right) {
    return armlet::gemm_batched(problem.context, batch, left, right, c, problem.options);
  };
  if (problem.spec.packing == Packing::left) {
    const auto packed = std::make_shared<armlet::Packed<A>>();
    return {[=, &problem] { return armlet::pack_left(a, *packed, problem.options); },
            [=] { return multiply(*packed, b); }};
  }
  if (problem.spec.packing == Packing::right) {
    const auto packed = std::make_shared<armlet::Packed<B>>();
    return {[=, &problem] { return armlet::pack_right(b, *packed, problem.options); },
            [=] { return multiply(a, *packed); }};
  }
  return {nullptr, [=] { return multiply(a, b); }};
}

template <class T>
Call typed_norm(NormProblem& problem) {
  return [&problem, x = problem.x->data<const T>(), y = problem.y->data<T>()] {
    return armlet::group_norm(problem.context, problem.spec.shape, problem.groups, x, y, problem.options);
  };
}

}  // namespace

#if ARMLET_COMPILED

GemmCalls compiled::gemm(GemmProblem& problem) {
  return with_type(problem.spec.b_type, [&](auto zero) {
    using T = decltype(zero);
    if (problem.spec.a_type == Type::f32) return typed_gemm<float, T, float>(problem);
    return problem.spec.c_type == Type::f32 ? typed_gemm<T, T, float>(problem) : typed_gemm<T, T, T>(problem);
  });
}

Call compiled::norm(NormProblem& problem) {
  return with_type(problem.spec.type, [&](auto zero) { return typed_norm<decltype(zero)>(problem); });
}

#else

GemmCalls header_only::gemm(GemmProblem& problem) { return typed_gemm<float, float, float>(problem); }
Call header_only::norm(NormProblem& problem) { return typed_norm<float>(problem); }

#endif

}  // namespace bench
