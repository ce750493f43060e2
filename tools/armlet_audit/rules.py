"""The rules by which a file is judged for a target, and the words of each finding."""

# ruff: noqa: B905 (Python 3.9's zip has no strict)
from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .elf import Elf
from .guards import AllowList, is_guarded
from .image import Image
from .instructions import SYSTEM, X18, Suspect, find_suspects
from .llvm import llvm
from .startup import Function, run_at_load
from .stripped import find_suspects_in_stripped
from .targets import NEWEST, Target

ANDROID_PAGE = 16384
SURELY_RUNS = 1  # the depth of what an initialiser calls itself; anything deeper is more likely behind a condition

ADVICE = {
    "load": "Code that runs at load stops the program before it can check any feature. It is often the constructor of "
    "a global in a file with a newer -march: move the global to another file, or make it constexpr.",
    "system": "A system instruction stops the program with SIGILL if the core lacks it, or if only the kernel may use "
    "it. If it runs only after a check, list its function in an --allow file.",
    "instruction": "A newer instruction stops the program with SIGILL. Build the function for the baseline or, if it "
    "runs only after a feature check, list it in an --allow file. An inline or template function may be the copy from "
    "a file with a newer -march: the linker keeps one for all callers.",
    "unnamed": "Unnamed code may be guarded, as armlet's kernels are, but only its symbol can show that. Audit the "
    "file before it is stripped.",
    "float": "Hard-float code passes floats in VFP registers, and softfp code in integer registers, so calls between "
    "them get wrong values. Build every file with one -mfloat-abi.",
    "x18": "Android reserves x18. Build for an Android target or with -ffixed-x18, and keep it out of assembly.",
    "pages": f"A device with 16 KB pages cannot load this. Link with -Wl,-z,max-page-size={ANDROID_PAGE}.",
    "machine": "Build the file with the toolchain for this target, or name the target that it is for.",
}


class Finding(NamedTuple):
    kind: str  # a key of ADVICE
    text: str
    urgency: float = float("inf")  # the lowest comes first


class Auditor(NamedTuple):
    tools: str
    allowed: AllowList

    def audit(self, path: Path, elves: list[Elf], target: Target) -> Iterator[Finding]:
        machine = next((elf.machine for elf in elves if elf.machine in target.baseline), None)
        strangers = [elf for elf in elves if elf.machine != machine]
        for elf in strangers:
            wanted = machine or " or ".join(target.baseline)
            yield Finding("machine", f"{elf.name}: code for {elf.machine}, not for {wanted}")
        if machine in NEWEST and not strangers:
            yield from self.code_findings(path, elves, target)
        for elf in elves:
            alignment = min(elf.alignments, default=ANDROID_PAGE)
            if target.is_android and elf.is_64_bit and alignment < ANDROID_PAGE:  # 32-bit code never has large pages
                text = f"{elf.name}: a LOAD segment is aligned to {alignment} bytes, not {ANDROID_PAGE}"
                yield Finding("pages", text)

    def code_findings(self, path: Path, elves: list[Elf], target: Target) -> Iterator[Finding]:
        features = target.baseline[elves[0].machine]
        is_one_linked_file = len(elves) == 1 and elves[0].is_linked
        image = Image(self.tools, path, elves[0]) if is_one_linked_file else None
        if image and image.code and image.elf.lacks_mapping_symbols:
            suspects_of_each = [find_suspects_in_stripped(image, features)]
        else:
            suspects_of_each = find_suspects(self.tools, path, elves, features)
        for elf, suspects in zip(elves, suspects_of_each):
            unguarded = [suspect for suspect in suspects if counts(suspect, target)]
            at_load = run_at_load(image) if image and unguarded else {}
            groups = defaultdict(list)
            for suspect in unguarded:
                function = None if suspect.what == X18 else at_load.get(suspect.address)
                groups[suspect.function, suspect.what, function].append(suspect)
            for (symbol, _, function), group in groups.items():
                signature = self.demangle(symbol)
                if not symbol or not self.allowed.allows(symbol, signature):
                    yield describe(elf, signature, group, function)

    def demangle(self, symbol: str) -> str:
        return "".join(llvm(self.tools, "cxxfilt", "-n", symbol)).strip() if symbol.startswith("_Z") else symbol


def counts(suspect: Suspect, target: Target) -> bool:
    if suspect.what == X18 and not target.is_android:
        return False
    return not is_guarded(suspect.function, suspect.what)


def describe(elf: Elf, signature: str, suspects: list[Suspect], at_load: Function | None) -> Finding:
    """Makes one finding of a function's suspects of one sort. Unnamed code is all one, unless it runs at load."""
    first = suspects[0]
    subject = "use of x18" if first.what == X18 else f"{first.what} instruction"
    more = f", and {len(suspects) - 1} more" if suspects[1:] else ""
    evidence = f"`{first.text}` at {first.address:#x}{more}"
    if at_load:
        when = "runs at load" if at_load.depth <= SURELY_RUNS else "may run at load"
        place = signature or f"unnamed code {at_load.span.start:#x}-{at_load.span.stop:#x}"
        return Finding("load", f"{elf.name}: {when}: {subject} in {place}: {evidence}", urgency=at_load.depth)
    text = f"{elf.name}: {subject} in {signature or 'unnamed code'}: {evidence}"
    if first.what == X18:
        return Finding("x18", text)
    if not signature:
        return Finding("unnamed", text)
    return Finding("system" if first.what == SYSTEM else "instruction", text)


def float_findings(elves: list[Elf], expected: str | None) -> Iterator[Finding]:
    """With no ABI to expect, the files only have to agree, and the odd ones out are named."""
    stated = [abi for elf in elves for abi in sorted(elf.float_abis)]
    commonest = max(stated, key=stated.count, default="")
    wanted = expected or commonest
    for elf in elves:
        if len(elf.float_abis) > 1:
            yield Finding("float", f"{elf.name}: linked from both hard and softfp objects")
        elif wrong := elf.float_abis - {wanted}:
            source = "the target's" if expected else f"that of {next(e.name for e in elves if wanted in e.float_abis)}"
            yield Finding("float", f"{elf.name}: the float ABI is {wrong.pop()}, but {source} is {wanted}")
