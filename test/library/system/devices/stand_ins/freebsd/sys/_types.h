// GCC's <stddef.h> includes this on FreeBSD, and needs nothing from it here.
#pragma once
