"""A linked file as the loader sees it: bytes by address, the pointers that relocations fill in, and its functions."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from .elf import THUMB, Elf
from .llvm import AuditError, llvm

SECTION = re.compile(r"^ *\[ *\d+\] (\S+) +(\w+) +(\w{8,}) (\w+) (\w+) \w+ +([A-Za-z]*) ", re.MULTILINE)
RELOCATION = re.compile(
    r"^(\w+) +\w+ R_(?:AARCH64|ARM)_(I?RELATIVE|ABS64|ABS32|GLOB_DAT|JUMP_SLOT) *(\w*)(?: +\S+(?: \+ (\w+))?)? *$",
    re.MULTILINE,
)
INDEX_ENTRY_BYTES = 8  # of .ARM.exidx: a function's offset, and how to unwind it


class Section(NamedTuple):
    name: str
    kind: str
    span: range  # of addresses
    offset: int  # in the file
    is_code: bool


class Relocation(NamedTuple):
    kind: str
    target: int


def signed(value: int, bits: int) -> int:
    """Reads the low bits of a value as two's complement."""
    sign = 1 << bits - 1
    return (value & sign - 1) - (value & sign)


class Image:
    def __init__(self, tools: str, path: Path, elf: Elf) -> None:
        self.tools = tools
        self.path = path
        self.elf = elf
        self.pointer_bytes = 8 if elf.is_64_bit else 4
        self.content = path.read_bytes()
        self.sections = []
        for name, kind, address, offset, size, flags in SECTION.findall(self.readelf("-S")):
            if "A" in flags and kind != "NOBITS":
                span = range(int(address, 16), int(address, 16) + int(size, 16))
                self.sections.append(Section(name, kind, span, int(offset, 16), "X" in flags))
        if any(
            section.offset + section.span.stop - section.span.start > len(self.content) for section in self.sections
        ):
            raise AuditError("it is damaged: a section ends after the file")
        self.code = [section for section in self.sections if section.is_code]

    def readelf(self, option: str) -> str:
        return "".join(llvm(self.tools, "readelf", option, str(self.path.absolute())))

    def code_section(self, address: int) -> Section | None:
        for section in self.code:
            if address in section.span:
                return section
        return None

    def read(self, address: int, size: int) -> int:
        """Returns the number at an address, or 0 where the file holds nothing."""
        for section in self.code + self.sections:
            if address in section.span:
                offset = section.offset + address - section.span.start
                return int.from_bytes(self.content[offset : offset + size], "little")
        return 0

    @cached_property
    def relocations(self) -> dict[int, Relocation]:
        """Those that write a pointer, by its address. A pointer into another file has no target in this one's code."""
        found = {}
        for place, kind, value, addend in RELOCATION.findall(self.readelf("-r")):
            address = int(place, 16)
            target = int(value or "0", 16) + int(addend or "0", 16)
            if kind.endswith("RELATIVE") and not target:  # the addend is in the pointer's place
                target = self.read(address, self.pointer_bytes)
            found[address] = Relocation(kind, target)
        return found

    def pointer_at(self, address: int) -> int:
        if address in self.relocations:
            return self.relocations[address].target
        return self.read(address, self.pointer_bytes)

    def slots(self, kind: str, size: int) -> list[int]:
        """The address of each entry of the sections of one kind."""
        return [address for section in self.sections if section.kind == kind for address in section.span[::size]]

    @cached_property
    def initialisers(self) -> list[int]:
        """The functions that the loader calls: constructors, and the resolvers of indirect functions."""
        slots = self.slots("PREINIT_ARRAY", self.pointer_bytes) + self.slots("INIT_ARRAY", self.pointer_bytes)
        entries = [self.pointer_at(slot) for slot in slots]
        entries += [int(value, 16) for value in re.findall(r"\(INIT\) +(\w+)", self.readelf("-d"))]
        entries += [relocation.target for relocation in self.relocations.values() if relocation.kind == "IRELATIVE"]
        return [entry for entry in entries if self.code_section(entry)]

    @cached_property
    def extents(self) -> dict[int, range]:
        """The functions whose ends are known, from a symbol or from .eh_frame, by their first address."""
        sizes = {entry & ~THUMB: size for entry, size in self.elf.functions.items() if size}
        if self.elf.is_64_bit:
            frames = re.findall(r"initial_location: (\w+)\s+address_range: (\w+)", self.readelf("--unwind"))
            sizes = {**{int(start, 16): int(size, 16) for start, size in frames}, **sizes}
        return {start: range(start, start + size) for start, size in sizes.items()}

    @cached_property
    def starts(self) -> set[int]:
        """Where functions are known to begin. .ARM.exidx has no ends, and merges neighbours that unwind alike."""
        indexed = (slot + signed(self.read(slot, 4), 31) for slot in self.slots("ARM_EXIDX", INDEX_ENTRY_BYTES))
        return {entry & ~THUMB for entry in (*indexed, *self.extents, *self.elf.functions, *self.initialisers)}
