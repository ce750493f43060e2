// Runs each instruction word of standard input on this core, and writes one byte for it: 1 if it executes, 0 if it
// raises SIGILL. The word is AArch64 or ARM code, and may use the first two registers, which point to spare memory.
#define _DEFAULT_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>

// Each word becomes a function. It may sign the return address or write the thread pointer, so both are kept aside.
#if defined(__aarch64__)
static const uint32_t kFunction[] = {
    0xaa1e03e9,  // mov x9, x30
    0xd53bd04a,  // mrs x10, tpidr_el0
    0,           // the word
    0xd51bd04a,  // msr tpidr_el0, x10
    0xd65f0120,  // ret x9
};
enum { kPlaceOfWord = 2 };
#else
static const uint32_t kFunction[] = {0, 0xe12fff1e};  // the word; bx lr
enum { kPlaceOfWord = 0 };
#endif
enum { kFunctionWords = sizeof kFunction / sizeof *kFunction };
enum { kMaxWords = 1 << 19, kLargestCacheBlock = 2048 };

static sigjmp_buf before_the_word;
static char spare[kLargestCacheBlock] __attribute__((aligned(kLargestCacheBlock)));

static void on_illegal_instruction(int signal_number) { siglongjmp(before_the_word, signal_number); }

static int executes(const uint32_t* code) {
  if (sigsetjmp(before_the_word, 0)) return 0;
  ((void (*)(char*, char*))code)(spare, spare);
  return 1;
}

int main(void) {
  uint32_t(*functions)[kFunctionWords] =
      mmap(NULL, kMaxWords * sizeof kFunction, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (functions == MAP_FAILED) return 1;
  int count = 0;
  for (uint32_t word; count < kMaxWords && fread(&word, sizeof word, 1, stdin); ++count) {
    for (int index = 0; index < kFunctionWords; ++index) functions[count][index] = kFunction[index];
    functions[count][kPlaceOfWord] = word;
  }
  __builtin___clear_cache((char*)functions, (char*)(functions + count));

  const struct sigaction action = {.sa_handler = on_illegal_instruction, .sa_flags = SA_NODEFER};
  sigaction(SIGILL, &action, NULL);
  for (int index = 0; index < count; ++index) putchar(executes(functions[index]));
  return 0;
}
