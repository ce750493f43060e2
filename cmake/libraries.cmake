# armlet::armlet, armlet::compiled and armlet::pthreadpool.

function(armlet_add_library name)
  add_library(armlet_${name} ${ARGN})
  add_library(armlet::${name} ALIAS armlet_${name})
  set_target_properties(armlet_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(armlet_${name} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_compile_features(armlet_${name} INTERFACE cxx_std_17)
  target_link_libraries(armlet_${name} INTERFACE armlet_dependency::fp16)
endfunction()

# This comes first, so that the dependencies that are built here get the flags too.
include(${CMAKE_CURRENT_LIST_DIR}/release-flags.cmake)
armlet_mend_release_flags(mended_languages)

armlet_provide_fp16()
set(cpuinfo "")
if(NOT ARMLET_NO_CPUINFO)
  armlet_provide_cpuinfo()
  set(cpuinfo armlet_dependency::cpuinfo)
endif()
set(left_out "")
foreach(part CPUINFO NEON FP16 BF16 LSE)
  if(ARMLET_NO_${part})
    list(APPEND left_out ARMLET_NO_${part}=1)
  endif()
endforeach()

armlet_add_library(armlet INTERFACE)
target_compile_definitions(armlet_armlet INTERFACE ${left_out})
target_link_libraries(armlet_armlet INTERFACE ${cpuinfo})
if(CXX IN_LIST mended_languages) # Header-only kernels are compiled in the parent's folders, with their flags.
  target_compile_options(armlet_armlet INTERFACE
    $<BUILD_INTERFACE:$<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O3>>)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS kernels/*.cpp dispatch/*.cpp)
if(ARMLET_SHARED)
  armlet_add_library(compiled SHARED ${sources})
  # Hidden visibility does not reach a static cpuinfo or the compiler's runtime. CMake also names the C++ runtime,
  # which is not needed.
  if(APPLE)
    target_link_options(armlet_compiled PRIVATE "LINKER:-exported_symbol,_armlet_*,-dead_strip_dylibs")
  else()
    target_link_options(armlet_compiled PRIVATE LINKER:--as-needed,--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
  endif()
else()
  armlet_add_library(compiled STATIC ${sources})
  # A framework that links the archive into its own shared library does not export armlet's functions.
  target_compile_definitions(armlet_compiled PRIVATE ARMLET_EXPORT=)
endif()
set_target_properties(armlet_compiled PROPERTIES
  OUTPUT_NAME armlet
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINKER_LANGUAGE C # The library needs no C++ runtime.
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
target_compile_definitions(armlet_compiled PRIVATE ARMLET_BUILDING=1 ${left_out} INTERFACE ARMLET_COMPILED=1)
target_compile_options(armlet_compiled PRIVATE -fno-exceptions -fno-rtti -ffunction-sections -fdata-sections)
target_compile_features(armlet_compiled PRIVATE cxx_std_17)
target_link_libraries(armlet_compiled PRIVATE armlet_dependency::fp16 ${cpuinfo} m)
armlet_warnings(armlet_compiled)
if(NOT ARMLET_INSTALL)
  set_target_properties(armlet_compiled PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(ARMLET_BUILD_TESTS OR ARMLET_BUILD_BENCHMARKS)
  set(ARMLET_FETCH_PTHREADPOOL ON)
endif()
armlet_provide_pthreadpool()
