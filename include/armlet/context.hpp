// The two objects that own memory: a Context for the scratch of a call, and a Packed for constant weights.
#pragma once

#include <cstddef>
#include <cstdlib>

#include "numbers.hpp"
#include "options.hpp"

ARMLET_BEGIN_TYPES

// The state behind Context and Packed, and behind their handles in the C ABI. It is not part of the API.
namespace state {

class Memory {
 public:
  ARMLET_FORCE_INLINE Memory() noexcept {}  // NOLINT(modernize-use-equals-default): keeps the attribute
  ARMLET_FORCE_INLINE Memory(void* start, size_t bytes, bool owns) noexcept
      : start_(start), bytes_(bytes), owns_(owns) {}
  ARMLET_FORCE_INLINE Memory(Memory&& other) noexcept { *this = static_cast<Memory&&>(other); }
  ARMLET_FORCE_INLINE Memory& operator=(Memory&& other) noexcept {
    if (this == &other) return *this;
    if (owns_) std::free(start_);
    start_ = other.start_, bytes_ = other.bytes_, owns_ = other.owns_;
    other.start_ = nullptr, other.bytes_ = 0, other.owns_ = true;
    return *this;
  }
  ARMLET_FORCE_INLINE ~Memory() {
    if (owns_) std::free(start_);
  }

  [[nodiscard]] ARMLET_FORCE_INLINE void* start() const { return start_; }
  [[nodiscard]] ARMLET_FORCE_INLINE size_t bytes() const { return bytes_; }
  [[nodiscard]] ARMLET_FORCE_INLINE bool owns() const { return owns_; }

 private:
  void* start_ = nullptr;
  size_t bytes_ = 0;
  bool owns_ = true;
};

// An implicit member would be an out-of-line function that files built for different cores share.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define ARMLET_MOVE_ONLY(Class)                                     \
  ARMLET_FORCE_INLINE Class() noexcept = default;                   \
  ARMLET_FORCE_INLINE Class(Class&&) noexcept = default;            \
  ARMLET_FORCE_INLINE Class& operator=(Class&&) noexcept = default; \
  ARMLET_FORCE_INLINE ~Class() = default
// NOLINTEND(bugprone-macro-parentheses)

struct Context {
  ARMLET_MOVE_ONLY(Context);
  armlet_executor executor{};
  Memory scratch;
};

struct Packed {
  ARMLET_MOVE_ONLY(Packed);
  Memory memory;
  armlet_matrix matrix{};
  ptrdiff_t panel_cols = 0, vector_cols = 0, unit = 0, max_depth = 0;  // panel_cols is 0 if the matrix is a plain one
  int side = ARMLET_LEFT;
  Variant variant = Variant::automatic;
};

}  // namespace state

// Lends armlet the caller's threads: {run, state, threads}, as armlet.h describes.
using Executor = armlet_executor;

// Serves one call at a time. Its scratch grows to fit and is then reused, so a warm context allocates nothing.
class Context {
 public:
  ARMLET_MOVE_ONLY(Context);
  ARMLET_FORCE_INLINE explicit Context(const Executor& executor) noexcept { state.executor = executor; }

  // From now on the context works in the caller's memory, of any alignment, and never allocates.
  ARMLET_FORCE_INLINE void use_scratch(void* memory, size_t bytes) {
    state.scratch = {memory, memory ? bytes : 0, false};
  }

  state::Context state;
};

// Weights in the order in which this device's kernels read them. Any number of threads may use one at once.
template <class T>
class Packed {
 public:
  ARMLET_MOVE_ONLY(Packed);

  [[nodiscard]] ARMLET_FORCE_INLINE bool empty() const { return state.memory.start() == nullptr; }
  [[nodiscard]] ARMLET_FORCE_INLINE size_t rows() const { return empty() ? 0 : state.matrix.rows; }
  [[nodiscard]] ARMLET_FORCE_INLINE size_t cols() const { return empty() ? 0 : state.matrix.cols; }
  [[nodiscard]] ARMLET_FORCE_INLINE size_t bytes() const { return state.memory.bytes(); }

  state::Packed state;
};

ARMLET_END_TYPES
