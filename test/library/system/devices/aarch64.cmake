# Linux and Android, in a 64-bit process. "schedules" has a letter for each of the first eight cores: in or out of order.
set(four_offline offline offline offline offline)
set(four_a55 ${a55} ${a55} ${a55} ${a55})
set(bf16 "bf16 gemm, norm and convert")

# Arm's erratum 2658417
set(no_bfmmla "${bf16}: bf16-bfdot" "forced BFMMLA: refused" "features: neon fma fp16 fhm bf16 lse")
set(erratum ${no_bfmmla} "an erratum of one of the cores breaks: bfmmla" "passed over bf16-bfmmla: needs bfmmla")
add_device(snapdragon-8-gen-1 max CORES ${a510_r0p2} ${a510_r0p2} ${a710} ${x2} EXPECT ${erratum} "schedules: iioooooo")
add_device(a510-r1p1 max CORES 0x411fd461 ${a710} EXPECT ${erratum})
add_device(a510-r1p2 max CORES 0x411fd462 ${a710} EXPECT "${bf16}: bf16-bfmmla" "forced BFMMLA: runs")
add_device(a510-without-proc max CORES ${a510_r0p2} ${x2} WITHOUT proc EXPECT ${erratum} "schedules: iooooooo")
add_device(a510-without-sys max CORES ${a510_r0p2} ${x2} WITHOUT sys EXPECT ${erratum} "schedules: iooooooo")
add_device(a510-offline max CORES ${four_offline} ${a710} ${a710} ${a710} ${x2}
  EXPECT ${no_bfmmla} "a core that is offline may lack or break: bfmmla")

# The Exynos 9810. With a later A55 than its own, only the name can give it away.
set(armv8_0 "features: neon fma" "work counter: baseline" "passed over neon-fp16: needs fp16")
set(by_name ${armv8_0} "a chip of this name lacks: fp16 lse")
add_device(exynos-9810 cortex-a76 CORES ${a55_r0} ${exynos_m3} EXPECT ${armv8_0} "one of the cores lacks: fp16 lse")
add_device(exynos-9810-offline cortex-a76 CORES ${a55_r0} ${a55_r0} ${a55_r0} ${a55_r0} ${four_offline}
  EXPECT ${armv8_0} "a core that is offline may lack or break: fp16 lse")
add_device(exynos-9810-offline-without-sys cortex-a76 CORES ${a55_r0} ${a55_r0} ${a55_r0} ${a55_r0} ${four_offline}
  WITHOUT sys EXPECT ${armv8_0} "a core that is offline may lack or break: fp16 lse")
add_device(exynos-9810-by-name cortex-a76 CORES ${four_a55} ${four_offline} HARDWARE "Samsung EXYNOS9810"
  EXPECT ${by_name})
add_device(exynos-9810-by-board cortex-a76 CORES ${four_a55} ${four_offline} HARDWARE universal9810 EXPECT ${by_name})
add_device(exynos-9810-by-device-tree cortex-a76 CORES ${four_a55} ${four_offline} DEVICE_TREE samsung,exynos9810
  EXPECT ${by_name})
add_device(exynos-9820-offline cortex-a76 CORES ${four_a55} ${four_offline} HARDWARE "Samsung EXYNOS9820"
  EXPECT "features: neon fma fp16 lse")

# The report gives only the first reason, so the probe says what cpuinfo would have refused by itself.
fake_machine(galaxy-s9 cortex-a76 CORES ${four_a55} ${four_offline} HARDWARE "Samsung EXYNOS9810")
add_probe_run(exynos-9810-by-cpuinfo with_cpuinfo ON ${faked} EXPECT "FP16 by cpuinfo: denied")

add_probe(android ${no_cpuinfo} -D__ANDROID__)
fake_machine(android cortex-a76 CORES ${four_a55} ${four_offline})
add_probe_run(exynos-9810-by-property android ON ${faked} ENVIRONMENT ro.arch=exynos9810 EXPECT ${by_name})

# Cores on which the BF16 instructions do not pay. A caller may still ask for them.
set(slow "passed over bf16-bfmmla: no faster on this device's biggest core" "forced BFMMLA: runs")
add_device(apple-m2-on-linux max CORES 0x611f0320 0x611f0330 EXPECT "${bf16}: neon" ${slow})
add_device(oryon max CORES 0x512f0011 0x511f0011 EXPECT "${bf16}: bf16-bfdot" ${slow})
add_device(c1-nano max CORES 0x410fd8a0 0x410fd8a0 EXPECT "${bf16}: bf16-bfdot" ${slow} "schedule: in-order")
add_device(cortex-a320 max CORES 0x410fd8f0 0x410fd8f0 EXPECT "${bf16}: bf16-bfdot" ${slow} "schedule: in-order")
add_device(graviton-3 max CORES 0x411fd401 0x411fd401 EXPECT "${bf16}: bf16-bfmmla" "schedule: out-of-order")

# Schedules
add_device(rk3588 cortex-a76 CORES ${four_a55} ${a76} ${a76} ${a76} ${a76}
  EXPECT "cores: 4 x Cortex-A55 (MIDR ${a55})" "schedules: iiiioooo" "streams: many")
add_device(big-cores-first cortex-a76 CORES ${a76} ${a76} ${four_a55} EXPECT "schedules: ooiiiioo")
add_device(c1-nano-and-pro max CORES 0x410fd8a0 0x410fd8b0 EXPECT "schedules: iooooooo" "${bf16}: bf16-bfmmla")
add_device(linux-3.10 cortex-a53 CORES ${a53} ${a53} ${a53} ${a53} ONE_MIDR WITHOUT midr_el1
  EXPECT "cores: 4 x Cortex-A53 (MIDR ${a53}, a guess)" "schedule: in-order")
add_device(first-kryo cortex-a76 CORES 0x511f2112 0x511f2052 EXPECT ${armv8_0} "streams: few" "schedule: out-of-order")
add_device(denver cortex-a76 CORES 0x4e0f0000 0x4e0f0000 EXPECT ${armv8_0} "streams: few")
add_device(neither-proc-nor-sys neoverse-n1 CORES ${n1} WITHOUT proc sys
  EXPECT "cores: unknown" "features: neon fma fp16 lse" "schedule: out-of-order")

# Where one MIDR stands for all the cores, cpuinfo knows the rest from the chip's name.
fake_machine(nexus-6p cortex-a53 CORES ${a53} ${a53} ${a53} ${a53} ${a53} ${a53} ${a53} ${a53} ONE_MIDR
  WITHOUT midr_el1 HARDWARE "Qualcomm Technologies, Inc MSM8994")
add_probe_run(nexus-6p with_cpuinfo ON ${faked} EXPECT "schedules: iiiioooo")

# An Oppo R9 at rest has one of its eight Cortex-A53 online.
set(oppo_r9 cortex-a53 CORES 0x410fd032 offline offline offline ${four_offline} HARDWARE MT6755 WITHOUT midr_el1)
set(all_in_order "schedule: in-order" "schedules: iiiiiiii")
add_device(oppo-r9 ${oppo_r9} EXPECT ${all_in_order})
add_probe(pinned_cpuinfo)
target_sources(probe_pinned_cpuinfo PRIVATE stand_ins/pinned_cpuinfo.cpp)
target_link_options(probe_pinned_cpuinfo PRIVATE LINKER:--wrap=cpuinfo_get_processor)
fake_machine(oppo-r9 ${oppo_r9})
add_probe_run(oppo-r9.pinned_cpuinfo pinned_cpuinfo ON ${faked} EXPECT ${all_in_order})
