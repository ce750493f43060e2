// A plugin that holds the header-only library, built with the compiler's default visibility.
#include <armlet/armlet.hpp>

// Returns 0 if a product and a norm are right.
extern "C" int run_plugin() {
  armlet::Context context;
  const float a[] = {1, 2, 3, 4};
  const float b[] = {5, 6};
  float c[2] = {};
  const auto product =
      armlet::gemm(context, armlet::row_major(a, 2, 2), armlet::row_major(b, 2, 1), armlet::row_major(c, 2, 1));
  if (product != armlet::Status::ok || c[0] != 17 || c[1] != 39) return 1;
  const auto norm = armlet::instance_norm(context, {armlet::Layout::nchw, 1, 1, 2}, c, c);
  return norm == armlet::Status::ok && c[0] < -0.999F && c[1] > 0.999F ? 0 : 1;
}
