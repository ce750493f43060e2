// What armlet-bench can run. In a name, `base+change` is the benchmark `base` with one thing changed.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "gemm.hpp"
#include "norm.hpp"

namespace bench {

template <class T>
struct Named {
  const char* name;
  T value;
};

inline constexpr std::array<Named<Type>, 3> kTypes{{{"f32", Type::f32}, {"f16", Type::f16}, {"bf16", Type::bf16}}};
inline constexpr std::array<Named<armlet::Layout>, 4> kLayouts{{{"nchw", armlet::Layout::nchw},
                                                                {"nhwc", armlet::Layout::nhwc},
                                                                {"nc4hw4", armlet::Layout::nc4hw4},
                                                                {"nc8hw8", armlet::Layout::nc8hw8}}};

// These go by the names of the scoreboard's files.
enum class Weights { packed, per_call };
inline constexpr std::array kWeights{Weights::packed, Weights::per_call};
constexpr const char* name(Weights weights) { return weights == Weights::packed ? "packed" : "per_call"; }

struct GemmLayer {
  std::string name;
  size_t m, n, k;
  Weights weights;
};

struct NormLayer {
  std::string name;
  size_t batch, channels, spatial;
};

inline GemmSpec plain_gemm(const GemmLayer& layer, Type type, size_t threads) {
  return {layer.m, layer.n, layer.k, layer.weights == Weights::packed ? Packing::right : Packing::none, 1, threads,
          type,    type,    type};
}

inline NormSpec plain_norm(const NormLayer& layer, armlet::Layout layout, Type type, size_t threads) {
  return {{layout, layer.batch, layer.channels, layer.spatial}, type, threads};
}

inline std::string path(std::initializer_list<std::string> parts) {
  std::string joined;
  for (const std::string& part : parts) joined += (joined.empty() ? "" : "/") + part;
  return joined;
}

// The scoreboard's shapes.
std::vector<GemmLayer> network_gemm_layers();
std::vector<NormLayer> network_norm_layers();

// gemm/SHAPE/WEIGHTS/TYPE/BY and norm/SHAPE/LAYOUT/TYPE/BY, where BY is armlet, another variant, or a peer.
void add_layer(Suite& suite, const GemmLayer& layer, size_t threads);
void add_layer(Suite& suite, const NormLayer& layer, size_t threads);

// conv/SHAPE/TYPE/BY and network/NAME/TYPE/armlet.
void add_convolutions(Suite& suite, size_t threads);
void add_networks(Suite& suite, size_t threads);

// threads/SHAPE/caller, and the same on a pool.
void add_thread_scaling(Suite& suite, size_t threads);

// pattern/OPERATION/TYPE/SIZE/PATTERN. `huge` adds the problems of ten times the usual size.
void add_gemm_patterns(Suite& suite, size_t threads, bool huge);
void add_norm_patterns(Suite& suite, size_t threads, bool huge);
void add_copy_patterns(Suite& suite);

}  // namespace bench
