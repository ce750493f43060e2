"""Each class of newer instruction is found and named, and guarded code is left alone."""

from support import A64, LLVM, LSE, ROOT, AuditCase, findings

# Each instruction with its class, and the oldest core here that has it.
AARCH64 = [
    ("fmla v0.4s, v1.4s, v2.4s", None, "cortex-a72"),
    ("fcvtl v0.4s, v1.4h", None, "cortex-a72"),
    ("paciasp\nbti c", None, "cortex-a72"),
    ("crc32b w0, w1, w2", None, "cortex-a72"),
    (LSE, "LSE", "cortex-a76"),
    ("casal x0, x1, [x2]", "LSE", "cortex-a76"),
    ("stadd w0, [x1]", "LSE", "cortex-a76"),
    ("swpb w0, w1, [x2]", "LSE", "cortex-a76"),
    ("fmla v0.8h, v1.8h, v2.8h", "FP16", "cortex-a76"),
    ("fadd h0, h1, h2", "FP16", "cortex-a76"),
    (".inst 0x4e420c20", "FP16", "cortex-a76"),
    ("sdot v0.4s, v1.16b, v2.16b", "dot product", "cortex-a76"),
    ("dc cvap, x0", "system", "cortex-a76"),
    ("ldapr w0, [x1]", "RCpc", "cortex-a76"),
    ("sqrdmlah v0.4s, v1.4s, v2.4s", "newer", "cortex-a76"),
    ("fmlal2 v0.4s, v1.4h, v2.4h", "FHM", "cortex-a710"),
    ("bfdot v0.4s, v1.8h, v2.8h", "BF16", "cortex-a710"),
    ("bfmmla v0.4s, v1.8h, v2.8h", "BF16", "cortex-a710"),
    ("bfcvtn v0.4h, v1.4s", "BF16", "cortex-a710"),
    ("smmla v0.4s, v1.16b, v2.16b", "I8MM", "cortex-a710"),
    ("usdot v0.4s, v1.16b, v2.16b", "I8MM", "cortex-a710"),
    ("cfinv", "system", "cortex-a710"),
    ("msr dit, #1", "system", "cortex-a710"),
    ("fadd z0.h, z1.h, z2.h", "SVE", "neoverse-v1"),
    ("cntw x0", "SVE", "neoverse-v1"),
    ("hvc #0", "system", None),
    ("eret", "system", None),
    ("aese v0.16b, v1.16b", "cryptography", None),
    (".inst 0xffffffff", "undecodable", None),
]
AARCH32 = [
    ("vadd.f32 s0, s1, s2\ndmb ish", None, "armv7-a"),
    ("mrc p15, 0, r0, c13, c0, 3\nit eq\nvmrseq APSR_nzcv, fpscr\nmcr p15, 0, r0, c7, c10, 5", None, "armv7-a"),
    ("ldr r0, =0xfc020d44\nbx lr\n.ltorg", None, "armv7-a"),  # data that would read as BF16
    ("vadd.f32 q0, q1, q2", "NEON", "cortex-a8"),
    ("vadd.f64 d16, d1, d2", "NEON", "cortex-a8"),
    ("vcvt.f32.f16 q0, d2", "half-precision conversion", "cortex-a9"),
    ("vfma.f32 q0, q1, q2", "VFPv4", "cortex-a15"),
    ("mrrc p15, 1, r0, r1, c14", "system", "cortex-a15"),
    ("sdiv r0, r1, r2", "integer division", "cortex-a15"),
    ("ldaex r0, [r1]", "Armv8", "cortex-a72"),
    ("vmaxnm.f32 s0, s1, s2", "Armv8", "cortex-a72"),
    ("crc32b r0, r1, r2", "CRC32", "cortex-a72"),
    ("vadd.f16 s0, s1, s2", "FP16", "cortex-a76"),
    ("vfma.f16 q0, q1, q2", "FP16", "cortex-a76"),
    ("vsdot.s8 q0, q1, q2", "dot product", "cortex-a76"),
    ("vfmal.f16 q0, d2, d3", "FHM", "cortex-a710"),
    ("vdot.bf16 q0, q1, q2", "BF16", "cortex-a710"),
    ("vcvt.bf16.f32 d0, q1", "BF16", "cortex-a710"),
    ("vsmmla.s8 q0, q1, q2", "I8MM", "cortex-a710"),
    ("sb", "newer", "cortex-a710"),
    ("mrc p15, 0, r0, c9, c13, 0", "system", None),
    ("vmrs r0, fpexc", "system", None),
    ("aese.8 q0, q1", "cryptography", None),
]


def kernel(namespace, argument="neon"):
    """The mangled name of armlet::detail::namespace::run<argument::Ops>()."""
    return f"_ZN6armlet6v0_1_08arm7_0xc6detail{len(namespace)}{namespace}3runINS2_{len(argument)}{argument}3OpsEEEvv"


