add_executable(armlet-info info.cpp)
target_link_libraries(armlet-info PRIVATE armlet::compiled)
armlet_warnings(armlet-info)

if(ARMLET_INSTALL)
  set_target_properties(armlet-info PROPERTIES
    INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/../${CMAKE_INSTALL_LIBDIR}")
  install(TARGETS armlet-info)
endif()

if(ARMLET_BUILD_TESTS)
  add_test(NAME Info.NamesTheVariants COMMAND armlet-info)
  set_tests_properties(Info.NamesTheVariants PROPERTIES PASS_REGULAR_EXPRESSION "f32.*(neon|portable)")
endif()
