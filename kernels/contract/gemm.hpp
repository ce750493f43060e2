// What dispatch knows of the GEMM kernels: how each describes itself, and the job that it takes.
//
// A kernel multiplies one block: some rows of a, by some columns of b, over some of K. Its description says which
// types it reads, in what order it wants them, and for how many rows it is the best choice. The planner takes the
// first of a variant's kernels that serves a product, and copies whatever operand is not yet as that kernel wants it.
#pragma once

#include "copy.hpp"
#include "epilogue.hpp"

ARMLET_BEGIN_DETAIL

// Outer products multiply a row of b by one element from each row of a. They read b in panels, each as wide as a tile.
// Dot products multiply along K, and end with a sum across the lanes. They read the columns of b where they are.
enum class Form : uint8_t { outer_products, dot_products };

// How the columns of b lie in memory, which decides what a dot product prefetches.
enum class Columns : uint8_t { adjacent, apart, deep };

// What is the same for every block of a product. These strides count bytes.
struct BlockSetup {
  Index a_stride;  // the rows of a are contiguous in K
  Index c_row_stride;
  Index c_col_stride;  // one element, unless the kernel takes dot products
  Index panel_cols;
  Clamp clamp;
  Columns columns;
  bool streams_a;   // the rows of a are short, and come from beyond the L2 cache
  bool a_in_pairs;  // each two rows of a alternate, a unit at a time
  bool narrows;     // c has the kernel's `narrow_c` type, and not float
};

// One panel of b. The stride counts bytes: from unit to unit along K or, for dot products, from column to column.
struct Panel {
  const char* start;
  Index stride;
};

// A block of b: whole panels, and then an edge panel for the columns that are left over.
struct Panels {
  Panel first;
  Index bytes_apart;
  Index whole_cols;
  Index edge_offset;  // in bytes, from the first panel
  Index edge_stride;
  Index edge_start;  // the column, which is at or before whole_cols
};

// c = clamp(a * b + biases)
struct BlockJob {
  BlockSetup setup;
  const char* a;
  Panels b;
  char* c;
  Index rows;
  Index cols;
  Index depth;
  Biases biases;
  bool in_order;  // take the schedule for in-order cores, if the kernel has one
};

inline constexpr Index kAnyRows = PTRDIFF_MAX;
inline constexpr Index kMaxPanelCols = 32;

struct GemmKernel {
  const char* name;
  void (*run)(const BlockJob&);
  Form form;

  Type a;
  Type b;
  Type sums;
  Type results;   // in which it adds the biases and clamps, and which it can store
  Type narrow_c;  // the other type that it can store, if there is one

  Index tile_rows;
  Index tile_cols;
  Index vector_cols;  // a power of two, as is tile_cols
  Index unit;         // the consecutive K values of a column that stay together in a panel
  Index max_depth;    // of a block

  // It is worth choosing for up to max_rows, or up to max_deep_rows where K is long.
  Index max_rows;
  Index max_deep_rows;
  bool needs_b_in_place;  // its advantage would be lost in a copy of b
  bool repays_rounding;   // it is faster than float arithmetic, even after rounding a float operand

  // For results that are not floats: a finishing kernel that takes them as they are, but only adds and clamps.
  Finish add_residual;

  Copy interleave;  // makes its units, if they are longer than 1
  bool pairs_rows;  // it is faster if `interleave` has also put the rows of a in pairs
};

// The kernels of one variant for one element type, T.
struct GemmKernels {
  static constexpr int kCapacity = 10;

  constexpr void add(const GemmKernel& kernel) { best_first[count++] = &kernel; }

  // The last one serves every product.
  const GemmKernel* best_first[kCapacity];
  int count;

  Copy copy_floats;
  Copy copy_narrow;  // T to T
  Copy widen;
  Copy widen_panel;     // from the units in which this variant packs T
  Copy narrow_results;  // of arithmetic
  Copy narrow_operand;  // any bit pattern
  Finish finish_floats;
  Finish finish_narrow;
};

ARMLET_END_DETAIL
