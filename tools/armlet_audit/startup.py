"""Finds the functions that run when a file is loaded, before the program can check any feature.

They are the initialisers, and whatever those reach by direct calls. A call through a pointer is not followed.
"""

from __future__ import annotations

from bisect import bisect
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from .elf import THUMB
from .flow import Trace
from .image import Image, signed
from .steps import field, rotated_immediate

PAGE_BITS = 12


class Function(NamedTuple):
    span: range
    depth: int  # how many calls lie between the loader and it: 0 for an initialiser


def is_stub(image: Image, entry: int) -> bool:
    section = image.code_section(entry)
    return section is not None and section.name in (".plt", ".iplt")


def slot_of_stub(image: Image, entry: int) -> int:
    """Returns the address of the pointer through which a stub of the PLT jumps, or 0."""
    slot = 0
    start = entry & ~THUMB
    for address in range(start, start + 16, 4):  # BTI, or Thumb's BX PC, may come first
        word = image.read(address, 4)
        if word & 0x9F00001F == 0x90000010:  # ADRP X16
            pages = signed(field(word, 5, 19) << 2 | field(word, 29, 2), 21)
            slot = (address >> PAGE_BITS) + pages << PAGE_BITS
        elif word & 0xFFC003FF == 0xF9400211:  # LDR X17, [X16, #offset]
            return slot + 8 * field(word, 10, 12)
        elif word >> 12 == 0xE28FC:  # ADD IP, PC, #offset
            slot = address + 8 + rotated_immediate(word)
        elif word >> 12 == 0xE28CC:  # ADD IP, IP, #offset
            slot += rotated_immediate(word)
        elif word >> 12 == 0xE5BCF:  # LDR PC, [IP, #offset]!
            return slot + field(word, 0, 12)
    return 0


def callees(image: Image, trace: Trace) -> Iterator[int]:
    for target in sorted(trace.exits):
        if not is_stub(image, target):
            yield target
        elif relocation := image.relocations.get(slot_of_stub(image, target)):
            yield relocation.target


def follow(image: Image, entry: int, starts: list[int]) -> tuple[Trace, range]:
    """Returns a function's trace and its span. One with no known end reaches at most to the next function."""
    start = entry & ~THUMB
    if start in image.extents:
        extent = image.extents[start]
        # AArch64 keeps the table of a switch elsewhere, so no trace finds the cases. But there every word is code.
        entries = extent[::4] if image.elf.is_64_bit else [entry]
        return Trace(image, entries, lambda target: target not in extent), extent
    room = range(start, starts[bisect(starts, start)])
    trace = Trace(image, [entry], lambda target: target not in room)
    return trace, range(start, max((address & ~THUMB) + size for address, size in trace.sizes.items()))


def run_at_load(image: Image) -> dict[int, Function]:
    """Returns the function that holds each address of the code that runs at load."""
    starts = sorted(image.starts.union(section.span.stop for section in image.code))
    functions: dict[int, Function] = {}
    depths = dict.fromkeys(image.initialisers, 0)
    queue = deque(depths)
    while queue:
        entry = queue.popleft()
        trace, span = follow(image, entry, starts)
        # A span that a trace gives may have other functions inside it.
        addresses = span[::2] if span.start in image.extents else [address & ~THUMB for address in trace.sizes]
        for address in addresses:
            functions.setdefault(address, Function(span, depths[entry]))
        for callee in callees(image, trace):
            if callee not in depths and image.code_section(callee):
                depths[callee] = depths[entry] + 1
                queue.append(callee)
    return functions
