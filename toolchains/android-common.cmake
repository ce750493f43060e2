# Finds the NDK, and includes its own toolchain file for ARMLET_ANDROID_ABI.

include("${CMAKE_CURRENT_LIST_DIR}/find-ndk.cmake")
if(ANDROID_ABI AND NOT ANDROID_ABI STREQUAL ARMLET_ANDROID_ABI)
  message(FATAL_ERROR "ANDROID_ABI is ${ANDROID_ABI}, but this toolchain file is for ${ARMLET_ANDROID_ABI}.")
endif()
set(ANDROID_ABI ${ARMLET_ANDROID_ABI})
if(NOT ANDROID_PLATFORM AND NOT ANDROID_NATIVE_API_LEVEL)
  set(ANDROID_PLATFORM android-21)
endif()
include("${ANDROID_NDK}/build/cmake/android.toolchain.cmake")

# The NDK's file overwrites this list, and empties the linker flags that CMAKE_<KIND>_LINKER_FLAGS_INIT would give.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ANDROID_NDK)
add_link_options(LINKER:-z,max-page-size=16384,-z,common-page-size=16384)

include("${CMAKE_CURRENT_LIST_DIR}/../cmake/release-flags.cmake")
armlet_mend_release_flags(ARMLET_MENDED_LANGUAGES)
