// Stands in for Bionic's header. Each property is the environment variable of its name.
#pragma once

#include <cstdio>
#include <cstdlib>

#define PROP_VALUE_MAX 92

inline int __system_property_get(const char* name, char* value) {  // NOLINT(bugprone-reserved-identifier)
  const char* answer = std::getenv(name);
  return std::snprintf(value, PROP_VALUE_MAX, "%s", answer ? answer : "");
}
