// The QEMU plugin: feeds the main thread to the pipeline and makes clock_gettime return its cycles.
#include <llvm-c/Target.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "decoder.hpp"
#include "pipeline.hpp"
#include "qemu_plugin.hpp"

namespace cyclemeter {
namespace {

using namespace qemu;

constexpr int64_t kClockGettimeAarch64 = 113, kClockGettimeArm = 263, kClockGettime64Arm = 403;
constexpr size_t kProfileRows = 15;

struct Block {
  uint64_t start, end;
  const char* symbol;
  std::vector<Instruction> instructions;
  int64_t runs = 0, cycles = 0;
};

struct Meter {
  bool aarch64 = true, profile = false, warned = false;
  bool timing = false;  // the program has read the clock
  std::optional<Decoder> decoder, thumb_decoder;
  std::optional<Pipeline> pipeline;
  std::deque<Block> blocks;
  Block* running = nullptr;
  char* guest_base = nullptr;
  uint64_t timespec = 0;  // the second argument of the current system call
};

// Never destroyed: QEMU may call back after static destructors have run.
Meter& meter = *new Meter;

// A block is timed after it has run, when its addresses are known.
void finish_block() {
  Block* block = std::exchange(meter.running, nullptr);
  if (!block) return;
  const Cycle before = meter.pipeline->now();
  meter.pipeline->enter_block(block->start, block->end);
  for (Instruction& inst : block->instructions) {
    meter.pipeline->execute(inst);
    inst.address = 0;
  }
  block->runs += meter.timing;
  block->cycles += meter.timing * (meter.pipeline->now() - before);
}

void on_block(unsigned cpu, void* block) {
  if (cpu != 0) {
    if (!std::exchange(meter.warned, true)) std::fputs("cyclemeter: only the main thread is timed\n", stderr);
    return;
  }
  finish_block();
  meter.running = static_cast<Block*>(block);
}

void on_access(unsigned cpu, uint32_t /*access*/, uint64_t address, void* instruction) {
  auto& inst = *static_cast<Instruction*>(instruction);
  if (cpu == 0 && !inst.address) inst.address = address;
}

// QEMU does not say which instruction set a block is in. Every 32-bit Thumb encoding starts at 0xE800 or above.
bool is_thumb(const Tb* tb) {
  bool could_be_thumb = true;
  uint32_t word = 0;
  for (size_t i = 0; i < qemu_plugin_tb_n_insns(tb); ++i) {
    const Insn* insn = qemu_plugin_tb_get_insn(tb, i);
    if (qemu_plugin_insn_size(insn) == 2 || qemu_plugin_insn_vaddr(insn) % 4) return true;
    std::memcpy(&word, qemu_plugin_insn_data(insn), 4);
    could_be_thumb &= (word & 0xFFFF) >= 0xE800;
  }
  // An ARM branch alone in its block can look like Thumb.
  const bool arm_branch = word >> 28 != 0xF && ((word >> 25 & 7) == 5 || (word & 0x0FFFFFD0) == 0x012FFF10);
  return could_be_thumb && !(arm_branch && qemu_plugin_tb_n_insns(tb) == 1);
}

void on_translate(PluginId /*id*/, Tb* tb) {
  const Insn* first = qemu_plugin_tb_get_insn(tb, 0);
  const uint64_t start = qemu_plugin_insn_vaddr(first);
  meter.guest_base = qemu_plugin_insn_haddr(first) - start;
  const Decoder& decoder = !meter.aarch64 && is_thumb(tb) ? *meter.thumb_decoder : *meter.decoder;
  Block& block = meter.blocks.emplace_back(Block{start, start, qemu_plugin_insn_symbol(first), {}});
  block.instructions.reserve(qemu_plugin_tb_n_insns(tb));  // QEMU keeps pointers to them
  for (size_t i = 0; i < qemu_plugin_tb_n_insns(tb); ++i) {
    Insn* insn = qemu_plugin_tb_get_insn(tb, i);
    block.end += qemu_plugin_insn_size(insn);
    Instruction& inst =
        block.instructions.emplace_back(decoder.decode({qemu_plugin_insn_data(insn), qemu_plugin_insn_size(insn)}));
    if (moves_data(inst.kind))
      qemu_plugin_register_vcpu_mem_cb(insn, on_access, qemu::kNoRegisters, qemu::kReadsAndWrites, &inst);
  }
  qemu_plugin_register_vcpu_tb_exec_cb(tb, on_block, qemu::kNoRegisters, &block);
}

template <class... Others>
void on_syscall(PluginId /*id*/, unsigned cpu, int64_t /*number*/, uint64_t /*first*/, uint64_t second,
                Others... /*others*/) {
  if (cpu == 0) meter.timespec = meter.aarch64 ? second : static_cast<uint32_t>(second);
}

template <class Word>
void write_timespec(Cycle cycles) {
  const std::array value{static_cast<Word>(cycles / 1'000'000'000), static_cast<Word>(cycles % 1'000'000'000)};
  std::memcpy(meter.guest_base + meter.timespec, value.data(), sizeof value);
}

void on_syscall_return(PluginId /*id*/, unsigned cpu, int64_t number, int64_t result) {
  const bool clock64 = number == (meter.aarch64 ? kClockGettimeAarch64 : kClockGettime64Arm);
  const bool clock32 = !meter.aarch64 && number == kClockGettimeArm;
  if (cpu != 0 || result != 0 || !(clock64 || clock32)) return;
  finish_block();
  meter.timing = true;
  (clock64 ? write_timespec<int64_t> : write_timespec<int32_t>)(meter.pipeline->drain());
}

void print_profile(PluginId /*id*/, void* /*data*/) {
  std::vector<const Block*> hot;
  double total = 0;
  for (const Block& block : meter.blocks) {
    hot.push_back(&block);
    total += static_cast<double>(block.cycles);
  }
  std::sort(hot.begin(), hot.end(), [](auto* a, auto* b) { return a->cycles > b->cycles; });
  std::fprintf(stderr,
               "share       runs insns  fmas cycles/run address    symbol (from the first clock read to exit)\n");
  for (const Block* block : llvm::ArrayRef(hot).take_front(kProfileRows)) {
    const auto fmas = llvm::count_if(block->instructions, [](auto& inst) { return multiplies_and_adds(inst.kind); });
    const auto cycles = static_cast<double>(block->cycles);
    if (block->runs)
      std::fprintf(stderr, "%4.1f%% %10ld %5zu %5ld %10.1f %#-10lx %.90s\n", 100 * cycles / total, block->runs,
                   block->instructions.size(), fmas, cycles / static_cast<double>(block->runs), block->start,
                   block->symbol ? block->symbol : "?");
  }
  std::fprintf(stderr, "whole run: %ld L1 line fills, %ld DRAM lines\n", meter.pipeline->memory().l1_misses(),
               meter.pipeline->memory().dram_lines());
}

}  // namespace
}  // namespace cyclemeter

