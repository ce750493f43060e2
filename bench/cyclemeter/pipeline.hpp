// Gives each executed instruction its issue and completion cycle.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "instruction.hpp"
#include "memory.hpp"
#include "ports.hpp"

namespace cyclemeter {

class Pipeline {
 public:
  explicit Pipeline(const Core& core)
      : core_(core),
        in_order_(core.issue != Issue::out_of_order),
        memory_(core),
        ports_(core),
        icache_(core.front.icache_kib, core.front.icache_kib / 16),
        window_(core.front.window),
        vec_queue_(core.front.vec_queue),
        predicted_(1 << 14) {}

  // Fetches the block [start, end), which the previous one branched or fell through to.
  void enter_block(uint64_t start, uint64_t end) {
    const bool taken = start != fallthrough_;
    // The predictor hashes the branch with the history of recent ones, which is shorter on in-order cores.
    uint64_t& prediction =
        predicted_[((fallthrough_ >> 1) ^ (history_ * 0x9E3779B97F4A7C15 >> 40)) % predicted_.size()];
    if (prediction ? prediction != start : taken)
      stall_until(branch_resolved_ + core_.front.mispredict);
    else if (taken && !in_order_)
      stall_until(dispatch_ + (dispatched_ > 0));
    prediction = start;
    history_ = ((history_ << 1) | taken) & (in_order_ ? 0xFFF : 0xFFFFFF);
    fallthrough_ = end;
    for (int64_t line = line_of(start); line <= line_of(end - 1); ++line) {
      bool hit = false;
      icache_.touch(line, hit);
      if (!hit) stall_until(dispatch_ + core_.l2.latency / 2);
    }
  }

  void execute(Instruction& inst) {
    stall_until(window_[oldest_]);
    if (computes_on_vectors(inst.kind) && !in_order_) stall_until(vec_queue_[oldest_vec_]);

    Cycle ready = dispatch_;
    for (const Reg reg : inst.reads) ready = std::max(ready, ready_[reg]);
    const bool sums_integers = can_sum_integers(inst.kind) && !inst.accumulates.empty();
    const bool forwards = sums_integers || multiplies_and_adds(inst.kind);
    // A lane insert on an in-order core merges late and does not wait for the rest of the register.
    const bool merges = in_order_ && (inst.kind == Kind::int_to_vec || inst.kind == Kind::vec_load);
    if (!merges)
      for (const Reg reg : inst.accumulates) ready = std::max(ready, forwards ? forwarded_[reg] : ready_[reg]);

    const Timing timing = time(inst, ready);
    for (const Reg reg : inst.writes)
      ready_[reg] = forwarded_[reg] = merges ? std::max(timing.done, ready_[reg]) : timing.done;
    if (forwards)
      for (const Reg reg : inst.writes) forwarded_[reg] = timing.issue + forwarding_latency(inst.kind);
    if (inst.writeback != kNoReg)
      ready_[inst.writeback] = (in_order_ ? timing.issue : std::max(dispatch_, ready_[inst.writeback])) + 1;
    branch_resolved_ = timing.issue;
    track_pointers(inst);

    retire(inst, timing);
  }

  [[nodiscard]] Cycle now() const { return retired_; }
  [[nodiscard]] const Memory& memory() const { return memory_; }

  // Waits for every instruction in flight, as a system call does.
  Cycle drain() {
    stall_until(retired_);
    return retired_;
  }

 private:
  // From one sum's issue to that of the next on the same accumulator.
  [[nodiscard]] int forwarding_latency(Kind kind) const {
    if (can_sum_integers(kind)) return 1;
    return kind == Kind::bf_mmla ? core_.latency.accumulate + 1 : core_.latency.accumulate;
  }

  // Moves the front end on, and holds the instruction's places in the window and the vector queue.
  void retire(const Instruction& inst, Timing timing) {
    if (in_order_) stall_until(timing.issue);
    // Multi-register accesses crack into one operation for each 32 bytes.
    for (int n = std::max(1, inst.bytes / 32); n > 0; --n)
      if (++dispatched_ == core_.front.width) stall_until(dispatch_ + 1);
    window_[oldest_] = retired_ = std::max(retired_, timing.done);
    if (++oldest_ == window_.size()) oldest_ = 0;
    if (computes_on_vectors(inst.kind)) {
      vec_queue_[oldest_vec_] = timing.issue;
      if (++oldest_vec_ == vec_queue_.size()) oldest_vec_ = 0;
    }
  }

