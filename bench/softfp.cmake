# Android's 32-bit calling convention and baseline, on a C library that the cycle model can run.
set(CMAKE_SYSTEM_PROCESSOR armv7l)
set(ARMLET_TRIPLE arm-linux-gnueabi)
set(ARMLET_QEMU qemu-arm)
set(CMAKE_C_FLAGS_INIT "-march=armv7-a -mthumb -mfpu=neon -mfloat-abi=softfp")
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT}")
include("${CMAKE_CURRENT_LIST_DIR}/../toolchains/linux-common.cmake")
