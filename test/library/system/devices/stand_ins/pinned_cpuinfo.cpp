// Makes the distribution's cpuinfo act as the pinned one does on a phone with only its first core online: it gives the
// other cores a MIDR of 0, where the distribution's guesses one.
#include <cpuinfo.h>

extern "C" const cpuinfo_processor* real_processor(uint32_t index) __asm__("__real_cpuinfo_get_processor");
extern "C" const cpuinfo_processor* pinned_processor(uint32_t index) __asm__("__wrap_cpuinfo_get_processor");

const cpuinfo_processor* pinned_processor(uint32_t index) {
  const cpuinfo_processor* processor = real_processor(index);
  if (processor->linux_id != 0) const_cast<cpuinfo_core*>(processor->core)->midr = 0;
  return processor;
}
