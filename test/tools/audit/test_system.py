"""The verdict on every system instruction agrees with what QEMU's model of the core does with it."""

import os
import re
import shutil
import struct
import subprocess
from collections import Counter
from itertools import product
from pathlib import Path

from support import A32, A64, LLVM, AuditCase

# scripts/setup puts a newer QEMU here, which has more cores.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "armlet/qemu/usr/bin")
SEARCH_PATH = f"{CACHE}{os.pathsep}{os.environ['PATH']}"


def system(read, op0, op1, crn, crm, op2, register=0):
    return 0xD5000000 | read << 21 | op0 << 19 | op1 << 16 | crn << 12 | crm << 8 | op2 << 5 | register


def coprocessor(read, number, op1, crn, crm, op2):
    return 0xEE000010 | op1 << 21 | read << 20 | crn << 16 | number << 8 | op2 << 5 | crm


def coprocessor_pair(read, number, op1, crm):
    return 0xEC410000 | read << 20 | number << 8 | op1 << 4 | crm


# With op0 = 0, register 31 makes another instruction. Elsewhere it is only XZR, which is no address for DC.
FIELDS = list(product(range(2), range(4), range(8), range(16), range(16), range(8)))
AARCH64 = [system(*fields) for fields in FIELDS] + [system(*fields, 31) for fields in FIELDS if fields[1] == 0]
AARCH32 = [
    *(coprocessor(*fields) for fields in product(range(2), (14, 15), range(8), range(16), range(16), range(8))),
    *(coprocessor_pair(*fields) for fields in product(range(2), (14, 15), range(16), range(16))),
    *(0xEEE00A10 | read << 20 | register << 16 for read in range(2) for register in range(16)),  # VMSR, VMRS
]

# QEMU runs these, but a real core under Linux need not.
MDCCSR = {system(1, 2, 3, 0, 1, 0)}  # Linux traps the debug channel
SSBS = {system(0, 0, 3, 4, crm, 1, 31) for crm in range(16)} | {system(read, 3, 3, 4, 2, 6) for read in range(2)}
MEMORY_TAGS = {  # a device may turn them off
    *(system(0, 0, 3, 4, crm, 4, 31) for crm in range(16)),
    *(system(read, 3, 3, 4, 2, 7) for read in range(2)),
    *(system(0, 1, 3, 7, crm, op2) for crm in (4, 10, 12, 13, 14) for op2 in (3, 4, 5)),
}
AARCH32_DEBUG = {word for word in AARCH32 if word >> 8 & 15 == 14}  # with Jazelle and ThumbEE, which Armv8 dropped
AARCH32_MPIDR = {coprocessor(1, 15, 0, 0, 0, 5)}
# These hints raise SIGILL on a newer core only because no pointer here is signed.
AUTHENTICATIONS = {system(0, 0, 3, 2, crm, op2, 31) for crm, op2 in [(1, 4), (1, 6), (3, 4), (3, 5), (3, 6), (3, 7)]}
# Linux lets a program read the generic timer, but QEMU's AArch32 cores do not.
AARCH32_TIMER = {coprocessor(1, 15, 0, 14, 0, 0), coprocessor_pair(1, 15, 1, 14)}


class SystemInstructions(AuditCase):
    maxDiff = None

    def executed(self, triple, core, words):
        """Returns those of the words that do not raise SIGILL."""
        if not (self.folder / triple).exists():
            self.tool(f"{triple}-gcc", "-static", Path(__file__).with_name("executes.c"), "-o", triple)
        qemu = shutil.which(f"qemu-{triple.split('-')[0]}", path=SEARCH_PATH)
        code = struct.pack(f"<{len(words)}I", *words)
        result = subprocess.run([qemu, "-cpu", core, self.folder / triple], input=code, capture_output=True, check=True)
        return {word for word, executes in zip(words, result.stdout, strict=True) if executes}

    def check(self, core, mode, words, executed, llvm=LLVM[0]):
        """Each word that executes is a function, and the others are counted in functions of up to 128."""
        functions = {}
        for word in words:
            name = f"runs_{word:x}" if word in executed else f"traps_{word >> 12:x}"
            functions.setdefault(name, []).append(f".inst {word:#x}")
        self.assemble("all.o", {name: "\n".join(lines) for name, lines in functions.items()}, mode)
        output = self.audit("--llvm", llvm, "--core", core, "all.o", status=1)
        reported = Counter()
        for name, more in re.findall(r"instruction in (\w+): `.*` at \w+(?:, and (\d+) more)?", output):
            reported[name] += 1 + int(more or 0)
        expected = Counter({name: len(lines) for name, lines in functions.items() if name.startswith("traps")})
        self.assertEqual(dict(reported - expected), {}, f"{core} executes these")
        self.assertEqual(dict(expected - reported), {}, f"{core} raises SIGILL for these")

    def test_the_whole_aarch64_space_on_a_cortex_a72(self):
        self.check("cortex-a72", "a64", AARCH64, self.executed(A64, "cortex-a72", AARCH64) - MDCCSR)

    def test_each_aarch64_core_has_the_words_that_it_executes_and_none_of_a_newer_one(self):
        # The Cortex-A55 and A76 have the SSBS bit, but not the instructions that write it.
        absent = {"cortex-a53": set(), "cortex-a55": SSBS, "cortex-a76": SSBS, "neoverse-n1": set()}
        absent |= {"neoverse-v1": set(), "cortex-a710": MEMORY_TAGS}
        executed = {core: self.executed(A64, core, AARCH64) - MDCCSR for core in (*absent, "max")}
        words = sorted(set().union(*executed.values()))
        for core, llvm in product(absent, LLVM):
            with self.subTest(core=core, llvm=llvm):
                self.check(core, "a64", words, (executed[core] | AUTHENTICATIONS) - absent[core], llvm)

    def test_the_whole_aarch32_space_on_a_cortex_a15(self):
        executed = self.executed(A32, "cortex-a15", AARCH32) - AARCH32_DEBUG - AARCH32_MPIDR
        self.check("cortex-a15", "arm", AARCH32, executed | AARCH32_TIMER)

    def test_a_cortex_a9_has_no_timer(self):
        executed = self.executed(A32, "cortex-a9", AARCH32)
        for llvm in LLVM:
            self.check("cortex-a9", "arm", executed | AARCH32_TIMER, executed - AARCH32_DEBUG - AARCH32_MPIDR, llvm)

    def test_a_finding_gives_the_instruction_by_its_name(self):
        words = {"sb": 0xD50330FF, "cfinv": 0xD500401F, "smstart": 0xD503477F, "msr DIT": 0xD503415F}
        words |= {"mrs x0, RNDR": 0xD53B2400, "dc cvap": 0xD50B7C20}
        self.assemble("a.o", {f"f{word:x}": f".inst {word:#x}" for word in words.values()})
        for llvm in LLVM:
            output = self.audit("--llvm", llvm, "--core", "cortex-a72", "a.o", status=1)
            for text, word in words.items():
                self.assertIn(f"system instruction in f{word:x}: `{text}", output)
