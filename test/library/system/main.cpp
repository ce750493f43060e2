// Calls the builds of user.cpp that any core can run. The call that an argument adds keeps use_newer_core in the link.
#include <cstdio>

#include "user.hpp"

int main([[maybe_unused]] int argument_count, char** /*arguments*/) {
  pthreadpool_t pool = pthreadpool_create(2);
  const char* fault = use_baseline(pool);
#if !ARMLET_COMPILED
  if (!fault) fault = argument_count > 1 ? use_newer_core(pool) : use_other_version(pool);
#endif
  pthreadpool_destroy(pool);
  std::puts(fault ? fault : "right");
  return fault ? 1 : 0;
}
