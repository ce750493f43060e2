# An app that takes armlet in as a subproject, once header-only and once compiled. It is only ever configured.
cmake_minimum_required(VERSION 3.21)
project(parent C CXX)
add_compile_options(${PARENT_OPTIONS})
add_subdirectory(../../../.. armlet)

file(TOUCH ${PROJECT_BINARY_DIR}/header_only.cpp ${PROJECT_BINARY_DIR}/caller.cpp)
add_library(header_only SHARED ${PROJECT_BINARY_DIR}/header_only.cpp)
target_link_libraries(header_only PRIVATE armlet::armlet)
add_library(caller SHARED ${PROJECT_BINARY_DIR}/caller.cpp)
target_link_libraries(caller PRIVATE armlet::compiled)
