// The memory behind a Context or a Packed: either armlet's own, or lent by the caller. It is not part of the API.
//
// Memory of armlet's own carries the function that frees it. An object may be filled by the compiled library and
// destroyed in the caller's module, and the two need not share a heap.
#pragma once

#include <cstddef>

#include "namespace.hpp"

// An implicit member would be an out-of-line function that files built for different cores share.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define ARMLET_MOVE_ONLY(Class)                                     \
  ARMLET_FORCE_INLINE Class() noexcept = default;                   \
  ARMLET_FORCE_INLINE Class(Class&&) noexcept = default;            \
  ARMLET_FORCE_INLINE Class& operator=(Class&&) noexcept = default; \
  ARMLET_FORCE_INLINE ~Class() = default
// NOLINTEND(bugprone-macro-parentheses)

ARMLET_BEGIN_TYPES
namespace state {

class Memory {
 public:
  using Release = void (*)(void*);

  ARMLET_FORCE_INLINE Memory() noexcept {}  // NOLINT(modernize-use-equals-default): keeps the attribute
  // `release` is null for memory that is lent.
  ARMLET_FORCE_INLINE Memory(void* start, size_t bytes, Release release) noexcept
      : start_(start), bytes_(bytes), release_(release), is_lent_(release == nullptr) {}
  ARMLET_FORCE_INLINE Memory(Memory&& other) noexcept { *this = static_cast<Memory&&>(other); }
  ARMLET_FORCE_INLINE Memory& operator=(Memory&& other) noexcept {
    if (this == &other) return *this;
    if (release_) release_(start_);
    start_ = other.start_;
    bytes_ = other.bytes_;
    release_ = other.release_;
    is_lent_ = other.is_lent_;
    other.start_ = nullptr;
    other.bytes_ = 0;
    other.release_ = nullptr;
    other.is_lent_ = false;
    return *this;
  }
  ARMLET_FORCE_INLINE ~Memory() {
    if (release_) release_(start_);
  }

  [[nodiscard]] ARMLET_FORCE_INLINE void* start() const { return start_; }
  [[nodiscard]] ARMLET_FORCE_INLINE size_t bytes() const { return bytes_; }
  [[nodiscard]] ARMLET_FORCE_INLINE bool is_lent() const { return is_lent_; }

 private:
  void* start_ = nullptr;
  size_t bytes_ = 0;
  Release release_ = nullptr;
  bool is_lent_ = false;
};

}  // namespace state
ARMLET_END_TYPES
