// The checks that every operation makes before it writes: on the memory that it was given, and on its clamp.
#pragma once

#include "../kernels/vectors.hpp"
#include "erase.hpp"

ARMLET_BEGIN_DETAIL

// A set of byte offsets: every sum of step * stride, with each step from 0 to its `steps`.
class Lattice {
 public:
  // Keeps the axes in order of falling stride, and merges equal ones.
  __attribute__((noinline)) void add(uintptr_t stride, uintptr_t steps) {
    if (stride == 0 || steps == 0) return;
    span_ += stride * steps;
    int at = 0;
    while (at < count_ && axes_[at].stride > stride) ++at;
    if (at == count_ || axes_[at].stride != stride) {
      for (int i = count_++; i > at; --i) axes_[i] = axes_[i - 1];
      axes_[at] = {stride, 0};
    }
    axes_[at].steps += steps;
  }

  // Views with like strides leave a step or two to try on each axis. Where the search runs long, it says yes.
  [[nodiscard]] bool may_hold(uintptr_t offset) const {
    int tries = 1 << 20;
    return search(offset, 0, span_, tries);
  }

 private:
  __attribute__((noinline, cold)) bool search(uintptr_t offset, int at, uintptr_t span,
                                              int& tries) const {  // NOLINT(misc-no-recursion): 8 deep
    if (offset > span) return false;
    if (at == count_) return true;
    const auto [stride, steps] = axes_[at];
    const uintptr_t rest = span - stride * steps;
    for (uintptr_t step = offset > rest ? (offset - rest - 1) / stride + 1 : 0;
         step <= steps && step * stride <= offset; ++step) {
      if (--tries < 0 || search(offset - step * stride, at + 1, rest, tries)) return true;
    }
    return false;
  }

  struct Axis {
    uintptr_t stride, steps;
  } axes_[8] = {};
  int count_ = 0;
  uintptr_t span_ = 0;
};

// The bytes of a batch of matrices.
class Footprint {
 public:
  Footprint(const armlet_matrix& matrix, size_t batch)
      : element_(static_cast<uintptr_t>(bytes_of(static_cast<Type>(matrix.type)))) {
    const size_t counts[] = {batch, matrix.rows, matrix.cols};
    const ptrdiff_t strides[] = {matrix.batch_stride, matrix.row_stride, matrix.col_stride};
    empty_ = batch == 0 || matrix.rows == 0 || matrix.cols == 0;
    if (empty_) return;
    first_ = reinterpret_cast<uintptr_t>(matrix.data), span_ = element_ - 1;
    bool overflows = false;
    uintptr_t bytes = element_, reach = 0;
    for (int i = 0; i < 3; ++i) {
      steps_[i] = counts[i] - 1;
      const auto stride = static_cast<uintptr_t>(steps_[i] == 0 ? 0 : strides[i]);
      overflows |= !multiply(strides[i] < 0 ? 0 - stride : stride, element_, strides_[i]);
      overflows |= !multiply(strides_[i], steps_[i], reach) || (span_ += reach) > PTRDIFF_MAX;
      overflows |= !multiply(bytes, i == 0 && stride == 0 ? 1 : counts[i], bytes);
      if (strides[i] < 0) overflows |= __builtin_sub_overflow(first_, reach, &first_);
    }
    overflows |= first_ > UINTPTR_MAX - span_;
    status_ = !matrix.data ? Status::null_data : overflows ? Status::size_overflow : Status::ok;
  }
  Footprint(const void* data, Type type, size_t count)
      : Footprint({static_cast<int>(type), data, 1, count, 0, 1, 0, nullptr}, 1) {}

  Status status() const { return status_; }  // NOLINT(modernize-use-nodiscard): Status is

