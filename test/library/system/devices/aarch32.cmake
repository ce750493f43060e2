# Linux and Android, in a 32-bit process. As on most phones, AT_HWCAP has nothing newer than FMA.
set(f16 "f16 gemm, norm and convert")

set(fp16 "features: neon fma fp16" "${f16}: neon-fp16" "not reported, but every core is known to have: fp16")
add_device(snapdragon-855 max CORES 0x51df805e 0x51df804e EXPECT ${fp16})
add_device(snapdragon-888 max CORES 0x412fd050 0x411fd411 0x411fd440 WITHOUT midr_el1 EXPECT ${fp16})
add_device(snapdragon-8-gen-2 max CORES 0x411fd461 0x411fd4d0 ${a710} 0x411fd4e0 EXPECT ${fp16})
add_device(exynos-9820 max CORES ${a55} 0x412fd0a1 0x531f0030 WITHOUT proc EXPECT ${fp16})

set(no_fp16 "features: neon fma" "${f16}: neon-fma" "passed over neon-fp16: needs fp16")
add_device(exynos-9810 max CORES ${a55_r0} ${exynos_m3} EXPECT ${no_fp16})
add_device(exynos-9810-by-name max CORES ${a55} ${a55} HARDWARE "Samsung EXYNOS9810" EXPECT ${no_fp16})
add_device(a-core-offline max CORES ${a55} ${a55} offline offline EXPECT ${no_fp16})
add_device(no-count-of-offline-cores max CORES ${a55} ${a55} WITHOUT sys EXPECT ${no_fp16})
add_device(emulator-on-a-newer-host cortex-a15 CORES ${a76} ${a76} EXPECT ${no_fp16})
add_device(an-unlisted-core max CORES ${a55} 0x410fdff0 EXPECT ${no_fp16})
add_device(one-midr-for-all max CORES ${a55} ${a55} ONE_MIDR WITHOUT midr_el1 EXPECT ${no_fp16})
add_device(neither-proc-nor-sys max CORES ${a55} WITHOUT proc sys EXPECT ${no_fp16})

add_device(krait cortex-a15 CORES 0x510f06f2 0x510f06f2 ONE_MIDR WITHOUT midr_el1
  EXPECT "streams: few" "schedule: out-of-order")

# The compiler of 32-bit Raspberry Pi OS builds for ARMv6. This C library needs ARMv7, so a Cortex-R5F, which has no
# NEON either, stands in for the Pi Zero's core.
set(armv6 -march=armv6+fp -marm)
add_probe(armv6_with_cpuinfo ${armv6})
add_probe(armv6_without_cpuinfo ${armv6} ${no_cpuinfo})
foreach(build with_cpuinfo without_cpuinfo)
  fake_machine(raspberry-pi-zero cortex-r5f CORES 0x410fb767 HARDWARE BCM2835 WITHOUT midr_el1)
  add_probe_run(raspberry-pi-zero.${build} armv6_${build} ON ${faked} EXPECT "features: none"
    "cores: 1 x ARM1176 (MIDR 0x410fb767)" "f32 gemm, norm and convert: portable" "passed over neon: needs neon")
  fake_machine(raspberry-pi-2 cortex-a7 CORES 0x410fc075 0x410fc075 HARDWARE BCM2835 WITHOUT midr_el1)
  add_probe_run(raspberry-pi-2.${build} armv6_${build} ON ${faked}
    EXPECT "features: neon fma" "f32 gemm, norm and convert: neon-fma" "schedule: in-order")
endforeach()