  void stall_until(Cycle cycle) {
    if (cycle <= dispatch_) return;
    dispatch_ = cycle;
    dispatched_ = 0;
  }

  Timing book(Use use, Cycle ready) { return ports_.book(use, ready, dispatch_); }

  Timing run(Cycle ready, int latency, Use use) {
    const Cycle issue = book(use, ready).issue;
    return {issue, issue + latency};
  }
  Timing run(Cycle ready, int latency, Use unit, Use use) { return run(book(unit, ready).issue, latency, use); }

  // NOLINTNEXTLINE(readability-function-cognitive-complexity): a table of cases
  Timing time(Instruction& inst, Cycle ready) {
    const auto& latency = core_.latency;
    const int fp = inst.wide && core_.pipes.vec_bits == 64 ? 2 : 1;
    const int alu = inst.wide && in_order_ ? 2 : 1;
    switch (inst.kind) {
      case Kind::int_mul: return run(ready, 3, {kMultiplier, 1});
      case Kind::int_div: return run(ready, 10, {kMultiplier, 8});
      case Kind::branch: return {ready, ready + 1};
      case Kind::barrier: return {ready, std::max(ready, retired_) + 12};
      case Kind::load:
      case Kind::vec_load: return load(inst, ready);
      case Kind::store:
      case Kind::vec_store: return store(inst, ready);
      case Kind::prefetch: return prefetch(inst, ready);
      case Kind::fma:
      case Kind::bf_dot: {
        const Timing timing = run(ready, latency.fma, {kVec, fp});
        if (core_.issue == Issue::in_order_a53) ports_.fill(kAccumulating, timing.issue + 4);
        return timing;
      }
      case Kind::bf_mmla: return run(ready, latency.fma + 1, {kVec, fp});
      case Kind::fp_add: return run(ready, latency.fp_add, {kVec, fp});
      case Kind::fp_mul: return run(ready, latency.fp_mul, {kVec, fp});
      case Kind::fp_div: return run(ready, inst.wide ? 18 : 12, {kDivider, inst.wide ? 14 : 7}, {kVec, 1});
      case Kind::fp_convert:
        return in_order_ ? run(ready, latency.convert, {kVec, 2})
                         : run(ready, latency.convert, {kConverter, 2}, {kVec, 2});
      case Kind::bf_convert: return run(ready, latency.convert, {kConverter, 1}, {kVec, 1});
      case Kind::int_dot: return run(ready, in_order_ ? 4 : 3, {kVec, fp});
      case Kind::int_vec_mul: return in_order_ ? run(ready, 4, {kVec, alu}) : multiply_integers(inst, ready);
      case Kind::int_pair_sum: return in_order_ ? run(ready, 4, {kVec, alu}) : run(ready, 4, {kShifter, 1}, {kVec, 1});
      case Kind::int_convert:
        return core_.pipes.vec_bits == 64 ? run(ready, 4, {kVec, 2}) : run(ready, 4, {kConverter, 2}, {kVec, 2});
      case Kind::vec_alu: return run(ready, latency.vec_alu, {kVec, alu});
      case Kind::vec_shift:
        return in_order_ ? run(ready, latency.vec_alu, {kVec, alu})
                         : run(ready, latency.vec_alu, {kShifter, 1}, {kVec, 1});
      case Kind::vec_reduce: return run(ready, 3 * latency.fp_add, {kVec, 2 * fp});
      case Kind::int_to_vec:
        if (core_.issue == Issue::in_order_a55 && !inst.wide) return {ready, ready + 2};
        return in_order_ ? run(ready, 1, {kVec, alu}) : run(ready, 3 + latency.vec_alu, {kMultiplier, 1}, {kVec, 1});
      case Kind::vec_to_int: return run(ready, latency.vec_alu + 1, {kVec, 1});
      default: return run(ready, 1, {kAlu, 1});
    }
  }

  // An out-of-order core multiplies integers on the half of its pipes that also converts.
  Timing multiply_integers(const Instruction& inst, Cycle ready) {
    const bool takes_64_bits = core_.pipes.load < 3;  // the cores before the A710
    const int beats = takes_64_bits && inst.wide && !inst.lengthens ? 2 : 1;
    return run(ready, 3 + beats, {kConverter, beats}, {kVec, beats});
  }

  // On the A53 a vector load cannot issue in the cycle in which an earlier FMA starts to accumulate.
  Cycle book_a53_load(int beats, Cycle ready) {
    const int slots = beats == 1 ? 1 : 2;
    while (!ports_.has_room({kAccumulating, 1}, ready) || !ports_.has_room({kVec, slots}, ready)) ++ready;
    return book({kVec, slots * beats}, ready).issue;
  }

