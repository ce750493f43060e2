# Each dependency is the parent project's target, else the system's or sysroot's copy, else a pinned download.
# The installed package runs this file too, so that it holds no path of the machine that built it.

# Downloads a project into <name>_SOURCE_DIR without adding it to the build.
function(armlet_download name repository commit)
  include(FetchContent)
  FetchContent_Declare(${name} GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${commit}
    SOURCE_SUBDIR not-added)
  FetchContent_MakeAvailable(${name})
  FetchContent_GetProperties(${name})
  set(${name}_SOURCE_DIR "${${name}_SOURCE_DIR}" PARENT_SCOPE)
  set(${name}_BINARY_DIR "${${name}_BINARY_DIR}" PARENT_SCOPE)
endfunction()

# Adds a downloaded project as static libraries that are built only on demand. The OFF and STATIC arguments name its
# options; they are set as local variables, so the parent's stay as they are.
function(armlet_fetch name repository commit)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" STATIC OFF)
  armlet_download(${name} ${repository} ${commit})
  foreach(option IN LISTS arg_OFF ITEMS BUILD_SHARED_LIBS)
    set(${option} OFF)
  endforeach()
  if(arg_STATIC)
    set(${arg_STATIC} static)
  endif()
  set(CMAKE_POLICY_VERSION_MINIMUM 3.10) # CMake 4 refuses the minimum that cpuinfo's logger asks for.
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_POLICY_DEFAULT_CMP0126 NEW)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  add_subdirectory("${${name}_SOURCE_DIR}" "${${name}_BINARY_DIR}" EXCLUDE_FROM_ALL)
endfunction()

# Defines armlet_dependency::<name> if there is a target of that name or an installed copy.
# It looks for the files themselves because Debian's package configuration for cpuinfo is broken.
function(armlet_find name)
  cmake_parse_arguments(PARSE_ARGV 1 arg HEADER_ONLY "" "")
  string(TOUPPER ARMLET_${name} prefix)
  if(TARGET armlet_dependency::${name})
    return()
  elseif(TARGET ${name})
    set(library ${name})
  elseif(TARGET ${name}::${name})
    set(library ${name}::${name})
  else()
    find_path(${prefix}_INCLUDE_DIR ${name}.h)
    set(headers "${${prefix}_INCLUDE_DIR}")
    set(library "")
    if(NOT arg_HEADER_ONLY)
      find_library(${prefix}_LIBRARY ${name})
      set(library "${${prefix}_LIBRARY}")
    endif()
    if(NOT headers OR NOT (library OR arg_HEADER_ONLY))
      return()
    endif()
  endif()
  armlet_define_dependency(${name} "${headers}" "${library}")
endfunction()

function(armlet_define_dependency name headers library)
  add_library(armlet_dependency::${name} INTERFACE IMPORTED GLOBAL)
  set_target_properties(armlet_dependency::${name} PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${headers}" INTERFACE_LINK_LIBRARIES "${library}")
endfunction()

function(armlet_provide_fp16)
  armlet_find(fp16 HEADER_ONLY)
  if(NOT TARGET armlet_dependency::fp16)
    armlet_download(fp16 Maratyszcza/FP16 782eea126dc5c755827be751a099eb01826175cf)
    armlet_define_dependency(fp16 "${fp16_SOURCE_DIR}/include" "")
  endif()
endfunction()

function(armlet_provide_cpuinfo)
  armlet_find(cpuinfo)
  if(NOT TARGET armlet_dependency::cpuinfo)
    armlet_fetch(cpuinfo pytorch/cpuinfo d6108819d1d41c749b076e250be454c4559cb771 STATIC CPUINFO_LIBRARY_TYPE
      OFF CPUINFO_BUILD_TOOLS CPUINFO_BUILD_UNIT_TESTS CPUINFO_BUILD_MOCK_TESTS CPUINFO_BUILD_BENCHMARKS
          CLOG_BUILD_TESTS)
    armlet_find(cpuinfo)
  endif()
endfunction()

# Defines armlet::pthreadpool, which is header-only unless armlet::compiled is linked too. Nothing else needs
# pthreadpool, so it is downloaded only on request.
function(armlet_provide_pthreadpool)
  armlet_find(pthreadpool)
  if(ARMLET_FETCH_PTHREADPOOL AND NOT TARGET armlet_dependency::pthreadpool)
    armlet_fetch(pthreadpool google/pthreadpool 0e6ca13779b57d397a5ba6bfdcaa8a275bc8ea2e
      STATIC PTHREADPOOL_LIBRARY_TYPE OFF PTHREADPOOL_BUILD_TESTS PTHREADPOOL_BUILD_BENCHMARKS)
    armlet_find(pthreadpool)
  endif()
  if(TARGET armlet_dependency::pthreadpool AND NOT TARGET armlet::pthreadpool)
    add_library(armlet::pthreadpool INTERFACE IMPORTED GLOBAL)
    target_link_libraries(armlet::pthreadpool INTERFACE armlet::armlet armlet_dependency::pthreadpool)
  endif()
endfunction()

# Takes the parent's target, else the system's package, else what armlet_fetch makes of the remaining arguments.
function(armlet_provide_package target package)
  if(NOT TARGET ${target})
    find_package(${package} CONFIG QUIET)
  endif()
  if(NOT TARGET ${target})
    armlet_fetch(${ARGN})
  endif()
endfunction()

function(armlet_provide_googletest)
  armlet_provide_package(GTest::gtest_main GTest googletest google/googletest v1.14.0 OFF INSTALL_GTEST)
endfunction()

function(armlet_provide_benchmark)
  armlet_provide_package(benchmark::benchmark benchmark benchmark google/benchmark v1.8.3
    OFF BENCHMARK_ENABLE_TESTING BENCHMARK_ENABLE_INSTALL BENCHMARK_ENABLE_WERROR)
endfunction()
