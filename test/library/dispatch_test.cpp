// What real dispatch chose in this process. For each emulated machine, ctest says in the environment what is right.
#include <cstdlib>

#include "support/fixtures.hpp"

namespace test {
namespace {

std::string whole_report() {
  std::string report(dispatch_report(nullptr, 0), '\0');
  dispatch_report(report.data(), report.size() + 1);
  return report;
}

std::string list(const std::vector<Kernels>& all) {
  std::string names;
  for (const Kernels& kernels : all) names += (names.empty() ? "" : " ") + testing::PrintToString(kernels);
  return names;
}

TEST(Dispatch, ChoosesAndReportsVariantsThatCanRun) {
  for (const Type type : kTypes) {
    EXPECT_TRUE(available(selected(type), type));
    EXPECT_PRED_FORMAT2(testing::IsSubstring, std::string(": ") + name_of(selected(type)) + "\n", whole_report());
  }
}

TEST(Dispatch, CutsTheReportShortAsSnprintfDoes) {
  const std::string report = whole_report();
  for (const size_t capacity : {size_t{1}, size_t{30}, report.size(), report.size() + 1}) {
    const GuardedMemory memory(capacity, Guard::back);
    auto* text = reinterpret_cast<char*>(memory.data());
    EXPECT_EQ(dispatch_report(text, capacity), report.size());
    EXPECT_EQ(text, report.substr(0, capacity - 1));
  }
}

class Machine : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::getenv("EXPECT_CHOSEN")) GTEST_SKIP() << "only ctest knows which machine this is";
  }
};

TEST_F(Machine, GetsTheExpectedVariants) {
  std::vector<Kernels> chosen;
  for (const Type type : kTypes) chosen.push_back({type, selected(type)});
  EXPECT_STREQ(list(chosen).c_str(), std::getenv("EXPECT_CHOSEN"));
}

TEST_F(Machine, HasTheExpectedFeatures) {
  const auto [neon, fma, fp16, fhm, bf16, lse] = features();
  std::string names;
  for (const auto& [has, name] :
       {std::pair{neon, "neon"}, {fma, "fma"}, {fp16, "fp16"}, {fhm, "fhm"}, {bf16, "bf16"}, {lse, "lse"}})
    if (has) names += (names.empty() ? "" : " ") + std::string(name);
  EXPECT_STREQ(names.empty() ? "none" : names.c_str(), std::getenv("EXPECT_FEATURES"));
  const char* phrase = std::getenv("EXPECT_IN_REPORT");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, phrase ? phrase : "", whole_report());
}

// ctest runs each of these by name, so none can be built and go untested.
TEST_F(Machine, HoldsTheVariantsThatCtestRuns) {
  EXPECT_STREQ(list(built_kernels({Type::f32, Type::f16, Type::bf16})).c_str(), std::getenv("EXPECT_BUILT"));
}

}  // namespace
}  // namespace test
