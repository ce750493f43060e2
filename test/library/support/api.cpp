#include "api.hpp"

#include <armlet/armlet.hpp>
#include <armlet/pthreadpool.hpp>

namespace test {
namespace {

using armlet::BFloat16, armlet::Half;

template <class Use>
Status with_16_bits(Type type, const Use& use) {
  return type == Type::f16 ? use(Half{}) : use(BFloat16{});
}
template <class Use>
Status with_type(Type type, const Use& use) {
  return type == Type::f32 ? use(float{}) : with_16_bits(type, use);
}

template <class T>
armlet::Matrix<T> matrix_of(const View& view) {
  return {static_cast<T*>(view.data), view.rows, view.cols, view.row_stride, view.col_stride};
}

template <class T, class AnyWeights>
auto& packed_of(AnyWeights& weights) {
  if constexpr (std::is_same_v<T, float>) return weights.f32;
  if constexpr (std::is_same_v<T, Half>) return weights.f16;
  if constexpr (std::is_same_v<T, BFloat16>) return weights.bf16;
}

template <class T, class Use>
Status with_operand(const View& view, const Use& use) {
  return view.packed ? use(packed_of<T>(*view.packed)) : use(matrix_of<const T>(view));
}

// Returns multiply(a, b, c) for the operands that the views stand for.
template <class Multiply>
Status with_operands(const View& a, const View& b, const View& c, const Multiply& multiply) {
  const auto as = [&](auto left, auto right, auto out) {
    return with_operand<decltype(left)>(a, [&](const auto& x) {
      return with_operand<decltype(right)>(b,
                                           [&](const auto& y) { return multiply(x, y, matrix_of<decltype(out)>(c)); });
    });
  };
  return with_type(a.type == Type::f32 ? b.type : a.type, [&](auto narrow) {
    if (c.type != Type::f32) return as(narrow, narrow, narrow);
    if (a.type == b.type) return as(narrow, narrow, float{});
    return a.type == Type::f32 ? as(float{}, narrow, float{}) : as(narrow, float{}, float{});
  });
}

}  // namespace

Status gemm(Context& context, const View& a, const View& b, const View& c, const GemmOptions& options) {
  return with_operands(a, b, c, [&](const auto&... operands) { return armlet::gemm(context, operands..., options); });
}

Status gemm_batched(Context& context, size_t batch, const View& a, const View& b, const View& c,
                    const GemmOptions& options) {
  return with_operands(a, b, c, [&](const auto&... operands) {
    return armlet::gemm_batched(context, {batch, a.batch_stride, b.batch_stride, c.batch_stride}, operands..., options);
  });
}

Status pack(Side side, View& matrix, Weights& weights, const GemmOptions& options) {
  matrix.packed = &weights;
  return with_type(matrix.type, [&](auto element) {
    using T = decltype(element);
    return side == Side::left ? armlet::pack_left(matrix_of<T>(matrix), packed_of<T>(weights), options)
                              : armlet::pack_right(matrix_of<const T>(matrix), packed_of<T>(weights), options);
  });
}

Status instance_norm(Context& context, const NormShape& shape, Type type, const void* x, void* y,
                     const NormOptions& options) {
  return with_type(type, [&](auto element) {
    using T = decltype(element);
    return armlet::instance_norm(context, shape, static_cast<const T*>(x), static_cast<T*>(y), options);
  });
}

Status group_norm(Context& context, const NormShape& shape, size_t groups, Type type, const void* x, void* y,
                  const NormOptions& options) {
  return with_type(type, [&](auto element) {
    using T = decltype(element);
    return armlet::group_norm(context, shape, groups, static_cast<const T*>(x), static_cast<T*>(y), options);
  });
}

Status widen(Type type, const void* from, float* to, size_t count, Variant variant) {
  return with_16_bits(type, [&](auto element) {
    return armlet::convert(static_cast<const decltype(element)*>(from), to, count, variant);
  });
}

Status narrow(Type type, const float* from, void* to, size_t count, Variant variant) {
  return with_16_bits(
      type, [&](auto element) { return armlet::convert(from, static_cast<decltype(element)*>(to), count, variant); });
}

uint16_t narrow_one(Type type, const float& value) {
  return type == Type::f16 ? Half(value).bits : BFloat16(value).bits;
}

GemmOptions gemm_defaults() { return {}; }
NormOptions norm_defaults() { return {}; }

Variant variant_at(size_t index) {
  return index < sizeof armlet::kVariants / sizeof(Variant) ? armlet::kVariants[index] : Variant::automatic;
}
const char* name_of(Variant variant) { return armlet::name(variant); }
bool built(Variant variant, Type type) { return armlet::is_built(variant, type); }
bool available(Variant variant, Type type) { return armlet::is_available(variant, type); }
Variant selected(Type type) { return armlet::selected_variant(type); }
armlet::Features features() { return armlet::features(); }
armlet::Executor executor_of(pthreadpool* pool) { return armlet::executor(pool); }
size_t scratch_size(size_t threads) { return armlet::scratch_size(threads); }
size_t dispatch_report(char* text, size_t capacity) { return armlet::dispatch_report(text, capacity); }

}  // namespace test
