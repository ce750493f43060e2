// Stands in for FreeBSD's header. The flags are those that QEMU gives a Linux process.
#pragma once

#define AT_HWCAP 25
#define AT_HWCAP2 26

extern "C" unsigned long getauxval(unsigned long type) noexcept;

inline int elf_aux_info(int type, void* value, int size) {
  constexpr unsigned long kLinuxHwcap = 16;
  constexpr unsigned long kLinuxHwcap2 = 26;
  if (size != sizeof(unsigned long)) return 1;
  *static_cast<unsigned long*>(value) = getauxval(type == AT_HWCAP ? kLinuxHwcap : kLinuxHwcap2);
  return 0;
}
