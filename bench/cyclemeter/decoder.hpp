// Turns machine code into Instructions, with LLVM's disassembler.
#pragma once

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "instruction.hpp"

namespace cyclemeter {

class Decoder {
 public:
  Decoder(const char* triple_name, const char* features) : triple_(triple_name) {
    std::string error;
    const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple_, error);
    registers_.reset(target->createMCRegInfo(triple_));
    syntax_.reset(target->createMCAsmInfo(*registers_, triple_, options_));
    subtarget_.reset(target->createMCSubtargetInfo(triple_, "", features));
    opcodes_.reset(target->createMCInstrInfo());
    context_ = std::make_unique<llvm::MCContext>(triple_, syntax_.get(), registers_.get(), subtarget_.get());
    disassembler_.reset(target->createMCDisassembler(*subtarget_, *context_));
    printer_.reset(target->createMCInstPrinter(triple_, 0, *syntax_, *opcodes_, *registers_));
  }

  [[nodiscard]] Instruction decode(llvm::ArrayRef<uint8_t> code) const {
    llvm::MCInst inst;
    uint64_t size = 0;
    Instruction out;
    if (disassembler_->getInstruction(inst, size, code, 0, llvm::nulls()) == llvm::MCDisassembler::Fail) return out;

    std::string text;
    llvm::raw_string_ostream stream(text);
    printer_->printInst(&inst, 0, "", *subtarget_, stream);
    const auto [mnemonic, operands] = llvm::StringRef(text).trim().split('\t');

    const llvm::MCInstrDesc& desc = opcodes_->get(inst.getOpcode());
    read_registers(inst, desc, out);
    out.kind = classify(mnemonic, operands, desc, out);
    out.wide = triple_.isAArch64() ? names_full_vector(operands) : operands.contains('q');
    out.lengthens = contains_any(mnemonic, {"mull", "mlal", "mlsl"});
    if (mnemonic.starts_with("fmadd") || mnemonic.starts_with("fmsub")) read_scalar_accumulator(inst, out);
    if (moves_data(out.kind) || out.kind == Kind::prefetch)
      read_access(mnemonic, operands, out);
    else if (out.kind == Kind::integer)
      read_pointer_copy(mnemonic, operands, out);
    return out;
  }

 private:
  using Text = llvm::StringRef;
  using Words = std::initializer_list<const char*>;

  static bool contains_any(Text text, Words words) {
    return std::any_of(words.begin(), words.end(), [&](const char* word) { return text.contains(word); });
  }
  static bool starts_with_any(Text text, Words words) {
    return std::any_of(words.begin(), words.end(), [&](const char* word) { return text.starts_with(word); });
  }
  static bool names_full_vector(Text operands) { return contains_any(operands, {".16b", ".8h", ".4s", ".2d"}); }
  static bool has_vec(const std::vector<Reg>& regs) {
    return std::any_of(regs.begin(), regs.end(), [](Reg reg) { return reg >= kFirstVecReg && reg < kFlags; });
  }
  static bool has_int(const std::vector<Reg>& regs) {
    return std::any_of(regs.begin(), regs.end(), [](Reg reg) { return reg < kFirstVecReg; });
  }
  static uint64_t immediate(Text text) {
    int64_t value = 0;
    Text digits = text.split('#').second;
    return digits.consumeInteger(0, value) ? 0 : static_cast<uint64_t>(value);
  }

  [[nodiscard]] Reg reg_named(Text name) const {
    const std::string lower = name.lower();
    name = lower;
    if (name == "nzcv" || name == "cpsr") return kFlags;
    if (name == "sp" || name == "wsp") return triple_.isAArch64() ? 31 : 13;
    if (name == "lr" && !triple_.isAArch64()) return 14;
    unsigned n = 0;
    if (name.empty() || name.drop_front().getAsInteger(10, n)) return kNoReg;
    if (name[0] == 'w' || name[0] == 'x' || name[0] == 'r') return static_cast<Reg>(n);
    // An AArch64 vector register goes by its lowest part, and an AArch32 one by the D registers that it overlaps.
    if (name[0] == (triple_.isAArch64() ? 'b' : 'd')) return static_cast<Reg>(kFirstVecReg + n);
    return name[0] == 's' && !triple_.isAArch64() ? static_cast<Reg>(kFirstVecReg + n / 2) : kNoReg;
  }

