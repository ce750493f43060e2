// Copies by way of floats, from one format to another, so that a matrix can change both its type and its strides.
// `Compact` leaves out the fast ways, for an instruction set that values small code above speed.
#pragma once

#include "formats.hpp"
#include "transpose.hpp"

ARMLET_BEGIN_DETAIL

template <class From, class To, size_t Count>
ARMLET_INLINE void convert_vectors(const typename From::T*& from, typename To::T*& to, Index& count) {
  constexpr auto kElements = Index{4 * Count};
  f32x4 vectors[Count];
  load_floats<From>(from, vectors);
  store_floats<To, Count>(to, vectors);
  from += kElements;
  to += kElements;
  count -= kElements;
}

template <class From, class To, bool Compact>
ARMLET_INLINE void convert_row(const typename From::T* from, typename To::T* to, Index count) {
  if constexpr (!Compact) {
    // Long steps let an in-order core convert some vectors while others load. A short step is the length of a row of a
    // panel, whose neighbour is packed next.
    constexpr Index kVectors = kVectorRegisters / 4;
    constexpr Index kShortStep = 2 * kVectors;
    if (count >= kShortStep) {
      ARMLET_ROLLED while (count >= 2 * kShortStep) {
        prefetch<kPrefetchCopy>(from);
        convert_vectors<From, To, kVectors>(from, to, count);
      }
      ARMLET_ROLLED while (count > 0) {
        const Index back = larger(0, kShortStep - count);  // the last step starts early, to be whole
        from -= back;
        to -= back;
        prefetch<kCacheLine>(from);
        convert_vectors<From, To, kVectors / 2>(from, to, count);
      }
      return;
    }
  }
  ARMLET_ROLLED for (; count > 0; count -= 4) {
    store_first(to, To::narrow(From::widen(load_first<Four<typename From::T>>(from, count))), count);
    from += 4;
    to += 4;
  }
}

template <class From, class To, bool Compact>
struct ConvertArray {
  static ARMLET_INLINE void run(const void* from, void* to, Index count) {
    convert_row<From, To, Compact>(static_cast<const typename From::T*>(from), static_cast<typename To::T*>(to), count);
  }
};

// Any strides on either side.
template <class FromFormat, class ToFormat, bool Compact>
struct ConvertMatrix {
  using From = typename FromFormat::T;
  using To = typename ToFormat::T;

  static ARMLET_INLINE void run(const CopyJob& shared) {
    const CopyJob job = shared;
    if constexpr (!Compact) {
      if (job.to_col_stride == 1 && job.from_col_stride == 1) return convert_rows(job);
      if (job.to_col_stride == 1 && job.from_row_stride == 1 && job.cols >= 4) return transpose<Writer>(job);
    }
    gather(job);
  }

 private:
  struct Writer {
    using From = typename FromFormat::T;
    using To = typename ToFormat::T;
    using Vector = Four<From>;
    static constexpr Index kUnit = 1;
    static constexpr bool kPadsColumns = false;

    static ARMLET_INLINE void write(const Vector (&columns)[4], To* to, const CopyJob& job, Index rows) {
      f32x4 square[4];
      ARMLET_UNROLLED_FOR (i, 4) square[i] = FromFormat::widen(columns[i]);
      zip_four<4>(square);
      ARMLET_UNROLLED_FOR (i, 4) {
        if (i == 0 || i < rows) store(to + i * job.to_row_stride, ToFormat::narrow(square[i]));
      }
    }
  };

  static ARMLET_INLINE void convert_rows(const CopyJob& job) {
    const bool is_one_run = job.from_row_stride == job.cols && job.to_row_stride == job.cols;
    const Index rows = is_one_run ? 1 : job.rows;
    const Index cols = is_one_run ? job.rows * job.cols : job.cols;
    ARMLET_ROLLED for (Index row = 0; row < rows; ++row) {
      convert_row<FromFormat, ToFormat, Compact>(static_cast<const From*>(job.from) + row * job.from_row_stride,
                                                 static_cast<To*>(job.to) + row * job.to_row_stride, cols);
    }
  }

  // Lane by lane, four at a time along the longer side. The last four repeat an element where they run out.
  static ARMLET_INLINE void gather(CopyJob job) {
    if (job.cols < 4 && job.rows > job.cols) {
      job = {job.from, job.from_col_stride, job.from_row_stride, job.to, job.to_col_stride, job.to_row_stride, job.cols,
             job.rows};
    }
    ARMLET_ROLLED for (Index col = 0; col < job.cols; col += 4) {
      const auto* from = static_cast<const From*>(job.from) + col * job.from_col_stride;
      auto* to = static_cast<To*>(job.to) + col * job.to_col_stride;
      const Index last = smaller(job.cols - col, 4) - 1;
      ARMLET_ROLLED for (Index row = 0; row < job.rows; ++row) {
        Four<From> four{};
        ARMLET_UNROLLED_FOR (i, 4) four[i] = lane_of(from + smaller(i, last) * job.from_col_stride);
        const auto converted = ToFormat::narrow(FromFormat::widen(four));
        if (last == 3 && job.to_col_stride == 1) {
          store(to, converted);
        } else {
          ARMLET_UNROLLED_FOR (i, 4) set_element(to + smaller(i, last) * job.to_col_stride, converted[i]);
        }
        from += job.from_row_stride;
        to += job.to_row_stride;
      }
    }
  }
};

ARMLET_END_DETAIL
