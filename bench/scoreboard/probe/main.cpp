// Times one warm call through the public API and checks sampled outputs. The peers were timed the same way.
#include "probe.hpp"

int main(int argc, char** argv) {
  const std::string operation = argc > 1 ? argv[1] : "";
  const probe::Arguments arguments(argv + std::min(argc, 2), argv + argc);
  if (operation == "gemm" && arguments.size() == 5) return probe::gemm(arguments);
  if (operation == "norm" && (arguments.size() == 5 || arguments.size() == 6)) return probe::norm(arguments);
  if (operation == "rownorm" && arguments.size() == 4) return probe::rownorm(arguments);
  if (operation == "conv" && arguments.size() == 9) return probe::conv(arguments);
  if (operation == "network" && arguments.size() == 5) return probe::whole_network(arguments);
  std::fputs(
      "usage: probe gemm {f32|f16|f16fast|bf16} M N K {packed|per_call}\n"
      "       probe norm {f32|f16|bf16} {nchw|nhwc|packed} BATCH CHANNELS PIXELS [MEAN_IN_DEVIATIONS]\n"
      "       probe rownorm {f32|f16|bf16} {layer|rms} ROWS COLS\n"
      "       probe conv TYPE {packed|nchw|nc4hw4|nc8hw8} HEIGHT WIDTH IN OUT KERNEL STRIDE GROUPS\n"
      "       probe network TYPE {packed|nchw|nc4hw4|nc8hw8} SIDE {zeros|reflect} LAYERS.csv\n",
      stderr);
  return 2;
}
