// The decision: which features, variants, schedule and cache sizes to use. It is a pure function of the System.
#pragma once

#include "../kernels/lse.hpp"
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

// One word, so that publishing it needs no lock and no barrier: threads that race to make it all store the same one.
struct Device {
  uint32_t features : kFeatureCount;
  uint32_t variants : 12;  // four bits for each Type
  uint32_t l1_shift : 5;
  uint32_t l2_shift : 5;
  uint32_t in_order : 1;  // the biggest core is
  uint32_t old : 1;       // it predates Armv8.1, and such cores follow few cache misses at a time
  uint32_t mixed : 2;     // cores of both kinds are present

  [[nodiscard]] Variant variant(Type type) const {
    return static_cast<Variant>(variants >> 4 * static_cast<int>(type) & 15);
  }
  [[nodiscard]] Index l1_bytes() const { return Index{1} << l1_shift; }
  [[nodiscard]] Index l2_bytes() const { return Index{1} << l2_shift; }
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

  Device device{};
  device.features = features & kAllFeatures;
  device.in_order = facts_of(biggest.midr).in_order;
  device.old = facts_of(biggest.midr).predates_armv8_1;
  device.mixed = in_order > 0 && !device.in_order;
  device.l1_shift = bounded_shift(biggest.l1_bytes, 15, 16) & 31;
  device.l2_shift = bounded_shift(biggest.l2_bytes, 18, 19) & 31;
  for (int type = 0; type < kTypeCount; ++type) {
    auto variant = Variant::automatic;
    do variant = static_cast<Variant>(static_cast<int>(variant) + 1);
    while (!can_run(variant, static_cast<Type>(type), features) || !suits(variant, device));
    device.variants = (device.variants | static_cast<unsigned>(variant) << 4 * type) & 0xFFF;
  }
  return device;
}

inline uint32_t decided_device = 0;

__attribute__((noinline, cold)) inline uint32_t detect_device() {
  const auto word = __builtin_bit_cast(uint32_t, decide(read_system()));
  __atomic_store_n(&decided_device, word, __ATOMIC_RELAXED);
  return word;
}

inline Device this_device() {
  uint32_t word = __atomic_load_n(&decided_device, __ATOMIC_RELAXED);
  if (ARMLET_UNLIKELY(word == 0)) word = detect_device();
  return __builtin_bit_cast(Device, word);
}

// Null if the caller insists on a variant that cannot run.
template <class Operation>
ARMLET_FORCE_INLINE const Operation* find_kernels(const Row<Operation>* table, Type type, Device device,
                                                  Variant& variant) {
  if (variant == Variant::automatic) variant = device.variant(type);
  if (ARMLET_UNLIKELY(!is_variant(variant))) return nullptr;
  const Row<Operation>& row = table[static_cast<int>(variant) - 1];
  return ARMLET_LIKELY((row.needs & ~unsigned{device.features}) == 0) ? row.kernels : nullptr;
}

// Asking which core this is costs a system call, which only a long task repays.
ARMLET_FORCE_INLINE bool runs_in_order(Device device, Schedule schedule, bool long_task) {
  const bool detected = long_task && device.mixed ? facts_of(read_current_midr()).in_order : device.in_order;
  return all_of(schedule != Schedule::out_of_order, !all_of(schedule == Schedule::automatic, !detected));
}

ARMLET_END_DETAIL
