// Stands in for Apple's header. Each sysctl is the environment variable of its name.
#pragma once

#include <cstdint>
#include <cstdlib>

inline int sysctlbyname(const char* name, void* value, size_t* size, void* /*new_value*/, size_t /*new_size*/) {
  const char* answer = std::getenv(name);
  if (!answer || *size != sizeof(uint32_t)) return -1;
  *static_cast<uint32_t*>(value) = static_cast<uint32_t>(std::strtoul(answer, nullptr, 0));
  return 0;
}
