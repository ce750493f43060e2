#!/usr/bin/env python3
"""Fails if a program holds a kernel that QEMU did not execute.

A kernel is a function that an instruction set's `kernel` template made. The logs come from `qemu -d in_asm -D LOG`,
which lists each block of code as it is about to run for the first time. The program must not be position-independent,
so that its symbols and the logs agree on addresses.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

# An in-order schedule shares its function with the other schedule, and is known by the way it loads: the upper half of
# each vector comes from an integer register. A compiler does the same here and there, but seldom so often.
INSERTS_UPPER_HALF = re.compile(r"^ *(\w+):\s+mov\s+v\d+\.d\[1\], x\d+", re.MULTILINE)
INSERTS_IN_A_SCHEDULE = 4


class Kernel(NamedTuple):
    start: int
    end: int
    name: str


def kernels_in(program: Path) -> list[Kernel]:
    symbols = subprocess.check_output(["nm", "--demangle", "--print-size", "--defined-only", program], text=True)
    kernels = {}
    for address, size, name in re.findall(r"^(\w+) (\w+) [TtWw] (.*Isa::kernel<.*)$", symbols, re.MULTILINE):
        is_fragment = re.search(r"\[clone \.(cold|part)", name)
        start = int(address, 16) & ~1  # the lowest bit marks Thumb code
        if not is_fragment:
            kernels[start] = Kernel(start, start + int(size, 16), re.sub(r"armlet::\w+::\w+::detail::", "", name))
    return sorted(kernels.values())


def executed(logs: list[Path]) -> set[int]:
    return {int(address, 16) for log in logs for address in re.findall(r"^0x(\w+):", log.read_text(), re.MULTILINE)}


def in_order_schedules(program: Path, kernels: list[Kernel]) -> dict[Kernel, set[int]]:
    """The addresses of each schedule's inserts."""
    span = [f"--start-address={kernels[0].start}", f"--stop-address={kernels[-1].end}"]
    code = subprocess.check_output(["aarch64-linux-gnu-objdump", "-d", "--no-show-raw-insn", *span, program], text=True)
    inserts = [int(address, 16) for address in INSERTS_UPPER_HALF.findall(code)]
    inside = {kernel: {at for at in inserts if kernel.start <= at < kernel.end} for kernel in kernels}
    return {kernel: addresses for kernel, addresses in inside.items() if len(addresses) >= INSERTS_IN_A_SCHEDULE}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--in-order", action="store_true", help="the program is optimised AArch64: check its schedules")
    parser.add_argument("program", type=Path)
    parser.add_argument("logs", type=Path, nargs="+")
    args = parser.parse_args()

    kernels = kernels_in(args.program)
    if not kernels:
        sys.exit(f"no symbol of {args.program} has the name of a kernel")
    ran = executed(args.logs)
    faults = [f"never ran: {kernel.name}" for kernel in kernels if kernel.start not in ran]

    schedules = in_order_schedules(args.program, kernels) if args.in_order else {}
    if args.in_order and not schedules:
        faults.append("no kernel has the instructions of an in-order schedule")
    for kernel, inserts in schedules.items():
        if len(inserts & ran) < INSERTS_IN_A_SCHEDULE:
            faults.append(f"its in-order schedule never ran: {kernel.name}")

    print("\n".join(faults) or f"all {len(kernels)} kernels ran, and {len(schedules)} in-order schedules")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
