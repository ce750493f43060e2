# A parent project that is given one of armlet's Android toolchain files.
cmake_minimum_required(VERSION 3.21)
project(app C)

# try_compile reads the toolchain file again, in a project that has none of this one's cache.
include(CheckCSourceCompiles)
check_c_source_compiles("int main(void) { return sizeof(char[${EXPECTED} ? 1 : -1]); }" try_compile_agrees)
if(NOT try_compile_agrees)
  message(FATAL_ERROR "try_compile builds for another target")
endif()

file(CONFIGURE OUTPUT app.c CONTENT "_Static_assert(${EXPECTED}, \"\");\nfloat twice(float x) { return 2 * x; }\n")
add_library(app SHARED ${PROJECT_BINARY_DIR}/app.c)
