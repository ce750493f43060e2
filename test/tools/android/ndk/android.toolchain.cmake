# Stands in for the NDK's build/cmake/android.toolchain.cmake. It reads the same variables, and has each habit of that
# file that a wrapper can trip over.

# Habit: only the first inclusion counts.
if(ANDROID_NDK_TOOLCHAIN_INCLUDED)
  return()
endif()
set(ANDROID_NDK_TOOLCHAIN_INCLUDED ON)

# Habit: a variable that is not yet set gets a default, without a word. r23's oldest platform is 16.
if(NOT ANDROID_ABI)
  set(ANDROID_ABI armeabi-v7a)
endif()
if(NOT ANDROID_PLATFORM)
  set(ANDROID_PLATFORM android-16)
endif()

# Habit: these are overwritten, not appended to.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ANDROID_ABI ANDROID_ARM_MODE ANDROID_PLATFORM)
foreach(kind EXE MODULE SHARED)
  set(CMAKE_${kind}_LINKER_FLAGS "" CACHE STRING "")
  string(PREPEND CMAKE_${kind}_LINKER_FLAGS "-Wl,--no-undefined,--fatal-warnings,--no-undefined-version,--gc-sections ")
endforeach()

set(ANDROID ON)
set(CMAKE_SYSTEM_NAME Android)
set(CMAKE_SYSTEM_VERSION 1) # turns off CMake's own support for the NDK
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
get_filename_component(ANDROID_NDK "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
set(ANDROID_TOOLCHAIN_ROOT "${ANDROID_NDK}/toolchains/llvm/prebuilt/linux-x86_64")
set(CMAKE_C_COMPILER "${ANDROID_TOOLCHAIN_ROOT}/bin/clang")
set(CMAKE_CXX_COMPILER "${ANDROID_TOOLCHAIN_ROOT}/bin/clang++")
set(CMAKE_AR "${ANDROID_TOOLCHAIN_ROOT}/bin/llvm-ar" CACHE FILEPATH "")
list(APPEND CMAKE_FIND_ROOT_PATH "${ANDROID_NDK}")
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()

set(ndk_flags "-ffunction-sections -funwind-tables")
string(REPLACE android- "" ANDROID_PLATFORM_LEVEL ${ANDROID_PLATFORM})
if(ANDROID_ABI STREQUAL armeabi-v7a)
  set(CMAKE_SYSTEM_PROCESSOR armv7-a)
  set(ANDROID_LLVM_TRIPLE armv7-none-linux-androideabi${ANDROID_PLATFORM_LEVEL})
  if(NOT ANDROID_ARM_MODE STREQUAL arm)
    string(APPEND ndk_flags " -mthumb")
  endif()
else()
  string(REPLACE arm64-v8a aarch64 CMAKE_SYSTEM_PROCESSOR ${ANDROID_ABI})
  set(ANDROID_LLVM_TRIPLE ${CMAKE_SYSTEM_PROCESSOR}-none-linux-android${ANDROID_PLATFORM_LEVEL})
endif()
foreach(language C CXX)
  set(CMAKE_${language}_COMPILER_TARGET ${ANDROID_LLVM_TRIPLE})
  set(CMAKE_${language}_FLAGS "" CACHE STRING "")
  string(PREPEND CMAKE_${language}_FLAGS "${ndk_flags} ")
  # Habit: these replace CMake's own flags for Release, and from r23c to r25.0 have no -O.
  set(CMAKE_${language}_FLAGS_RELEASE "" CACHE STRING "")
  string(PREPEND CMAKE_${language}_FLAGS_RELEASE "-DNDEBUG ")
endforeach()
