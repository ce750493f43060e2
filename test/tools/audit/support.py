"""Builds small Arm binaries in a temporary folder, and audits them."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
AUDIT = ROOT / "tools/armlet-audit"
A64 = "aarch64-linux-gnu"
A32 = "arm-linux-gnueabi"
DIRECTIVES = {
    "a64": ".arch armv8.6-a+fp16+fp16fml+sve+crypto+memtag",
    "arm": ".syntax unified\n.arch armv8.6-a\n.fpu crypto-neon-fp-armv8\n.arch_extension fp16fml\n"
    ".arch_extension i8mm\n.arm",
}
DIRECTIVES["thumb"] = DIRECTIVES["arm"] + "\n.thumb"
# The versions of LLVM differ in what they assume and in how they print, so the oldest and the newest are tried.
EVERY_LLVM = sorted(str(tool.parent) for tool in Path("/usr/lib").glob("llvm-*/bin/llvm-objdump"))
LLVM = sorted({EVERY_LLVM[0], EVERY_LLVM[-1]})
LSE = "ldaddal w1, w0, [x0]"


def findings(output):
    """Returns the class of instruction that is reported for each function."""
    return {name: kind for kind, name in re.findall(r": ([^:]*) instruction in (.*): `", output)}


class AuditCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="armlet audit ")))

    def tool(self, *command, source=None):
        result = subprocess.run(command, input=source, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 0, result.stderr)

    def assemble(self, output, functions, mode="a64", hidden=()):
        source = DIRECTIVES[mode] + "\n"
        for name, body in functions.items():
            source += "" if name in hidden else f".global {name}\n"
            source += f".type {name}, %function\n.p2align 2\n{name}:\n{body}\n.size {name}, . - {name}\n"
        self.tool(f"{A64 if mode == 'a64' else A32}-as", "-o", output, source=source)
        return output

    def compile(self, output, source, *flags, target=A64):
        self.tool("clang++", f"--target={target}", "-xc++", "-c", "-fPIC", "-o", output, *flags, "-", source=source)
        return output

    def link(self, output, *arguments):
        self.tool("ld.lld", "-shared", "-o", output, *arguments)
        return output

    def audit(self, *arguments, status):
        """Returns what the audit printed, after checking how it exited."""
        result = subprocess.run([AUDIT, *arguments], cwd=self.folder, capture_output=True, text=True, check=False)
        output = result.stdout + result.stderr
        self.assertEqual(result.returncode, status, output)
        self.assertNotIn("Traceback", output)
        return output
