// The dispatch report: what the system said, what armlet made of it, and why.
//
// Each feature that is missing gets the first reason that applies to it, and so does each variant that ranks above the
// chosen one. A user who sees a slow kernel can thus tell whether the device, the build or a setting is the cause.
#pragma once

#include <cstdarg>
#include <cstdio>

#include "device.hpp"

ARMLET_BEGIN_DETAIL

// For a variant that is not built.
constexpr const char* why_not_built(const VariantFacts& facts) {
  if (!kIsAArch64 && !kIsAArch32) return "the target is not Arm";
  if (ARMLET_BIT(ARMLET_NO_NEON)) return "ARMLET_NO_NEON is set";
  if (!ARMLET_HAS_NEON) return "the compiler's target is too old, or has no floating-point unit";
  return (facts.needs & feature::kFp16) != 0 ? "ARMLET_NO_FP16 is set" : "ARMLET_NO_BF16 is set";
}

class Report {
 public:
  Report(const System& system, const Device& device, char* text, size_t capacity)
      : system_(system), device_(device), text_(text), capacity_(text ? capacity : 0) {}

  [[gnu::cold]] size_t write() {
    print("armlet %d.%d.%d\n", ARMLET_VERSION_MAJOR, ARMLET_VERSION_MINOR, ARMLET_VERSION_PATCH);
    write_cores();
    print("blocking: for L1 %td KiB, L2 %td KiB\n", device_.l1_bytes >> 10, device_.l2_bytes >> 10);
    const char* schedule = device_.in_order ? "in-order" : "out-of-order";
    print("schedule: %s\n", device_.mixed ? "that of each thread's core" : schedule);
    write_features();
    write_choice(Type::f32, "f32");
    write_choice(Type::f16, "f16");
    write_choice(Type::bf16, "bf16");
    print("work counter: %s\n", (device_.features & feature::kLse) != 0 ? "lse" : "baseline");
    return length_;
  }

 private:
  [[gnu::cold, gnu::format(printf, 2, 3)]] void print(const char* format, ...) {  // NOLINT(cert-dcl50-cpp)
    va_list arguments;
    va_start(arguments, format);
    const bool fits = length_ < capacity_;
    length_ += static_cast<size_t>(
        std::vsnprintf(fits ? text_ + length_ : nullptr, fits ? capacity_ - length_ : 0, format, arguments));
    va_end(arguments);
  }

  // A line for each run of like cores.
  [[gnu::cold]] void write_cores() {
    if (system_.core_count == 0) print("cores: unknown, because the system does not list them\n");
    size_t run = 0;
    for (size_t number = 0; number < system_.core_count; ++number) {
      const Core& core = system_.cores[number];
      const Core* next = number + 1 < system_.core_count ? &system_.cores[number + 1] : nullptr;
      ++run;
      if (next && next->midr == core.midr && next->is_certain == core.is_certain) continue;
      print("cores: %zu x ", run);
      write_core(core);
      run = 0;
    }
    if (system_.core_count == kMaxCores) print("cores: any beyond these are not examined\n");
    if (!system_.cpuinfo_started) {
      print("caches: unknown, because cpuinfo %s\n",
            ARMLET_BIT(ARMLET_NO_CPUINFO) ? "is not in this build" : "could not start");
    }
  }

  [[gnu::cold]] void write_core(const Core& core) {
    print("%s", has_midr(core) ? facts_of(core.midr).name : "offline or unidentified");
    const bool names_more_than_its_maker = has_midr(core) && core.midr << 8 != 0;
    if (names_more_than_its_maker) print(" (MIDR 0x%08x%s)", core.midr, core.is_certain ? "" : ", a guess");
    if (core.l1_kib != 0) print(", L1 %d KiB, L2 %d KiB", core.l1_kib, core.l2_kib);
    print("\n");
  }

  [[gnu::cold]] void write_names(FeatureSet features) {
    for (const FeatureFacts& facts : kFeatureTable) {
      if ((features & facts.feature) != 0) print(" %s", facts.name);
    }
    print("%s\n", features == 0 ? " none" : "");
  }

  // A feature that users do not see is part of one that they do, and is worth naming only where that one is present.
  [[nodiscard, gnu::cold]] FeatureSet missing_features() const {
    FeatureSet missing = 0;
    for (const FeatureFacts& facts : kFeatureTable) {
      const bool worth_naming = (facts.feature & feature::kPublic) != 0 || (facts.needs & ~device_.features) == 0;
      if (worth_naming) missing |= facts.feature & ~device_.features;
    }
    return missing;
  }

  [[gnu::cold]] void explain(FeatureSet features, const char* reason) {
    if ((unexplained_ & features) == 0) return;
    print("  %s:", reason);
    write_names(unexplained_ & features);
    unexplained_ &= ~features;
  }

  [[gnu::cold]] void write_features() {
    print("features:");
    write_names(device_.features & feature::kPublic);
    const FeatureSet inferred = device_.features & ~system_.reported;
    if (inferred != 0) {
      print("  not reported, but every core is known to have:");
      write_names(inferred);
    }

    unexplained_ = missing_features();
    explain(~offered_features(system_), "the operating system does not report");
    explain(lacked_by_a_core(system_), "one of the cores lacks");
    explain(lacked_by_the_chip(system_), "a chip of this name lacks");
    explain(broken_by_an_erratum(system_), "an erratum of one of the cores breaks");
    explain(doubted_for_an_offline_core(system_), "a core that is offline may lack or break");
    explain(system_.cpuinfo_denies, "cpuinfo denies");
    explain(kLeftOutOfBuild, "this build leaves out");
    explain(disabled_features(system_.disable), "ARMLET_DISABLE names");
    explain(~decide(system_).features, "a missing feature is needed by");
    explain(unexplained_, "the system has changed since the first call, which refused");

    for (DisabledNames names(system_.disable); names.next();) {
      if (names.feature() == 0) print("  unknown name in ARMLET_DISABLE: %.*s\n", names.length(), names.name());
    }
  }

  [[gnu::cold]] void write_choice(Type type, const char* type_name) {
    print("%s gemm, norm and convert: %s\n", type_name, variant_name(device_.variant(type)));
    for (const VariantFacts& facts : kRankedVariants) {
      if (facts.variant == device_.variant(type)) return;
      if (!serves(facts, type)) continue;
      print("  passed over %s: ", facts.name);
      const FeatureSet missing = facts.needs & missing_features();
      if (!facts.built) {
        print("not in this build, because %s\n", why_not_built(facts));
      } else if (missing != 0) {
        print("needs");
        write_names(missing);
      } else {
        print("no faster on this device's biggest core\n");
      }
    }
  }

  const System& system_;
  const Device& device_;
  char* text_;
  size_t capacity_;
  size_t length_ = 0;
  FeatureSet unexplained_ = 0;
};

// Writes and returns as snprintf does.
inline size_t write_report(const System& system, const Device& device, char* text, size_t capacity) {
  return Report(system, device, text, capacity).write();
}

ARMLET_END_DETAIL
