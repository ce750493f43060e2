# Runs the suites on emulated machines. Each run states what real dispatch must choose there, and fails on a skipped test.

if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(newest ${emulator} -cpu max)
  set(built f32_neon f32_portable f16_neon_fhm f16_neon_fp16 f16_neon f16_portable
    bf16_bf16_bfmmla bf16_bf16_bfdot bf16_neon bf16_portable)
else()
  # Without the MIDR of a Cortex-A76 it claims to be an A57, whose FP16 armlet rightly refuses to believe.
  list(SUBLIST emulator 1 -1 options)
  set(newest ${ARMLET_RECENT_QEMU_ARM} ${options} -cpu max,midr=0x414fd0b1)
  set(built f32_neon_fma f32_neon f32_portable f16_neon_fhm f16_neon_fp16 f16_neon_fma f16_neon f16_portable
    bf16_bf16_bfmmla bf16_bf16_bfdot bf16_neon_fma bf16_neon bf16_portable)
endif()

function(add_run name suite filter)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "ON;ENVIRONMENT")
  add_test(NAME ${name} COMMAND ${arg_ON} $<TARGET_FILE:${suite}_test> --gtest_filter=${filter})
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "SKIPPED;Running 0 tests"
    ENVIRONMENT "${arg_ENVIRONMENT}")
endfunction()

# Checks the choice, runs the tests that TESTS names on the chosen variants, and runs every type on threads.
function(add_machine name features f32 f16 bf16)
  cmake_parse_arguments(PARSE_ARGV 5 arg "" "SUITE;REPORT;DISABLE" "ON;TESTS")
  if(NOT arg_SUITE)
    set(arg_SUITE compiled)
  endif()
  set(filter Machine.*:Dispatch.*:BadInput.*:Threaded.Every*)
  foreach(tests IN LISTS arg_TESTS)
    string(APPEND filter :${tests}/f32_${f32}:${tests}/f16_${f16}:${tests}/bf16_${bf16})
  endforeach()
  list(JOIN built " " built)
  add_run(Machine.${name} ${arg_SUITE} ${filter} ON ${arg_ON} ENVIRONMENT ARMLET_TEST_ROUNDS=2
    "ARMLET_DISABLE=${arg_DISABLE}" "EXPECT_CHOSEN=f32_${f32} f16_${f16} bf16_${bf16}" "EXPECT_FEATURES=${features}"
    "EXPECT_BUILT=${built}" "EXPECT_IN_REPORT=${arg_REPORT}")
endfunction()

# Every variant, by name, in every way of building the library.
foreach(kernels IN LISTS built)
  add_run(Compiled.${kernels} compiled */${kernels} ON ${newest})
  add_run(HeaderOnly.${kernels} header_only */${kernels}-Slow* ON ${newest} ENVIRONMENT ARMLET_TEST_ROUNDS=3)
  set(filter "")
  foreach(tests *Numerics.* Conv.* Convert.* Gemm.* Norm.*)
    string(APPEND filter ${tests}/${kernels}:)
  endforeach()
  add_run(FastMath.${kernels} fast_math ${filter} ON ${newest} ENVIRONMENT ARMLET_TEST_ROUNDS=2)
endforeach()
add_run(Compiled.Common compiled *-*/f32_*:*/f16_*:*/bf16_*:Machine.*:Racing* ON ${newest})
add_run(HeaderOnly.Common header_only *-*/*:Machine.*:Racing*:Slow* ON ${newest})
add_run(FastMath.Common fast_math Scalars.*:BadInput.* ON ${newest})
add_run(Compiled.RacingThreads compiled Racing* ON ${newest})
add_run(HeaderOnly.RacingThreads header_only Racing* ON ${newest})

include(${CMAKE_CURRENT_LIST_DIR}/fake_machine.cmake)
add_subdirectory(${CMAKE_CURRENT_LIST_DIR}/devices)

set(kernel_tests TESTS EveryConvKernel.* Gemm.* Norm.* Convert.* Numerics.* NormNumerics.*)
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  add_machine(max "neon fma fp16 fhm bf16" neon_fma neon_fhm bf16_bfmmla ON ${newest})
  add_machine(cortex-a15 "neon fma" neon_fma neon_fma neon_fma ON ${emulator} -cpu cortex-a15 ${kernel_tests})
  add_machine(cortex-a9 neon neon neon neon ON ${emulator} -cpu cortex-a9 ${kernel_tests} SUITE header_only)
  add_machine(cortex-a8 neon neon neon neon ON ${emulator} -cpu cortex-a8 ${kernel_tests})
  list(REMOVE_AT newest -1)
  foreach(suite compiled header_only)
    add_machine(armv7-without-neon.${suite} none portable portable portable
      ON ${newest} cortex-a9,neon=off,vfp-d32=off ${kernel_tests} SUITE ${suite})
  endforeach()
  if(can_fake_machines)
    fake_machine(armv8.2-phone max CORES ${a55} ${a55} ${a76} ${a76})
    add_machine(armv8.2-phone "neon fma fp16" neon_fma neon_fp16 neon_fma ON ${faked} TESTS Convert.*)
  endif()
  return()
endif()

set(armv8_2 "neon fma fp16 lse")
set(armv8_6 "neon fma fp16 fhm bf16 lse")
add_machine(max ${armv8_6} neon neon_fhm bf16_bfmmla ON ${newest})
add_machine(max-with-ARMLET_DISABLE "neon fma" neon neon neon ON ${newest} DISABLE "BF16, fp16 lse,typo" REPORT typo)
add_machine(cortex-a76 ${armv8_2} neon neon_fp16 neon ON ${emulator} -cpu cortex-a76 ${kernel_tests})
add_machine(cortex-a72 "neon fma" neon neon neon ON ${emulator} -cpu cortex-a72 ${kernel_tests})
add_machine(cortex-a53 "neon fma" neon neon neon ON ${emulator} -cpu cortex-a53 ${kernel_tests} SUITE header_only)

if(NOT can_fake_machines)
  return()
endif()

# The whole library on some faked machines. devices/ checks the decision alone on many more.
fake_machine(aws-lambda neoverse-n1 CORES ${n1} ${n1} WITHOUT sys)
add_machine(aws-lambda ${armv8_2} neon neon_fp16 neon ON ${faked} REPORT "cpuinfo could not start")
fake_machine(big-little cortex-a76 CORES ${a55} ${a55} ${a76} ${a76})
add_machine(big-little ${armv8_2} neon neon_fp16 neon ON ${faked} REPORT "that of each thread's core")
fake_machine(exynos-9810 cortex-a76 CORES ${a55_r0} ${a55_r0} ${exynos_m3} ${exynos_m3})
add_machine(exynos-9810 "neon fma" neon neon neon ON ${faked} REPORT "one of the cores lacks: fp16 lse")
fake_machine(snapdragon-8-gen-1 max CORES ${a510_r0p2} ${a510_r0p2} ${a710} ${x2})
add_machine(snapdragon-8-gen-1 ${armv8_6} neon neon_fhm bf16_bfdot ON ${faked} REPORT "breaks: bfmmla")
