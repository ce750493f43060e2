// What the C functions of every operation share. They check what the C++ API's types guarantee, and call the entry
// point of the same name.
#pragma once

#include <cstdlib>
#include <new>

#include "../../include/armlet/status.hpp"
#include "../../kernels/isa/instances.hpp"

ARMLET_BEGIN_DETAIL

// Calls `call` with a value of the element type.
template <class Call>
armlet_status with_type(Type type, Call call) {
  if (type == Type::f32) return static_cast<armlet_status>(call(float{}));
  if (type == Type::f16) return static_cast<armlet_status>(call(Half{}));
  if (type == Type::bf16) return static_cast<armlet_status>(call(BFloat16{}));
  return ARMLET_UNSUPPORTED_TYPE;
}

// Overwrites the defaults in `options` with the caller's, if there are any. A caller built for a later release has a
// longer struct, which is fine as long as it asks for nothing new: each later field is 0 by default.
template <class Options>
bool read_options(const Options* given, Options& options) {
  constexpr size_t kLongestEver = 4096;
  if (!given) return true;
  if (given->size < sizeof options || given->size > kLongestEver) return false;
  for (size_t at = sizeof options; at < given->size; ++at) {
    if (reinterpret_cast<const char*>(given)[at] != 0) return false;
  }
  options = *given;
  return true;
}

// malloc, so that the library needs no C++ runtime.
template <class State, class Handle>
Handle* create() {
  void* memory = std::malloc(sizeof(State));
  return memory ? reinterpret_cast<Handle*>(new (memory) State) : nullptr;
}

template <class State, class Handle>
void destroy(Handle* handle) {
  if (handle) reinterpret_cast<State*>(handle)->~State();
  std::free(handle);
}

ARMLET_END_DETAIL
