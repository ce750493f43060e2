// The layers of real networks, on every variant that the core supports and on each peer.
#include <algorithm>
#include <armlet/armlet.hpp>

#include "catalogue.hpp"
#include "peers/peers.hpp"

namespace bench {
namespace {

using armlet::Variant;

// The automatic choice stands for the variant that it selects.
std::vector<Variant> variants_for(Type type) {
  std::vector<Variant> variants{Variant::automatic};
  for (const Variant variant : armlet::kVariants)
    if (armlet::is_available(variant, type) && variant != armlet::selected_variant(type)) variants.push_back(variant);
  return variants;
}

template <class Spec>
void add_variant(Suite& suite, const std::string& folder, Workload (*prepare)(const Spec&), Spec spec, Type type,
                 Variant variant) {
  const bool automatic = variant == Variant::automatic;
  spec.options.variant = variant;
  suite.add(
      path({folder, automatic ? "armlet" : armlet::name(variant)}), [=] { return prepare(spec); },
      automatic ? armlet::name(armlet::selected_variant(type)) : "");
}

void add_peers(Suite& suite, const std::string& folder, const GemmSpec& spec) {
  const auto add = [&](const char* peer, GemmInterface interface) {
    GemmSpec theirs = spec;
    theirs.interface = interface;
    theirs.col_bias = false;  // BLAS has none, and leaving it out favours the peer
    if (interface) suite.add(path({folder, peer}), [=] { return gemm_workload(theirs); });
  };
  add("openblas", openblas());
  if (spec.threads == 1) add("eigen", eigen());
  if (spec.packing == Packing::right) add("xnnpack", xnnpack());
}

}  // namespace

std::vector<GemmLayer> network_gemm_layers() {
  return {
#include "gemm-shapes.inc"
  };
}

std::vector<NormLayer> network_norm_layers() {
  return {
#include "norm-shapes.inc"
  };
}

void add_layer(Suite& suite, const GemmLayer& layer, size_t threads) {
  const std::string folder = path({"gemm", layer.name, name(layer.weights)});
  for (const auto& [type_name, type] : kTypes) {
    const GemmSpec spec = plain_gemm(layer, type, threads);
    for (const Variant variant : variants_for(type))
      add_variant(suite, path({folder, type_name}), gemm_workload, spec, type, variant);
    if (type == Type::f32) add_peers(suite, path({folder, type_name}), spec);
  }
  if (armlet::features().fp16) {
    GemmSpec spec = plain_gemm(layer, Type::f16, threads);
    spec.options.accumulate = armlet::Accumulate::f16;
    add_variant(suite, path({folder, "f16fast"}), gemm_workload, spec, Type::f16, Variant::automatic);
  }
}

void add_layer(Suite& suite, const NormLayer& layer, size_t threads) {
  for (const auto& [layout_name, layout] : kLayouts)
    for (const auto& [type_name, type] : kTypes)
      for (const Variant variant : variants_for(type))
        add_variant(suite, path({"norm", layer.name, layout_name, type_name}), norm_workload,
                    plain_norm(layer, layout, type, threads), type, variant);
}

void add_thread_scaling(Suite& suite, size_t threads) {
  const size_t pool = std::max<size_t>(threads, 2);
  for (const size_t size : {size_t{16}, size_t{512}}) {
    const GemmLayer layer{"square_" + std::to_string(size), size, size, size, Weights::per_call};
    const std::string base = path({"threads", layer.name, "caller"});
    suite.add(base, [=] { return gemm_workload(plain_gemm(layer, Type::f32, 1)); });
    suite.add(base + "+pool_of_" + std::to_string(pool),
              [=] { return gemm_workload(plain_gemm(layer, Type::f32, pool)); });
  }
}

}  // namespace bench
