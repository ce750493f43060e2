// Stands in for the part of liblog that cpuinfo uses. It logs to stderr.
#pragma once

#include <stdio.h>

enum { ANDROID_LOG_DEBUG = 3, ANDROID_LOG_INFO, ANDROID_LOG_WARN, ANDROID_LOG_ERROR, ANDROID_LOG_FATAL };

#define __android_log_vprint(priority, tag, format, arguments) vfprintf(stderr, format, arguments)
