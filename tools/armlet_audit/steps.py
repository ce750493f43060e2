"""Decodes just enough of an AArch64, ARM or Thumb instruction to follow a program: where it goes and what it reads.

A disassembler cannot do this for stripped AArch32 code, since it must first be told which bytes are code, and in which
of the two instruction sets. As in the architecture, the address of Thumb code has its lowest bit set.
"""

from __future__ import annotations

from typing import NamedTuple

from .elf import THUMB
from .image import signed

ALWAYS, UNCONDITIONAL = 14, 15  # conditions
LR, PC = 14, 15


class Step(NamedTuple):
    size: int
    ends: bool = False  # the next instruction does not follow it
    jump: int | None = None
    call: int | None = None
    is_computed: bool = False  # it jumps to an address that may come from a table of words
    offset_bytes: int = 0  # of an entry in the table that follows TBB or TBH
    literal: range = range(0)  # the bytes that it loads from among the code
    addresses: int | None = None  # what it takes the address of
    governs: int = 0  # how many instructions it makes conditional


SHORT, WIDE = Step(2), Step(4)


def field(word: int, lowest: int, bits: int) -> int:
    return word >> lowest & (1 << bits) - 1


def load(base: int, adds: int, offset: int, size: int) -> range:
    start = base + offset if adds else base - offset
    return range(start, start + size)


def rotated_immediate(word: int) -> int:
    value, rotation = word & 0xFF, 2 * field(word, 8, 4)
    return (value >> rotation | value << 32 - rotation) & 0xFFFFFFFF


def aarch64(address: int, word: int) -> Step:
    if word & 0x7C000000 == 0x14000000:  # B, BL
        target = address + 4 * signed(word, 26)
        return Step(4, call=target) if word >> 31 else Step(4, ends=True, jump=target)
    if word >> 24 == 0x54 or word & 0x7E000000 == 0x34000000:  # B.cond, CBZ, CBNZ
        return Step(4, jump=address + 4 * signed(word >> 5, 19))
    if word & 0x7E000000 == 0x36000000:  # TBZ, TBNZ
        return Step(4, jump=address + 4 * signed(word >> 5, 14))
    if word & 0xFEBF0000 == 0xD61F0000 or word >> 21 == 0x6A1 or word >> 16 == 0:  # BR, RET; BRK; UDF
        return Step(4, ends=True)
    return WIDE


def arm(address: int, word: int) -> Step:
    pc = address + 8
    condition = word >> 28
    if word & 0x0E000000 == 0x0A000000:
        target = pc + 4 * signed(word, 24)
        if condition == UNCONDITIONAL:  # BLX
            return Step(4, call=target + 2 * field(word, 24, 1) | THUMB)
        if field(word, 24, 1):  # BL
            return Step(4, call=target)
        return Step(4, ends=condition == ALWAYS, jump=target)
    if condition == UNCONDITIONAL:
        return WIDE
    return arm_read(pc, word) or arm_leave(pc, word) or WIDE


def arm_read(pc: int, word: int) -> Step | None:
    adds = field(word, 23, 1)
    if word & 0x0F3F0000 == 0x051F0000:  # LDR, LDRB
        leaves = word >> 28 == ALWAYS and field(word, 12, 4) == PC
        return Step(4, ends=leaves, literal=load(pc, adds, word & 0xFFF, 4))
    if word & 0x0F7F00F0 == 0x014F00D0:  # LDRD
        return Step(4, literal=load(pc, adds, field(word, 8, 4) << 4 | word & 0xF, 8))
    if word & 0x0F3F0E00 == 0x0D1F0A00:  # VLDR
        return Step(4, literal=load(pc, adds, 4 * (word & 0xFF), 4 << field(word, 8, 1)))
    if word & 0x0FFF0000 in (0x028F0000, 0x024F0000):  # ADR
        return Step(4, addresses=load(pc, adds, rotated_immediate(word), 0).start)
    return None


def arm_leave(pc: int, word: int) -> Step | None:
    ends = word >> 28 == ALWAYS
    if word & 0x0FFFFFF0 == 0x079FF100:  # LDR PC, [PC, Rm, LSL #2]
        return Step(4, ends, is_computed=True, addresses=pc)
    if word & 0x0FFFFFF0 == 0x012FFF10 or word & 0x0DE0F000 in (0x01A0F000, 0x0080F000):  # BX; MOV PC, ADD PC
        return Step(4, ends, is_computed=word & 0xF != LR)
    if word & 0x0C50F000 == 0x0410F000 and word & 0x02000010 != 0x02000010:  # LDR PC
        return Step(4, ends, is_computed=True)
    if word & 0x0E108000 == 0x08108000 or word & 0x0FF000F0 == 0x07F000F0:  # LDM with PC; UDF
        return Step(4, ends)
    return None