class Instructions(AuditCase):
    def check_table(self, table, mode):
        self.assemble("all.o", {f"f{index}": row[0] for index, row in enumerate(table)}, mode)
        cores = [core for core in dict.fromkeys(row[2] for row in table) if core]
        for llvm in LLVM:
            for rank, core in enumerate(cores):
                with self.subTest(llvm=llvm, core=core):
                    expected = {f"f{i}": row[1] for i, row in enumerate(table) if row[2] not in cores[: rank + 1]}
                    self.assertEqual(findings(self.audit("--llvm", llvm, "--core", core, "all.o", status=1)), expected)

    def test_each_aarch64_class_is_named_on_the_cores_that_lack_it(self):
        self.check_table(AARCH64, "a64")

    def test_each_arm_class_is_named_on_the_cores_that_lack_it(self):
        self.check_table(AARCH32, "arm")

    def test_each_thumb_class_is_named_on_the_cores_that_lack_it(self):
        self.check_table(AARCH32, "thumb")

    def test_android_promises_less_than_any_core(self):
        self.assemble("a64.o", {"crc": "crc32b w0, w1, w2"})
        self.assemble("a32.o", {"fma": "vfma.f32 q0, q1, q2", "add": "vadd.f32 q0, q1, q2"}, "thumb")
        self.assertEqual(findings(self.audit("--abi", "arm64-v8a", "a64.o", status=1)), {"crc": "CRC32"})
        self.assertEqual(findings(self.audit("--abi", "armeabi-v7a", "a32.o", status=1)), {"fma": "VFPv4"})

    def test_a_function_keeps_its_name_after_a_local_label_and_a_literal(self):
        self.assemble("f.o", {"outer": "b loop\n.word 0\n.word 1\nloop:\nsdiv r0, r1, r2"}, "arm")
        for llvm in LLVM:
            output = self.audit("--llvm", llvm, "--core", "cortex-a8", "f.o", status=1)
            self.assertEqual(findings(output), {"outer": "integer division"})

    def test_an_instruction_that_armv8_dropped_neither_counts_nor_hides_a_newer_one(self):
        dropped = ".inst.w 0xee100110\n"  # cpuinfo reads coprocessor 1 like this
        functions = {"old": dropped + "ldr.w r0, [r1, #255]\n" * 4, "both": dropped + "sdiv r0, r1, r2"}
        self.assemble("f.o", functions, "thumb")
        for llvm in LLVM:
            output = self.audit("--llvm", llvm, "--abi", "armeabi-v7a", "f.o", status=1)
            self.assertEqual(list(findings(output)), ["both"])

    def test_a_kernel_may_hold_only_what_its_namespace_checks_for(self):
        half, brain = "fmla v0.8h, v1.8h, v2.8h", "bfdot v0.4s, v1.8h, v2.8h"
        good = {kernel("lse"): LSE, kernel("fp16"): half, kernel("neon", "fp16"): half, kernel("neon", "bf16"): brain}
        self.audit("--core", "cortex-a72", self.assemble("good.o", good), status=0)
        bad = {kernel("lse"): half, kernel("fp16"): LSE, kernel("plan", "fp16"): half, "_ZN6detail3lse1aEv": LSE}
        self.assertEqual(len(findings(self.audit("--core", "cortex-a72", self.assemble("bad.o", bad), status=1))), 4)

    def test_a_kernel_may_be_a_member_of_its_instruction_set_with_the_algorithm_as_an_argument(self):
        source = """
            #include "armlet/namespace.hpp"
            ARMLET_BEGIN_DETAIL
            template <class Ops> struct Tile { __attribute__((always_inline)) static void run() { Ops::step(); } };
            #define OPS(word) struct Ops { __attribute__((always_inline)) static void step() { asm(".inst " #word); } }
            #define ISA struct Isa { template <class Algorithm> static void kernel() { Algorithm::run(); } }
            namespace fp16 { OPS(0x4e420c20); }
            namespace bf16 { OPS(0x6e42fc20); }
            namespace neon { ISA; }
            namespace portable { ISA; }
            void (*kernels[])() = {neon::Isa::kernel<Tile<fp16::Ops>>, neon::Isa::kernel<Tile<bf16::Ops>>,
                                   portable::Isa::kernel<Tile<fp16::Ops>>};
            ARMLET_END_DETAIL"""
        self.compile("a.o", source, "-I", ROOT / "include")
        [leak] = findings(self.audit("--core", "cortex-a72", "a.o", status=1))
        self.assertIn("portable::Isa::kernel<", leak)

    def test_outline_atomics_pass_with_and_without_symbols(self):
        self.compile("a.o", "int up(int* p) { return __sync_add_and_fetch(p, 1); }", "-moutline-atomics")
        self.tool(f"{A64}-gcc", "-shared", "a.o", "-o", "a.so")
        self.tool("llvm-strip", "a.so", "-o", "stripped.so")
        self.tool("sh", "-c", "llvm-objdump -d --mattr=+lse stripped.so | grep ldaddal")
        self.audit("--core", "cortex-a72", "a.so", "stripped.so", status=0)

    def test_the_linker_keeping_a_newer_copy_of_an_inline_function_is_found(self):
        shared = "__attribute__((noinline)) inline int bump(int* p) { return __sync_add_and_fetch(p, 1); }\n"
        self.compile("newer.o", shared + "int on_new_cores(int* p) { return bump(p); }", "-O2", "-march=armv8.2-a")
        self.compile("older.o", shared + "int on_all_cores(int* p) { return bump(p); }", "-O2")
        self.audit("--core", "cortex-a72", self.link("lucky.so", "older.o", "newer.o"), status=0)
        output = self.audit("--core", "cortex-a72", self.link("unlucky.so", "newer.o", "older.o"), status=1)
        self.assertEqual(findings(output), {"bump(int*)": "LSE"})
        self.assertIn("the linker keeps one for all callers", output)

    def test_the_newer_copy_of_shared_ptr_is_found_behind_an_allowed_caller(self):
        self.compile(
            "newer.o", "#include <memory>\nvoid drop(std::shared_ptr<int>& p) { p.reset(); }", "-mcpu=cortex-a76"
        )
        (self.folder / "allow").write_text("drop\n")
        output = self.audit("--core", "cortex-a72", "--allow", "allow", self.link("a.so", "newer.o"), status=1)
        self.assertRegex(output, r"LSE instruction in std::_Sp_counted_base<.*>::_M_release\(\)")
