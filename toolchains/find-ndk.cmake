# Sets ANDROID_NDK, or stops and says why there is none to use. It also runs alone, as a check: cmake -P find-ndk.cmake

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
