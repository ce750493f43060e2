"""The system instructions that a program may execute under Linux.

A disassembler reads every word of the system space as some MSR, MRS or SYS, whatever features it is given, although
nearly all of them raise SIGILL: they are newer than the core, privileged, or unallocated. So this lists the few that
run, with the feature that each needs, and all the rest are findings.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import product

SYSTEM_SPACE = 0xD5000000
OPERAND_BITS = 22
WRITE, READ = 0, 1
NO_REGISTER = 31
ALWAYS = ""

# Each row has the feature, then the directions, op0, op1, CRn, CRm and op2. A tuple or a range stands for each value.
BOTH, ANY_CRM, ANY_OP2 = (READ, WRITE), range(16), range(8)
WITHOUT_REGISTER: list[tuple[str, tuple[int | Sequence[int], ...]]] = [
    (ALWAYS, (WRITE, 0, 3, 2, ANY_CRM, ANY_OP2)),  # hints, such as BTI and PACIASP: an older core takes them for NOP
    (ALWAYS, (WRITE, 0, 3, 3, ANY_CRM, (2, 4, 5, 6))),  # CLREX, DSB, DMB, ISB
    ("sb", (WRITE, 0, 3, 3, 0, 7)),
    ("flagm", (WRITE, 0, 0, 4, 0, 0)),  # CFINV
    ("altnzcv", (WRITE, 0, 0, 4, 0, (1, 2))),  # XAFLAG, AXFLAG
    ("ssbs", (WRITE, 0, 3, 4, ANY_CRM, 1)),
    ("dit", (WRITE, 0, 3, 4, ANY_CRM, 2)),
]
WITH_REGISTER: list[tuple[str, tuple[int | Sequence[int], ...]]] = [
    (ALWAYS, (WRITE, 1, 3, 7, (4, 5, 10, 11, 14), 1)),  # DC ZVA, IC IVAU, DC CVAC, DC CVAU, DC CIVAC
    ("ccpp", (WRITE, 1, 3, 7, 12, 1)),  # DC CVAP
    ("ccdp", (WRITE, 1, 3, 7, 13, 1)),  # DC CVADP
    (ALWAYS, (READ, 3, 0, 0, 0, (0, 5, 6))),  # MIDR, MPIDR and REVIDR, which Linux emulates
    (ALWAYS, (READ, 3, 0, 0, range(4, 8), ANY_OP2)),  # the ID_AA64 registers, likewise
    (ALWAYS, (READ, 3, 3, 0, 0, (1, 7))),  # CTR, DCZID
    ("rand", (READ, 3, 3, 2, 4, (0, 1))),  # RNDR, RNDRRS
    (ALWAYS, (BOTH, 3, 3, 4, 2, 0)),  # NZCV
    ("dit", (BOTH, 3, 3, 4, 2, 5)),
    ("ssbs", (BOTH, 3, 3, 4, 2, 6)),
    (ALWAYS, (BOTH, 3, 3, 4, 4, (0, 1))),  # FPCR, FPSR
    (ALWAYS, (READ, 3, 3, 9, 14, 0)),  # PMUSERENR
    (ALWAYS, (BOTH, 3, 3, 13, 0, 2)),  # TPIDR
    (ALWAYS, (READ, 3, 3, 13, 0, 3)),  # TPIDRRO
    (ALWAYS, (READ, 3, 3, 14, 0, (0, 2))),  # CNTFRQ, CNTVCT
]
FIELD_SHIFTS = (21, 19, 16, 12, 8, 5)
# The privileged instructions outside the system space. BRK, HLT and UDF are how a program stops itself on purpose.
PRIVILEGED = re.compile(r"(hvc|smc|eret|drps|dcps\d)\b")

# AArch32 reaches the system through coprocessors 14 and 15, and through VMRS and VMSR.
CONDITION = "(?:eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?"
AARCH32_SYSTEM = re.compile(r"(mcr|mrc|mrrc|cdp|ldc|stc)\w* p1[45],|vm(rs|sr)")
AARCH32_ALWAYS = re.compile(
    rf"vm(rs|sr){CONDITION} .*\bfpscr\b"
    rf"|mcr{CONDITION} p15, #0, \w+, (c7, c5, #4|c7, c10, #[45]|c13, c0, #2)$"  # ARMv6's barriers, TPIDRURW
    rf"|mrc{CONDITION} p15, #0, \w+, (c9, c14, #0|c13, c0, #[23])$"  # PMUSERENR, TPIDRURW, TPIDRURO
)
AARCH32_TIMER = re.compile(rf"mrc{CONDITION} p15, #0, \w+, c14, c0, #0$|mrrc{CONDITION} p15, #1, \w+, \w+, c14$")
HAS_TIMER = "hwdiv-arm"  # the generic timer came with the same cores as this division


def needed_features() -> dict[int, str]:
    """Returns the feature that each word of the tables needs."""
    features = {}
    for table, registers in (WITHOUT_REGISTER, [NO_REGISTER]), (WITH_REGISTER, range(32)):
        for feature, fields in table:
            choices = [[field] if isinstance(field, int) else field for field in fields]
            for values in product(*choices):
                word = SYSTEM_SPACE + sum(value << FIELD_SHIFTS[index] for index, value in enumerate(values))
                features.update({word + register: feature for register in registers})
    return features


NEEDS = needed_features()


def is_system_word(word: int) -> bool:
    return word >> OPERAND_BITS == SYSTEM_SPACE >> OPERAND_BITS


def traps_on_aarch64(word: int, text: str, features: set[str]) -> bool:
    if not is_system_word(word):
        return bool(PRIVILEGED.match(text))
    runs = word in NEEDS and (NEEDS[word] == ALWAYS or NEEDS[word] in features)
    return not runs


def traps_on_aarch32(text: str, features: set[str]) -> bool:
    if not AARCH32_SYSTEM.match(text):
        return False
    text = text.replace("#0x", "#")  # later versions of LLVM print hexadecimal
    runs = AARCH32_ALWAYS.match(text) or (HAS_TIMER in features and AARCH32_TIMER.match(text))
    return not runs
