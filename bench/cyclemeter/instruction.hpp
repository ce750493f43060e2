// What the timing model knows about one guest instruction.
#pragma once

#include <cstdint>
#include <vector>

namespace cyclemeter {

// The predicates below rely on this order.
// clang-format off
enum class Kind : uint8_t {
  integer, int_mul, int_div, branch, barrier,
  load, store, vec_load, vec_store, prefetch,
  fma, bf_dot, bf_mmla, fp_add, fp_mul, fp_div, fp_convert, bf_convert,
  int_dot, int_vec_mul, int_pair_sum, int_convert,
  vec_alu, vec_shift, vec_reduce, int_to_vec, vec_to_int,
};
// clang-format on

constexpr bool moves_data(Kind kind) { return kind >= Kind::load && kind <= Kind::vec_store; }
constexpr bool multiplies_and_adds(Kind kind) { return kind >= Kind::fma && kind <= Kind::bf_mmla; }
constexpr bool can_sum_integers(Kind kind) { return kind >= Kind::int_dot && kind <= Kind::int_pair_sum; }
constexpr bool computes_on_vectors(Kind kind) { return kind >= Kind::fma; }

// Dependency ids: 0-31 general registers, 32-63 vector registers (D registers on AArch32), 64 flags.
using Reg = uint8_t;
constexpr Reg kFirstVecReg = 32, kFlags = 64, kNoReg = 65, kRegCount = 66;

struct Instruction {
  Kind kind = Kind::integer;
  bool wide = false;       // works on 128 bits
  bool lengthens = false;  // an integer multiply of 64-bit inputs into 128 bits
  bool shuffles = false;   // a load or store that also passes through a vector pipe
  uint8_t bytes = 0;       // bytes loaded or stored
  Reg base = kNoReg;       // address register, or the source of a pointer copy
  Reg writeback = kNoReg;  // address register that the access updates
  uint64_t offset = 0;     // constant added to `base`, modulo 2^64
  std::vector<Reg> reads, accumulates, writes;

  uint64_t address = 0;  // first address touched by this execution; 0 if none
  uint64_t last_address = 0;
  int64_t last_stride = 0;
};

}  // namespace cyclemeter