  Timing load(Instruction& inst, Cycle ready) {
    const bool vec = inst.kind == Kind::vec_load;
    const int beats = (inst.bytes + core_.pipes.load_bytes - 1) / core_.pipes.load_bytes;
    if (vec && core_.issue == Issue::in_order_a53) ready = book_a53_load(beats, ready);
    if (vec && core_.issue == Issue::in_order_a55 && beats > 1) ready = book({kVec, 2 * beats}, ready).issue;
    const Timing port = book({kLoadPort, beats}, ready);
    Cycle data = port.done;
    if (const uint64_t at = inst.address) {
      for (int64_t line = line_of(at); line <= line_of(at + inst.bytes - 1); ++line)
        data = std::max(data, memory_.load(line, port.issue));
      const PendingStore& stored = stores_[at / 16 % stores_.size()];
      if (stored.granule == at / 16) data = std::max(data, stored.ready);
      if (!in_order_) prefetch_stride(inst, port.issue);
    }
    Cycle done = data + (vec ? core_.latency.vec_load : core_.latency.load);
    if (inst.shuffles && !in_order_) done = run(done, core_.latency.vec_alu, {kVec, (inst.bytes + 15) / 16}).done;
    return {port.issue, done};
  }

  Timing store(const Instruction& inst, Cycle ready) {
    const int quads = (inst.bytes + 15) / 16;
    // Out-of-order cores since the A76 send store data through the vector pipes.
    if (inst.kind == Kind::vec_store && (inst.shuffles || core_.pipes.vec_bits == 128))
      ready = book({kVec, inst.shuffles ? 2 * quads : quads}, ready).issue;
    const Timing port = book({kStorePort, (inst.bytes + core_.pipes.store_bytes - 1) / core_.pipes.store_bytes}, ready);
    Cycle accepted = port.issue;
    if (const uint64_t at = inst.address) {
      for (int64_t line = line_of(at); line <= line_of(at + inst.bytes - 1); ++line)
        accepted = std::max(accepted, memory_.store(line, port.issue));
      stores_[at / 16 % stores_.size()] = {at / 16, port.done + 1};
    }
    return {accepted, std::max(accepted, port.done) + 1};
  }

  Timing prefetch(const Instruction& inst, Cycle ready) {
    const Timing timing = run(ready, 1, {kLoadPort, 1});
    if (pointer_[inst.base]) memory_.prefetch(line_of(pointer_[inst.base] + inst.offset), timing.issue);
    return timing;
  }

  // The per-instruction stride prefetcher of out-of-order cores, for strides that streams miss.
  void prefetch_stride(Instruction& inst, Cycle now) {
    const uint64_t step = inst.address - inst.last_address;
    const auto stride = static_cast<int64_t>(step);
    if (stride == inst.last_stride && std::abs(stride) > int64_t{4} * kLineBytes && std::abs(stride) <= 4096)
      memory_.prefetch(line_of(inst.address + 4 * step), now);
    inst.last_stride = stride;
    inst.last_address = inst.address;
  }

  // The emulator reports no address for a prefetch, so pointers are inferred from nearby accesses.
  void track_pointers(const Instruction& inst) {
    if (inst.address) pointer_[inst.base] = inst.address - inst.offset;
    const uint64_t copied = inst.kind == Kind::integer && pointer_[inst.base] ? pointer_[inst.base] + inst.offset : 0;
    for (const Reg reg : inst.writes) pointer_[reg] = copied;
    pointer_[kNoReg] = 0;
  }

  struct PendingStore {
    uint64_t granule = 0;
    Cycle ready = 0;
  };

  const Core& core_;
  const bool in_order_;
  Memory memory_;
  Ports ports_;
  Cache icache_;
  std::vector<Cycle> window_, vec_queue_;  // rings of the cycles at which each entry is free again
  std::vector<uint64_t> predicted_;
  std::array<Cycle, kRegCount> ready_{}, forwarded_{};  // for any reader, and for the next multiply-add
  std::array<uint64_t, kRegCount> pointer_{};           // the address in each register; 0 if unknown
  std::array<PendingStore, 256> stores_{};
  size_t oldest_ = 0, oldest_vec_ = 0;
  uint64_t fallthrough_ = 0, history_ = 0;
  Cycle dispatch_ = 0, retired_ = 0, branch_resolved_ = 0;
  int dispatched_ = 0;
};

}  // namespace cyclemeter
