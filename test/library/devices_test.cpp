// `decide` on systems that are written down. system/devices/ runs the reading of real ones too, on faked machines.
#include "../../dispatch/device/report.hpp"
#include "support/fixtures.hpp"

namespace test {
namespace {

using armlet::detail::decide, armlet::detail::Device, armlet::detail::FeatureSet, armlet::detail::System;
namespace feature = armlet::detail::feature;

constexpr FeatureSet kBf16AndMmla = feature::kBf16 | feature::kBfmmla;
constexpr FeatureSet kV8 = feature::kNeon | feature::kFma;
constexpr FeatureSet kV82 = kV8 | feature::kLse | feature::kFp16;
constexpr FeatureSet kV84 = kV82 | feature::kFhm;
constexpr FeatureSet kV86 = kV84 | kBf16AndMmla;

namespace midr {
constexpr uint32_t kOffline = 0;
constexpr uint32_t kArm1176 = 0x410FB767;
constexpr uint32_t kA7 = 0x410FC075;
constexpr uint32_t kA9 = 0x411FC090;
constexpr uint32_t kA53 = 0x410FD034;
constexpr uint32_t kA55 = 0x411FD050;
constexpr uint32_t kA72 = 0x410FD083;
constexpr uint32_t kA76 = 0x414FD0B1;
constexpr uint32_t kV1 = 0x411FD401;
constexpr uint32_t kA510 = 0x410FD462;
constexpr uint32_t kA520 = 0x410FD801;
constexpr uint32_t kA710 = 0x412FD470;
constexpr uint32_t kX2 = 0x412FD480;
constexpr uint32_t kX4 = 0x410FD821;
constexpr uint32_t kExynosM3 = 0x531F0020;
constexpr uint32_t kOryon = 0x511F0011;
constexpr uint32_t kApple = 0x61000000;
}  // namespace midr

System system_of(FeatureSet reported, const std::vector<uint32_t>& midrs) {
  System system{};
  system.reported = reported;
  system.counts_offline_cores = !midrs.empty();
  for (const uint32_t id : midrs) system.cores[system.core_count++] = {id, id != midr::kOffline, 32, 512};
  return system;
}

enum class Cores { out_of_order, in_order, mixed };

Cores cores_of(const Device& device) {
  if (device.mixed) return Cores::mixed;
  return device.in_order ? Cores::in_order : Cores::out_of_order;
}

struct KnownDevice {
  const char* name;
  FeatureSet reported;
  std::vector<uint32_t> midrs;
  FeatureSet refused;
  Variant f16;
  Variant bf16;
  Cores cores;
};
void PrintTo(const KnownDevice& device, std::ostream* out) { *out << device.name; }

// AArch32 has a variant for NEON with fused multiply-adds. On AArch64, that is all NEON.
constexpr Variant kPlain = armlet::detail::kIsAArch32 ? Variant::neon_fma : Variant::neon;
constexpr Variant kUnfused = armlet::detail::kIsAArch32 ? Variant::neon : Variant::portable;
constexpr Variant kFp16 = Variant::neon_fp16;
constexpr Variant kFmlal = Variant::neon_fhm;
constexpr Variant kDot = Variant::bf16_bfdot;
constexpr Variant kMmla = Variant::bf16_bfmmla;
constexpr Variant kPortable = Variant::portable;

std::vector<KnownDevice> known_devices() {
  using namespace midr;
  return {
      {"RaspberryPiZero", 0, {kArm1176}, 0, kPortable, kPortable, Cores::in_order},
      {"RaspberryPi2", kV8, {kA7}, 0, kPlain, kPlain, Cores::in_order},
      {"RaspberryPi3", kV8, {kA53}, 0, kPlain, kPlain, Cores::in_order},
      {"RaspberryPi4", kV8, {kA72}, 0, kPlain, kPlain, Cores::out_of_order},
      {"RaspberryPi5", kV82, {kA76}, 0, kFp16, kPlain, Cores::out_of_order},
      {"Exynos9810", kV82, {kA55, kExynosM3}, kV82 & ~kV8, kPlain, kPlain, Cores::mixed},
      {"Exynos9810BigCoresFirst", kV82, {kExynosM3, kA55}, kV82 & ~kV8, kPlain, kPlain, Cores::mixed},
      {"Rk3588", kV82, {kA55, kA76}, 0, kFp16, kPlain, Cores::mixed},
      {"OppoR9", kV8, {kA53, kOffline}, 0, kPlain, kPlain, Cores::in_order},
      {"FirstCoreOffline", kV8, {kOffline, kA53}, 0, kPlain, kPlain, Cores::in_order},
      {"Snapdragon8Gen1", kV86, {kA510, kA710, kX2}, feature::kBfmmla, kFmlal, kDot, Cores::mixed},
      {"Snapdragon8Gen1BigCoresFirst", kV86, {kX2, kA710, kA510}, feature::kBfmmla, kFmlal, kDot, Cores::mixed},
      {"Snapdragon8Gen3", kV86, {kA520, kX4}, 0, kFmlal, kMmla, Cores::mixed},
      {"CortexA520", kV86, {kA520}, 0, kFmlal, kDot, Cores::in_order},
      {"Oryon", kV86, {kOryon}, 0, kFmlal, kDot, Cores::out_of_order},
      {"Graviton3", kV86, {kV1}, 0, kFmlal, kMmla, Cores::out_of_order},
      {"NoCoresListed", kV82, {}, 0, kFp16, kPlain, Cores::out_of_order},
      {"AppleM1", kV84, {kApple}, 0, kFmlal, kPlain, Cores::out_of_order},
      {"AppleM2", kV86, {kApple}, 0, kFmlal, kPlain, Cores::out_of_order},
      {"Tegra2", 0, {kA9}, 0, kPortable, kPortable, Cores::out_of_order},
      {"Tegra3", feature::kNeon, {kA9}, 0, kUnfused, kUnfused, Cores::out_of_order},
      {"HypervisorThatHidesFeatures", kV8, {kV1}, 0, kPlain, kPlain, Cores::out_of_order},
  };
}

class Devices : public testing::TestWithParam<KnownDevice> {};
INSTANTIATE_TEST_SUITE_P(, Devices, testing::ValuesIn(known_devices()), testing::PrintToStringParamName());

TEST_P(Devices, GetTheRightFeaturesVariantsAndSchedule) {
  const KnownDevice& known = GetParam();
  const Device device = decide(system_of(known.reported, known.midrs));
  EXPECT_EQ(device.features, known.reported & ~known.refused);
  EXPECT_EQ(cores_of(device), known.cores);
  const Variant variants[] = {known.f16 == kFp16 || known.f16 == kFmlal ? kPlain : known.f16, known.f16, known.bf16};
  for (const Type type : kTypes) {
    const Variant expected = ARMLET_HAS_NEON ? variants[int(type)] : kPortable;
    EXPECT_STREQ(name_of(device.variant(type)), name_of(expected)) << "for " << name_of(type);
  }
}

std::string report_for(const System& system, const Device& device) {
  char text[4096];
  return {text, armlet::detail::write_report(system, device, text, sizeof text)};
}
#define EXPECT_REPORTS(system, text) EXPECT_PRED_FORMAT2(testing::IsSubstring, text, report_for(system, decide(system)))

System graviton3_without(const char* names) {
  System system = system_of(kV86, {midr::kV1});
  system.disable = names;
  return system;
}

TEST(Decision, NeverUsesAFeatureThatTheSystemCouldReportAndDoesNot) {
  // Counts down through the subsets.
  for (FeatureSet reported = kV86; reported != 0; reported = (reported - 1) & kV86) {
    for (const uint32_t id : {midr::kA53, midr::kA510, midr::kV1, midr::kOffline}) {
      const Device device = decide(system_of(reported, {id}));
      ASSERT_EQ(device.features & ~reported, 0U);
      const Variant f16 = device.variant(Type::f16);
      const Variant bf16 = device.variant(Type::bf16);
      EXPECT_TRUE(f16 == kPortable || (reported & feature::kNeon) != 0);
      EXPECT_TRUE((f16 != kFp16 && f16 != kFmlal) || (reported & feature::kFp16) != 0);
      EXPECT_TRUE(f16 != kFmlal || (reported & feature::kFhm) != 0);
      EXPECT_TRUE((bf16 != kDot && bf16 != kMmla) || (reported & feature::kBf16) != 0);
    }
  }
}

TEST(Decision, TakesTheWordOfTheCoresOnlyIfEachIsCertain) {
  System phone = system_of(kV8, {midr::kA55, midr::kA76});
  phone.unreportable = armlet::detail::kAfterArmv8;
  EXPECT_EQ(decide(phone).features, kV8 | feature::kFp16);
  phone.counts_offline_cores = false;
  EXPECT_EQ(decide(phone).features, kV8);
  phone.counts_offline_cores = true;
  phone.cores[1].is_certain = false;
  EXPECT_EQ(decide(phone).features, kV8);
}

TEST(Decision, RefusesWhatCpuinfoDenies) {
  System system = system_of(kV84, {midr::kA76});
  system.cpuinfo_denies = feature::kFp16;
  EXPECT_EQ(decide(system).features, kV8 | feature::kLse);
  EXPECT_REPORTS(system, "cpuinfo denies: fp16\n  a missing feature is needed by: fhm\n");
}

TEST(Decision, BoundsTheCacheSizesOfTheBiggestCore) {
  System system = system_of(kV82, {midr::kA55, midr::kA76});
  system.cores[1] = {midr::kA76, true, UINT16_MAX, UINT16_MAX};
  EXPECT_EQ(decide(system).l1_bytes, 64 << 10);
  EXPECT_EQ(decide(system).l2_bytes, 512 << 10);
  system.cores[1] = {midr::kA76, true, 0, 1};
  EXPECT_EQ(decide(system).l1_bytes, 32 << 10);
  EXPECT_EQ(decide(system).l2_bytes, 256 << 10);
}

TEST(Decision, ReadsArmletDisableInAnyCaseAndWithSpaces) {
  for (const char* names : {"bf16,lse", "BF16,Lse", " lse ,  bf16 ", "bf16 lse", "bf16,,lse,sve,bf16"})
    EXPECT_EQ(decide(graviton3_without(names)).features, kV84 & ~feature::kLse) << names;
  for (const char* names : {"", ",", "bf", "bf160", "neon-fp16"})
    EXPECT_EQ(decide(graviton3_without(names)).features, kV86) << names;
}

TEST(Decision, DisablingAFeatureTakesThoseThatNeedIt) {
  EXPECT_EQ(decide(graviton3_without("fp16")).features, kV8 | feature::kLse | kBf16AndMmla);
  EXPECT_EQ(decide(graviton3_without("neon")).features, feature::kLse);
  EXPECT_EQ(decide(graviton3_without("bfmmla")).features, kV84 | feature::kBf16);
}

TEST(Decision, KeepsTheChipsNamesWithinTheirArray) {
  System system{};
  for (int name = 0; name < 5; ++name) add_chip_name(system, std::string(100, 'X').c_str());
  EXPECT_EQ(strnlen(system.chip_names, sizeof system.chip_names), sizeof system.chip_names - 1);
}

TEST(Report, NamesTheCoresAndGivesTheReasons) {
  const System exynos = system_of(kV82, {midr::kA55, midr::kA55, midr::kExynosM3, midr::kOffline});
  EXPECT_REPORTS(exynos, "2 x Cortex-A55");
  EXPECT_REPORTS(exynos, "1 x Exynos M3");
  EXPECT_REPORTS(exynos, "1 x offline or unidentified");
  EXPECT_REPORTS(exynos, "one of the cores lacks: fp16 lse\n");
  EXPECT_REPORTS(exynos, "does not report: fhm bf16\n");
  EXPECT_REPORTS(graviton3_without("BF16"), "ARMLET_DISABLE names: bf16\n");
  EXPECT_REPORTS(graviton3_without("lse, Sve2"), "unknown name in ARMLET_DISABLE: Sve2\n");
  const System pi_zero = system_of(0, {midr::kArm1176});
  EXPECT_REPORTS(pi_zero, "does not report: neon");
#if ARMLET_HAS_NEON
  EXPECT_REPORTS(pi_zero, "passed over neon: needs neon");
  EXPECT_REPORTS(exynos, "passed over neon-fp16: needs fp16\n");
  EXPECT_REPORTS(system_of(kV86, {midr::kA520}), "passed over bf16-bfmmla: no faster");
#else
  EXPECT_REPORTS(exynos, "passed over neon: not in this build, because the target is not Arm\n");
#endif
}

TEST(Report, SaysSoIfTheSystemHasChangedSinceTheDecision) {
  const Device device = decide(graviton3_without("lse"));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "since the first call, which refused: lse\n",
                      report_for(graviton3_without(nullptr), device));
}

}  // namespace
}  // namespace test
