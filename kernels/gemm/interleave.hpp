// Copies 16-bit elements into the units of a panel: Unit consecutive rows of a column stay together, and the last unit
// is padded with zeros. With a Unit of 1, this is the plain copy of a 16-bit matrix.
//
// The job's to_row_stride leads from unit to unit. Its to_col_stride is Unit, or more to set pairs of columns apart,
// which is how the rows of a are put in pairs.
#pragma once

#include "../simd/transpose.hpp"

ARMLET_BEGIN_DETAIL

// Where Unit is more than 1, the last column is repeated to complete its pair, or its four, so the target needs room.
template <Index Unit, bool Compact>
class Interleave {
 public:
  static ARMLET_INLINE void run(const CopyJob& shared) {
    const CopyJob job = shared;
    Index whole_cols = 0;
    if constexpr (!Compact) {
      if (job.from_col_stride == 1) {
        whole_cols = job.cols & -8;
        copy_from_rows(job, whole_cols);
      } else if (job.from_row_stride == 1 && (Writer::kPadsColumns || job.cols >= 4)) {
        return transpose<Writer>(job);
      }
    }
    const Index whole_rows = job.rows & -Unit;
    const Index padded_cols = Unit > 1 ? align_up(job.cols, 2) : job.cols;
    ARMLET_ROLLED for (Index col = whole_rows < job.rows ? 0 : whole_cols; col < padded_cols; ++col) {
      copy_elements(job, col < whole_cols ? whole_rows : 0, col);
    }
  }

 private:
  using T = uint16_t;

  // Takes eight rows of four contiguous columns.
  struct Writer {
    using From = T;
    using To = T;
    using Vector = u16x8;
    static constexpr Index kUnit = Unit;
    static constexpr bool kPadsColumns = Unit > 1;

    static ARMLET_INLINE void write(u16x8 (&columns)[4], T* to, const CopyJob& job, Index rows) {
      if constexpr (Unit < 4) zip_four<2 * Unit>(columns);
      ARMLET_UNROLLED_FOR (i, 8 / Unit) {
        if (i > 0 && i * Unit >= rows) continue;  // at -Oz, clang 12 cannot unroll a loop with two exits
        T* unit = to + i * job.to_row_stride;
        if constexpr (Unit == 1) {
          store(unit, i % 2 == 0 ? half_of<kLower>(columns[i / 2]) : half_of<kUpper>(columns[i / 2]));
        } else if constexpr (Unit == 2) {
          store(unit, columns[i]);
        } else {
          store(unit, units_of(columns[0], columns[1], i));
          store(unit + 2 * job.to_col_stride, units_of(columns[2], columns[3], i));
        }
      }
    }

    static ARMLET_INLINE u16x8 units_of(u16x8 left, u16x8 right, Index which) {
      return which == kLower ? zip<8, kLower>(left, right) : zip<8, kUpper>(left, right);
    }
  };

  // The whole units of so many columns, from contiguous rows.
  static ARMLET_INLINE void copy_from_rows(const CopyJob& job, Index cols) {
    const auto* from = static_cast<const T*>(job.from);
    auto* to = static_cast<T*>(job.to);
    ARMLET_ROLLED for (Index row = 0; row + Unit <= job.rows; row += Unit) {
      ARMLET_ROLLED for (Index col = 0; col < cols; col += 8) {
        copy_eight_units(from + row * job.from_row_stride + col, job, to + col * job.to_col_stride);
      }
      to += job.to_row_stride;
    }
  }

  static ARMLET_INLINE void copy_eight_units(const T* from, const CopyJob& job, T* to) {
    u16x8 rows[size_t{Unit}];
    ARMLET_UNROLLED_FOR (i, Unit) {
      const T* row = opaque(from + i * job.from_row_stride);
      rows[i] = load<u16x8>(row);
      prefetch<kCacheLine>(row);
    }
    if constexpr (Unit == 1) {
      store(to, rows[0]);
    } else if constexpr (Unit == 2) {
      store(to, zip<2, kLower>(rows[0], rows[1]));
      store(to + 8, zip<2, kUpper>(rows[0], rows[1]));
    } else {
      zip_four<2>(rows);
      ARMLET_UNROLLED_FOR (pair, 4) store(to + 2 * pair * job.to_col_stride, rows[pair]);
    }
  }

  // One column, from a given row on.
  static ARMLET_INLINE void copy_elements(const CopyJob& job, Index first_row, Index col) {
    const T* from = static_cast<const T*>(job.from) + smaller(col, job.cols - 1) * job.from_col_stride;
    T* to = static_cast<T*>(job.to) + (col & -2) * job.to_col_stride + col % 2 * Unit +
            first_row / Unit * job.to_row_stride;
    ARMLET_ROLLED for (Index row = first_row; row < job.rows; row += Unit) {
      ARMLET_UNROLLED_FOR (i, Unit) to[i] = i == 0 || row + i < job.rows ? from[(row + i) * job.from_row_stride] : 0;
      to += job.to_row_stride;
    }
  }
};

ARMLET_END_DETAIL
