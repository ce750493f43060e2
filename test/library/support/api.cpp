#include "api.hpp"

#include "with_type.hpp"

namespace test {
namespace {

template <class T>
armlet::Matrix<T> matrix_of(const View& view) {
  return {static_cast<T*>(view.data), view.rows, view.cols, view.row_stride, view.col_stride};
}

armlet::Batch batch_of(size_t count, const View& a, const View& b, const View& c) {
  return {count, a.batch_stride, b.batch_stride, c.batch_stride};
}

template <class T, class AnyWeights>
auto& packed_of(AnyWeights& weights) {
  if constexpr (std::is_same_v<T, float>) return weights.f32;
  if constexpr (std::is_same_v<T, armlet::Half>) return weights.f16;
  if constexpr (std::is_same_v<T, armlet::BFloat16>) return weights.bf16;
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

// Returns use(an element of the stored type, the matrix), which has that type or is float.
template <class Use>
auto with_weights(Type stored, const View& matrix, const Use& use) {
  return with_type(stored, [&](auto element) {
    if (matrix.type == Type::f32) return use(element, matrix_of<const float>(matrix));
    return use(element, matrix_of<const decltype(element)>(matrix));
  });
}

}  // namespace

Status gemm(Context& context, const View& a, const View& b, const View& c, const GemmOptions& options, Share share) {
  return gemm_batched(context, 1, a, b, c, options, share);
}

Status gemm_batched(Context& context, size_t batch, const View& a, const View& b, const View& c,
                    const GemmOptions& options, Share share) {
  return with_operands(a, b, c, [&](const auto&... operands) {
    return armlet::gemm_batched(context, batch_of(batch, a, b, c), operands..., options, share);
  });
}

Status prepare(GemmPlan& plan, size_t batch, const View& a, const View& b, const View& c, const GemmOptions& options) {
  return with_operands(a, b, c, [&](const auto&... operands) {
    return armlet::prepare(plan, batch_of(batch, a, b, c), operands..., options);
  });
}

Status run_plan(Context& context, const GemmPlan& plan, const GemmData& data, Share share) {
  return armlet::run(context, plan, data, share);
}

Status run_plan(Context& context, const GemmPlan& plan, const void* input, void* output) {
  return armlet::run(context, plan, input, output);
}

armlet::ResidualMatrix residual_of(const View& view) {
  return with_type(view.type, [&](auto element) {
    return armlet::ResidualMatrix(matrix_of<const decltype(element)>(view), view.batch_stride);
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

Status pack_as(Type stored, const View& matrix, Weights& weights, const PackOptions& options) {
  return with_weights(stored, matrix, [&](auto element, const auto& given) {
    return armlet::pack(given, packed_of<decltype(element)>(weights), options);
  });
}

size_t packed_size(Type stored, const View& matrix, const PackOptions& options) {
  return with_weights(stored, matrix, [&](auto element, const auto& given) {
    return armlet::packed_size<decltype(element)>(given, options);
  });
}

Status pack_into(Type stored, void* memory, size_t bytes, const View& matrix, const PackOptions& options) {
  return with_weights(stored, matrix, [&](auto element, const auto& given) {
    return armlet::pack_into<decltype(element)>(memory, bytes, given, options);
  });
}

Status open_packed(Type stored, const void* memory, size_t bytes, Weights& weights, const PackOptions& options) {
  return with_type(stored, [&](auto element) {
    return armlet::open_packed(memory, bytes, packed_of<decltype(element)>(weights), options);
  });
}

Status repack(Type stored, const void* memory, size_t bytes, Weights& weights, const PackOptions& options) {
  return with_type(stored, [&](auto element) {
    return armlet::repack(memory, bytes, packed_of<decltype(element)>(weights), options);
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
  return with_16_bits(type, [&](auto element) { return decltype(element)(value).bits; });
}

GemmOptions gemm_defaults() { return {}; }
armlet_gemm_options c_gemm_defaults() { return armlet_gemm_defaults(); }

Variant variant_at(size_t index) {
  return index < sizeof armlet::kVariants / sizeof(Variant) ? armlet::kVariants[index] : Variant::automatic;
}
const char* name_of(Variant variant) { return armlet::name(variant); }
bool built(Variant variant, Type type) { return armlet::is_built(variant, type); }
bool available(Variant variant, Type type) { return armlet::is_available(variant, type); }
Variant selected(Type type) { return armlet::selected_variant(type); }
armlet::Features features() { return armlet::features(); }
size_t scratch_size(size_t threads) { return armlet::scratch_size(threads); }
size_t dispatch_report(char* text, size_t capacity) { return armlet::dispatch_report(text, capacity); }

}  // namespace test
