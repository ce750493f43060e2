"""What runs when a file is loaded comes first, even if the file is stripped."""

import re

from support import A32, A64, LLVM, AuditCase

# Each function holds an FP16 instruction, whose register tells it from the others.
SOURCE = """
    #ifdef __aarch64__
    #define FP16(id) __asm__ volatile(".inst 0x4e401400 + " #id)
    #elif defined(__thumb__)
    #define FP16(id) __asm__ volatile(".inst.w 0xef100d00 + (" #id " << 12)")
    #else
    #define FP16(id) __asm__ volatile(".inst 0xf2100d00 + (" #id " << 12)")
    #endif
    #define LOCAL __attribute__((noinline, used)) static
    volatile int sink;
    LOCAL void before(void) { FP16(0); }
    LOCAL void deep(void) { FP16(1); }
    LOCAL void called(void) { FP16(2); deep(); sink = 1; }
    __attribute__((noinline)) void exported(void) { FP16(3); }
    LOCAL void jumped_to(void) { FP16(4); }
    __attribute__((constructor)) LOCAL void constructor(void) { called(); exported(); FP16(5); jumped_to(); }
    LOCAL void after(void) { FP16(6); }
    __attribute__((constructor)) void exported_constructor(void) { FP16(7); }
    void init(void) { FP16(8); }
    void unused(void) { before(); after(); }
"""
ORDER = [{5, 7, 8}, {2, 3, 4}, {1}]  # by the number of calls from the loader
PI4 = ("--core", "cortex-a72")


def at_load(output):
    """Returns the words and the register of each finding at load, which must come before all others."""
    found = re.findall(r"(runs at load|may run at load)?: FP16 instruction in .*: `\S+ [vd](\d+)", output)
    count = sum(bool(when) for when, _ in found)
    return [(when, int(register)) for when, register in found[:count]]


class Load(AuditCase):
    def build(self, triple, *flags, source=SOURCE):
        self.tool(f"{triple}-gcc", "-O2", "-fPIC", "-fno-toplevel-reorder", *flags, "-xc", "-", "-oa", source=source)
        return "a"

    def check_library(self, triple, *flags):
        self.build(triple, "-shared", "-Wl,-init=init", *flags)
        for llvm in LLVM:
            with self.subTest(flags=flags, llvm=llvm):
                output = self.audit("--llvm", llvm, *PI4, "a", status=1)
                found = at_load(output)
                registers = [register for _, register in found]
                self.assertEqual([set(registers[:3]), set(registers[3:6]), set(registers[6:])], ORDER, output)
                self.assertEqual([when for when, _ in found], ["runs at load"] * 6 + ["may run at load"])
                self.assertRegex(output, r"\na: FP16 instruction in (unnamed code: .*, and 1 more\n|before)")

    def test_aarch64_initialisers_and_their_callees_come_first(self):
        self.check_library(A64, "-s")
        self.check_library(A64, "-s", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables")
        self.check_library(A64, "-s", "-mbranch-protection=standard", "-nostartfiles")
        self.check_library(A64)

    def test_aarch32_initialisers_and_their_callees_come_first(self):
        for mode in "-marm", "-mthumb":
            self.check_library(A32, "-march=armv7-a", mode, "-s", "-funwind-tables")
        self.check_library(A32, "-march=armv7-a", "-mthumb", "-s")
        self.check_library(A32, "-march=armv7-a", "-mthumb")

    def test_each_of_llds_ways_to_pack_relocations_is_read(self):
        for triple, flags in (A64, ()), (A32, ("-march=armv7-a", "-mthumb")):
            self.build(triple, "-c", *flags)
            for packing in "none", "android", "relr":
                self.link("a.so", "--strip-all", f"--pack-dyn-relocs={packing}", "-init=init", "a")
                for llvm in LLVM:
                    found = at_load(self.audit("--llvm", llvm, *PI4, "a.so", status=1))
                    self.assertEqual({register for _, register in found}, set().union(*ORDER), (packing, llvm))

    def test_an_unnamed_function_is_given_by_its_range(self):
        self.build(A64, "-shared")
        self.tool("sh", "-c", "llvm-nm -S a > symbols && llvm-strip a")
        start, size = re.search(r"(\w+) (\w+) t constructor", (self.folder / "symbols").read_text()).groups()
        span = f"{int(start, 16):#x}-{int(start, 16) + int(size, 16):#x}"
        self.assertIn(f"runs at load: FP16 instruction in unnamed code {span}: ", self.audit(*PI4, "a", status=1))

    def test_a_programs_preinit_array_and_resolvers_run_at_load(self):
        source = """
            static void early(void) { __asm__(".inst 0x4e401401"); }
            __attribute__((section(".preinit_array"), used)) static void (*const hook)(void) = early;
            static void chosen(void) { __asm__(".inst 0x4e401403"); }
            static void (*resolver(void))(void) { __asm__(".inst 0x4e401402"); return chosen; }
            static void indirect(void) __attribute__((ifunc("resolver")));
            int main(void) { indirect(); }"""
        for position in "-pie", "-no-pie":
            output = self.audit(*PI4, self.build(A64, "-s", position, source=source), status=1)
            self.assertCountEqual(at_load(output), [("runs at load", 1), ("runs at load", 2)])

    def test_it_comes_before_the_findings_of_an_earlier_file(self):
        output = self.audit(*PI4, self.assemble("first.o", {"f": "sb"}), self.build(A64, "-shared", "-s"), status=1)
        self.assertTrue(output.startswith("a: runs at load"), output)