  void add(llvm::MCRegister reg, std::vector<Reg>& to) const {
    if (!reg) return;
    for (llvm::MCPhysReg part : registers_->subregs_inclusive(reg)) {
      const Reg id = reg_named(registers_->getName(part));
      if (id != kNoReg && std::find(to.begin(), to.end(), id) == to.end()) to.push_back(id);
    }
  }

  void read_registers(const llvm::MCInst& inst, const llvm::MCInstrDesc& desc, Instruction& out) const {
    for (unsigned i = 0; i < inst.getNumOperands(); ++i) {
      if (!inst.getOperand(i).isReg()) continue;
      const llvm::MCRegister reg = inst.getOperand(i).getReg();
      const bool listed = desc.isVariadic() && i + 1 >= desc.getNumOperands();
      const bool declared = i < desc.getNumOperands();
      if (i < desc.getNumDefs() || (listed && desc.mayLoad()) || (declared && desc.operands()[i].isOptionalDef()))
        add(reg, out.writes);
      else
        add(reg, declared && desc.getOperandConstraint(i, llvm::MCOI::TIED_TO) >= 0 ? out.accumulates : out.reads);
    }
    for (llvm::MCPhysReg reg : desc.implicit_defs()) add(reg, out.writes);
    for (llvm::MCPhysReg reg : desc.implicit_uses()) add(reg, out.reads);
  }

  // A scalar FMA names its accumulator as a plain source, not as a tied one.
  void read_scalar_accumulator(const llvm::MCInst& inst, Instruction& out) const {
    out.reads.clear();
    add(inst.getOperand(1).getReg(), out.reads);
    add(inst.getOperand(2).getReg(), out.reads);
    add(inst.getOperand(3).getReg(), out.accumulates);
  }

  // AArch64 marks floating point by a mnemonic's first letters, and AArch32 marks integers by its suffix.
  [[nodiscard]] bool is_integer(Text mnemonic) const {
    if (triple_.isAArch64()) return !starts_with_any(mnemonic, {"f", "bf"});
    return contains_any(mnemonic, {".s", ".u", ".i"});
  }

  // Between floats and integers, in a full vector.
  [[nodiscard]] bool converts_integer_lanes(Text mnemonic, Text operands) const {
    if (!triple_.isAArch64()) return mnemonic.starts_with("vcvt") && is_integer(mnemonic) && operands.contains('q');
    const bool names_a_sign = mnemonic.ends_with("s") || mnemonic.ends_with("u");
    const bool to_integer = mnemonic.starts_with("fcvt") && mnemonic.size() == Text("fcvtzs").size() && names_a_sign;
    return (to_integer || mnemonic.ends_with("cvtf")) && contains_any(operands, {".4s", ".8h"});
  }

  [[nodiscard]] Kind classify(Text mnemonic, Text operands, const llvm::MCInstrDesc& desc,
                              const Instruction& regs) const {
    const bool vec = has_vec(regs.reads) || has_vec(regs.writes);
    if (starts_with_any(mnemonic, {"prf", "pld", "pli"})) return Kind::prefetch;
    if (starts_with_any(mnemonic, {"dmb", "dsb", "isb", "svc", "cas", "swp", "ldadd", "ldx", "ldax", "ldrex"}))
      return Kind::barrier;
    if (starts_with_any(mnemonic, {"ld", "vld", "pop", "vpop"})) return vec ? Kind::vec_load : Kind::load;
    if (starts_with_any(mnemonic, {"st", "vst", "push", "vpush"})) return vec ? Kind::vec_store : Kind::store;
    if (desc.isBranch() || desc.isCall() || desc.isReturn()) return Kind::branch;
    if (!vec) {
      if (mnemonic.contains("div")) return Kind::int_div;
      return contains_any(mnemonic, {"mul", "madd", "msub", "mla", "mls"}) ? Kind::int_mul : Kind::integer;
    }
    if (has_int(regs.reads)) return Kind::int_to_vec;
    if (has_int(regs.writes)) return Kind::vec_to_int;
    return classify_vector_arithmetic(mnemonic, operands);
  }

