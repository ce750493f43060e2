add_subdirectory(adapters)

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(flags "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}")
if(ARMLET_QEMU AND NOT left_out AND NOT ARMLET_SHARED)
  set(emulator ${CMAKE_CROSSCOMPILING_EMULATOR})
endif()

find_package(Threads REQUIRED)
function(add_test_code name level)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PUBLIC GTest::gtest_main Threads::Threads armlet::pthreadpool)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  # These take longer to optimise than to run, unless they run under an emulator.
  target_compile_options(${name} PRIVATE $<IF:$<BOOL:${CMAKE_CROSSCOMPILING}>,-O1,${level}>)
  armlet_warnings(${name})
endfunction()

add_test_code(test_support -O1 support/fixtures.cpp support/problems.cpp support/tensor.cpp)
add_test_code(test_cases -O0
  bad_input_test.cpp convert_test.cpp dispatch_test.cpp gemm_test.cpp norm_test.cpp numerics_test.cpp threads_test.cpp)
if(NOT left_out)
  target_sources(test_cases PRIVATE devices_test.cpp)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT ARMLET_SHARED)
  target_sources(test_cases PRIVATE memory_test.cpp process_test.cpp)
  set(wrap_malloc LINKER:--wrap=malloc)
endif()

# A suite is the same tests, linked to another build of api.cpp.
function(add_suite name kind)
  add_library(${name}_api ${kind} support/api.cpp)
  target_link_libraries(${name}_api PRIVATE armlet::pthreadpool)
  target_compile_options(${name}_api PRIVATE -fno-exceptions -fno-rtti ${ARGN})
  target_link_options(${name}_api PRIVATE ${wrap_malloc})
  armlet_warnings(${name}_api)
  add_executable(${name}_test)
  target_link_libraries(${name}_test PRIVATE test_cases test_support ${name}_api)
  target_link_options(${name}_test PRIVATE ${wrap_malloc})
endfunction()

add_suite(compiled STATIC)
target_link_libraries(compiled_api PRIVATE armlet::compiled)

add_executable(onnx_test onnx/onnx_test.cpp)
target_link_libraries(onnx_test PRIVATE test_support compiled_api)
armlet_warnings(onnx_test)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(ARMLET_ONNX_VECTORS /usr/share/libonnx-testdata/data/node CACHE PATH "ONNX's conformance vectors")
  add_test(NAME Onnx.Export COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/onnx/export_vectors.py
    ${ARMLET_ONNX_VECTORS} onnx-vectors.txt)
  add_test(NAME Onnx.Vectors COMMAND onnx_test)
  set_tests_properties(Onnx.Export PROPERTIES FIXTURES_SETUP onnx)
  set_tests_properties(Onnx.Vectors PROPERTIES FIXTURES_REQUIRED onnx)
endif()

if(emulator AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  # The loader enforces BTI on a library whose every object has it, and the C library's start files lack it.
  add_suite(header_only SHARED -mbranch-protection=standard)
  target_link_options(header_only_api PRIVATE -nostartfiles)
  target_sources(header_only_test PRIVATE system/branch_protection_test.cpp)
  set(suites compiled header_only)
elseif(flags MATCHES "-fsanitize")
  set(suites compiled) # both modes are the same code, which is slow to instrument twice
else()
  add_suite(header_only STATIC)
  set(suites compiled header_only)
endif()

if(emulator)
  add_suite(fast_math STATIC -ffast-math)
  target_link_options(fast_math_test PRIVATE -ffast-math) # which also flushes denormals to zero in the whole process
  include(system/machines.cmake)
  add_subdirectory(system)
  return()
endif()

foreach(suite IN LISTS suites)
  add_test(NAME Native.${suite} COMMAND ${suite}_test --gtest_filter=-*Thread*)
  add_test(NAME Native.${suite}.Threads COMMAND ${suite}_test --gtest_filter=Thread*)
  add_test(NAME Native.${suite}.RacingThreads COMMAND ${suite}_test --gtest_filter=Racing*)
  set_tests_properties(Native.${suite}.Threads Native.${suite}.RacingThreads PROPERTIES LABELS threads)
endforeach()
