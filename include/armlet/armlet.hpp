// armlet: GEMM and normalisation for Arm, on the best kernels that the core can run. This is the header to include.
#pragma once

#include "context.hpp"
#include "matrix.hpp"
#include "numbers.hpp"
#include "options.hpp"
#include "status.hpp"

// Both headers define the same entry points: the first calls the compiled library, the second is the library.
#if ARMLET_COMPILED
#include "../../dispatch/entry_compiled.hpp"
#else
#include "../../dispatch/entry.hpp"
#endif

ARMLET_BEGIN_CODE

// c[i] = clamp(alpha * a[i] * b[i] + beta * c[i] + row_bias + col_bias) for each i below batch.count.
// a and b are each a Matrix or a Packed. Of one 16-bit type, they give that type or float; with a float, float.
template <class A, class B, class C>
Status gemm_batched(Context& context, const Batch& batch, const A& a, const B& b, const Matrix<C>& c,
                    const GemmOptions& options = {}) {
  constexpr Type kLeft = detail::kElementType<A>, kRight = detail::kElementType<B>;
  static_assert(!std::is_const_v<C>, "the output of gemm cannot be const");
  static_assert(detail::can_multiply(kLeft, kRight, type_of<C>), "gemm does not take this combination of types");
  return detail::gemm<detail::narrowest(kLeft, kRight)>(context.state, batch.count, detail::erase(a, batch.a_stride),
                                                        detail::erase(b, batch.b_stride),
                                                        detail::erase(c, batch.c_stride), options);
}

// c = clamp(alpha * a * b + beta * c + row_bias + col_bias)
template <class A, class B, class C>
Status gemm(Context& context, const A& a, const B& b, const Matrix<C>& c, const GemmOptions& options = {}) {
  return gemm_batched(context, {1, 0, 0, 0}, a, b, c, options);
}

// Copies weights for use as gemm's b. Of the options, only `accumulate` and `variant` count.
template <class T>
Status pack_right(const Matrix<T>& weights, Packed<std::remove_const_t<T>>& packed, const GemmOptions& options = {}) {
  return detail::pack<type_of<T>>(ARMLET_RIGHT, detail::erase(weights, 0), packed.state, options);
}

// Copies weights for use as gemm's a.
template <class T>
Status pack_left(const Matrix<T>& weights, Packed<std::remove_const_t<T>>& packed, const GemmOptions& options = {}) {
  return detail::pack<type_of<T>>(ARMLET_LEFT, detail::erase(weights, 0), packed.state, options);
}

// y = clamp(gamma * (x - mean) / sqrt(variance + epsilon) + beta), with statistics for each image and each group of
// consecutive channels. y may be x.
template <class T>
Status group_norm(Context& context, const NormShape& shape, size_t groups, const T* x, T* y,
                  const NormOptions& options = {}) {
  return detail::group_norm<type_of<T>>(context.state, shape, groups, x, y, options);
}

// group_norm with a group for each channel: ONNX's InstanceNormalization.
template <class T>
Status instance_norm(Context& context, const NormShape& shape, const T* x, T* y, const NormOptions& options = {}) {
  return group_norm(context, shape, detail::instance_groups(shape), x, y, options);
}

// Converts between float and a 16-bit type, with the results of the scalar conversion.
template <class From, class To>
Status convert(const From* from, To* to, size_t count, Variant variant = Variant::automatic) {
  static_assert(detail::can_convert(type_of<From>, type_of<To>), "convert goes between float and a 16-bit type");
  return detail::convert<detail::narrowest(type_of<From>, type_of<To>)>(type_of<From>, from, to, count, variant);
}

// The bytes for Context::use_scratch that suffice for every call on an executor of so many threads.
inline size_t scratch_size(size_t threads = 1) { return detail::scratch_size(threads); }

// What the device has, less what the build leaves out and what ARMLET_DISABLE names.
inline Features features() {
  const unsigned bits = detail::feature_bits();
  return {(bits & ARMLET_FEATURE_NEON) != 0, (bits & ARMLET_FEATURE_FMA) != 0,  (bits & ARMLET_FEATURE_FP16) != 0,
          (bits & ARMLET_FEATURE_FHM) != 0,  (bits & ARMLET_FEATURE_BF16) != 0, (bits & ARMLET_FEATURE_LSE) != 0};
}

// Every variant, best first.
inline constexpr Variant kVariants[] = {Variant::bf16_bfmmla, Variant::bf16_bfdot, Variant::neon_fhm,
                                        Variant::neon_fp16,   Variant::neon_fma,   Variant::neon,
                                        Variant::portable};

inline const char* name(Variant variant) { return detail::variant_name(variant); }

// Whether this build holds the variant's kernels for a type, and whether this device can also run them.
inline bool is_built(Variant variant, Type type) { return detail::is_built(variant, type); }
inline bool is_available(Variant variant, Type type) { return detail::is_available(variant, type); }

// The variant that serves a type. A product of float and 16-bit matrices goes by the 16-bit type.
inline Variant selected_variant(Type type) { return detail::selected_variant(type); }

// Describes the cores, caches and features, and the reason for each choice. Writes and returns as snprintf does.
inline size_t dispatch_report(char* text, size_t capacity) { return detail::dispatch_report(text, capacity); }

ARMLET_END_CODE
