# Apple's systems, Windows and FreeBSD cannot run here. Their code is compiled with their macros, against the stand-ins
# in stand_ins/, and run as a Linux program. That tests armlet's side of each call, and not the system's.
set(not_linux ${no_cpuinfo} -U__linux__)
set(bf16 "bf16 gemm, norm and convert")

add_probe(apple ${not_linux} -D__APPLE__)
set(optional hw.optional)
add_probe_run(apple-a10 apple ON ${newest} ENVIRONMENT hw.cpufamily=0x67ceee93 EXPECT "features: neon fma")
add_probe_run(apple-a12-on-ios-13 apple ON ${newest} ENVIRONMENT hw.cpufamily=0x07d34b9f
  EXPECT "features: neon fma fp16 lse")
add_probe_run(apple-m1-on-macos-11 apple ON ${newest}
  ENVIRONMENT ${optional}.neon_fp16=1 ${optional}.armv8_2_fhm=1 ${optional}.armv8_1_atomics=1
  EXPECT "features: neon fma fp16 fhm lse")
add_probe_run(apple-m2 apple ON ${newest} ENVIRONMENT hw.ncpu=8
  ${optional}.arm.FEAT_FP16=1 ${optional}.arm.FEAT_FHM=1 ${optional}.arm.FEAT_BF16=1 ${optional}.arm.FEAT_LSE=1
  EXPECT "cores: 8 x Apple core" "features: neon fma fp16 fhm bf16 lse" "${bf16}: neon" "forced BFMMLA: runs")

add_probe(windows ${not_linux} -D_WIN32)
target_sources(probe_windows PRIVATE stand_ins/windows.cpp)
add_probe_run(windows-on-snapdragon-835 windows ON ${newest} EXPECT "features: neon fma")
add_probe_run(windows-on-snapdragon-8cx windows ON ${newest}
  ENVIRONMENT PF_34=1 PF_43=1 MIDR_0=0x51df805e MIDR_1=0x51df804e
  EXPECT "features: neon fma fp16 lse" "schedules: iooooooo")
add_probe_run(windows-on-oryon windows ON ${newest} ENVIRONMENT PF_34=1 PF_67=1 PF_68=1 MIDR_0=0x511f0011
  EXPECT "features: neon fma fp16 bf16 lse" "${bf16}: bf16-bfdot")

add_probe(freebsd ${not_linux} -D__FreeBSD__=14)
add_probe_run(freebsd-on-cortex-a72 freebsd ON ${emulator} -cpu cortex-a72 EXPECT "features: neon fma")
add_probe_run(freebsd-on-graviton-3 freebsd ON ${newest} EXPECT "features: neon fma fp16 fhm bf16 lse")
