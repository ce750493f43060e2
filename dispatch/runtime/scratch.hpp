// Scratch is the memory in which a call prepares operands and keeps unfinished results. Each worker has its own part.
//
// A plan lays out one worker's buffers. A run then takes room for all its workers from the Context, or from the stack
// if that is enough, so that a small call never allocates even on a new Context.
#pragma once

#include <cstdlib>

#include "../../include/armlet/context.hpp"
#include "../../include/armlet/status.hpp"
#include "../../kernels/contract/types.hpp"

ARMLET_BEGIN_DETAIL

// No plan needs more for one worker, whatever the problem.
inline constexpr Index kMaxWorkerScratch = 1 << 20;

ARMLET_FORCE_INLINE state::Context& state_of(armlet_context* context) {
  return *reinterpret_cast<state::Context*>(context);
}

ARMLET_FORCE_INLINE char* align_to_line(void* memory) {
  return static_cast<char*>(memory) + ((0 - reinterpret_cast<uintptr_t>(memory)) % kCacheLine);
}

// Replaces `memory` by new memory, in which so many bytes follow the start of a cache line.
__attribute__((noinline, cold)) inline Status allocate(state::Memory& memory, size_t bytes) {
  if (memory.is_lent()) return Status::scratch_too_small;
  void* start = std::malloc(bytes + kCacheLine);
  if (!start) return Status::out_of_memory;
  memory = {start, bytes + kCacheLine, std::free};
  return Status::ok;
}

class Scratch {
 public:
  ARMLET_FORCE_INLINE explicit Scratch(state::Context& context) : memory_(context.scratch) {}

  ARMLET_FORCE_INLINE Status reserve(Index bytes) {
    if (bytes <= kStackBytes) return Status::ok;
    if (ARMLET_UNLIKELY(static_cast<size_t>(bytes + kCacheLine) > memory_.bytes())) {
      if (const Status status = allocate(memory_, static_cast<size_t>(bytes)); status != Status::ok) return status;
    }
    start_ = align_to_line(memory_.start());
    return Status::ok;
  }
  [[nodiscard]] ARMLET_FORCE_INLINE char* start() const { return start_; }

 private:
  static constexpr Index kStackBytes = 6 << 10;  // frames stay under 8 KiB, a limit that many builds enforce

  char* start_ = on_stack_;
  state::Memory& memory_;
  alignas(16) char on_stack_[kStackBytes];
};

// Lays out a worker's buffers, each on cache lines of its own.
class ScratchLayout {
 public:
  // Returns the buffer's offset.
  ARMLET_FORCE_INLINE Index add(Index bytes) {
    const Index offset = bytes_;
    bytes_ += align_up(bytes, kCacheLine);
    return offset;
  }
  [[nodiscard]] ARMLET_FORCE_INLINE Index bytes() const { return bytes_; }

 private:
  Index bytes_ = 0;
};

ARMLET_END_DETAIL