  // Two elements meet if some axis moves forward, and the later axes move back by as much.
  [[nodiscard]] bool overlaps_itself() const {
    for (int axis = 0; axis < 3; ++axis) {
      Lattice moves;
      uintptr_t back = 0;
      for (int i = axis + 1; i < 3; ++i) moves.add(strides_[i], 2 * steps_[i]), back += strides_[i] * steps_[i];
      if (steps_[axis] == 0 || back < strides_[axis]) continue;
      moves.add(strides_[axis], steps_[axis] - 1);
      if (moves.may_hold(back - strides_[axis])) return true;
    }
    return false;
  }

  // Counting this one's bytes up from its first, and the other's down from its last, makes one sum of both.
  [[nodiscard]] bool overlaps(const Footprint& other) const {
    if (empty_ || other.empty_ || first_ > other.first_ + other.span_ || other.first_ > first_ + span_) return false;
    Lattice both;
    both.add(1, element_ + other.element_ - 2);
    for (int i = 0; i < 3; ++i) both.add(strides_[i], steps_[i]), both.add(other.strides_[i], other.steps_[i]);
    return both.may_hold(other.first_ + other.span_ - first_);
  }

 private:
  static bool multiply(uintptr_t a, uintptr_t b, uintptr_t& product) {
    return !__builtin_mul_overflow(a, b, &product) && product <= PTRDIFF_MAX;
  }

  uintptr_t element_, first_ = 0, span_ = 0, strides_[3] = {}, steps_[3] = {};
  bool empty_;
  Status status_ = Status::ok;
};

inline Footprint optional_floats(const float* values, size_t count) { return {values, Type::f32, values ? count : 0}; }

inline Status check_memory(const Footprint& output, const Footprint* inputs, size_t count) {
  if (output.status() != Status::ok) return output.status();
  for (size_t i = 0; i < count; ++i) {
    if (inputs[i].status() != Status::ok) return inputs[i].status();
  }
  if (output.overlaps_itself()) return Status::output_overlaps_itself;
  for (size_t i = 0; i < count; ++i) {
    if (output.overlaps(inputs[i])) return Status::output_overlaps_input;
  }
  return Status::ok;
}

// The quick test that clears most calls without those searches. A bound on each factor rules out overflow.
inline constexpr size_t kQuickSizeLimit = size_t{1} << (sizeof(size_t) * 4 - 2);
struct Range {
  uintptr_t start, bytes;
  ARMLET_FORCE_INLINE Range(const void* data, size_t size) : start(reinterpret_cast<uintptr_t>(data)), bytes(size) {}
  [[nodiscard]] ARMLET_FORCE_INLINE bool meets(const Range& other) const {
    return other.start - start + other.bytes - 1 < bytes + other.bytes - 1;
  }
};

// Floats are compared as bits, because -ffast-math assumes that infinity and NaN never occur.
inline constexpr uint32_t kSignBit = 0x80000000, kInfinityBits = 0x7F800000, kOneBits = 0x3F800000;
ARMLET_FORCE_INLINE uint32_t bits_of(const float& value) { return __builtin_bit_cast(uint32_t, value); }
ARMLET_FORCE_INLINE bool is_nan(const float& value) { return (bits_of(value) & ~kSignBit) > kInfinityBits; }
ARMLET_FORCE_INLINE int32_t rank_of(const float& value) {
  const auto magnitude = static_cast<int32_t>(bits_of(value) & ~kSignBit);
  return (bits_of(value) & kSignBit) != 0 ? -magnitude : magnitude;
}

template <class Options>
ARMLET_FORCE_INLINE Clamp clamp_of(const Options& options) {
  const uint32_t changed =
      (bits_of(options.clamp_min) ^ kSignBit ^ kInfinityBits) | (bits_of(options.clamp_max) ^ kInfinityBits);
  return {options.clamp_min, options.clamp_max, changed != 0};
}
// A NaN ranks beyond the infinity of its sign.
ARMLET_FORCE_INLINE bool is_valid(const Clamp& clamp) {
  constexpr auto kInfinity = int32_t{kInfinityBits};
  return all_of(-kInfinity <= rank_of(clamp.min), rank_of(clamp.min) <= rank_of(clamp.max),
                rank_of(clamp.max) <= kInfinity);
}

ARMLET_END_DETAIL
