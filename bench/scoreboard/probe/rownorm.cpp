// The layer and RMS norms, in place.
#include <armlet/device.hpp>
#include <armlet/norm.hpp>

#include "norm_check.hpp"

namespace probe {
namespace {

// Also rounds the floats, which the check reads.
const armlet::Half* narrowed(float* values, size_t count) {
  auto* halves = random_buffer<armlet::Half>(count);
  for (size_t i = 0; i < count; ++i) {
    halves[i] = armlet::Half(values[i]);
    values[i] = float{halves[i]};
  }
  return halves;
}

template <class T>
int time_rownorm(bool is_layer, size_t rows, size_t cols) {
  const auto matrix = armlet::row_major(random_buffer<T>(rows * cols), rows, cols);
  float* gamma = random_gamma(cols);
  float* beta = is_layer ? random_buffer<float>(cols) : nullptr;
  const armlet::NormOptions options{gamma, beta};

  // On a core that computes in half precision, a framework keeps a half-precision model's parameters as they are.
  const bool takes_halves = std::is_same_v<T, armlet::Half> && armlet::features().fp16;
  armlet::NormOptions given = options;
  if (takes_halves) {
    given = {};
    given.gamma16 = narrowed(gamma, cols);
    if (is_layer) given.beta16 = narrowed(beta, cols);
  }

  armlet::Context context;
  armlet::NormPlan plan;
  require(is_layer ? armlet::prepare_layer_norm(plan, matrix, matrix, given)
                   : armlet::prepare_rms_norm(plan, matrix, matrix, given));
  // Not inlined, so that the warm-up warms the very code that is timed.
  const auto in_place = [&]() __attribute__((noinline)) {
    return armlet::run(context, plan, matrix.data, matrix.data);
  };
  const int64_t ns = time_warm(in_place);

  const CheckedGroup<T> last_row(matrix.data + (rows - 1) * cols, cols, 1);
  require(in_place());
  const auto centre = is_layer ? reference::Centre::mean : reference::Centre::zero;
  const auto arithmetic = reference::row_arithmetic(armlet::type_of<T>, takes_halves);
  return report_norm(ns, last_row.is_right(options, centre, arithmetic, [](size_t col) { return col; }));
}

}  // namespace

int rownorm(const Arguments& arguments) {
  return with_type(arguments[0], [&](auto element) {
    return time_rownorm<decltype(element)>(arguments[1] == "layer", std::stoul(arguments[2]), std::stoul(arguments[3]));
  });
}

}  // namespace probe
