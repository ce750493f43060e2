"""Tells code from data in a linked file that has lost its mapping symbols.

On AArch64, the data is what the code loads as literals. On AArch32 the symbols themselves are made again, since LLVM
must also be told ARM from Thumb. There, code is certain where a trace reaches it from an exported function, an
initialiser or a relocated pointer. That leaves gaps: landing pads, functions whose address is computed, and tables.
A trace from a likely entry in a gap is a guess, and so is the return from a call. A guess stands only if nothing in it
is absurd. What no trace reaches counts as data.
"""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .elf import THUMB
from .flow import Trace, padding_bytes
from .image import Image, signed
from .instructions import UNDECODABLE, Suspect, find_suspects
from .llvm import llvm
from .steps import ALWAYS, field

# What each halfword is. A capital begins an instruction, and its small letter continues it.
UNSEEN, DATA = ord("?"), ord("d")
ARM_WORD, THUMB_WORD = b"Aa", b"Tt"
FILLERS = {0x0000, 0xD4D4}  # what GNU ld and lld put between sections
NEIGHBOURHOOD = 256  # halfwords of literals that may lie between a gap and the code before it
SAMPLE_WORDS, TYPICAL_WORDS = 8, 6
# By the highest byte of AArch64's LDR (literal).
LITERAL_BYTES = {0x18: 4, 0x1C: 4, 0x98: 4, 0x58: 8, 0x5C: 8, 0x9C: 16}


