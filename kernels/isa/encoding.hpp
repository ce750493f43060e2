// Instructions beyond the baseline, in a form that needs no compiler flag: the compiler allocates the registers, and
// the assembler adds their numbers to an opcode. docs/crash-safe-forms.md gives the reasons.
#pragma once

#include <cstdint>

#include "../contract/build.hpp"

// Defines a symbol for each register's name, once in an object file: .Larmlet_v7 is 7.
#define ARMLET_NUMBER_REGISTERS(bank)                                                              \
  ".ifndef .Larmlet_" bank                                                                         \
  "0\n"                                                                                            \
  ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" \
  ".set .Larmlet_" bank "\\n,\\n\n.endr\n.endif\n"
#define ARMLET_REGISTER(operand) ".Larmlet_" operand

// An instruction that changes a vector in place. Without `volatile` it could move above the feature check, and
// without the copy GCC keeps an array of such vectors in memory.
#define ARMLET_UPDATE(vector, text, ...)            \
  auto updated = vector;                            \
  asm volatile(text : "+w"(updated) : __VA_ARGS__); \
  (vector) = updated

// ARMLET_OP3 encodes "opcode %0, %1, %2". ARMLET_BY_ARCH picks text or an opcode for AArch64 or for AArch32.
#if defined(__aarch64__)
#define ARMLET_BY_ARCH(aarch64, aarch32) aarch64
#define ARMLET_OP2(opcode, d, n) \
  ARMLET_NUMBER_REGISTERS("v") ".inst " opcode "+" ARMLET_REGISTER(d) "+(" ARMLET_REGISTER(n) "<<5)"
#define ARMLET_OP3(opcode) ARMLET_OP2(opcode "+(" ARMLET_REGISTER("%2") "<<16)", "%0", "%1")
#else
#define ARMLET_BY_ARCH(aarch64, aarch32) aarch32
#if defined(__thumb__)
#define ARMLET_INST ".inst.w "
#else
#define ARMLET_INST ".inst "
#endif
// A D register's number is split into four bits and one. %P names a D register, %e and %f the halves of a Q register.
#define ARMLET_FIELD(operand, low, high) \
  "+((" ARMLET_REGISTER(operand) "&15)<<" #low ")+((" ARMLET_REGISTER(operand) ">>4)<<" #high ")"
// GCC prints an opcode as a negative number, hence the mask.
#define ARMLET_OP2(opcode, d, m) \
  ARMLET_NUMBER_REGISTERS("d") ARMLET_INST "(" opcode ARMLET_FIELD(d, 12, 22) ARMLET_FIELD(m, 0, 5) ")&0xffffffff"
#define ARMLET_OP3_OF(opcode, d, n, m) ARMLET_OP2(opcode ARMLET_FIELD(n, 16, 7), d, m)
#define ARMLET_OP3(opcode) ARMLET_OP3_OF(opcode, "%e0", "%e1", "%e2")
#endif

ARMLET_BEGIN_DETAIL

// This architecture's encoding of an instruction, with every register number 0.
constexpr uint32_t opcode([[maybe_unused]] uint32_t aarch64, [[maybe_unused]] uint32_t arm) {
#if defined(__thumb__)
  // NEON's data-processing instructions begin 0xF2 or 0xF3 in ARM, and 0xEF or 0xFF in Thumb. The rest are alike.
  const uint32_t top = arm >> 24;
  const uint32_t rest = arm & 0xFFFFFF;
  if (top == 0xF2) return 0xEF000000 | rest;
  if (top == 0xF3) return 0xFF000000 | rest;
  return arm;
#else
  return ARMLET_BY_ARCH(aarch64, arm);
#endif
}

ARMLET_END_DETAIL
