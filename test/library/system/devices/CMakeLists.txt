# Real devices, each as a faked machine on which probe.cpp must print certain phrases.

function(add_probe name)
  add_executable(probe_${name} probe.cpp)
  target_link_libraries(probe_${name} PRIVATE armlet::armlet)
  target_include_directories(probe_${name} BEFORE PRIVATE stand_ins/${name})
  target_compile_options(probe_${name} PRIVATE -O0 -Wundef -Wframe-larger-than=8192 ${ARGN})
  armlet_warnings(probe_${name})
endfunction()

function(add_probe_run name probe)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "ON;ENVIRONMENT;EXPECT")
  add_test(NAME Device.${name} COMMAND ${arg_ON} $<TARGET_FILE:probe_${probe}> ${arg_EXPECT})
  set_tests_properties(Device.${name} PROPERTIES ENVIRONMENT "${arg_ENVIRONMENT}")
endfunction()

# The phrases are the same with cpuinfo and without. The other arguments are those of fake_machine.
function(add_device name cpu)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" EXPECT)
  fake_machine(${name} ${cpu} ${arg_UNPARSED_ARGUMENTS})
  foreach(probe with_cpuinfo without_cpuinfo)
    add_probe_run(${name}.${probe} ${probe} ON ${faked} EXPECT ${arg_EXPECT})
  endforeach()
endfunction()

set(no_cpuinfo -DARMLET_NO_CPUINFO=1)
add_probe(with_cpuinfo)
add_probe(without_cpuinfo ${no_cpuinfo})

if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  include(other_systems.cmake)
  include(left_out.cmake)
endif()
if(can_fake_machines AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  include(aarch64.cmake)
elseif(can_fake_machines)
  include(aarch32.cmake)
endif()
