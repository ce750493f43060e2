// Stands in for the part of Bionic's header that cpuinfo uses. No property has a value.
#pragma once

#define PROP_VALUE_MAX 92

static inline int __system_property_get(const char* name, char* value) { return (void)name, *value = 0; }
