"""The functions that may hold newer instructions, because they run only after a check: armlet's, and the user's."""

from __future__ import annotations

import re
from pathlib import Path

from .instructions import X18
from .llvm import AuditError

# armlet enters the functions of these namespaces, and of their classes, only after a feature check. The vector ones
# share their templates: neon::Isa::kernel<Tile<fp16::FmlaOps>> is an FP16 kernel.
VECTOR = {"NEON", "VFPv4", "half-precision conversion", "FP16", "FHM", "BF16"}
CHECKED = {"4neon": VECTOR, "4fp16": VECTOR, "4bf16": VECTOR, "3lse": {"LSE"}}
KERNEL = re.compile(rf"_ZZ*NK?6armlet\d+v[\d_]+arm[\da-fA-Fx_]+6detail({'|'.join(CHECKED)})")
OUTLINE_ATOMIC = re.compile(r"__aarch64_(cas|swp|ld(add|clr|eor|set))\d+_(relax|acq|rel|acq_rel|sync)$")
# An unwinder saves and restores every register.
UNWINDER = re.compile(r"_*(unw_getcontext|libunwind_Registers_arm64_jumpto)$")


def qualified_name(signature: str) -> str:
    """Takes the return type, template arguments and parameters off a demangled name."""
    name, count = signature.replace("(anonymous namespace)::", ""), 1
    while count:
        name, count = re.subn(r"<[^<>]*>|\[abi:\w+\]", "", name)
    return re.split(r"(?<!operator) ", re.split(r"[(.]", name)[0].strip())[-1]


class AllowList:
    """The functions that the user vouches for."""

    def __init__(self, paths: list[Path]) -> None:
        self.entries: list[str] = []
        self.unused: dict[str, str] = {}
        for path in paths:
            text = path.read_text(encoding="utf-8-sig", errors="replace")
            if "\0" in text:
                raise AuditError(f"{path} is not UTF-8 text. Save it as UTF-8")
            for number, line in enumerate(text.splitlines(), 1):
                if entry := " ".join(re.split(r"(?:^|\s)#", line)[0].split()):
                    self.entries.append(entry)
                    self.unused[entry] = f"{path}:{number}"

    def allows(self, symbol: str, signature: str) -> bool:
        # A pattern never sees the types in a signature: fast::* must not allow slow(fast::Tensor).
        names = symbol, qualified_name(signature)
        matches = [
            entry
            for entry in self.entries
            if entry == signature or any(re.fullmatch(re.escape(entry).replace(r"\*", ".*"), name) for name in names)
        ]
        for entry in matches:
            self.unused.pop(entry, None)
        return bool(matches)


def is_guarded(symbol: str, what: str) -> bool:
    if what == X18:
        return bool(UNWINDER.match(symbol))
    if kernel := KERNEL.match(symbol):
        return what in CHECKED[kernel[1]]
    return what == "LSE" and bool(OUTLINE_ATOMIC.match(symbol))
