// The second step: which way round to multiply, with which kernel, and what must be copied for it.
//
// The kernels describe themselves, so nothing here names an instruction set or a 16-bit type. These choices fix the
// order of each sum. They depend on the product and the device, and never on threads or shares.
#pragma once

#include "../../kernels/contract/float_bits.hpp"
#include "../device/device.hpp"
#include "../runtime/spans.hpp"
#include "product.hpp"

ARMLET_BEGIN_DETAIL

// What the caller lets a kernel do.
struct Allowances {
  bool half_sums;
  bool rounding;
};

// How b reaches the kernel.
enum class PathOfB : uint8_t {
  packed,
  packed_and_widened,
  in_place,
  copied_to_panels,
  copied_to_columns,  // for dot products
};

// How the kernel's results reach c.
enum class PathOfC : uint8_t {
  direct,
  copied,    // the kernel does the whole epilogue, but cannot store that type or those strides
  finished,  // the finishing kernel does what remains of the epilogue
};

struct Selection {
  const GemmKernels* kernels;
  const GemmKernel* kernel;
  PanelLayout layout;  // in which the kernel gets b
  PathOfB path_of_b;
  PathOfC path_of_c;
  Columns columns;
  bool copies_a;
  bool pairs_rows;  // as it copies a
  bool kernel_adds_biases;

  [[nodiscard]] ARMLET_FORCE_INLINE bool copies_b() const {
    return path_of_b != PathOfB::packed && path_of_b != PathOfB::in_place;
  }
};

// Fewer columns than this fill no vector, and are faster as the rows of the transposed product.
inline constexpr Index kNarrowCols = 4;
// Blocks of K are a multiple of this, which no unit and no chunk of a dot product exceeds.
inline constexpr Index kDepthMultiple = 8;

ARMLET_FORCE_INLINE constexpr bool suits_dots(Index n, Index k) { return n < kNarrowCols && k >= kDepthMultiple; }

// Vectors run along the rows of c. The transpose is better for a c that is narrow or column-major.
ARMLET_FORCE_INLINE bool is_better_transposed(const Product& product) {
  if (product.b_is_in_panels || ARMLET_LIKELY(product.n >= kNarrowCols && product.c.col_stride == 1)) return false;
  if (product.c.col_stride != 1 && product.c.row_stride == 1 && product.m >= kNarrowCols) return true;
  if (product.n >= kNarrowCols || product.m <= product.n) return false;
  return product.a.col_stride == 1 ? suits_dots(product.n, product.k) : product.a.row_stride == 1;
}

// Any operand can be widened. Rounding one needs the caller's leave, and is never done to packed weights.
ARMLET_FORCE_INLINE bool can_supply(const Operand& operand, Type wanted, bool may_round) {
  return operand.type == wanted || wanted == Type::f32 || (may_round && !operand.constant);
}

ARMLET_FORCE_INLINE bool can_read_in_place(const GemmKernel& kernel, const Product& product,
                                           const PanelLayout& packed) {
  const Operand& b = product.b;
  if (kernel.b != b.type) return false;
  if (product.b_is_in_panels) {
    return kernel.form == Form::outer_products && kernel.unit == packed.unit &&
           kernel.vector_cols <= packed.vector_cols;
  }
  if (kernel.form == Form::dot_products) return b.row_stride == 1 && product.k >= kDepthMultiple;
  return kernel.unit == 1 && b.col_stride == 1 && product.n >= kernel.vector_cols;
}

// `insists_on_dots` rules out every choice that depends on the columns of b or on their strides.
ARMLET_FORCE_INLINE bool serves(const GemmKernel& kernel, const Product& product, const PanelLayout& packed,
                                Allowances allowed, bool insists_on_dots) {
  constexpr Index kLongDepth = 64;
  if (product.m > (product.k < kLongDepth ? kernel.max_rows : kernel.max_deep_rows)) return false;
  if (kernel.sums != Type::f32 && !allowed.half_sums) return false;
  const bool may_round = allowed.rounding && kernel.repays_rounding;
  if (!can_supply(product.a, kernel.a, may_round)) return false;
  if (ARMLET_UNLIKELY(insists_on_dots)) return kernel.form == Form::dot_products && kernel.b == product.b.type;
  if (kernel.needs_b_in_place || product.b_is_in_panels) return can_read_in_place(kernel, product, packed);
  return can_supply(product.b, kernel.b, may_round);
}

ARMLET_FORCE_INLINE const GemmKernel& choose_kernel(const GemmKernels& kernels, const Product& product,
                                                    const PanelLayout& packed, Allowances allowed,
                                                    bool insists_on_dots) {
  const GemmKernel* const* kernel = kernels.best_first;
  const GemmKernel* const* last = kernel + kernels.count - 1;
  while (kernel != last && !serves(**kernel, product, packed, allowed, insists_on_dots)) ++kernel;
  return **kernel;
}

ARMLET_FORCE_INLINE PanelLayout layout_for(const GemmKernel& kernel, Index k) {
  return {kernel.tile_cols, kernel.vector_cols, kernel.unit, even_size(k, kernel.max_depth, kDepthMultiple)};
}

