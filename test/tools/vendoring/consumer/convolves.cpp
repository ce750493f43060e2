#include <armlet/conv.hpp>

int main() {
  const float x[] = {1, 2, 3};
  const float weights[] = {1, 10};
  float y[2] = {};
  armlet::Filter<float> filter;
  armlet::Context context;
  if (armlet::pack_filter({1, 1, 1, 2}, weights, filter) != armlet::Status::ok) return 1;
  const auto status = armlet::conv2d(context, armlet::image(x, armlet::Layout::nhwc, 1, 1, 1, 3), filter,
                                     armlet::image(y, armlet::Layout::nhwc, 1, 1, 1, 2));
  return status != armlet::Status::ok || y[0] != 21 || y[1] != 32;
}
