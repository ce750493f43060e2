// A conversion in each direction that is long enough for every loop. gemm_test.cpp says what this folder is for.
#include "../support/fixtures.hpp"

namespace test {
namespace {

ARMLET_SUITE_FOR(EveryConvertKernel, Type::f16, Type::bf16);

TEST_P(EveryConvertKernel, IsRight) {
  constexpr size_t kCount = 55;
  Tensor wide(Type::f32, 1, kCount);
  const std::vector<double> values = wide.randomise().values();
  Tensor rounded(type, 1, kCount);
  rounded.generate([&](size_t i) { return values[i]; });

  const Tensor narrowed(type, 1, kCount);
  ASSERT_EQ(narrow(type, wide.floats(), narrowed.view.data, kCount, variant), Status::ok);
  EXPECT_EQ(narrowed.values(), rounded.values());
  ASSERT_EQ(widen(type, rounded.view.data, static_cast<float*>(wide.view.data), kCount, variant), Status::ok);
  EXPECT_EQ(wide.values(), rounded.values());
}

}  // namespace
}  // namespace test
