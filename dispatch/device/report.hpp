// The dispatch report: what the system said, what armlet made of it, and why.
#pragma once

#include <cstdarg>
#include <cstdio>

#include "device.hpp"

ARMLET_BEGIN_DETAIL

class Report {
 public:
  Report(const System& system, const Device& device, char* text, size_t capacity)
      : system_(system), device_(device), text_(text), capacity_(text ? capacity : 0) {}

  __attribute__((cold)) size_t write() {
    print("armlet %d.%d.%d\n", ARMLET_VERSION_MAJOR, ARMLET_VERSION_MINOR, ARMLET_VERSION_PATCH);
    write_cores();
    write_features();
    const char* const type_names[kTypeCount] = {"f32", "f16", "bf16"};
    for (int type = 0; type < kTypeCount; ++type) write_choice(static_cast<Type>(type), type_names[type]);
    print("work counter: %s\n", (device_.features & ARMLET_FEATURE_LSE) != 0 ? "lse" : "baseline");
    return length_;
  }

 private:
  __attribute__((format(printf, 2, 3))) void print(const char* format, ...) {  // NOLINT(cert-dcl50-cpp)
    va_list arguments;
    va_start(arguments, format);
    const bool fits = length_ < capacity_;
    length_ += static_cast<size_t>(
        std::vsnprintf(fits ? text_ + length_ : nullptr, fits ? capacity_ - length_ : 0, format, arguments));
    va_end(arguments);
  }

  void write_cores() {
    if (system_.core_type_count == 0)
      print("cores: unknown, because cpuinfo %s\n",
            ARMLET_BIT(ARMLET_NO_CPUINFO) ? "is not in this build" : "could not start");
    for (size_t i = 0; i < system_.core_type_count; ++i) {
      const CoreType& core = system_.core_types[i];
      print("cores: %u x %s (MIDR 0x%08x), L1 %u KiB, L2 %u KiB\n", core.count, facts_of(core.midr).name, core.midr,
            core.l1_bytes >> 10, core.l2_bytes >> 10);
    }
    print("blocking: for L1 %td KiB, L2 %td KiB\n", device_.l1_bytes >> 10, device_.l2_bytes >> 10);
    print("schedule: %s\n", device_.mixed      ? "that of each thread's core"
                            : device_.in_order ? "in-order"
                                               : "out-of-order");
  }

  void write_names(unsigned features) {
    for (unsigned bit = 0; bit < kFeatureCount; ++bit) {
      if ((features >> bit & 1) != 0) print(" %s", kFeatureNames[bit]);
    }
    print("%s\n", features == 0 ? " none" : "");
  }

  void write_features() {
    print("features:");
    write_names(device_.features);
    const struct {
      unsigned features;
      const char* reason;
    } reasons[] = {{~system_.os_features, "the operating system does not report"},
                   {vetoed_features(system_), "one of the cores lacks"},
                   {kLeftOutOfBuild, "this build leaves out"},
                   {disabled_features(system_), "ARMLET_DISABLE names"},
                   {kAllFeatures, "a missing feature is needed by"}};
    unsigned unexplained = kAllFeatures & ~unsigned{device_.features};
    for (const auto& [features, reason] : reasons) {
      if ((unexplained & features) != 0) print("  %s:", reason), write_names(unexplained & features);
      unexplained &= ~features;
    }
    for (DisabledNames names(system_.disable); names.next();) {
      if (names.feature() == 0) print("  unknown name in ARMLET_DISABLE: %.*s\n", names.length(), names.name());
    }
  }

  void write_choice(Type type, const char* type_name) {
    print("%s gemm, norm and convert: %s\n", type_name, variant_name(device_.variant(type)));
    for (int index = 1; index < static_cast<int>(device_.variant(type)); ++index) {
      const auto variant = static_cast<Variant>(index);
      if (!is_built(variant, type)) continue;
      const unsigned missing = needs_of(variant) & ~unsigned{device_.features};
      print("  passed over %s: %s", variant_name(variant),
            missing != 0 ? "needs" : "no faster on this device's biggest core\n");
      if (missing != 0) write_names(missing);
    }
  }

  const System& system_;
  const Device& device_;
  char* text_;
  size_t capacity_, length_ = 0;
};

// Writes and returns as snprintf does.
inline size_t write_report(const System& system, const Device& device, char* text, size_t capacity) {
  return Report(system, device, text, capacity).write();
}

ARMLET_END_DETAIL
