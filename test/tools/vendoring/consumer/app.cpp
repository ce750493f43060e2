#include <armlet/armlet.hpp>
#if USE_PTHREADPOOL
#include <armlet/pthreadpool.hpp>
#endif

#if EXPECT_PARENT_TARGETS && !(PARENT_HAS_cpuinfo && PARENT_HAS_fp16 && PARENT_HAS_pthreadpool)
#error "armlet does not use the parent project's targets"
#endif

int main() {
#if USE_PTHREADPOOL
  armlet::Context context{armlet::executor(pthreadpool_create(2))};
#else
  armlet::Context context;
#endif
  const float a[] = {1, 2, 3, 4}, b[] = {5, 6};
  float c[2] = {};
  const auto status =
      armlet::gemm(context, armlet::row_major(a, 2, 2), armlet::row_major(b, 2, 1), armlet::row_major(c, 2, 1));
  return status != armlet::Status::ok || c[0] != 17 || c[1] != 39;
}
