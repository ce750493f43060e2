function(add_adapter_test name source)
  cmake_path(GET source STEM target)
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE ${ARGN})
  armlet_warnings(${target})
  add_test(NAME Adapters.${name} COMMAND ${target})
endfunction()

add_adapter_test(C99 c_abi_test.c armlet::compiled m)
set_target_properties(c_abi_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE C)

find_path(ARMLET_DLPACK_INCLUDE_DIR dlpack/dlpack.h)
if(NOT ARMLET_DLPACK_INCLUDE_DIR)
  armlet_download(dlpack dmlc/dlpack v0.8)
  set(ARMLET_DLPACK_INCLUDE_DIR ${dlpack_SOURCE_DIR}/include)
endif()
include_directories(SYSTEM ${ARMLET_DLPACK_INCLUDE_DIR})
add_adapter_test(Dlpack dlpack_test.cpp armlet::compiled GTest::gtest_main)
add_adapter_test(HeaderOnlyDlpack header_only_dlpack_test.cpp armlet::armlet GTest::gtest_main)

if(NOT TARGET armlet::blas)
  return()
endif()
add_adapter_test(Blas blas_test.cpp armlet::blas GTest::gtest_main)

# Debian's libblas-test holds netlib's testers.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  find_path(ARMLET_NETLIB_TESTERS xblat3s PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas)
  foreach(tester xblat3s xscblat3)
    add_test(NAME Adapters.Netlib.${tester} COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/netlib.py
      ${ARMLET_NETLIB_TESTERS}/${tester} $<TARGET_FILE:armlet::blas> ${CMAKE_CROSSCOMPILING_EMULATOR})
  endforeach()
endif()
