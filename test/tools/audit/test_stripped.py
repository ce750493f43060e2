"""Without mapping symbols, data among the code is no finding, and the code's own findings stay."""

import re
import subprocess

from support import A32, LLVM, AuditCase

V7A = ("--abi", "armeabi-v7a")
# Read as code, in either instruction set, this is BF16 or nothing at all.
BAIT = ".word 0xfc020d44, 0x0d44fc02, 0xffffffff, 0xfc020d44"
DIVIDE = "sdiv r0, r1, r2"


def counts(output):
    """Returns how many instructions of each class are reported."""
    total = {}
    for kind, more in re.findall(r": ([^:]*) instruction in .*` at \w+(?:, and (\d+) more)?", output):
        total[kind] = total.get(kind, 0) + 1 + int(more or 0)
    return total


class Stripped(AuditCase):
    def check(self, functions, mode, divisions):
        """Only `entry` is exported."""
        self.assemble("a.o", functions, mode, hidden=set(functions) - {"entry"})
        self.link("a.so", "--strip-all", "a.o")
        for llvm in LLVM:
            with self.subTest(mode=mode, llvm=llvm, entry=functions["entry"]):
                output = self.audit("--llvm", llvm, *V7A, "a.so", status=1 if divisions else 0)
                self.assertEqual(counts(output), {"integer division": divisions} if divisions else {}, output)

    def test_literals_and_tables_are_not_code(self):
        pool = f".p2align 3\n1: {BAIT}"
        bodies = [
            f"ldr r0, 1f\nldr r1, 1f + 4\nvldr d0, 1f + 8\nb 2f\n{pool}\n2: {DIVIDE}\nbx lr",
            f"{DIVIDE}\nadr r0, 1f\nvld1.8 {{q0}}, [r0]\nbx lr\n{pool}",
            f"{DIVIDE}\nadr r0, 1f\nbl abort\n{pool}",
            f"{DIVIDE}\nbl abort\n{pool}",
            f"{DIVIDE}\nbx lr\n{pool}",
        ]
        for mode in "arm", "thumb":
            for body in bodies:
                self.check({"entry": body}, mode, divisions=1)

    def test_code_is_found_however_it_is_reached(self):
        leaf = f"{DIVIDE}\nbx lr"
        for mode in "arm", "thumb":
            self.check({"entry": "it eq\nbxeq lr\n" + leaf}, mode, divisions=1)
            self.check({"entry": f"push {{lr}}\nbl leaf\n{DIVIDE}\npop {{pc}}", "leaf": leaf}, mode, divisions=2)
            self.check({"entry": "bx lr", "callback": leaf}, mode, divisions=1)
            after_table = {"entry": f"adr r0, 1f\nbx lr\n.p2align 2\n1: {BAIT}", "callback": f"push {{lr}}\n{leaf}"}
            self.check(after_table, mode, divisions=1)

    def test_a_call_into_the_other_instruction_set_is_followed(self):
        for mode, other in ("arm", "thumb"), ("thumb", "arm"):
            callee = f".{other}\n.p2align 2\n.type callee, %function\ncallee: {DIVIDE}\nbx lr"
            self.check({"entry": f"push {{lr}}\nblx callee\npop {{pc}}\n{callee}"}, mode, divisions=1)

    def test_the_cases_of_a_switch_are_found(self):
        cases = f"2: bx lr\n.p2align 2\n{BAIT}\n3: {DIVIDE}\nbx lr"
        self.check({"entry": f"tbb [pc, r0]\n1: .byte (2f - 1b) / 2, (3f - 1b) / 2\n{cases}"}, "thumb", divisions=1)
        wide = f"tbh [pc, r0, lsl 1]\n1: .short (2f - 1b) / 2, (3f - 1b) / 2\n{cases}"
        self.check({"entry": wide}, "thumb", divisions=1)
        for mode, bit in ("arm", 0), ("thumb", 1):
            jump = "adr r1, 1f\nldr r0, [r1, r0, lsl 2]\nadd r0, r1\nbx r0\n.p2align 2"
            self.check({"entry": f"{jump}\n1: .word 2f - 1b + {bit}, 3f - 1b + {bit}\n{cases}"}, mode, divisions=1)

    def test_an_exported_function_keeps_its_name(self):
        self.link(
            "a.so", "--strip-all", self.assemble("a.o", {"plain": "bx lr", "divide": f"{DIVIDE}\nbx lr"}, "thumb")
        )
        (self.folder / "allow").write_text("divide")
        for llvm in LLVM:
            self.assertIn("instruction in divide: `sdiv", self.audit("--llvm", llvm, *V7A, "a.so", status=1))
        self.audit(*V7A, "--allow", "allow", "a.so", status=0)

    def test_a_large_thumb_library_has_no_false_finding(self):
        compiler = "arm-linux-gnueabihf-g++"
        archive = subprocess.check_output([compiler, "-print-file-name=libstdc++.a"], text=True).strip()
        self.link("a.so", "--strip-all", "--exclude-libs=ALL", "--whole-archive", archive)
        self.audit("--core", "armv7-a", "a.so", status=0)

    def test_compiled_code_has_the_same_findings_with_and_without_symbols(self):
        source = """
            [[noreturn]] void fail(const char*);
            template <int N> __attribute__((noinline)) static double step(int kind, int a, double x) {
              switch (kind) {
                case 0: return x * (N + 0.1);
                case 1: return a / N + x * 1e-300;
                case 2: fail("two");
                case 3: return x + 1000 / a;
                case 4: return step<N / 2 + 1>(a, kind, x) - 3.7;
                case 5: return x * x;
                default: return -1e300;
              }
            }
            using Step = double (*)(int, int, double);
            Step pick(int n) { return n > 5 ? step<77> : step<1001>; }"""
        for mode in "-marm", "-mthumb":
            for level in "-O0", "-O2", "-Oz":
                flags = "-mcpu=cortex-a15", "-mfloat-abi=softfp", mode, level
                self.compile("a.o", source, *flags, target=A32)
                libraries = self.link("full.so", "a.o"), self.link("stripped.so", "--strip-all", "a.o")
                full, stripped = (counts(self.audit("--llvm", LLVM[-1], *V7A, name, status=1)) for name in libraries)
                self.assertEqual(stripped, full, flags)

    def test_an_aarch64_literal_is_not_code(self):
        body = "ldr s0, 1f\nldr q1, 2f\nsb\nret\n1: .word 0x7f7fffff\n2: .fill 4, 4, 0xffffffff"
        self.link("a.so", "--strip-all", self.assemble("a.o", {"f": body}))
        self.assertEqual(counts(self.audit("--core", "cortex-a72", "a.so", status=1)), {"system": 1})