def thumb(address: int, word: int) -> Step:
    first, second = word & 0xFFFF, word >> 16
    pc = address + 4
    if first < 0xE800:
        return thumb_short(pc, first)
    if first & 0xF800 == 0xF000 and second & 0x8000:
        return thumb_branch(pc, first, second)
    return thumb_wide(pc & ~3, first, second)


def thumb_short(pc: int, half: int) -> Step:
    if half & 0xF800 == 0x4800:  # LDR
        return Step(2, literal=load(pc & ~3, True, 4 * (half & 0xFF), 4))
    if half & 0xF800 == 0xA000:  # ADR
        return Step(2, addresses=(pc & ~3) + 4 * (half & 0xFF))
    if half & 0xF800 == 0xE000:  # B
        return Step(2, ends=True, jump=pc + 2 * signed(half, 11) | THUMB)
    if 0xD000 <= half < 0xDE00:  # B with a condition
        return Step(2, jump=pc + 2 * signed(half, 8) | THUMB)
    if half & 0xF500 == 0xB100:  # CBZ, CBNZ
        return Step(2, jump=pc + (field(half, 9, 1) << 6 | field(half, 3, 5) << 1) | THUMB)
    if half == 0x4778:  # BX PC
        return Step(2, ends=True, jump=pc & ~3)
    if half & 0xFF87 in (0x4700, 0x4687, 0x4487):  # BX, MOV PC, ADD PC
        return Step(2, ends=True, is_computed=field(half, 3, 4) != LR)
    if half >> 8 in (0xBD, 0xDE):  # POP with PC; UDF
        return Step(2, ends=True)
    if half >> 8 == 0xBF and half & 0xF:  # IT, whose mask ends at its lowest set bit
        return Step(2, governs=5 - (half & -half).bit_length())
    return SHORT


def thumb_branch(pc: int, first: int, second: int) -> Step:
    sign, j1, j2 = field(first, 10, 1), field(second, 13, 1), field(second, 11, 1)
    links, is_far = second & 0x4000, second & 0x1000
    if not links and not is_far:
        if field(first, 6, 4) >= ALWAYS:  # hints, barriers and UDF
            return Step(4, ends=first & 0xFFF0 == 0xF7F0)
        near = sign << 19 | j2 << 18 | j1 << 17 | (first & 0x3F) << 11 | second & 0x7FF
        return Step(4, jump=pc + 2 * signed(near, 20) | THUMB)
    far = sign << 23 | (j1 == sign) << 22 | (j2 == sign) << 21 | (first & 0x3FF) << 11 | second & 0x7FF
    target = pc + 2 * signed(far, 24)
    if not links:
        return Step(4, ends=True, jump=target | THUMB)
    return Step(4, call=target | THUMB if is_far else target & ~3)  # BL, or BLX


def thumb_wide(aligned_pc: int, first: int, second: int) -> Step:
    adds, loads_pc = field(first, 7, 1), second >> 12 == PC
    if first & 0xFF7F == 0xF85F:  # LDR
        return Step(4, ends=loads_pc, literal=load(aligned_pc, adds, second & 0xFFF, 4))
    if first & 0xFF7F == 0xE95F:  # LDRD
        return Step(4, literal=load(aligned_pc, adds, 4 * (second & 0xFF), 8))
    if first & 0xFF3F == 0xED1F and second & 0x0E00 == 0x0A00:  # VLDR
        return Step(4, literal=load(aligned_pc, adds, 4 * (second & 0xFF), 4 << field(second, 8, 1)))
    if first & 0xFBFF in (0xF20F, 0xF2AF):  # ADR
        offset = field(first, 10, 1) << 11 | field(second, 12, 3) << 8 | second & 0xFF
        return Step(4, addresses=load(aligned_pc, not adds, offset, 0).start)
    if first == 0xE8DF and second & 0xFFE0 == 0xF000:  # TBB, TBH
        return Step(4, ends=True, offset_bytes=1 << field(second, 4, 1))
    if first & 0xFFD0 in (0xE890, 0xE910) and second & 0x8000:  # LDM with PC
        return Step(4, ends=True)
    if first & 0xFF70 == 0xF850 and loads_pc:  # LDR PC
        return Step(4, ends=True, is_computed=True)
    return WIDE


def decode(is_aarch64: bool, entry: int, word: int) -> Step:
    """Decodes the instruction that begins `word`, the four bytes at `entry`."""
    if is_aarch64:
        return aarch64(entry, word)
    return thumb(entry & ~THUMB, word) if entry & THUMB else arm(entry, word)
