# armlet_reference: the float64 oracle, for the tests and the benchmarks. Its headers are <reference/...>.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(armlet_reference STATIC ${sources})
target_include_directories(armlet_reference PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(armlet_reference PUBLIC armlet_dependency::fp16)
target_compile_features(armlet_reference PUBLIC cxx_std_17)
set_target_properties(armlet_reference PROPERTIES UNITY_BUILD ON)
armlet_warnings(armlet_reference)
