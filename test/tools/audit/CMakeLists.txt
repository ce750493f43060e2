# The tests of the tool bring their own compilers, so no cross build registers them.
if(NOT CMAKE_CROSSCOMPILING AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  foreach(suite files instructions load packages stripped system)
    add_test(NAME Audit.${suite} COMMAND python3 -B -m unittest test_${suite}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  endforeach()
endif()

if(CMAKE_SYSTEM_NAME STREQUAL Linux AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm)")
  set(oldest --core cortex-a53)
  if(CMAKE_SIZEOF_VOID_P EQUAL 4)
    set(oldest --core armv7-a --float-abi hard)
  endif()
  add_test(NAME Audit.OurOwnCodeRunsOnTheOldestCore COMMAND ${PROJECT_SOURCE_DIR}/tools/armlet-audit ${oldest}
    $<TARGET_FILE:armlet::compiled> $<TARGET_FILE:header_only_dlpack_test>)
endif()
