# Has QEMU log what each run of the compiled suite executes, and then checks that no kernel is missing from the logs.
get_property(runs DIRECTORY PROPERTY TESTS)
list(FILTER runs INCLUDE REGEX "^Compiled\\.(f32|f16|bf16)_")
set(logs "")
foreach(run IN LISTS runs)
  set_property(TEST ${run} APPEND PROPERTY ENVIRONMENT QEMU_LOG=in_asm QEMU_LOG_FILENAME=${run}.log)
  set_property(TEST ${run} APPEND PROPERTY FIXTURES_SETUP kernel_logs)
  list(APPEND logs ${run}.log)
endforeach()

target_link_options(compiled_test PRIVATE -no-pie)
if(CMAKE_SIZEOF_VOID_P EQUAL 8 AND flags MATCHES "-O[123sz]")
  set(in_order --in-order)
endif()
add_test(NAME Compiled.RanEveryKernel
  COMMAND ${CMAKE_CURRENT_LIST_DIR}/unrun_kernels.py ${in_order} $<TARGET_FILE:compiled_test> ${logs})
set_tests_properties(Compiled.RanEveryKernel PROPERTIES FIXTURES_REQUIRED kernel_logs)
