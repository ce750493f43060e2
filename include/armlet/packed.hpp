// A Packed stands for constant weights in the order in which this device's kernels read them. pack.hpp fills one, and
// gemm takes it in place of a Matrix.
#pragma once

#include <cstddef>

#include "memory.hpp"
#include "options.hpp"

ARMLET_BEGIN_TYPES

// Which operand of gemm the weights will be: a, or b.
enum class Side { left = ARMLET_LEFT, right = ARMLET_RIGHT };

namespace state {

// The order of packed elements. dispatch/gemm/panels.hpp explains it.
struct PanelLayout {
  ptrdiff_t panel_cols;  // 0 if there are no panels
  ptrdiff_t vector_cols;
  ptrdiff_t unit;
  ptrdiff_t block_depth;
};

// What the header of packed bytes says.
struct PackedShape {
  Type type;
  Side side;
  size_t count;
  size_t rows;
  size_t cols;
  PanelLayout layout;
};

struct Packed {
  ARMLET_MOVE_ONLY(Packed);

  [[nodiscard]] ARMLET_FORCE_INLINE bool empty() const { return memory.start() == nullptr; }

  Memory memory;
  const char* stored = nullptr;  // the header and the elements, within `memory`
  size_t stored_bytes = 0;
  PackedShape shape{};
  armlet_matrix matrix{};  // the elements; in panels, only its batch_stride counts
  Variant variant = Variant::automatic;
};

}  // namespace state

// Any number of threads may use one at once.
template <class T>
class Packed {
 public:
  ARMLET_MOVE_ONLY(Packed);

  [[nodiscard]] ARMLET_FORCE_INLINE bool empty() const { return state.empty(); }
  [[nodiscard]] ARMLET_FORCE_INLINE size_t count() const { return empty() ? 0 : state.shape.count; }
  [[nodiscard]] ARMLET_FORCE_INLINE size_t rows() const { return empty() ? 0 : state.shape.rows; }
  [[nodiscard]] ARMLET_FORCE_INLINE size_t cols() const { return empty() ? 0 : state.shape.cols; }

  // The stored format: write these bytes to a file, and open_packed takes them back.
  [[nodiscard]] ARMLET_FORCE_INLINE const void* data() const { return empty() ? nullptr : state.stored; }
  [[nodiscard]] ARMLET_FORCE_INLINE size_t bytes() const { return empty() ? 0 : state.stored_bytes; }

  ARMLET_FORCE_INLINE armlet_packed* handle() { return reinterpret_cast<armlet_packed*>(&state); }
  [[nodiscard]] ARMLET_FORCE_INLINE const armlet_packed* handle() const {
    return reinterpret_cast<const armlet_packed*>(&state);
  }

  state::Packed state;
};

// A Packed has its own stride from one matrix of a batch to the next.
template <class T>
ARMLET_FORCE_INLINE armlet_matrix untyped(const Packed<T>& packed, ptrdiff_t /*batch_stride*/ = 0) {
  return {static_cast<int>(type_of<T>), nullptr, 0, 0, 0, 0, 0, packed.handle()};
}

ARMLET_END_TYPES
