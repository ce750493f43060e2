"""Finds the instructions that a baseline lacks, and the uses of x18.

LLVM disassembles each file twice: with the baseline's features, and with all. What only the second can read is newer.
System instructions read alike both times, so `system` judges them.
"""

# ruff: noqa: B905 (Python 3.9's zip has no strict)
from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from . import system
from .elf import Elf
from .llvm import AuditError, llvm
from .targets import A32, A64, NEWEST

# llvm-objdump starts from the features that an AArch32 file claims for itself.
A32_RESET = ["-vfp2sp", "-d32", "-fp16", "-hwdiv", "-hwdiv-arm"]

# These patterns only name an instruction that is already known to be newer. The first match counts.
EXTENSIONS = {
    A64: {
        "SME": r"sm(start|stop)|.*\bza\d*\b",
        "SVE": r".*\b[zp]\d+\b|(cnt|inc|dec)[bhwd] |(add|rd)[vp]l",
        "LSE": r"(ld|st)(add|clr|eor|set|[su]max|[su]min)|cas|swp",
        "BF16": r"bf(dot|mmla|mlal|cvt)",
        "I8MM": r"(s|u|us)mmla|(us|su)dot",
        "dot product": r"[su]dot",
        "FHM": r"fml[as]l",
        "FP16": r"(f(?!cmla|cadd)|[su]cvtf).*(\bh\d+|\.[248]?h)\b",
        "cryptography": r"aes|sha|sm[34]|pmull|eor3|bcax|rax1|xar",
        "CRC32": r"crc32",
        "RCpc": r"ldapr|ldapur|stlur",
    },
    A32: {
        "BF16": r"\S*\.bf16",
        "I8MM": r"v((s|u|us)mmla|(us|su)dot)",
        "dot product": r"v[su]dot",
        "FHM": r"vfm[as]l\.",
        "half-precision conversion": r"vcvt\w*\.(f16\.f32|f32\.f16)",
        "FP16": r"\S*\.f16",
        "cryptography": r"aes|sha|vmull\.p64",
        "CRC32": r"crc32",
        "Armv8": r"lda|stl|v(rint|sel|maxnm|minnm|cvt[anpm]\.|qrdml|cmla|cadd|jcvt)",
        "integer division": r"[su]div",
        "VFPv4": r"vfn?m[as]",
        "NEON": r"v",
    },
}
UNKNOWN = "<unknown>"
UNDECODABLE, SYSTEM, X18 = "undecodable", "system", "x18"

OUTLINE_ATOMIC_CHECK = re.compile(r"adrp x16,.*\nldrb w16,.*\ncbn?z w16,")
# The shadow call stack is what x18 is reserved for.
USES_X18 = re.compile(r"(?!str x30, \[x18\], #|ldr x30, \[x18, #-)[^<]*\b[xw]18\b")
WORTH_A_LOOK = re.compile(
    r"<unknown>|[xw]18\b| d5[0-3]\w{5} | [0-3]\w d5 +\t|\t(hvc|smc|eret|drps|dcps|vmrs|vmsr)|\tp1[45],"
)


class Instruction(NamedTuple):
    encoding: str  # bytes in the order of memory, or whole words, by the version of LLVM
    text: str

    @property
    def word(self) -> int:
        return int("".join(reversed(self.encoding.split())), 16)


class Suspect(NamedTuple):
    function: str  # its symbol, or "" if it has none
    what: str  # the extension, or one of UNDECODABLE, SYSTEM and X18
    address: int
    text: str


def disassemble(tools: str, path: Path, machine: str, features: str) -> Iterator[str]:
    """Yields paragraphs: the heading of a file or of a section, or a label with its instructions."""
    switches = [f"+{feature}" for feature in features.split()]
    options = ["--triple=armv7a", f"--mattr={','.join(A32_RESET + switches)}"]
    if machine == A64:
        options = [f"--mattr={','.join(switches)}"]
    lines = llvm(tools, "objdump", "-d", *options, str(path.absolute()))
    return ("".join(paragraph) for blank, paragraph in groupby(lines, str.isspace) if not blank)


