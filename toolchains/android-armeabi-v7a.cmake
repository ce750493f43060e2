# 32-bit Arm Android.
set(ARMLET_ANDROID_ABI armeabi-v7a)
include("${CMAKE_CURRENT_LIST_DIR}/android-common.cmake")

# This follows CMAKE_<LANG>_FLAGS on the command line, so a stray -mfloat-abi=hard there has no effect.
add_compile_options(-mfloat-abi=softfp)
