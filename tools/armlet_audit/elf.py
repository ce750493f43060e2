"""The headers and symbols of an ELF file, or of each member of an archive, as llvm-readelf gives them."""

# ruff: noqa: B905 (Python 3.9's zip has no strict)
from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from .llvm import AuditError, llvm
from .targets import A32

THUMB = 1  # the bit of an address that marks Thumb code


@dataclass
class Elf:
    name: str
    machine: str
    is_64_bit: bool
    is_linked: bool
    must_hold_code: bool
    entry: int
    float_abis: set[str]
    alignments: list[int]  # of the LOAD segments
    sizes: dict[tuple[str, int], int]  # by symbol and address
    functions: dict[int, int]  # the size of each, by its address with the Thumb bit

    @property
    def lacks_mapping_symbols(self) -> bool:
        """$x, $a, $t and $d tell AArch64, ARM and Thumb code from each other and from data. Stripping removes them."""
        return not any(symbol.startswith("$") for symbol, _ in self.sizes)


def header_field(text: str, name: str) -> str:
    return str(re.findall(rf"^  {name}: +([^,\n]*)", text, re.MULTILINE)[0])


def float_abis(text: str) -> set[str]:
    """A linked file states its float ABI twice, and lld's two statements can differ after a mixed link."""
    flags = int(header_field(text, "Flags"), 16)
    tags = {name: int(value) for value, name in re.findall(r"Value: (\d+)\s+TagName: (\w+)", text)}
    abis = {abi for bit, abi in ((0x200, "softfp"), (0x400, "hard")) if flags & bit}
    if tags.get("ABI_VFP_args") == 1:
        abis.add("hard")
    elif not tags.get("ABI_VFP_args") and tags.get("ABI_FP_number_model"):  # assembly files state neither
        abis.add("softfp")
    return abis


def parse_elf(name: str, text: str) -> Elf:
    if "__gnu_lto_slim" in text:
        raise AuditError("it holds LTO bytecode, not instructions. Audit the linked file")
    if header_field(text, "Number of section headers") == "0":
        raise AuditError("it has no sections, so code and data look alike. Audit it before stripping")
    machine = header_field(text, "Machine")
    loads = re.findall(r"^  LOAD .* (E?) +(0x\w+)$", text, re.MULTILINE)
    symbols = re.findall(r"^ *\d+: (\w+) +(\d+) (FUNC|IFUNC|NOTYPE) .* \d+ ([^@\s]+)", text, re.MULTILINE)
    return Elf(
        name=name,
        machine=machine,
        is_64_bit=header_field(text, "Class") == "ELF64",
        is_linked=bool(loads),
        must_hold_code=any(executable for executable, _ in loads),
        entry=int(header_field(text, "Entry point address"), 16),
        float_abis=float_abis(text) if machine == A32 else set(),
        alignments=[int(alignment, 16) for _, alignment in loads],
        sizes={(symbol, int(value, 16) & ~THUMB): int(size) for value, size, _, symbol in symbols},
        functions={int(value, 16): int(size) for value, size, kind, _ in symbols if kind != "NOTYPE"},
    )


def read_elves(tools: str, path: Path, name: str) -> list[Elf]:
    with path.open("rb") as file:
        magic = file.read(8)
    if magic.startswith(b"BC\xc0\xde"):
        raise AuditError("it holds LTO bitcode, not instructions. Audit the linked file")
    if not magic.startswith((b"\x7fELF", b"!<arch>", b"!<thin>")):
        raise AuditError("it is not an ELF object, archive, shared library or program")
    text = "".join(llvm(tools, "readelf", "-h", "-l", "-s", "-A", str(path.absolute())))
    parts = text.split("ELF Header:\n")[1:]
    if magic.startswith(b"\x7fELF"):
        return [parse_elf(name, parts[0])]
    members = [line.rstrip("\n") for line in llvm(tools, "ar", "t", str(path.absolute()))]
    if len(members) != len(parts):  # llvm-readelf passes over bitcode without a word
        raise AuditError("the archive has a member that is not ELF, such as LTO bitcode")
    return [parse_elf(f"{name}({member})", part) for member, part in zip(members, parts)]
