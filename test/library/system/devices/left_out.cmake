# Builds that lack variants. The report must name the option that left each out.
set(because "not in this build, because")

add_probe(no_neon ${no_cpuinfo} -DARMLET_NO_NEON=1)
add_probe_run(built-without-neon no_neon ON ${newest} EXPECT "this build leaves out: neon"
  "passed over neon: ${because} ARMLET_NO_NEON is set" "passed over neon-fhm: ${because} ARMLET_NO_NEON is set")

add_probe(no_16_bit ${no_cpuinfo} -DARMLET_NO_FP16=1 -DARMLET_NO_BF16=1)
add_probe_run(built-without-fp16-and-bf16 no_16_bit ON ${newest} EXPECT "features: neon fma lse"
  "passed over neon-fhm: ${because} ARMLET_NO_FP16 is set" "passed over bf16-bfdot: ${because} ARMLET_NO_BF16 is set")
