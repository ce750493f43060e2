// The layer and RMS norms, in place.
#include <armlet/norm.hpp>

#include "norm_check.hpp"

namespace probe {
namespace {

template <class T>
int time_rownorm(bool is_layer, size_t rows, size_t cols) {
  const auto matrix = armlet::row_major(random_buffer<T>(rows * cols), rows, cols);
  armlet::NormOptions options;
  options.gamma = random_gamma(cols);
  if (is_layer) options.beta = random_buffer<float>(cols);

  armlet::Context context;
  armlet::NormPlan plan;
  require(is_layer ? armlet::prepare_layer_norm(plan, matrix, matrix, options)
                   : armlet::prepare_rms_norm(plan, matrix, matrix, options));
  const auto in_place = [&] { return armlet::run(context, plan, matrix.data, matrix.data); };
  const int64_t ns = time_warm(in_place);

  const CheckedGroup<T> last_row(matrix.data + (rows - 1) * cols, cols, 1);
  require(in_place());
  const auto centre = is_layer ? reference::Centre::mean : reference::Centre::zero;
  return report_norm(ns, last_row.is_right(options, centre, reference::NormArithmetic::floats,
                                           [](size_t col) { return col; }));
}

}  // namespace

int rownorm(const Arguments& arguments) {
  return with_type(arguments[0], [&](auto element) {
    return time_rownorm<decltype(element)>(arguments[1] == "layer", std::stoul(arguments[2]), std::stoul(arguments[3]));
  });
}

}  // namespace probe
