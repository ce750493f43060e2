# The installed package: the amalgamated header, the compiled library, and relocatable CMake and pkg-config files.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package ${PROJECT_BINARY_DIR}/package)
set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/armlet)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/armlet/* kernels/*.hpp dispatch/*.hpp)
add_custom_command(OUTPUT ${package}/armlet.hpp ${package}/conv.hpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${package}/armlet.hpp -P ${CMAKE_CURRENT_LIST_DIR}/amalgamate.cmake
  DEPENDS ${headers} ${CMAKE_CURRENT_LIST_DIR}/amalgamate.cmake VERBATIM)
add_custom_target(armlet_amalgamation ALL DEPENDS ${package}/armlet.hpp)
install(FILES ${package}/armlet.hpp ${package}/conv.hpp
  include/armlet/armlet.h include/armlet/dlpack.hpp include/armlet/pthreadpool.hpp
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/armlet)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

install(TARGETS armlet_armlet armlet_compiled EXPORT armlet-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT armlet-targets NAMESPACE armlet:: DESTINATION ${cmake_folder})
configure_file(cmake/armlet-config.cmake.in ${package}/armlet-config.cmake @ONLY)
write_basic_package_version_file(${package}/armlet-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${package}/armlet-config.cmake ${package}/armlet-config-version.cmake cmake/dependencies.cmake
  DESTINATION ${cmake_folder})

function(armlet_install_pkg_config name definitions libraries)
  list(TRANSFORM definitions PREPEND -D)
  list(JOIN definitions " " definitions)
  file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/armlet.pc.in ${package}/${name}.pc @ONLY)
  install(FILES ${package}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

set(libraries -lm)
if(NOT ARMLET_NO_CPUINFO)
  string(PREPEND libraries "-lcpuinfo ")
endif()
armlet_install_pkg_config(armlet "${left_out}" "${libraries}")
if(ARMLET_SHARED)
  set(libraries "")
endif()
armlet_install_pkg_config(armlet-compiled ARMLET_COMPILED=1 "-L\${libdir} -larmlet ${libraries}")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_SOURCE_IGNORE_FILES /build/ /\\.)
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
