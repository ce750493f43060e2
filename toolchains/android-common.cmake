# Finds the NDK, and includes its own toolchain file for ARMLET_ANDROID_ABI.

function(armlet_find_ndk)
  set(candidates "${ANDROID_NDK}" "$ENV{ANDROID_NDK_HOME}" "$ENV{ANDROID_NDK_ROOT}" "$ENV{ANDROID_NDK}")
  foreach(sdk $ENV{ANDROID_HOME} $ENV{ANDROID_SDK_ROOT})
    file(GLOB installed "${sdk}/ndk/[0-9]*")
    list(SORT installed COMPARE NATURAL ORDER DESCENDING)
    list(APPEND candidates ${installed})
  endforeach()
  list(FILTER candidates INCLUDE REGEX .)
  if(NOT candidates)
    message(FATAL_ERROR "No Android NDK was found. Set ANDROID_NDK_HOME to an NDK of r23 or later, or ANDROID_HOME to "
      "an SDK that has one, or pass -DANDROID_NDK=<folder>.")
  endif()
  list(GET candidates 0 ndk)
  get_filename_component(ndk "${ndk}" ABSOLUTE)

  set(revision "")
  if(EXISTS "${ndk}/source.properties" AND EXISTS "${ndk}/build/cmake/android.toolchain.cmake")
    file(READ "${ndk}/source.properties" revision)
  endif()
  if(NOT revision MATCHES "Pkg.Revision *= *([0-9]+)")
    message(FATAL_ERROR "This is not an Android NDK, which has source.properties and "
      "build/cmake/android.toolchain.cmake: ${ndk}")
  elseif(CMAKE_MATCH_1 LESS 23)
    message(FATAL_ERROR "armlet needs NDK r23 or later, but this is r${CMAKE_MATCH_1}: ${ndk}")
  endif()
  # The cache holds the build to this NDK when the environment changes.
  set(ANDROID_NDK "${ndk}" CACHE PATH "The Android NDK" FORCE)
  set(ANDROID_NDK "${ndk}" PARENT_SCOPE)
endfunction()

armlet_find_ndk()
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
