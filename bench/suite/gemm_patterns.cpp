// The ways to call gemm, each beside the scoreboard's call at the same shape.
#include <utility>

#include "catalogue.hpp"

namespace bench {
namespace {

enum class Only { any_type, f32, narrow };

struct Pattern {
  const char* name;
  void (*change)(GemmSpec&);
  Only only = Only::any_type;
};

// Y = W X, with the weights that the plain call has on the right.
void weights_on_left(GemmSpec& spec, Order activations) {
  std::swap(spec.m, spec.n);
  std::swap(spec.row_bias, spec.col_bias);
  spec.packing = Packing::left;
  spec.b_order = spec.c_order = activations;
}

void rounded_to_bf16(GemmSpec& spec) {
  spec.b_type = Type::bf16;
  spec.options.activations = armlet::Activations::rounded;
}

// BLAS has no bias.
void through_cblas(GemmSpec& spec) {
  spec.interface = kGemmThroughCblas;
  spec.col_bias = false;
}

// clang-format off
constexpr Pattern kWithAnyWeights[] = {
    {"a_col_major", [](GemmSpec& s) { s.a_order = Order::col_major; }},
    {"c_col_major", [](GemmSpec& s) { s.c_order = Order::col_major; }},
    {"all_col_major", [](GemmSpec& s) { s.a_order = s.c_order = Order::col_major; }},
    {"padded_strides", [](GemmSpec& s) { s.strides = Strides::padded; }},
    {"power_of_two_strides", [](GemmSpec& s) { s.strides = Strides::power_of_two; }},
    {"f16_weights", [](GemmSpec& s) { s.b_type = Type::f16; }, Only::f32},
    {"bf16_weights", [](GemmSpec& s) { s.b_type = Type::bf16; }, Only::f32},
    {"batched", [](GemmSpec& s) { s.batch = 3; }},
    {"header_only", [](GemmSpec& s) { s.interface = header_only::gemm; }, Only::f32},
};

constexpr Pattern kWithPackedWeights[] = {
    {"pack_left", [](GemmSpec& s) { weights_on_left(s, Order::row_major); }},
    {"pack_left_col_major", [](GemmSpec& s) { weights_on_left(s, Order::col_major); }},
    {"alpha", [](GemmSpec& s) { s.options.alpha = 0.75F; }},
    {"beta", [](GemmSpec& s) { s.options.beta = 0.5F; }},
    {"row_bias", [](GemmSpec& s) { std::swap(s.row_bias, s.col_bias); }},
    {"clamp", [](GemmSpec& s) { s.options.clamp_min = 0, s.options.clamp_max = 6; }},
    {"residual", [](GemmSpec& s) { s.adds_output = true; }},
    {"hard_swish", [](GemmSpec& s) { s.options.activation = armlet::Activation::hard_swish; }},
    {"silu", [](GemmSpec& s) { s.options.activation = armlet::Activation::silu; }},
    {"gelu", [](GemmSpec& s) { s.options.activation = armlet::Activation::gelu; }},
    {"rounded_to_bf16", rounded_to_bf16, Only::f32},
    {"f32_output", [](GemmSpec& s) { s.c_type = Type::f32; }, Only::narrow},
    {"c_abi", [](GemmSpec& s) { s.interface = gemm_through_c_abi; }},
};

constexpr Pattern kWithPerCallWeights[] = {
    {"b_row_major", [](GemmSpec& s) { s.b_order = Order::row_major; }},
    {"a_col_b_row_major", [](GemmSpec& s) { std::swap(s.a_order, s.b_order); }},
    {"dlpack", [](GemmSpec& s) { s.interface = kGemmThroughDlpack; }},
    {"cblas_sgemm", through_cblas, Only::f32},
};

constexpr Pattern kHuge = {"1024_cubed", [](GemmSpec& s) { s.m = s.n = s.k = 1024; }};
// clang-format on

void add_family(Suite& suite, const std::string& base, const GemmSpec& plain, bool huge) {
  suite.add(base, [=] { return gemm_workload(plain); });
  const auto add = [&](const Pattern& pattern) {
    if (pattern.only == (plain.b_type == Type::f32 ? Only::narrow : Only::f32)) return;
    GemmSpec spec = plain;
    pattern.change(spec);
    if (spec.interface) suite.add(base + "+" + pattern.name, [=] { return gemm_workload(spec); });
  };
  for (const Pattern& pattern : kWithAnyWeights) add(pattern);
  if (plain.packing == Packing::right)
    for (const Pattern& pattern : kWithPackedWeights) add(pattern);
  else
    for (const Pattern& pattern : kWithPerCallWeights) add(pattern);
  if (huge) add(kHuge);
}

}  // namespace

// A batch of the one-row shape still fits a 512 KiB cache, so that a ratio shows the code and not the cache's size.
void add_gemm_patterns(Suite& suite, size_t threads, bool huge) {
  for (const auto& [type_name, type] : kTypes)
    for (const Weights weights : kWeights)
      for (const GemmLayer& layer :
           {GemmLayer{"small", 22, 40, 56, weights}, GemmLayer{"large", 150, 232, 296, weights},
            GemmLayer{"one_row", 1, 168, 216, weights}})
        add_family(suite, path({"pattern/gemm", type_name, layer.name, name(weights)}),
                   plain_gemm(layer, type, threads), huge && layer.name == "large");
}

}  // namespace bench
