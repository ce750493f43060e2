// The dispatch decision on a table of real devices. This is the one file that looks inside the library.
#include "../../dispatch/device/report.hpp"
#include "support/fixtures.hpp"

namespace test {
namespace {

using armlet::detail::CoreType, armlet::detail::decide, armlet::detail::System;

constexpr unsigned kNeon = ARMLET_FEATURE_NEON, kV8 = kNeon | ARMLET_FEATURE_FMA, kLse = ARMLET_FEATURE_LSE;
constexpr unsigned kFhm = ARMLET_FEATURE_FHM, kBf16 = ARMLET_FEATURE_BF16;
constexpr unsigned kV82 = kV8 | kLse | ARMLET_FEATURE_FP16, kV84 = kV82 | kFhm, kV86 = kV84 | kBf16;

constexpr CoreType core(uint32_t midr, uint32_t count) { return {midr, count, 32 << 10, 512 << 10}; }
constexpr CoreType kA9 = core(0x411FC090, 2), kA53 = core(0x410FD034, 4), kA55 = core(0x411FD050, 4),
                   kA72 = core(0x410FD083, 4), kA76 = core(0x414FD0B1, 4), kN1 = core(0x413FD0C1, 64),
                   kV1 = core(0x411FD401, 64), kA510 = core(0x410FD462, 4), kA710 = core(0x412FD470, 3),
                   kX2 = core(0x412FD480, 1), kM3 = core(0x531F0020, 4), kNoMidr = core(0, 8);

enum class Cores { out_of_order, in_order, mixed };

struct KnownDevice {
  const char* name;
  System system;
  unsigned features;
  Variant f16, bf16;
  Cores cores;
};
void PrintTo(const KnownDevice& device, std::ostream* out) { *out << device.name; }

// AArch32 has a variant for NEON with fused multiply-adds. On AArch64, that is all NEON.
#if defined(__arm__)
constexpr Variant kPlain = Variant::neon_fma, kUnfused = Variant::neon;
#else
constexpr Variant kPlain = Variant::neon, kUnfused = Variant::portable;
#endif
constexpr Variant kFp16 = Variant::neon_fp16, kFmlal = Variant::neon_fhm, kDot = Variant::bf16_bfdot,
                  kMmla = Variant::bf16_bfmmla, kPortable = Variant::portable;

constexpr KnownDevice kDevices[] = {
    {"RaspberryPi3", {kV8, 1, {kA53}, nullptr}, kV8, kPlain, kPlain, Cores::in_order},
    {"RaspberryPi4", {kV8, 1, {kA72}, nullptr}, kV8, kPlain, kPlain, Cores::out_of_order},
    {"RaspberryPi5", {kV82, 1, {kA76}, nullptr}, kV82, kFp16, kPlain, Cores::out_of_order},
    {"Exynos9810", {kV82, 2, {kM3, kA55}, nullptr}, kV8, kPlain, kPlain, Cores::mixed},
    {"Exynos9810LittleCoresFirst", {kV82, 2, {kA55, kM3}, nullptr}, kV8, kPlain, kPlain, Cores::mixed},
    {"Rk3588", {kV82, 2, {kA76, kA55}, nullptr}, kV82, kFp16, kPlain, Cores::mixed},
    {"Snapdragon8Gen1", {kV86, 3, {kX2, kA710, kA510}, nullptr}, kV86, kFmlal, kMmla, Cores::mixed},
    {"Snapdragon8Gen1LittleCoresFirst", {kV86, 3, {kA510, kA710, kX2}, nullptr}, kV86, kFmlal, kMmla, Cores::mixed},
    {"CortexA510", {kV86, 1, {kA510}, nullptr}, kV86, kFmlal, kDot, Cores::in_order},
    {"Graviton2", {kV82, 1, {kN1}, nullptr}, kV82, kFp16, kPlain, Cores::out_of_order},
    {"Graviton3", {kV86, 1, {kV1}, nullptr}, kV86, kFmlal, kMmla, Cores::out_of_order},
    {"AwsLambda", {kV82, 0, {}, nullptr}, kV82, kFp16, kPlain, Cores::out_of_order},
    {"AppleM1", {kV84, 1, {kNoMidr}, nullptr}, kV84, kFmlal, kPlain, Cores::out_of_order},
    {"AppleM2", {kV86, 1, {kNoMidr}, nullptr}, kV86, kFmlal, kMmla, Cores::out_of_order},
    {"Tegra2", {0, 1, {kA9}, nullptr}, 0, kPortable, kPortable, Cores::out_of_order},
    {"Tegra3", {kNeon, 1, {kA9}, nullptr}, kNeon, kUnfused, kUnfused, Cores::out_of_order},
    {"HypervisorThatHidesFeatures", {kV8, 1, {kV1}, nullptr}, kV8, kPlain, kPlain, Cores::out_of_order},
};

class Devices : public testing::TestWithParam<KnownDevice> {};
INSTANTIATE_TEST_SUITE_P(, Devices, testing::ValuesIn(kDevices), testing::PrintToStringParamName());

TEST_P(Devices, GetTheRightFeaturesVariantsAndSchedule) {
  const KnownDevice& known = GetParam();
  const auto device = decide(known.system);
  EXPECT_EQ(device.features & 0xFFFF, known.features);
  EXPECT_EQ(device.mixed ? Cores::mixed : device.in_order ? Cores::in_order : Cores::out_of_order, known.cores);
  const Variant variants[] = {known.f16 == kFp16 || known.f16 == kFmlal ? kPlain : known.f16, known.f16, known.bf16};
  for (const Type type : kTypes) {
    const Variant expected = ARMLET_BIT(ARMLET_HAS_NEON) ? variants[int(type)] : kPortable;
    EXPECT_STREQ(name_of(device.variant(type)), name_of(expected)) << "for " << name_of(type);
  }
}

std::string report_for(const System& system) {
  char text[4096];
  return {text, armlet::detail::write_report(system, decide(system), text, sizeof text)};
}
#define EXPECT_REPORTS(system, text) EXPECT_PRED_FORMAT2(testing::IsSubstring, text, report_for(system))

System graviton3_without(const char* names) { return {kV86, 1, {kV1}, names}; }

TEST(Decision, NeverUsesAFeatureThatTheSystemDoesNotReport) {
  for (unsigned reported = 0; reported <= kV86; ++reported) {
    for (const CoreType& type : {kA53, kA510, kV1, kNoMidr}) {
      const auto device = decide({reported, 1, {type}, nullptr});
      ASSERT_EQ(device.features & 0xFFFF & ~reported, 0U);
      const Variant f16 = device.variant(Type::f16), bf16 = device.variant(Type::bf16);
      EXPECT_TRUE(f16 == kPortable || (reported & kNeon) != 0);
      EXPECT_TRUE((f16 != kFp16 && f16 != kFmlal) || (reported & ARMLET_FEATURE_FP16) != 0);
      EXPECT_TRUE(f16 != kFmlal || (reported & kFhm) != 0);
      EXPECT_TRUE((bf16 != kDot && bf16 != kMmla) || (reported & kBf16) != 0);
    }
  }
}

TEST(Decision, BoundsTheCacheSizesThatItIsTold) {
  for (const uint32_t bytes : {0U, 1U, 48U << 10, UINT32_MAX}) {
    const auto device = decide({kV8, 1, {{kA72.midr, 4, bytes, bytes}}, nullptr});
    EXPECT_TRUE(device.l1_bytes >= 16 << 10 && device.l1_bytes <= 128 << 10) << device.l1_bytes;
    EXPECT_TRUE(device.l2_bytes >= 128 << 10 && device.l2_bytes <= 4 << 20) << device.l2_bytes;
  }
}

TEST(Decision, ReadsArmletDisableInAnyCaseAndWithSpaces) {
  for (const char* names : {"bf16,lse", "BF16,Lse", " lse ,  bf16 ", "bf16 lse", "bf16,,lse,sve,bf16"})
    EXPECT_EQ(decide(graviton3_without(names)).features & 0xFFFF, kV86 & ~kBf16 & ~kLse) << names;
  for (const char* names : {"", ",", "bf", "bf160", "neon-fp16"})
    EXPECT_EQ(decide(graviton3_without(names)).features & 0xFFFF, kV86) << names;
}

TEST(Decision, DisablingAFeatureTakesThoseThatNeedIt) {
  EXPECT_EQ(decide(graviton3_without("fp16")).features & 0xFFFF, kV8 | kLse | kBf16);
  EXPECT_EQ(decide(graviton3_without("neon")).features & 0xFFFF, kLse);
}

TEST(Report, NamesTheCoresAndGivesTheReasons) {
  const System exynos{kV82, 2, {kM3, kA55}, nullptr};
  EXPECT_REPORTS(exynos, "4 x Exynos M3");
  EXPECT_REPORTS(exynos, "4 x Cortex-A55");
  EXPECT_REPORTS(exynos, "one of the cores lacks: fp16 lse\n");
  EXPECT_REPORTS(exynos, "does not report: fhm bf16\n");
  EXPECT_REPORTS(graviton3_without("BF16"), "ARMLET_DISABLE names: bf16\n");
  EXPECT_REPORTS(graviton3_without("lse, Sve2"), "unknown name in ARMLET_DISABLE: Sve2\n");
#if ARMLET_HAS_NEON
  EXPECT_REPORTS(exynos, "passed over neon-fp16: needs fp16\n");
  EXPECT_REPORTS((System{kV86, 1, {kA510}, nullptr}), "passed over bf16-bfmmla: no faster");
#endif
}

}  // namespace
}  // namespace test
