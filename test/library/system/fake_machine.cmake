# Fakes the /proc and /sys of a device. QEMU looks for each file under -L first. A missing one would be the host's, so
# an empty one stands for it.

# Later versions of QEMU write a /proc/cpuinfo of their own. These also leave FP16 out of a 32-bit process's AT_HWCAP,
# as Linux does before 6.2.
execute_process(COMMAND ${ARMLET_QEMU} --version OUTPUT_VARIABLE version)
if(version MATCHES "version [1-7]\\.")
  set(can_fake_machines TRUE)
else()
  message(STATUS "Leaving out the tests on a faked /proc, which need QEMU 7")
endif()

# The MIDRs that several tests use.
set(a53 0x410fd034)
set(a55_r0 0x410fd051)
set(a55 0x411fd050)
set(a76 0x414fd0b0)
set(a510_r0p2 0x410fd462)
set(a710 0x412fd470)
set(x2 0x412fd480)
set(n1 0x413fd0c1)
set(exynos_m3 0x531f0020)

# Sets `fields` to a core's lines in /proc/cpuinfo.
function(describe_core midr)
  math(EXPR implementer "${midr} >> 24" OUTPUT_FORMAT HEXADECIMAL)
  math(EXPR variant "${midr} >> 20 & 0xf" OUTPUT_FORMAT HEXADECIMAL)
  string(SUBSTRING ${midr} 6 3 part)
  math(EXPR revision "${midr} & 0xf")
  string(CONCAT fields "Features\t: fp asimd\nCPU implementer\t: ${implementer}\nCPU architecture: 8\n"
    "CPU variant\t: ${variant}\nCPU part\t: 0x${part}\nCPU revision\t: ${revision}\n\n")
  set(fields "${fields}" PARENT_SCOPE)
endfunction()

# Sets `faked` to the emulator of a machine that executes what QEMU's `cpu` does.
#   CORES        each core's MIDR, or `offline`
#   HARDWARE     the chip's name in /proc/cpuinfo
#   DEVICE_TREE  its name in the device tree
#   WITHOUT      any of `proc`, `sys`, and `midr_el1`, which only newer 64-bit kernels have
#   ONE_MIDR     /proc/cpuinfo gives a single MIDR after all the processors, as old kernels do
function(fake_machine name cpu)
  cmake_parse_arguments(PARSE_ARGV 2 arg ONE_MIDR "HARDWARE;DEVICE_TREE" "CORES;WITHOUT")
  set(root ${CMAKE_CURRENT_BINARY_DIR}/machines/${name})
  set(sys ${root}/sys/devices/system/cpu)
  file(REMOVE_RECURSE ${root})

  set(text "")
  set(number 0)
  foreach(midr IN LISTS arg_CORES ITEMS offline) # one more hides the host's next core
    foreach(file cpufreq/cpuinfo_max_freq topology/core_siblings_list topology/physical_package_id
        regs/identification/midr_el1)
      file(WRITE ${sys}/cpu${number}/${file} "")
    endforeach()
    if(NOT midr STREQUAL "offline")
      describe_core(${midr})
      string(APPEND text "processor\t: ${number}\n")
      if(NOT arg_ONE_MIDR)
        string(APPEND text "${fields}")
      endif()
      if(NOT arg_WITHOUT MATCHES "sys|midr_el1")
        string(REPLACE 0x 0x00000000 register ${midr})
        file(WRITE ${sys}/cpu${number}/regs/identification/midr_el1 "${register}\n")
      endif()
    endif()
    set(last ${number})
    math(EXPR number "${number} + 1")
  endforeach()
  if(arg_ONE_MIDR)
    string(APPEND text "${fields}")
  endif()
  if(arg_HARDWARE)
    string(APPEND text "Hardware\t: ${arg_HARDWARE}\n")
  endif()

  if("proc" IN_LIST arg_WITHOUT)
    file(MAKE_DIRECTORY ${root}/proc/cpuinfo) # reading a folder fails, as opening a missing file does
  else()
    file(WRITE ${root}/proc/cpuinfo "${text}")
  endif()
  file(MAKE_DIRECTORY ${root}/proc/device-tree)
  execute_process(COMMAND printf "maker,board\\0%s\\0" "${arg_DEVICE_TREE}"
    OUTPUT_FILE ${root}/proc/device-tree/compatible)

  math(EXPR last "${last} - 1")
  set(present "0-${last}\n")
  if("sys" IN_LIST arg_WITHOUT)
    set(present "")
  endif()
  file(WRITE ${sys}/kernel_max "255\n")
  file(WRITE ${sys}/possible "${present}")
  file(WRITE ${sys}/present "${present}")
  file(CREATE_LINK /usr/${ARMLET_TRIPLE}/lib ${root}/lib SYMBOLIC)
  set(faked ${ARMLET_QEMU} -L ${root} -cpu ${cpu} PARENT_SCOPE)
endfunction()