  [[nodiscard]] Kind classify_vector_arithmetic(Text mnemonic, Text operands) const {
    if (is_integer(mnemonic) && contains_any(mnemonic, {"dot", "mmla"})) return Kind::int_dot;
    if (is_integer(mnemonic) && contains_any(mnemonic, {"mul", "mla", "mls"})) return Kind::int_vec_mul;
    if (contains_any(mnemonic, {"adalp", "padal"})) return Kind::int_pair_sum;
    if (converts_integer_lanes(mnemonic, operands)) return Kind::int_convert;
    if (mnemonic.contains("mmla")) return Kind::bf_mmla;
    if (mnemonic.contains("dot")) return Kind::bf_dot;
    if (contains_any(mnemonic, {"mla", "mls", "madd", "msub", "vfma", "vfms"})) return Kind::fma;
    if (contains_any(mnemonic, {"div", "vsqrt", "fsqrt"})) return Kind::fp_div;
    if (mnemonic.starts_with("bfcvt") || mnemonic.contains("cvt.bf16")) return Kind::bf_convert;
    if (starts_with_any(mnemonic, {"fcvtl", "fcvtn", "vcvt.f32.f16", "vcvt.f16.f32"}) &&
        contains_any(operands, {"v", "q"}))
      return Kind::fp_convert;
    if (contains_any(mnemonic, {"mul", "cvt", "rec", "rsqrt", "rint"})) return Kind::fp_mul;
    if (contains_any(mnemonic, {"addv", "addlv", "maxv", "minv", "nmv"})) return Kind::vec_reduce;
    if (contains_any(mnemonic, {"shl", "shr", "sli", "sri", "sra", "xtl", "movl"})) return Kind::vec_shift;
    if (contains_any(mnemonic, {"mov", "neg", "abs", "dup"})) return Kind::vec_alu;
    return mnemonic.starts_with("f") || mnemonic.contains(".f") ? Kind::fp_add : Kind::vec_alu;
  }

  static size_t register_bytes(Text registers) {
    const Text first = registers.ltrim("{ ");
    if (first.starts_with("q") || names_full_vector(registers)) return 16;
    return starts_with_any(first, {"x", "d", "v"}) ? 8 : 4;
  }

  // Sizes the access from the registers it names, and finds its base register and constant offset.
  void read_access(Text mnemonic, Text operands, Instruction& out) const {
    const size_t bracket = operands.rfind('[');
    const bool addressed = bracket != Text::npos && llvm::isAlpha(operands[bracket + 1]);
    const Text data = addressed ? operands.take_front(bracket) : operands.drop_until([](char c) { return c == '{'; });
    const Text list_base = operands.starts_with("{") ? "sp" : operands;  // push and pop name none
    const Text where = addressed ? operands.drop_front(bracket + 1).split(']').first : list_base;
    out.base = reg_named(where.take_while(llvm::isAlnum));
    out.offset = addressed && !contains_any(where, {"lsl", "xt"}) ? immediate(where) : 0;

    const auto updated = std::find(out.writes.begin(), out.writes.end(), out.base);
    if (updated != out.writes.end() &&
        (operands.contains('!') || operands.contains("], ") || operands.starts_with("{"))) {
      out.writeback = out.base;
      out.writes.erase(updated);
      out.reads.push_back(out.base);
    }

    const bool one_lane =
        data.contains('[') || (mnemonic.size() == 4 && mnemonic.ends_with("r") && llvm::isDigit(mnemonic[2]));
    const size_t count = std::max<size_t>(1, data.count(',') + !addressed);
    out.bytes = static_cast<uint8_t>(std::min<size_t>(128, count * (one_lane ? 4 : register_bytes(data))));
    out.shuffles = one_lane || starts_with_any(mnemonic.ltrim('v'), {"ld2", "ld3", "ld4", "st2", "st3", "st4"});
  }

  // Follows `mov` and `add #constant`, so that a prefetch through the copy finds its address.
  static void read_pointer_copy(Text mnemonic, Text operands, Instruction& out) {
    const bool copy = mnemonic == "mov" || (starts_with_any(mnemonic, {"add", "sub"}) && operands.contains('#'));
    if (!copy || out.reads.size() + out.accumulates.size() != 1 || operands.contains("lsl")) return;
    out.base = out.reads.empty() ? out.accumulates[0] : out.reads[0];
    out.offset = mnemonic.starts_with("sub") ? -immediate(operands) : immediate(operands);
  }

  llvm::Triple triple_;
  llvm::MCTargetOptions options_;
  std::unique_ptr<llvm::MCRegisterInfo> registers_;
  std::unique_ptr<llvm::MCAsmInfo> syntax_;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget_;
  std::unique_ptr<llvm::MCInstrInfo> opcodes_;
  std::unique_ptr<llvm::MCContext> context_;
  std::unique_ptr<llvm::MCDisassembler> disassembler_;
  std::unique_ptr<llvm::MCInstPrinter> printer_;
};

}  // namespace cyclemeter