extern "C" {
int qemu_plugin_version = 1;

// QEMU passes a struct whose first member is the name of the target.
int qemu_plugin_install(qemu::PluginId id, const char* const* target_name, int argc, char** argv) {
  using namespace cyclemeter;
  using namespace qemu;
  meter.aarch64 = std::string_view(*target_name) == "aarch64";
  for (llvm::StringRef arg : llvm::ArrayRef(argv, static_cast<size_t>(argc))) {
    meter.profile |= arg == "profile=1";
    for (const Core& core : kCores)
      if (arg == "core=" + std::string(core.name)) meter.pipeline.emplace(core);
  }
  if (!meter.pipeline) return 1;

  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64Disassembler();
  LLVMInitializeARMTargetInfo();
  LLVMInitializeARMTargetMC();
  LLVMInitializeARMDisassembler();
  const char* aarch32 = "+neon,+fp-armv8,+fullfp16,+fp16fml,+bf16,+dotprod,+i8mm";
  if (meter.aarch64) {
    meter.decoder.emplace("aarch64", "+v8.6a,+fullfp16,+fp16fml,+bf16,+i8mm");
  } else {
    meter.decoder.emplace("armv8.6a", aarch32);
    meter.thumb_decoder.emplace("thumbv8.6a", aarch32);
  }

  qemu_plugin_register_vcpu_tb_trans_cb(id, on_translate);
  qemu_plugin_register_vcpu_syscall_cb(id, on_syscall);
  qemu_plugin_register_vcpu_syscall_ret_cb(id, on_syscall_return);
  if (meter.profile) qemu_plugin_register_atexit_cb(id, print_profile, nullptr);
  return 0;
}
}
