# x86-64 Android, as in the emulator. It runs the portable kernels.
set(ARMLET_ANDROID_ABI x86_64)
include("${CMAKE_CURRENT_LIST_DIR}/android-common.cmake")
