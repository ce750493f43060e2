// Stands in for Windows. The variable PF_34 turns on that feature flag, and MIDR_0 is the first core's in the registry.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

extern "C" int IsProcessorFeaturePresent(unsigned long feature) {
  char variable[32];
  std::snprintf(variable, sizeof variable, "PF_%lu", feature);
  return std::getenv(variable) != nullptr;
}

extern "C" long RegGetValueA(void* /*root*/, const char* key, const char* name, unsigned long /*flags*/,
                             unsigned long* /*type*/, void* value, unsigned long* size) {
  constexpr long kNotFound = 2;
  char variable[32];
  std::snprintf(variable, sizeof variable, "MIDR_%s", std::strrchr(key, '\\') + 1);
  const char* midr = std::getenv(variable);
  if (!midr || std::strcmp(name, "CP 4000") != 0 || *size != sizeof(uint64_t)) return kNotFound;
  *static_cast<uint64_t*>(value) = std::strtoul(midr, nullptr, 0);
  return 0;
}
