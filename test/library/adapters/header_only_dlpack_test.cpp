// The adapter without the compiled library, limited to float so that it builds quickly.
#include <gtest/gtest.h>

#include <armlet/dlpack.hpp>

TEST(HeaderOnlyDlpack, MultipliesAndNormalises) {
  float x[] = {1, 2, 3, 4}, y[4] = {};
  int64_t shape[] = {1, 2, 2};
  const DLTensor in{x, {kDLCPU, 0}, 3, {kDLFloat, 32, 1}, shape, nullptr, 0};
  DLTensor out = in;
  out.data = y;
  armlet::Context context;
  ASSERT_EQ(armlet::dlpack::gemm<float>(context, in, in, out), armlet::Status::ok);
  EXPECT_EQ(y[3], 22);
  ASSERT_EQ(armlet::dlpack::instance_norm<float>(context, out, out), armlet::Status::ok);
  EXPECT_NEAR(y[3], 1, 1e-4);
}