// Each column of a dot product is a stream, and caches and prefetchers follow only a few of those. So columns that are
// deep, or that share cache sets, go one vector's worth at a time.
ARMLET_FORCE_INLINE void arrange_columns(const Product& product, Selection& selection) {
  constexpr Index kDeepColumnBytes = 1 << 10;
  const GemmKernel& kernel = *selection.kernel;
  const Operand& b = product.b;
  const bool are_deep = product.k > divide_by_power(kDeepColumnBytes, bytes_of(b.type));
  if (b.col_stride < 0 || b.col_stride >= 2 * product.k) selection.columns = Columns::apart;
  if (are_deep) selection.columns = Columns::deep;
  if (are_deep || lines_conflict(b.col_stride, b.type)) selection.layout.panel_cols = kernel.vector_cols;

  // A stream starts cold in each block of K. With four times the depth, each of four lanes still sums no more terms
  // than an outer product does, and two rows of a still fit the cache.
  if (are_deep && product.m <= 2 && kernel.sums == Type::f32) {
    selection.layout.block_depth = even_size(product.k, 4 * kernel.max_depth, kDepthMultiple);
  }
}

ARMLET_FORCE_INLINE PathOfB choose_path_of_b(const Product& product, const Selection& selection, const Device& device) {
  constexpr Index kMaxRowsWithoutCopy = 10;
  const GemmKernel& kernel = *selection.kernel;
  if (product.b_is_in_panels) return kernel.b == product.b.type ? PathOfB::packed : PathOfB::packed_and_widened;
  const bool takes_dots = kernel.form == Form::dot_products;
  if (!can_read_in_place(kernel, product, selection.layout)) {
    return takes_dots ? PathOfB::copied_to_columns : PathOfB::copied_to_panels;
  }
  // A copy is not repaid if b is read only a few times, or stays in the cache as it is.
  const bool stays_near = product.b.extent.bytes <= static_cast<uintptr_t>(device.l1_bytes / 2);
  if (takes_dots || product.m <= kMaxRowsWithoutCopy || stays_near) return PathOfB::in_place;
  return PathOfB::copied_to_panels;
}

// Rows that are about a whole number of cache ways apart share one set, which has no room for all those of a tile.
ARMLET_FORCE_INLINE bool rows_evict_each_other(const Product& product, const GemmKernel& kernel, const Device& device) {
  const Index way_bytes = device.l1_bytes / 4;  // a power of two
  constexpr Index kMostRowsInASet = 3;
  const Index bytes = product.a.row_stride * bytes_of(product.a.type) + kCacheLine / 2;
  if (ARMLET_LIKELY(bytes < way_bytes || (bytes & (way_bytes - 1)) >= kCacheLine)) return false;
  return smaller(product.m, kernel.tile_rows) > kMostRowsInASet && product.n >= kernel.tile_cols;
}

ARMLET_FORCE_INLINE void choose_path_of_a(const Product& product, const Device& device, Selection& selection) {
  // With fewer columns, it is cheaper to pair the rows in registers for each panel.
  constexpr Index kMinColsForPairs = 65;
  const GemmKernel& kernel = *selection.kernel;
  const bool keeps_type = kernel.a == product.a.type;
  selection.pairs_rows = kernel.pairs_rows && keeps_type && product.n >= kMinColsForPairs;
  selection.copies_a = !keeps_type || product.a.col_stride != 1 || selection.pairs_rows ||
                       rows_evict_each_other(product, kernel, device);
}

ARMLET_FORCE_INLINE void choose_path_of_c(const Product& product, Selection& selection) {
  const GemmKernel& kernel = *selection.kernel;
  const Operand& c = product.c;
  const bool has_whole_sums = selection.layout.block_depth >= product.k && is_one(product.alpha);
  const bool only_clamps =
      is_zero(product.beta) && !product.has_residual && product.epilogue.activation == Activation::none;
  // Results in half precision take biases only if that is also the precision of c.
  const bool is_precise_enough = kernel.results == Type::f32 || kernel.results == c.type;
  selection.kernel_adds_biases = has_whole_sums && is_precise_enough;

  const bool stores_type = c.type == kernel.results || c.type == kernel.narrow_c;
  const bool stores_strides = c.col_stride == 1 || kernel.form == Form::dot_products;
  selection.path_of_c = stores_type && stores_strides ? PathOfC::direct : PathOfC::copied;
  if (ARMLET_UNLIKELY(!selection.kernel_adds_biases || !only_clamps)) selection.path_of_c = PathOfC::finished;
}

// If b is in panels, the selection already holds their layout.
ARMLET_FORCE_INLINE void select(Product& product, const GemmKernels& kernels, Allowances allowed, const Device& device,
                                Selection& selection) {
  // Narrow packed weights always take dot products, so that a row's bits do not depend on how many rows there are.
  const bool insists_on_dots = product.b.constant && !product.b_is_in_panels && product.k > 0;
  if (ARMLET_UNLIKELY(insists_on_dots || is_better_transposed(product))) transpose(product);

  const GemmKernel& kernel = choose_kernel(kernels, product, selection.layout, allowed, insists_on_dots);
  selection.kernels = &kernels;
  selection.kernel = &kernel;
  selection.columns = Columns::adjacent;
  if (!product.b_is_in_panels) selection.layout = layout_for(kernel, product.k);
  if (kernel.form == Form::dot_products) arrange_columns(product, selection);
  selection.path_of_b = choose_path_of_b(product, selection, device);
  choose_path_of_a(product, device, selection);
  choose_path_of_c(product, selection);
}

ARMLET_END_DETAIL
