// Prints the nanoseconds per pass of two loops of 16 vector FMAs: independent ones, then a chain on one accumulator.
#include <cstdio>
#include <ctime>

static double now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_nsec);
}

#define PRINT_TIME_PER_PASS(accumulator)                                                                             \
  do {                                                                                                               \
    const double start = now();                                                                                      \
    __asm__ volatile(                                                                                                \
        "mov x9, 10000\n1:\n.irp n,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"                                \
        "fmla " accumulator ".4s, v0.4s, v1.4s\n.endr\nsubs x9, x9, 1\nb.ne 1b" ::                                   \
            : "x9", "cc", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28", \
              "v29", "v30", "v31");                                                                                  \
    printf("%.1f\n", (now() - start) / 10000);                                                                       \
  } while (0)

int main() {
  now();  // binds the symbol
  PRINT_TIME_PER_PASS("v\\n\\()");
  PRINT_TIME_PER_PASS("v16");
  return 0;
}
