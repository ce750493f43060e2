// The calendar of the execution pipes: how many slots of each are taken in each coming cycle.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "cores.hpp"

namespace cyclemeter {

// kAccumulating is no pipe: it marks the cycles in which an A53's FMA reads its accumulator.
enum Pipe { kAlu, kMultiplier, kLoadPort, kStorePort, kVec, kShifter, kConverter, kDivider, kAccumulating, kPipeCount };

struct Use {
  Pipe pipe;
  int slots;
};

struct Timing {
  Cycle issue, done;
};

class Ports {
 public:
  explicit Ports(const Core& core) : in_order_(core.issue != Issue::out_of_order), calendar_(kHorizon) {
    const Pipes& pipes = core.pipes;
    capacity_ = {pipes.integer, 1, pipes.load, pipes.store, pipes.vec, pipes.vec / 2, pipes.vec / 2, 1, 1};
  }

  bool has_room(Use use, Cycle cycle) { return used(use.pipe, cycle) + use.slots <= capacity_[use.pipe]; }
  void fill(Pipe pipe, Cycle cycle) { used(pipe, cycle) = static_cast<uint8_t>(capacity_[pipe]); }

  // Books the first free slots at or after `ready`, and returns the first and the last cycle booked.
  // Nothing issues before `dispatch` any more, which bounds the search.
  Timing book(Use use, Cycle ready, Cycle dispatch) {
    const Use one{use.pipe, 1}, together{use.pipe, in_order_ ? std::min(use.slots, capacity_[use.pipe]) : 1};
    Cycle& full_before = full_before_[use.pipe];
    full_before = std::max(full_before, dispatch);
    while (!has_room(one, full_before)) ++full_before;
    Cycle cycle = std::max(ready, full_before);
    while (!has_room(together, cycle)) ++cycle;
    const Cycle first = cycle;
    for (int slot = 0; slot < use.slots; ++slot) {
      while (!has_room(one, cycle)) ++cycle;
      ++used(use.pipe, cycle);
    }
    return {first, cycle};
  }

 private:
  static constexpr size_t kHorizon = 1 << 14;

  struct Entry {
    Cycle cycle = -1;
    std::array<uint8_t, kPipeCount> used{};
  };

  uint8_t& used(Pipe pipe, Cycle cycle) {
    Entry& entry = calendar_[static_cast<size_t>(cycle) % kHorizon];
    if (entry.cycle != cycle) entry = {cycle};
    return entry.used[pipe];
  }

  bool in_order_;
  std::vector<Entry> calendar_;
  std::array<int, kPipeCount> capacity_{};
  std::array<Cycle, kPipeCount> full_before_{};
};

}  // namespace cyclemeter
