"""What a binary must run on: a core, or the least that an Android ABI promises.

A baseline gives the features of each machine that the target runs, under LLVM's names. None has the optional
cryptography: a Raspberry Pi 4 lacks it.
"""

from __future__ import annotations

from typing import NamedTuple

# Machines, as llvm-readelf names them.
A64, A32 = "AArch64", "ARM"
X64, X86, RISCV = "Advanced Micro Devices X86-64", "Intel 80386", "RISC-V"

V7 = "neon vfp4 hwdiv hwdiv-arm mp"
V8 = f"{V7} v8 fp-armv8 crc"
V82 = {A64: "v8.2a fullfp16 dotprod rcpc ccpp", A32: f"{V8} v8.2a fullfp16 dotprod"}
MATRIX = "fp16fml bf16 i8mm"
V84 = f"{V82[A64]} {MATRIX} v8.4a flagm dit ssbs ccdp"
CORES = {
    "armv7-a": {A32: "vfp3d16"},
    "cortex-a8": {A32: "neon"},
    "cortex-a9": {A32: "neon fp16 mp"},
    **{f"cortex-a{number}": {A32: V7} for number in (7, 15)},
    **{f"cortex-a{number}": {A64: "crc", A32: V8} for number in (53, 57, 72, 73)},
    **dict.fromkeys(("cortex-a55", "cortex-a76"), V82),
    "neoverse-n1": {**V82, A64: f"{V82[A64]} ssbs"},
    **{f"cortex-a{number}": {A64: f"{V84} v8.5a altnzcv sb", A32: f"{V82[A32]} {MATRIX} sb"} for number in (510, 710)},
    "neoverse-v1": {A64: f"{V84} sve rand", A32: f"{V82[A32]} {MATRIX}"},
}
ABIS = {
    "arm64-v8a": {A64: "neon"},
    "armeabi-v7a": {A32: "neon"},
    "x86_64": {X64: ""},
    "x86": {X86: ""},
    "riscv64": {RISCV: ""},
}
NEWEST = {  # "all" needs LLVM 15
    A64: f"{V84} v8.7a sve2 sme mte mops crypto sha3 sm4 rand all",
    A32: f"{V82[A32]} {MATRIX} v8.6a sb crypto",
}


class Target(NamedTuple):
    name: str
    baseline: dict[str, str]
    is_android: bool


def target_named(name: str) -> Target:
    return Target(name, {**CORES, **ABIS}[name], is_android=name in ABIS)
