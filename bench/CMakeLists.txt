add_subdirectory(suite)

# What run-on-device needs to know of this build.
file(GENERATE OUTPUT device-$<CONFIG>.json CONTENT "{
  \"readelf\": \"${CMAKE_READELF}\",
  \"libraries\": \"${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES}\",
  \"programs\": {
    \"armlet-bench\": \"$<TARGET_FILE:armlet-bench>\",
    \"compiled_test\": \"$<$<TARGET_EXISTS:compiled_test>:$<TARGET_FILE:compiled_test>>\"
  }
}")

# The scoreboard and the cycle model build these themselves. This target tells clang-tidy and editors how.
file(GLOB probe CONFIGURE_DEPENDS scoreboard/probe/*.cpp)
add_library(armlet_bench_scripts OBJECT EXCLUDE_FROM_ALL cyclemeter/plugin.cpp ${probe})
target_include_directories(armlet_bench_scripts SYSTEM PRIVATE /usr/lib/llvm-22/include)
target_link_libraries(armlet_bench_scripts PRIVATE armlet::compiled)
armlet_warnings(armlet_bench_scripts)
