#include <armlet/armlet.h>

int main(void) {
  const armlet_norm_shape shape = {ARMLET_NCHW, 1, 1, 2};
  float x[] = {10, 30};
  armlet_context* context = armlet_context_create(NULL);
  const armlet_status status = armlet_instance_norm(context, &shape, ARMLET_F32, x, x, NULL);
  armlet_context_destroy(context);
  return !(status == ARMLET_OK && x[0] < -0.999F && x[1] > 0.999F && x[1] < 1.001F);
}
