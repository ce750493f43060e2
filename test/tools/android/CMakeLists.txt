# These tests bring their own compilers, so no cross build registers them.
if(NOT CMAKE_CROSSCOMPILING AND CMAKE_SYSTEM_NAME STREQUAL Linux AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  foreach(suite toolchains.Toolchains library.BuildAndroid library.OtherBuilds optimisation.Optimisation)
    string(REGEX REPLACE ".*\\." Android. name ${suite})
    add_test(NAME ${name} COMMAND python3 -B -m unittest test_${suite} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT CPUINFO_SOURCE=${ARMLET_CACHE}/source/cpuinfo)
  endforeach()
endif()
