// Prints the name and the nanoseconds per pass of loops whose cost is known. Each loop holds 16 copies of one vector
// instruction, which are either independent or a chain on one accumulator.
#include <cstdio>
#include <ctime>

static double now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_nsec);
}

#define PRINT_TIME_PER_PASS(name, instruction)                                                                      \
  do {                                                                                                              \
    const double start = now();                                                                                     \
    __asm__ volatile("mov x9, 10000\n1:\n.irp n,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" instruction      \
                     "\n.endr\nsubs x9, x9, 1\nb.ne 1b" ::                                                          \
                         : "x9", "cc", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", \
                           "v27", "v28", "v29", "v30", "v31");                                                      \
    printf(name " %.1f\n", (now() - start) / 10000);                                                                \
  } while (0)

#define EACH_REGISTER "v\\n\\()"

int main() {
  now();  // binds the symbol
  PRINT_TIME_PER_PASS("fmla", "fmla " EACH_REGISTER ".4s, v0.4s, v1.4s");
  PRINT_TIME_PER_PASS("fmla_chain", "fmla v16.4s, v0.4s, v1.4s");
  PRINT_TIME_PER_PASS("mla", "mla " EACH_REGISTER ".8h, v0.8h, v1.8h");
  PRINT_TIME_PER_PASS("smlal", "smlal " EACH_REGISTER ".8h, v0.8b, v1.8b");
  PRINT_TIME_PER_PASS("sadalp", "sadalp " EACH_REGISTER ".4s, v0.8h");
  PRINT_TIME_PER_PASS("sadalp_chain", "sadalp v16.4s, v0.8h");
  PRINT_TIME_PER_PASS("scvtf", "scvtf " EACH_REGISTER ".4s, v0.4s");
  return 0;
}
