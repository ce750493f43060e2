# 32-bit hard-float Arm Linux. The compiler's baseline is ARMv7 without NEON, which armlet detects at run time.
set(CMAKE_SYSTEM_PROCESSOR armv7l)
set(ARMLET_TRIPLE arm-linux-gnueabihf)
set(ARMLET_QEMU qemu-arm)
include("${CMAKE_CURRENT_LIST_DIR}/linux-common.cmake")
