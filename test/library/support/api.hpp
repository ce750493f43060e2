// armlet's public API, with element types as values.
//
// The tests reach the library through the files named *api.cpp alone. So they are compiled once, and linked to one
// build of those files for each way of using armlet.
#pragma once

#include <armlet/armlet.hpp>

namespace test {

using armlet::Accumulate, armlet::Activation, armlet::Activations, armlet::Context, armlet::GemmData,
    armlet::GemmOptions, armlet::GemmPlan, armlet::PackOptions, armlet::Schedule, armlet::Share, armlet::Side,
    armlet::Status, armlet::Type, armlet::Variant;

// A Packed of each type.
struct Weights {
  [[nodiscard]] const armlet::state::Packed& of(Type type) const {
    if (type == Type::f32) return f32.state;
    return type == Type::f16 ? f16.state : bf16.state;
  }

  armlet::Packed<float> f32;
  armlet::Packed<armlet::Half> f16;
  armlet::Packed<armlet::BFloat16> bf16;
};

// A batch of matrices, or the Packed of that type in `packed`.
struct View {
  Type type;
  void* data;
  size_t rows;
  size_t cols;
  ptrdiff_t row_stride;
  ptrdiff_t col_stride;
  ptrdiff_t batch_stride = 0;
  const Weights* packed = nullptr;
};

inline View view_of(const Weights& weights, Type type) { return {type, nullptr, 0, 0, 0, 0, 0, &weights}; }

Status gemm(Context& context, const View& a, const View& b, const View& c, const GemmOptions& options = {},
            Share share = {});
Status gemm_batched(Context& context, size_t batch, const View& a, const View& b, const View& c,
                    const GemmOptions& options = {}, Share share = {});
Status prepare(GemmPlan& plan, size_t batch, const View& a, const View& b, const View& c,
               const GemmOptions& options = {});
Status run_plan(Context& context, const GemmPlan& plan, const GemmData& data, Share share = {});
Status run_plan(Context& context, const GemmPlan& plan, const void* input, void* output);
armlet::ResidualMatrix residual_of(const View& view);

// pack_left or pack_right. It also makes `matrix` stand for the packed weights.
Status pack(Side side, View& matrix, Weights& weights, const GemmOptions& options = {});
// In these, `stored` is the type of the packed elements.
Status pack_as(Type stored, const View& matrix, Weights& weights, const PackOptions& options = {});
size_t packed_size(Type stored, const View& matrix, const PackOptions& options = {});
Status pack_into(Type stored, void* memory, size_t bytes, const View& matrix, const PackOptions& options = {});
Status open_packed(Type stored, const void* memory, size_t bytes, Weights& weights, const PackOptions& options = {});
Status repack(Type stored, const void* memory, size_t bytes, Weights& weights, const PackOptions& options = {});

Status widen(Type type, const void* from, float* to, size_t count, Variant variant = Variant::automatic);
Status narrow(Type type, const float* from, void* to, size_t count, Variant variant = Variant::automatic);
uint16_t narrow_one(Type type, const float& value);

// The defaults as api.cpp's flags make them.
GemmOptions gemm_defaults();
armlet_gemm_options c_gemm_defaults();

// Variant::automatic after the last.
Variant variant_at(size_t index);
const char* name_of(Variant variant);
bool built(Variant variant, Type type);
bool available(Variant variant, Type type);
Variant selected(Type type);
armlet::Features features();
size_t scratch_size(size_t threads);
size_t dispatch_report(char* text, size_t capacity);

}  // namespace test
