#!/usr/bin/env python3
"""Fails if a program holds a kernel that QEMU did not execute.

A kernel is a function that an instruction set's `kernel` template made. The logs come from `qemu -d in_asm -D LOG`,
which lists each block of code as it is about to run for the first time. The program must not be position-independent,
so that its symbols and the logs agree on addresses.
"""

import argparse
import bisect
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

# An in-order schedule shares its function with the other schedule. It is known by its loop's name, and by the way it
# loads: the upper half of each vector comes from an integer register.
IN_ORDER_LOOP = re.compile(r"Split[A-Z]\w*<")
INSERTS_UPPER_HALF = re.compile(r"\b(mov|ins)\s+v\d+\.d\[1\], x\d+")
INSERTS_IN_A_SCHEDULE = 3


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


def executed(logs: list[Path]) -> dict[int, str]:
    """The text of each instruction, by its address."""
    instructions = {}
    for log in logs:
        for address, text in re.findall(r"^0x([0-9a-f]+):(.*)$", log.read_text(), re.MULTILINE):
            instructions[int(address, 16)] = text
    return instructions


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--in-order", action="store_true", help="the program is optimised AArch64: check its schedules")
    parser.add_argument("program", type=Path)
    parser.add_argument("logs", type=Path, nargs="+")
    args = parser.parse_args()

    kernels = kernels_in(args.program)
    instructions = executed(args.logs)
    addresses = sorted(instructions)
    schedules = [kernel for kernel in kernels if args.in_order and IN_ORDER_LOOP.search(kernel.name)]

    faults = [f"never ran: {kernel.name}" for kernel in kernels if kernel.start not in instructions]
    for kernel in schedules:
        inside = addresses[bisect.bisect_left(addresses, kernel.start) : bisect.bisect_left(addresses, kernel.end)]
        if sum(bool(INSERTS_UPPER_HALF.search(instructions[address])) for address in inside) < INSERTS_IN_A_SCHEDULE:
            faults.append(f"its in-order schedule never ran: {kernel.name}")
    if not kernels or (args.in_order and not schedules):
        faults.append("no symbol has the name of a kernel, or of an in-order schedule")

    print("\n".join(faults) or f"all {len(kernels)} kernels ran, and {len(schedules)} in-order schedules")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
