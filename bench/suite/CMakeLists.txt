# The scoreboard's shapes become initialisers, so that the program is one file to copy to a device.
foreach(operation gemm norm conv)
  set(csv ${CMAKE_CURRENT_SOURCE_DIR}/../scoreboard/${operation}-shapes.csv)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${csv})
  file(STRINGS ${csv} rows REGEX ",[0-9]")
  list(TRANSFORM rows REPLACE ",([a-z_]+)$" ",Weights::\\1")
  list(TRANSFORM rows REPLACE "^([^,]+)(.*)$" "{\"\\1\"\\2},")
  list(JOIN rows "\n" rows)
  file(CONFIGURE OUTPUT ${operation}-shapes.inc CONTENT "${rows}\n")
endforeach()

# So do its networks, each with the text of its layers.
set(folder ${CMAKE_CURRENT_SOURCE_DIR}/../scoreboard)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/network-shapes.csv)
file(STRINGS ${folder}/network-shapes.csv rows REGEX ",[0-9]")
set(networks "")
foreach(row IN LISTS rows)
  string(REPLACE "," ";" row ${row})
  list(POP_FRONT row name side padding)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/networks/${name}.csv)
  file(READ ${folder}/networks/${name}.csv layers)
  string(APPEND networks "{\"${name}\", ${side}, armlet::PaddingMode::${padding}, R\"(${layers})\"},\n")
endforeach()
file(CONFIGURE OUTPUT networks.inc CONTENT "${networks}")

add_library(armlet_bench_header_only OBJECT cpp_api.cpp)
target_link_libraries(armlet_bench_header_only PRIVATE armlet::pthreadpool)

add_library(armlet_bench_workloads STATIC buffer.cpp workload.cpp gemm.cpp norm.cpp cpp_api.cpp)
target_link_libraries(armlet_bench_workloads PUBLIC armlet::compiled armlet::pthreadpool armlet_reference
  benchmark::benchmark)

add_executable(armlet-bench main.cpp layers.cpp networks.cpp gemm_patterns.cpp norm_patterns.cpp copy_patterns.cpp
  c_abi.cpp adapters.cpp peers/openblas.cpp peers/eigen.cpp peers/xnnpack.cpp)
set_target_properties(armlet-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
target_include_directories(armlet-bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(armlet-bench PRIVATE armlet_bench_workloads armlet_bench_header_only ${CMAKE_DL_LIBS})

find_package(Eigen3 QUIET NO_MODULE)
find_library(ARMLET_XNNPACK_LIBRARY XNNPACK)
find_path(ARMLET_XNNPACK_INCLUDE_DIR xnnpack.h)
if(ARMLET_XNNPACK_LIBRARY AND ARMLET_XNNPACK_INCLUDE_DIR)
  armlet_define_dependency(xnnpack ${ARMLET_XNNPACK_INCLUDE_DIR} ${ARMLET_XNNPACK_LIBRARY})
endif()

function(armlet_bench_use_if_present target macro)
  if(TARGET ${target})
    target_link_libraries(armlet-bench PRIVATE ${target})
    target_compile_definitions(armlet-bench PRIVATE ${macro}=1)
  endif()
endfunction()
armlet_bench_use_if_present(armlet::blas ARMLET_BENCH_BLAS)
armlet_bench_use_if_present(Eigen3::Eigen ARMLET_BENCH_EIGEN)
armlet_bench_use_if_present(armlet_dependency::xnnpack ARMLET_BENCH_XNNPACK)

foreach(target armlet_bench_header_only armlet_bench_workloads armlet-bench)
  armlet_warnings(${target})
endforeach()
