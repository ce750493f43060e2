# 64-bit Arm Android.
set(ARMLET_ANDROID_ABI arm64-v8a)
include("${CMAKE_CURRENT_LIST_DIR}/android-common.cmake")
