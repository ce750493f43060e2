# 64-bit Arm Linux: Raspberry Pi OS (64-bit), Graviton, Jetson.
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(ARMLET_TRIPLE aarch64-linux-gnu)
set(ARMLET_QEMU qemu-aarch64)
include("${CMAKE_CURRENT_LIST_DIR}/linux-common.cmake")
