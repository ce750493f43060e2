# The scripts bring their own cross compiler and emulator, so one native build registers these.
if(CMAKE_CROSSCOMPILING OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR NOT TARGET armlet-bench)
  return()
endif()

add_executable(armlet_bench_checks checks.cpp)
target_link_libraries(armlet_bench_checks PRIVATE armlet_bench_workloads GTest::gtest_main)
armlet_warnings(armlet_bench_checks)
add_test(NAME Bench.checks COMMAND armlet_bench_checks)
set_tests_properties(Bench.checks PROPERTIES LABELS bench)

set(suites armlet_bench report run_on_device tables)
find_program(ARMLET_LLVM_CONFIG llvm-config-22)
if(ARMLET_LLVM_CONFIG) # scripts/setup installs it where the cycle model can run
  list(APPEND suites cyclemeter)
endif()
foreach(suite IN LISTS suites)
  add_test(NAME Bench.${suite} COMMAND /usr/bin/python3 -B -m unittest test_${suite}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Bench.${suite} PROPERTIES LABELS bench
    ENVIRONMENT "ARMLET_BENCH_BUILD=${PROJECT_BINARY_DIR}/bench;ARMLET_CACHE=${ARMLET_CACHE}")
endforeach()
