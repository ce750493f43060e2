// The modelled cores. Times are in cycles; docs/benchmarking.md says how far to trust them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace cyclemeter {

using Cycle = int64_t;

struct CacheLevel {
  size_t kib, ways;     // kib == 0: the level is absent
  int latency;          // load to use, beyond an L1 hit
  int cycles_per_line;  // sustained rate at which it hands out 64-byte lines
};

// How vector loads and lane inserts share a cycle with 128-bit arithmetic.
enum class Issue {
  out_of_order,
  in_order_a53,  // never: a 64-bit load and an insert pair only with each other
  in_order_a55,  // 64-bit loads and inserts pair with it; 128-bit loads do not
};

struct FrontEnd {
  int width;                 // instructions dispatched in a cycle
  size_t window, vec_queue;  // instructions in flight, and vector instructions waiting to issue
  int mispredict;
  size_t icache_kib;
};

struct Pipes {
  int integer, load, store, vec;
  int vec_bits, load_bytes, store_bytes;  // what one pipe takes in a cycle
};

struct Latencies {
  int load, vec_load, fma;
  int accumulate;  // from one FMA to the next on the same accumulator
  int fp_add, fp_mul, convert, vec_alu;
};

struct Prefetcher {
  size_t misses_in_flight, streams;
  int lines_ahead;
};

struct Core {
  std::string_view name;
  Issue issue;
  FrontEnd front;
  Pipes pipes;
  Latencies latency;
  Prefetcher prefetcher;
  CacheLevel l1, l2, l3, dram;
};

// clang-format off
inline constexpr std::array kCores{
  //   name    issue                front                 pipes                      latency
  //   prefetcher    l1             l2                  l3                   dram
  Core{"a53",  Issue::in_order_a53, {2,  16,  8,  8, 32}, {2, 1, 1, 2,  64,  8, 16}, {3, 3, 8, 4, 4, 4, 4, 2},
       { 6,  4,  5}, {32, 4, 0, 0}, { 512, 16, 14, 10}, {    0,  0,  0,  0}, {0, 0, 210, 38}},
  Core{"a55",  Issue::in_order_a55, {2,  16,  8,  8, 32}, {2, 1, 1, 2,  64,  8, 16}, {3, 3, 4, 4, 4, 4, 4, 2},
       {12,  8, 12}, {32, 4, 0, 0}, { 128,  4,  7,  8}, { 2048, 16, 32, 10}, {0, 0, 230, 19}},
  Core{"a72",  Issue::out_of_order, {3, 128, 16, 15, 48}, {2, 1, 1, 2,  64, 16,  8}, {4, 5, 7, 3, 4, 4, 7, 3},
       {12, 16, 12}, {32, 2, 0, 0}, {1024, 16, 17,  8}, {    0,  0,  0,  0}, {0, 0, 250, 22}},
  Core{"a76",  Issue::out_of_order, {4, 128, 32, 11, 64}, {3, 2, 1, 2, 128, 16, 16}, {4, 5, 4, 2, 2, 3, 4, 2},
       {28, 32, 24}, {64, 4, 0, 0}, { 512,  8,  7,  3}, { 2048, 16, 32,  5}, {0, 0, 260, 11}},
  Core{"a710", Issue::out_of_order, {5, 160, 48, 10, 32}, {4, 3, 2, 2, 128, 16, 16}, {4, 6, 4, 2, 2, 3, 4, 2},
       {44, 32, 32}, {32, 4, 0, 0}, { 512,  8,  9,  3}, { 4096, 16, 46,  5}, {0, 0, 350,  9}},
  Core{"v1",   Issue::out_of_order, {8, 256, 80, 11, 64}, {4, 3, 2, 4, 128, 16, 16}, {4, 6, 4, 2, 2, 3, 4, 2},
       {52, 32, 32}, {64, 4, 0, 0}, {1024,  8,  7,  2}, {32768, 16, 86,  5}, {0, 0, 300,  6}},
};
// clang-format on

}  // namespace cyclemeter