class Layout:
    """What each halfword of the code sections is."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self.base = min(section.span.start for section in image.code)
        self.kinds = bytearray([UNSEEN]) * (self.index(max(section.span.stop for section in image.code)) + 2)
        self.addressed: set[int] = set()
        self.guesses: dict[int, int] = {}  # the entry of the guess that holds each address
        self.entries: set[int] = set()
        pointers = [relocation.target for relocation in image.relocations.values()]
        # An even pointer may as well be that of a table.
        thumb_pointers = [pointer for pointer in pointers if pointer & THUMB]
        self.explore([*thumb_pointers, image.elf.entry, *image.initialisers, *image.elf.functions], is_guess=False)
        for section in image.code:
            self.fill_gaps(section.span)

    def index(self, address: int) -> int:
        return (address - self.base) // 2

    def kind(self, address: int) -> int:
        return self.kinds[self.index(address)] if self.image.code_section(address) else DATA

    def explore(self, entries: list[int], is_guess: bool) -> None:
        while entries:
            entry = entries.pop()
            if self.kind(entry) != UNSEEN:
                continue
            trace = self.trace(entry)
            if is_guess and not self.is_plausible(trace):
                continue
            self.record(trace)
            self.entries.add(entry & ~THUMB)
            guesses = dict.fromkeys(trace.sizes, entry) if is_guess else {}
            self.guesses.update({address & ~THUMB: guess for address, guess in {**guesses, **trace.assumed}.items()})
            entries += trace.exits

    def trace(self, entry: int) -> Trace:
        def is_elsewhere(target: int) -> bool:
            return self.kind(target) != UNSEEN or (target != entry and target & ~THUMB in self.image.starts)

        return Trace(self.image, [entry], is_elsewhere)

    def is_plausible(self, trace: Trace) -> bool:
        """Real code leaves only for the start of an instruction, and loads no instruction as a literal."""
        for target in trace.exits:
            if self.kind(target) not in (UNSEEN, (THUMB_WORD if target & THUMB else ARM_WORD)[0]):
                return False
        return trace.is_sound and not any(self.is_certain_code(address) for address in trace.data)

    def is_certain_code(self, address: int) -> bool:
        return self.kind(address) in (ARM_WORD[0], THUMB_WORD[0]) and address not in self.guesses

    def record(self, trace: Trace) -> None:
        for entry, size in trace.sizes.items():
            place = slice(self.index(entry), self.index(entry + size))
            if set(self.kinds[place]) == {UNSEEN}:  # data that is read as Thumb can run into half an instruction
                self.kinds[place] = (THUMB_WORD if entry & THUMB else ARM_WORD)[: size // 2]
        for address in trace.data:
            if self.image.code_section(address):
                self.kinds[self.index(address)] = DATA
        self.addressed |= trace.addressed

    def fill_gaps(self, span: range) -> None:
        in_table = False
        address = span.start
        while (index := self.kinds.find(UNSEEN, self.index(address), self.index(span.stop))) >= 0:
            if self.base + 2 * index != address or address in self.image.starts:
                in_table = False
            address = self.base + 2 * index
            word = self.image.read(address, 4)
            if address in self.addressed:
                in_table = True
            elif padding := padding_bytes(word):
                address += padding - 2
            elif word & 0xFFFF not in FILLERS or self.looks_like_arm(address):
                entry = address if self.looks_like_arm(address) else address | THUMB
                if not in_table or saves_return_address(entry, word):
                    self.explore([entry], is_guess=True)
                in_table = self.kind(address) == UNSEEN
            address += 2

    def looks_like_arm(self, address: int) -> bool:
        """Most ARM words begin with the condition "always". Where Thumb code imitates that, both halfwords do."""
        if address % 4 or self.image.read(address, 4) >> 28 < ALWAYS:
            return False
        index = self.index(address)
        if self.kinds[max(index - NEIGHBOURHOOD, 0) : index].rstrip(b"?d").endswith(ARM_WORD):
            return True
        words = [self.image.read(address + 4 * number, 4) for number in range(SAMPLE_WORDS)]
        typical = [word for word in words if word >> 28 >= ALWAYS and field(word, 12, 4) < ALWAYS]
        return saves_return_address(address, words[0]) or len(typical) >= TYPICAL_WORDS

    def mapping_symbols(self, span: range) -> Iterator[tuple[str, int]]:
        """Each entry has a symbol of its own, at which LLVM 14 finds its place again."""
        kinds = self.kinds[self.index(span.start) : self.index(span.stop)]
        for run in re.finditer(rb"(?P<a>(?:Aa)+)|(?P<t>(?:Tt?)+)|(?P<d>.[?dat]*)", kinds):
            start, stop = (span.start + 2 * index for index in run.span())
            for address in range(start, stop, 2):
                if address == start or address in self.entries:
                    yield f"${run.lastgroup}", address


def saves_return_address(entry: int, word: int) -> bool:
    """Tells whether an instruction is a PUSH with LR, as the first of a function often is."""
    if entry & THUMB:
        return word & 0xFF00 == 0xB500 or word & 0xE000FFFF == 0x4000E92D
    return word & 0xFFFFE000 == 0xE92D4000 or word == 0xE52DE004


def symbol_options(image: Image, layout: Layout) -> Iterator[str]:
    """Once a file has a symbol table, LLVM no longer reads the dynamic one, so the exported names go in too."""
    for section in image.code:
        names = [(name, address) for name, address in image.elf.sizes if address in section.span]
        for name, address in (*layout.mapping_symbols(section.span), *names):
            yield f"--add-symbol={name}={section.name}:{address - section.span.start},local"


def aarch64_literals(image: Image) -> set[int]:
    literals: set[int] = set()
    for section in image.code:
        highest_bytes = image.content[section.offset + 3 : section.offset + len(section.span) : 4]
        for load in re.finditer(b"[%s]" % re.escape(bytes(LITERAL_BYTES)), highest_bytes):
            address = section.span.start + 4 * load.start()
            start = address + 4 * signed(image.read(address, 4) >> 5, 19)
            literals.update(range(start, start + LITERAL_BYTES[load[0][0]], 4))
    return literals


def find_suspects_in_stripped(image: Image, features: str) -> list[Suspect]:
    if not image.elf.is_64_bit:
        return find_suspects_in_aarch32(image, features)
    [suspects] = find_suspects(image.tools, image.path, [image.elf], features)
    literals = aarch64_literals(image)
    return [suspect for suspect in suspects if suspect.address not in literals]


def find_suspects_in_aarch32(image: Image, features: str) -> list[Suspect]:
    layout = Layout(image)
    with tempfile.TemporaryDirectory() as folder:
        options, copy = Path(folder, "options"), Path(folder, "copy")
        options.write_text("\n".join(symbol_options(image, layout)), encoding="utf-8")
        list(llvm(image.tools, "objcopy", f"@{options}", str(image.path.absolute()), str(copy)))
        [suspects] = find_suspects(image.tools, copy, [image.elf], features)
    absurd = {layout.guesses.get(suspect.address) for suspect in suspects if suspect.what == UNDECODABLE}
    wrong_guesses = absurd - {None}
    return [suspect for suspect in suspects if layout.guesses.get(suspect.address) not in wrong_guesses]