def lines_by_address(paragraph: str) -> dict[int, str]:
    lines = re.findall(r"^ *([0-9a-f]+):( [0-9a-f ]+\t.*)", paragraph, re.MULTILINE)
    return {int(address, 16): line for address, line in lines}


def parse(line: str) -> Instruction:
    encoding, text = line.split("\t", 1)
    return Instruction(encoding, " ".join(re.split(r"\s(?://|@)", text)[0].split()))


def is_ordinary(baseline: str, newest: str) -> bool:
    """Most lines, and most paragraphs, read alike both times and need no closer look."""
    return baseline == newest and not WORTH_A_LOOK.search(newest)


def is_newer(old: str, new: str) -> bool:
    """Judges an instruction by its two readings. Older AArch32 cores take many new ones for coprocessor calls."""
    return old == UNKNOWN or (bool(re.match(r"cdp|ldc|stc|mcr|mrr?c", old)) and new.startswith("v"))


def objection(machine: str, features: set[str], old: Instruction, text: str) -> str | None:
    """Returns what the baseline lacks for an instruction, given its reading there and its newest text."""
    if machine == A64 and system.traps_on_aarch64(old.word, text, features):
        return SYSTEM
    if is_newer(old.text, text):
        names = (name for name, pattern in EXTENSIONS[machine].items() if re.match(pattern, text))
        return next(names, UNDECODABLE if text == UNKNOWN else "newer")
    if machine == A32 and system.traps_on_aarch32(old.text, features):
        return SYSTEM
    return None


def is_outline_atomic(lines: dict[int, str], address: int) -> bool:
    """A stripped file has no names, but the check that the compiler puts before the instruction is still there."""
    before = (parse(lines[address - offset]).text for offset in (12, 8, 4) if address - offset in lines)
    return bool(OUTLINE_ATOMIC_CHECK.match("\n".join(before)))


def suspects_in(machine: str, features: set[str], baseline: str, newest: str) -> Iterator[tuple[str, int, str]]:
    """Yields what is suspect, with the address and the text, for the two readings of a paragraph."""
    if is_ordinary(baseline, newest):
        return
    new = lines_by_address(newest)
    for address, line in lines_by_address(baseline).items():
        if address % 2:  # up to LLVM 14, a Thumb pass loses its place after a finding
            break
        if is_ordinary(line, new.get(address, line)):
            continue
        old, text = parse(line), parse(new.get(address, line)).text
        if machine == A64 and USES_X18.match(text):
            yield X18, address, text
        what = objection(machine, features, old, text)
        if what and not (what == "LSE" and is_outline_atomic(new, address)):
            yield what, address, old.text if text == UNKNOWN else text


def find_suspects(tools: str, path: Path, elves: list[Elf], features: str) -> list[list[Suspect]]:
    """Returns the suspects of each Elf of a file, all of which are for one machine."""
    machine = elves[0].machine
    paragraphs = zip(disassemble(tools, path, machine, features), disassemble(tools, path, machine, NEWEST[machine]))
    suspects: list[list[Suspect]] = [[] for _ in elves]
    with_code = set()
    member, function, end = -1, "", 0.0
    for baseline, newest in paragraphs:
        label = re.match(r"([0-9a-f]+) <(.*)>:\n", newest)
        if not label:
            if "\tfile format " in newest:
                member += 1
            function, end = "", 0
            continue
        elf = elves[member]
        if member not in with_code and machine == A32 and not elf.is_linked and elf.lacks_mapping_symbols:
            raise AuditError("it is a stripped object, in which code and data look alike. Audit the linked file")
        with_code.add(member)
        start = int(label[1], 16)
        size = elf.sizes.get((label[2], start))
        # A label without a size names nothing inside a function, and everything up to the next label outside one.
        if size or (size == 0 and not label[2].startswith("$") and not start < end < float("inf")):
            function, end = label[2], start + (size or float("inf"))
        for what, address, text in suspects_in(machine, set(features.split()), baseline, newest):
            suspects[member].append(Suspect(function if address < end else "", what, address, text))
    if any(elf.must_hold_code and member not in with_code for member, elf in enumerate(elves)):
        raise AuditError("it has no section with instructions. Audit the file as the linker wrote it")
    return suspects
