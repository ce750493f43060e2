add_library(armlet_tests OBJECT support/fixtures.cpp support/problems.cpp support/tensor.cpp
  convert_test.cpp gemm_test.cpp norm_test.cpp numerics_test.cpp)
target_link_libraries(armlet_tests PUBLIC GTest::gtest_main PRIVATE armlet::armlet)
set_target_properties(armlet_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(armlet_tests PRIVATE -O1)
armlet_warnings(armlet_tests)

function(add_suite name library)
  add_executable(${name} support/api.cpp)
  target_link_libraries(${name} PRIVATE armlet_tests ${library})
  armlet_warnings(${name})
endfunction()
add_suite(compiled_test armlet::compiled)
add_test(NAME Compiled COMMAND compiled_test)

foreach(folder adapters android audit bench vendoring)
  add_subdirectory(${folder})
endforeach()
