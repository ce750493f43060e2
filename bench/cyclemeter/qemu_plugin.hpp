// The part of version 1 of QEMU's plugin interface (QEMU 7.2) that the model uses. Debian ships no header for it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace qemu {

using PluginId = uint64_t;
struct Tb;  // a translated block
struct Insn;
constexpr int kNoRegisters = 0, kReadsAndWrites = 3;

extern "C" {
size_t qemu_plugin_tb_n_insns(const Tb*);
Insn* qemu_plugin_tb_get_insn(const Tb*, size_t);
const uint8_t* qemu_plugin_insn_data(const Insn*);
size_t qemu_plugin_insn_size(const Insn*);
uint64_t qemu_plugin_insn_vaddr(const Insn*);
char* qemu_plugin_insn_haddr(const Insn*);
const char* qemu_plugin_insn_symbol(const Insn*);
void qemu_plugin_register_vcpu_tb_trans_cb(PluginId, void (*)(PluginId, Tb*));
void qemu_plugin_register_vcpu_tb_exec_cb(Tb*, void (*)(unsigned, void*), int, void*);
void qemu_plugin_register_vcpu_mem_cb(Insn*, void (*)(unsigned, uint32_t, uint64_t, void*), int, int, void*);
void qemu_plugin_register_vcpu_syscall_cb(PluginId, void (*)(PluginId, unsigned, int64_t, uint64_t, uint64_t, uint64_t,
                                                             uint64_t, uint64_t, uint64_t, uint64_t, uint64_t));
void qemu_plugin_register_vcpu_syscall_ret_cb(PluginId, void (*)(PluginId, unsigned, int64_t, int64_t));
void qemu_plugin_register_atexit_cb(PluginId, void (*)(PluginId, void*), void*);
}

}  // namespace qemu
