// What Linux and Android say about the cores and the chip's name.
//
// /sys has the MIDR of each core that is online, on 64-bit kernels since Linux 4.8. /proc/cpuinfo has it in pieces, on
// all. A sandbox may hide either, so both are read. cpuinfo reads the second too, but does not say which of its MIDRs
// are guesses.
#pragma once

#include "system.hpp"

#if (defined(__aarch64__) || defined(__arm__)) && defined(__linux__)
#include <cstdio>
#include <cstdlib>
#if defined(__ANDROID__)
#include <sys/system_properties.h>
#endif

ARMLET_BEGIN_DETAIL

// Walks the lines of a file, and cuts the long ones short. A file that cannot be read has none.
class FileLines {
 public:
  explicit FileLines(const char* path) : file_(std::fopen(path, "re")) {}
  FileLines(const FileLines&) = delete;
  FileLines& operator=(const FileLines&) = delete;
  ~FileLines() {
    if (file_) std::fclose(file_);
  }

  [[gnu::cold]] bool next() {
    if (!file_) return false;
    size_t length = 0;
    int c = std::fgetc(file_);
    // The device tree ends its strings with zeros.
    for (; c != EOF && c != '\n' && c != '\0'; c = std::fgetc(file_)) {
      if (length + 1 < sizeof line_) line_[length++] = static_cast<char>(c);
    }
    line_[length] = '\0';
    return c != EOF || length > 0;
  }

  [[nodiscard]] const char* line() const { return line_; }

  // What follows the colon, if the line starts with the key. Otherwise null.
  [[nodiscard, gnu::cold]] const char* value_of(const char* key) const {
    const char* colon = std::strchr(line_, ':');
    return colon && std::strncmp(line_, key, std::strlen(key)) == 0 ? colon + 1 : nullptr;
  }

 private:
  std::FILE* file_;
  char line_[128];
};

// Decimal, or hexadecimal after 0x.
inline uint32_t parse_number(const char* text) { return static_cast<uint32_t>(std::strtoul(text, nullptr, 0)); }

// The list, such as "0-3,6-7", has the offline cores too.
[[gnu::cold]] inline void count_present_cores(System& system) {
  FileLines list("/sys/devices/system/cpu/present");
  if (!list.next() || *list.line() == '\0') return;
  const char* last_number = list.line();
  for (const char* c = list.line(); *c != '\0'; ++c) {
    if (*c == '-' || *c == ',') last_number = c + 1;
  }
  const size_t last = parse_number(last_number);
  add_core(system, last < kMaxCores ? last : kMaxCores - 1);
  system.counts_offline_cores = true;
}

struct MidrField {
  char key[16];
  int shift;
};
inline constexpr MidrField kMidrFields[] = {
    {"CPU implementer", 24}, {"CPU variant", 20}, {"CPU part", 4}, {"CPU revision", 0}};
// The file leaves out the field for the architecture, which is the same in every core since ARMv7.
inline constexpr uint32_t kMidrArchitecture = 0xF << 16;

// Each "processor" line is followed by the fields of its MIDR. But old kernels list all the processors first, and then
// give the MIDR of whichever one reads the file.
[[gnu::cold]] inline void read_proc_cpuinfo(System& system) {
  size_t first = 0;  // the cores that the next fields describe
  size_t last = 0;
  bool awaits_fields = false;
  uint32_t midr = kMidrArchitecture;
  for (FileLines lines("/proc/cpuinfo"); lines.next();) {
    if (const char* name = lines.value_of("Hardware")) add_chip_name(system, name);
    if (const char* number = lines.value_of("processor")) {
      last = parse_number(number);
      if (!awaits_fields) first = last;
      awaits_fields = true;
      midr = kMidrArchitecture;
    }
    for (const MidrField& field : kMidrFields) {
      const char* value = lines.value_of(field.key);
      if (!value) continue;
      awaits_fields = false;
      midr |= parse_number(value) << field.shift;
      for (size_t number = first; number <= last && number < kMaxCores; ++number) {
        *add_core(system, number) = {midr, first == last, 0, 0};
      }
    }
  }
}

[[gnu::cold]] inline void read_sysfs_midrs(System& system) {
  // Trying one more core than is known finds them all, even where nothing lists them.
  for (size_t number = 0; number <= system.core_count && number < kMaxCores; ++number) {
    char path[80];
    std::snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%zu/regs/identification/midr_el1", number);
    FileLines file(path);
    const uint32_t midr = file.next() ? parse_number(file.line()) : 0;
    if (midr != 0) add_certain_core(system, number, midr);
  }
}

#if defined(__ANDROID__)
// Makers differ in which of these they set.
inline constexpr char kChipProperties[][24] = {"ro.arch",           "ro.chipname",      "ro.hardware.chipname",
                                               "ro.board.platform", "ro.product.board", "ro.hardware"};

[[gnu::cold]] inline void read_chip_names(System& system) {
  for (const char* property : kChipProperties) {
    char name[PROP_VALUE_MAX];
    if (__system_property_get(property, name) > 0) add_chip_name(system, name);
  }
}
#else
[[gnu::cold]] inline void read_chip_names(System& system) {
  for (FileLines names("/proc/device-tree/compatible"); names.next();) add_chip_name(system, names.line());
}
#endif

[[gnu::cold]] inline void read_linux(System& system) {
  count_present_cores(system);
  read_proc_cpuinfo(system);
  read_sysfs_midrs(system);
  read_chip_names(system);
}

ARMLET_END_DETAIL
#endif
