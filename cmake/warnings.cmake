# Turns on the warnings that all of armlet's own code is free of. ARMLET_WERROR makes them errors.
option(ARMLET_WERROR "Treat warnings in armlet's own targets as errors" OFF)

function(armlet_warnings target)
  # -Wpsabi only notes how AArch32 passed arguments before GCC 7.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wconversion -Wshadow
    $<$<CXX_COMPILER_ID:GNU>:-Wno-psabi> $<$<BOOL:${ARMLET_WERROR}>:-Werror>)
endfunction()
