// The decision: which features, variants, schedule and cache sizes to use. It is a pure function of the System.
#pragma once

#include "cores.hpp"
#include "system.hpp"
#include "variants.hpp"

ARMLET_BEGIN_DETAIL

// In the order of the ARMLET_FEATURE_ bits.
inline constexpr char kFeatureNames[][5] = {"neon", "fma", "fp16", "fhm", "bf16", "lse"};
inline constexpr unsigned kFeatureCount = sizeof kFeatureNames / sizeof kFeatureNames[0];
inline constexpr unsigned kAllFeatures = (1U << kFeatureCount) - 1;
inline constexpr unsigned kLeftOutOfBuild =
    (ARMLET_BIT(ARMLET_NO_NEON) ? ARMLET_FEATURE_NEON : 0) | (ARMLET_BIT(ARMLET_NO_FP16) ? ARMLET_FEATURE_FP16 : 0) |
    (ARMLET_BIT(ARMLET_NO_BF16) ? ARMLET_FEATURE_BF16 : 0) | (ARMLET_BIT(ARMLET_NO_LSE) ? ARMLET_FEATURE_LSE : 0);

// Walks the names in ARMLET_DISABLE, which commas, semicolons or spaces separate.
class DisabledNames {
 public:
  explicit DisabledNames(const char* list) : name_(list ? list : "") {}

  bool next() {
    for (name_ += length_; is_separator(*name_);) ++name_;
    for (length_ = 0; name_[length_] != '\0' && !is_separator(name_[length_]);) ++length_;
    return length_ > 0;
  }
  [[nodiscard]] const char* name() const { return name_; }
  [[nodiscard]] int length() const { return length_; }

  // 0 for an unknown name.
  [[nodiscard]] unsigned feature() const {
    for (unsigned bit = 0; bit < kFeatureCount; ++bit) {
      int same = 0;
      while (same < length_ && lower(name_[same]) == kFeatureNames[bit][same]) ++same;
      if (same == length_ && kFeatureNames[bit][same] == '\0') return 1U << bit;
    }
    return 0;
  }

 private:
  static bool is_separator(char c) { return c == ',' || c == ';' || c == ' ' || (c >= '\t' && c <= '\r'); }
  static int lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

  const char* name_;
  int length_ = 0;
};

inline unsigned disabled_features(const System& system) {
  unsigned features = 0;
  for (DisabledNames names(system.disable); names.next();) features |= names.feature();
  return features;
}

// Some kernels report the features of the core that booted, which the other cores may lack.
inline unsigned vetoed_features(const System& system) {
  for (size_t i = 0; i < system.core_type_count; ++i) {
    if (facts_of(system.core_types[i].midr).predates_armv8_1) return kAllFeatures & ~kNeonFma;
  }
  return 0;
}

struct Device {
  FeatureSet features;
  Variant variants[kTypeCount];
  Index l1_bytes;
  Index l2_bytes;
  bool follows_few_streams;  // the biggest core follows few cache misses at a time
  bool in_order;             // the biggest core is
  bool mixed;                // cores of both kinds are present

  [[nodiscard]] Variant variant(Type type) const { return variants[static_cast<int>(type)]; }
};

// cpuinfo's sizes are guesses, so only a range of them is believed.
inline uint32_t bounded_shift(uint32_t bytes, uint32_t least, uint32_t most) {
  uint32_t shift = least;
  while (shift < most && bytes >> (shift + 1) != 0) ++shift;
  return shift;
}

// On the little cores that have BF16, BFMMLA is no faster than BFDOT, and needs its activations interleaved.
inline bool suits(Variant variant, const Device& device) { return variant != Variant::bf16_bfmmla || !device.in_order; }

inline Device decide(const System& system) {
  unsigned features = system.os_features & ~(disabled_features(system) | vetoed_features(system) | kLeftOutOfBuild);
  if ((features & ARMLET_FEATURE_NEON) == 0) features &= ARMLET_FEATURE_LSE;
  if ((features & ARMLET_FEATURE_FMA) == 0) features &= ARMLET_FEATURE_LSE | ARMLET_FEATURE_NEON;
  if ((features & ARMLET_FEATURE_FP16) == 0) features &= ~unsigned{ARMLET_FEATURE_FHM};

  CoreType biggest{};
  size_t in_order = 0;
  for (size_t i = system.core_type_count; i-- > 0;) {
    const bool little = facts_of(system.core_types[i].midr).in_order;
    in_order += little;
    if (!little || in_order == system.core_type_count) biggest = system.core_types[i];
  }

  if ((features & feature::kBf16) != 0) features |= feature::kBfmmla;
  Device device{};
  device.features = features;
  device.in_order = facts_of(biggest.midr).in_order;
  device.follows_few_streams = facts_of(biggest.midr).predates_armv8_1;
  device.mixed = in_order > 0 && !device.in_order;
  device.l1_bytes = Index{1} << bounded_shift(biggest.l1_bytes, 15, 16);
  device.l2_bytes = Index{1} << bounded_shift(biggest.l2_bytes, 18, 19);
  for (int type = 0; type < kTypeCount; ++type) {
    auto variant = Variant::automatic;
    do variant = static_cast<Variant>(static_cast<int>(variant) + 1);
    while (!can_run(variant, static_cast<Type>(type), features) || !suits(variant, device));
    device.variants[type] = variant;
  }
  return device;
}

inline Device decided_device;
inline uint32_t device_is_claimed = 0;
inline uint32_t device_is_decided = 0;

// True for exactly one caller. On AArch64 the builtin would call the compiler's outline atomics, which may use LSE.
inline bool claim_device() {
#if defined(__aarch64__)
  uint32_t was_claimed;
  uint32_t failed;
  asm volatile("1: ldxr %w0, %2\nstxr %w1, %w3, %2\ncbnz %w1, 1b"
               : "=&r"(was_claimed), "=&r"(failed), "+Q"(device_is_claimed)
               : "r"(1));
  return was_claimed == 0;
#else
  return __atomic_exchange_n(&device_is_claimed, 1, __ATOMIC_RELAXED) == 0;
#endif
}

// Threads that race all decide, and the first to finish publishes. The others wait only for its copy of a few words.
__attribute__((noinline, cold)) inline void detect_device() {
  const Device device = decide(read_system());
  if (claim_device()) {
    decided_device = device;
    __atomic_store_n(&device_is_decided, 1, __ATOMIC_RELEASE);
  }
  while (__atomic_load_n(&device_is_decided, __ATOMIC_ACQUIRE) == 0) continue;
}

inline const Device& this_device() {
  if (__atomic_load_n(&device_is_decided, __ATOMIC_ACQUIRE) == 0) detect_device();
  return decided_device;
}

// Replaces `automatic` by the device's choice. False if the caller insists on a variant that cannot run.
inline bool resolve_variant(const Device& device, Type type, Variant& variant) {
  if (variant != Variant::automatic) return can_run(variant, type, device.features);
  variant = device.variant(type);
  return true;
}

// Asking which core this is costs a system call, which only a long task repays.
inline bool runs_in_order(const Device& device, Schedule schedule, bool long_task) {
  if (schedule != Schedule::automatic) return schedule != Schedule::out_of_order;
  if (long_task && device.mixed) return facts_of(read_current_midr()).in_order;
  return device.in_order;
}

ARMLET_END_DETAIL
