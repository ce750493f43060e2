// armlet's public API, with element types as values. The tests reach the library through api.cpp alone, so they are
// compiled once, and linked to one build of that file for each way of using armlet.
#pragma once

#include <armlet/context.hpp>
#include <armlet/matrix.hpp>
#include <armlet/status.hpp>

struct pthreadpool;

namespace test {

using armlet::Accumulate, armlet::Context, armlet::GemmOptions, armlet::Layout, armlet::NormOptions, armlet::NormShape,
    armlet::Schedule, armlet::Status, armlet::Type, armlet::Variant;

struct Weights {
  armlet::Packed<float> f32;
  armlet::Packed<armlet::Half> f16;
  armlet::Packed<armlet::BFloat16> bf16;
};

// A batch of matrices, or the Packed of that type in `packed`.
struct View {
  Type type;
  void* data;
  size_t rows, cols;
  ptrdiff_t row_stride, col_stride, batch_stride = 0;
  const Weights* packed = nullptr;
};

enum class Side { left, right };

Status gemm(Context& context, const View& a, const View& b, const View& c, const GemmOptions& options = {});
Status gemm_batched(Context& context, size_t batch, const View& a, const View& b, const View& c,
                    const GemmOptions& options = {});
// Also makes `matrix` stand for the packed weights.
Status pack(Side side, View& matrix, Weights& weights, const GemmOptions& options = {});
Status instance_norm(Context& context, const NormShape& shape, Type type, const void* x, void* y,
                     const NormOptions& options = {});
Status group_norm(Context& context, const NormShape& shape, size_t groups, Type type, const void* x, void* y,
                  const NormOptions& options = {});
Status widen(Type type, const void* from, float* to, size_t count, Variant variant = Variant::automatic);
Status narrow(Type type, const float* from, void* to, size_t count, Variant variant = Variant::automatic);
uint16_t narrow_one(Type type, const float& value);

// The defaults as api.cpp's flags make them.
GemmOptions gemm_defaults();
NormOptions norm_defaults();

// Variant::automatic after the last.
Variant variant_at(size_t index);
const char* name_of(Variant variant);
bool built(Variant variant, Type type);
bool available(Variant variant, Type type);
Variant selected(Type type);
armlet::Features features();
armlet::Executor executor_of(pthreadpool* pool);
size_t scratch_size(size_t threads);
size_t dispatch_report(char* text, size_t capacity);

}  // namespace test
