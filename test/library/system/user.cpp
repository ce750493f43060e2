// One file of a program that uses armlet on threads. The build names its function, and gives it its own flags.
#include "user.hpp"

#include <cstdio>

const char* USER(pthreadpool_t pool) {
  constexpr size_t kSize = 96;
  static float a[kSize * kSize], c[kSize * kSize];
  for (size_t i = 0; i < kSize * kSize; ++i) a[i] = static_cast<float>(i % 2);
  const auto matrix = armlet::row_major(a, kSize, kSize);
  armlet::Context context{armlet::executor(pool)};
  armlet::Packed<float> packed;
  armlet::Status status = armlet::pack_right(matrix.transposed(), packed);
  if (status == armlet::Status::ok) status = armlet::gemm(context, matrix, packed, armlet::row_major(c, kSize, kSize));
  if (status == armlet::Status::ok) status = armlet::instance_norm(context, {armlet::Layout::nchw, 1, 1, 64}, a, a);
  if (status != armlet::Status::ok) return armlet::message(status);
  for (const float value : c)
    if (value != 48) return "gemm is wrong";
  if (float(armlet::Half(a[0])) != -1 || float(armlet::BFloat16(a[63])) != 1) return "instance_norm is wrong";

  char report[32], version[32];
  armlet::dispatch_report(report, sizeof report);
  const int length = std::snprintf(version, sizeof version, "armlet %d.%d.%d\n", ARMLET_VERSION_MAJOR,
                                   ARMLET_VERSION_MINOR, ARMLET_VERSION_PATCH);
  return __builtin_memcmp(report, version, static_cast<size_t>(length)) == 0 ? nullptr : "another version's code ran";
}
