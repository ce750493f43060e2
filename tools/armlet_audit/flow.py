"""Follows a function from its entry along every branch, to find its instructions, its data and what it calls."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable

from .elf import THUMB
from .image import Image, signed
from .steps import Step, decode

FARTHEST_CASE = 1 << 17  # bytes from a table of words to any of its cases; TBH reaches no farther
SHORT_NOPS = {0xBF00, 0x46C0}  # of Thumb-2, and of older Thumb
WIDE_NOPS = {0x8000F3AF, 0xE320F000, 0xE1A00000}  # of Thumb-2, of ARM, and of older ARM


def padding_bytes(word: int) -> int:
    if word in WIDE_NOPS:
        return 4
    return 2 if word & 0xFFFF in SHORT_NOPS else 0


class Trace:
    """`is_elsewhere` tells the addresses that belong to other functions, at which the trace stops."""

    def __init__(self, image: Image, entries: Iterable[int], is_elsewhere: Callable[[int], bool]) -> None:
        self.image = image
        self.is_elsewhere = is_elsewhere
        self.sizes: dict[int, int] = {}  # of the instructions, by address with the Thumb bit
        self.data: set[int] = set()  # the even addresses of literals and tables
        self.addressed: set[int] = set()  # where data of an unknown size begins
        self.exits: set[int] = set()  # what it calls or jumps to
        self.is_sound = True  # it does nothing that only data would do when read as code
        self.assumption: int | None = None  # the latest address that a call is taken to return to
        self.assumed: dict[int, int] = {}  # the assumption on which an instruction was reached, if any
        self.pending = list(entries)
        # A callee may never return, and then data can follow the call. So these wait until all else is known.
        self.returns: deque[int] = deque()
        while self.pending or self.returns:
            if self.pending:
                self.run(self.pending.pop())
            else:
                self.resume(self.returns.popleft())

    def resume(self, entry: int) -> None:
        address = entry & ~THUMB
        while size := padding_bytes(self.image.read(address, 4)):
            address += size
        if address not in self.addressed:
            self.assumption = entry
            self.run(entry)

    def run(self, entry: int) -> None:
        conditional = 0
        while entry not in self.sizes:
            address = entry & ~THUMB
            if address in self.data:
                return
            if self.is_elsewhere(entry) or not self.image.code_section(address):
                return
            step = decode(self.image.elf.is_64_bit, entry, self.image.read(address, 4))
            self.sizes[entry] = step.size
            if self.assumption is not None:
                self.assumed[entry] = self.assumption
            self.take(entry, step)
            entry += step.size
            if step.ends and not conditional:
                return
            conditional = step.governs or max(conditional - 1, 0)
            if step.call is not None:
                self.returns.append(entry)
                return

    def take(self, entry: int, step: Step) -> None:
        after = (entry & ~THUMB) + step.size
        if step.literal:
            self.mark_data(step.literal)
        if step.addresses is not None:
            self.addressed.add(step.addresses)
        if step.call is not None:
            self.leave(step.call)
        if step.jump is not None:
            self.jump(step.jump)
        if step.offset_bytes:
            self.read_offsets(after, step.offset_bytes)
        if step.is_computed:
            for table in self.addressed & {after, after + 2, after + 4}:
                self.read_words(table, entry & THUMB)

    def mark_data(self, span: range) -> None:
        self.data.update(range(span.start & ~1, span.stop, 2))

    def leave(self, target: int) -> None:
        if self.image.code_section(target):
            self.exits.add(target)
        else:
            self.is_sound = False

    def jump(self, target: int) -> None:
        if self.is_elsewhere(target) or not self.image.code_section(target):
            self.leave(target)
        else:
            self.pending.append(target)

    def read_offsets(self, table: int, size: int) -> None:
        """The table of TBB or TBH has no stated length, but ends at the latest where one of its cases begins."""
        place, end = table, table + size * self.most_cases(table - 4)
        while place < end and self.image.code_section(place):
            case = table + 2 * self.image.read(place, size)
            if case <= place:  # padding
                break
            self.jump(case | THUMB)
            end = min(end, case)
            place += size
        self.mark_data(range(table, place))

    def most_cases(self, branch: int) -> int:
        """A compiler compares the index with that of the last case, shortly before the branch."""
        index = self.image.read(branch + 2, 2) & 0xF
        for address in range(branch - 4, branch - 10, -2):
            word = self.image.read(address, 4)
            if index < 8 and word & 0xFF00 == 0x2800 | index << 8:  # CMP
                return (word & 0xFF) + 1
            if word & 0xFF00FFFF == 0x0F00F1B0 | index:  # CMP.W
                return (word >> 16 & 0xFF) + 1
        return FARTHEST_CASE

    def read_words(self, table: int, thumb_bit: int) -> None:
        """The words are the addresses of the cases, or their offsets from the table: whichever is nearer."""
        first = self.image.read(table, 4)
        are_addresses = abs(first - table) < abs(signed(first, 32))
        place, end = table, table + FARTHEST_CASE
        while place < end and place not in self.data:
            word = self.image.read(place, 4)
            case = word if are_addresses else table + signed(word, 32)
            if not 0 < abs(case - table) < FARTHEST_CASE:
                break
            self.jump(case | thumb_bit)
            if case > place:
                end = min(end, case & ~THUMB)
            place += 4
        self.mark_data(range(table, place))
