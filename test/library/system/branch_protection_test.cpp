// The header-only suite calls a shared library that is built with -mbranch-protection=standard.
#include <gtest/gtest.h>

#include <csignal>

#include "../support/api.hpp"

// Without this, a pass would not show that the kernels have their landing pads.
TEST(BranchProtection, IsEnforced) {
  auto* const past_the_pad =
      reinterpret_cast<armlet::GemmOptions (*)()>(reinterpret_cast<char*>(test::gemm_defaults) + 4);
  EXPECT_EXIT(past_the_pad(), testing::KilledBySignal(SIGILL), "");
}
