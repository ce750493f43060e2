"""Checks that the hot loops of an AArch64 library keep to registers: hot_loops.py LIBRARY

A hot loop is an innermost loop that holds a full tile's multiply-adds. It may neither touch the stack nor make a call.
A tile that the compiler has not unrolled has no such loop, so each kind of multiply-add must have at least one.
"""

import re
import subprocess
import sys
from collections import Counter

FULL_TILE = 16  # multiply-adds: half of the vector registers
KINDS = {"fmla.4s", "fmla.8h", "fmlal.4s", "bfdot.4s", "bfmmla.4s"}
INSTRUCTION_BYTES = 4
MULTIPLY_ADD = re.compile(r"(fmla|fmlal|bfdot|bfmmla)2?\tv\d+(\.4s|\.8h)")
BRANCH = re.compile(r"(?:b|b\.\w+|cbn?z|tbn?z)\t.*?0x([0-9a-f]+) <")
NEVER_FALLS_THROUGH = re.compile(r"(b|br|ret)(\t|$)")
CALL = re.compile(r"bl\t0x([0-9a-f]+)")
SETS_FRAME_POINTER = re.compile(r"(mov|add)\tx29, sp\b")


def functions_of(library):
    """Each function's instructions by their addresses, under its name."""
    command = "llvm-objdump", "-d", "--no-show-raw-insn", "--mattr=+v8.6a,+fp16fml", library
    for listing in subprocess.check_output(command, text=True).split("\n\n"):
        lines = re.findall(r"^ *([0-9a-f]+): +\t(.*)", listing, re.MULTILINE)
        if lines:
            yield listing.splitlines()[0], {int(address, 16): text for address, text in lines}


def edges_of(code):
    for address, text in code.items():
        if branch := BRANCH.match(text):
            yield address, int(branch[1], 16)
        if not NEVER_FALLS_THROUGH.match(text):
            yield address, address + INSTRUCTION_BYTES


def reachable(start, edges):
    following = {}
    for source, target in edges:
        following.setdefault(source, []).append(target)
    found = {start}
    pending = [start]
    while pending:
        fresh = set(following.get(pending.pop(), [])) - found
        found |= fresh
        pending += fresh
    return found


def innermost_loops(code):
    """A loop is whatever lies on a path from a backward branch's target to that branch."""
    edges = list(edges_of(code))
    loops = []
    for last, first in edges:
        if first <= last and first in code:
            within = [edge for edge in edges if first <= min(edge) and max(edge) <= last]
            if body := reachable(first, within) & reachable(last, [edge[::-1] for edge in within]):
                loops.append(body)
    return [loop for loop in loops if not any(other < loop for other in loops)]


def multiply_adds(instructions, functions_by_address):
    """Those of a callee count too, since -Oz moves repeated runs of instructions into functions."""
    called = [int(call[1], 16) for call in map(CALL.match, instructions) if call]
    outlined = [text for address in called for text in functions_by_address.get(address, {}).values()]
    return Counter(found[1] + found[2] for found in map(MULTIPLY_ADD.match, instructions + outlined) if found)


def stack_accesses_and_calls(instructions, code):
    # In a function without a frame pointer, x29 is a register like any other.
    stack = "sp|x29" if any(map(SETS_FRAME_POINTER.match, code.values())) else "sp"
    return [text for text in instructions if re.search(rf"\[({stack})\b|^blr?\t", text)]


def main(library):
    functions = list(functions_of(library))
    functions_by_address = {min(code): code for _, code in functions}
    faults = []
    kinds_in_hot_loops = set()
    for name, code in functions:
        for loop in innermost_loops(code):
            instructions = [code[address] for address in sorted(loop)]
            counts = multiply_adds(instructions, functions_by_address)
            if counts.total() < FULL_TILE:
                continue
            kinds_in_hot_loops.update(counts)
            if offending := stack_accesses_and_calls(instructions, code):
                faults.append(f"{name} the loop at {min(loop):#x} has {len(offending)} such as: {offending[0]}")
    faults += [f"no loop holds a full tile of {kind}" for kind in sorted(KINDS - kinds_in_hot_loops)]
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main(*sys.argv[1:])
