// Every public header, as each file of the linking tests includes them.
#pragma once

#include <armlet/armlet.h>

#if defined(OTHER_VERSION)
#undef ARMLET_VERSION_PATCH
#define ARMLET_VERSION_PATCH OTHER_VERSION
#endif

#include <armlet/armlet.hpp>
#include <armlet/dlpack.hpp>
#include <armlet/pthreadpool.hpp>

// Each is a build of user.cpp. It returns null, or what went wrong.
const char* use_baseline(pthreadpool_t pool);
const char* use_newer_core(pthreadpool_t pool);
const char* use_other_version(pthreadpool_t pool);
