// One worker's passes over some channels of an image: it cuts each segment into the patches that kernels take.
#pragma once

#include "block.hpp"
#include "steps.hpp"

ARMLET_BEGIN_DETAIL
namespace norm {

struct ImageDecisions : Decisions {
  Selection selection;
  Blocking blocking;
  Buffers buffers;
};

// Channels of one image, and the place in the arrays of the first of them.
struct Channels {
  Index image;
  Span span;
  Index lane;
};

// Makes `copies` copies, in all, of the first bytes of an array. That is a power of two.
inline void repeat(void* values, Index bytes, Index copies) {
  for (Index done = bytes; done < copies * bytes; done *= 2) {
    __builtin_memcpy(add_bytes(values, done), values, static_cast<size_t>(done));
  }
}

class Passes {
 public:
  // Shifts, coefficients and totals are in `common` scratch, which the workers on the parts of one bundle share.
  Passes(const ImageDecisions& decisions, const Call& call, char* common, char* own, bool in_order)
      : problem_(decisions.problem),
        selection_(decisions.selection),
        blocking_(decisions.blocking),
        buffers_(decisions.buffers),
        call_(call),
        common_(common),
        own_(own),
        in_order_(in_order) {}

  [[nodiscard]] Moments moments() const {
    return {reinterpret_cast<float*>(common_ + buffers_.shifts), own_floats(buffers_.sums),
            own_floats(buffers_.squares)};
  }
  [[nodiscard]] Coefficients coefficients() const {
    return {common_ + buffers_.scales, common_ + buffers_.offsets, common_ + buffers_.corrections};
  }
  [[nodiscard]] Totals* totals(const Channels& channels, Index part) const {
    return reinterpret_cast<Totals*>(common_ + buffers_.totals) + part * channels.span.count;
  }

  // Leaves the sums in the part's totals. Those of an only segment stay in the moments.
  __attribute__((noinline)) void measure_part(const Channels& channels, Index part) const {
    if (blocking_.segments == 1) return measure_segment(channels, {channels.image, 0, 0, 0}, problem_.width);
    const Moments sums = moments();
    Totals* part_totals = totals(channels, part);
    for (Index i = 0; i < channels.span.count; ++i) part_totals[i] = {};
    const Span segments = segments_of(part);
    for (Index segment = segments.start; segment < segments.end(); ++segment) {
      Position first{channels.image, 0, 0, 0};
      const Index pixels = locate(segment, first);
      measure_segment(channels, first, pixels);
      for (Index i = 0; i < channels.span.count; ++i) {
        part_totals[i].sums += static_cast<double>(sums.sums[i]);
        part_totals[i].squares += static_cast<double>(sums.squares[i]);
      }
    }
  }

  __attribute__((noinline)) void write_part(const Channels& channels, Index part) const {
    const Span segments = segments_of(part);
    for (Index segment = segments.start; segment < segments.end(); ++segment) {
      Position first{channels.image, 0, 0, 0};
      const Index pixels = locate(segment, first);
      cut_into_patches(channels, first, pixels, selection_.ends_sparse && selection_.writer->sparse,
                       [&](const Cut& cut) { write_patch(cut); });
    }
  }

 private:
  enum class Way { along, down, sparse };

  // A patch, wherever its operand.
  struct Cut {
    Way way;
    Position first;
    Index lane;
    Index rows;
    Index cols;
    Index pile = 1;
    bool is_leftover = false;  // a few last pixels of the channels of the cut before it
  };

  [[nodiscard]] float* own_floats(Index offset) const { return reinterpret_cast<float*>(own_ + offset); }

  [[nodiscard]] Span segments_of(Index part) const {
    if (blocking_.parts == 1) return {0, blocking_.segments};
    return part_of(blocking_.segments, {static_cast<size_t>(part), static_cast<size_t>(blocking_.parts)});
  }

  // Returns the segment's pixels. The last of a row borrows from the one before it, rather than be too short.
  Index locate(Index segment, Position& first) const {
    if (blocking_.segments == 1) return problem_.width;
    const auto start_of = [&](Index in_row) {
      if (in_row == blocking_.row_segments) return problem_.width;
      return in_row == 0 ? 0 : smaller(in_row * blocking_.segment_pixels, problem_.width - kMaxPile);
    };
    first.row = segment / blocking_.row_segments;
    const Index in_row = segment - first.row * blocking_.row_segments;
    first.col = start_of(in_row);
    return start_of(in_row + 1) - first.col;
  }

  // Only the neighbours of a hard channel can fail to be whole blocks, or all of a piled pixel.
  template <class Take>
  ARMLET_FORCE_INLINE void cut_into_patches(const Channels& channels, Position first, Index pixels, bool takes_sparse,
                                            Take take) const {
    const Index block = problem_.block;
    const bool reaches_padding = channels.span.end() == problem_.channels;
    const Index end = reaches_padding ? align_up(problem_.channels, block) : channels.span.end();
    const Index sparse_start = takes_sparse && reaches_padding && pixels >= 4 ? end - block : end;
    const Index pile = channels.span.count == problem_.channels ? blocking_.pile : 1;
    for (first.channel = channels.span.start; first.channel < end;) {
      const Index lane = channels.lane + first.channel - channels.span.start;
      const Index in_block = first.channel & (block - 1);
      Index count = (sparse_start - first.channel) & -block;
      Index leftover = 0;
      if (first.channel == sparse_start) {
        count = block;
        leftover = pixels & 3;
        take({Way::sparse, first, lane, 1, (pixels - leftover) * block});
      } else if (selection_.goes_along && in_block == 0 && count > 0) {
        take({Way::along, first, lane, divide_by_power(count, block), pixels * block});
      } else {
        count = smaller(end - first.channel, selection_.adjacent - in_block);
        leftover = pixels & (pile - 1);
        take({Way::down, first, lane, divide_by_power(pixels, pile), pile * count, pile});
      }
      if (leftover != 0) {
        const Position last{first.image, first.channel, first.row, first.col + pixels - leftover};
        take({Way::down, last, lane, pile == 1 ? leftover : 1, pile == 1 ? count : leftover * count, pile, true});
      }
      first.channel += count;
    }
  }

  [[nodiscard]] Index stride_of(Role role, const Cut& cut) const {
    const Operand& operand = problem_.operands[role];
    return cut.way == Way::down ? cut.pile * operand.col_stride : operand.channel_stride;
  }

  [[nodiscard]] Patch patch_of(const Cut& cut) const {
    const Index band_rows = selection_.goes_along ? kStretchSteps : blocking_.band_rows;
    const Index block = cut.way == Way::sparse ? problem_.channels - cut.first.channel : problem_.block;
    return {call_.at(kX, cut.first), stride_of(kX, cut), cut.rows, cut.cols, block, band_rows, in_order_};
  }

  __attribute__((noinline)) void measure_patch(const Cut& cut) const {
    const ImageNormKernels& kernels = *selection_.kernels;
    const MeasureJob job{patch_of(cut), from_lane(moments(), cut.lane), cut.is_leftover, own_floats(buffers_.waiting),
                         nullptr};
    if (cut.way == Way::along) return kernels.measure_along(job);
    if (cut.way == Way::down) return kernels.measure_down(job);
    // The sums of the padding are added to, like all others.
    __builtin_memset(job.moments.sums, 0, kWidestBlock * sizeof(float));
    __builtin_memset(job.moments.squares, 0, kWidestBlock * sizeof(float));
    kernels.measure_sparse(job);
  }

  __attribute__((noinline)) void measure_segment(const Channels& channels, const Position& first, Index pixels) const {
    const ImageNormKernels& kernels = *selection_.kernels;
    const Moments all = moments();
    cut_into_patches(channels, first, pixels, selection_.ends_sparse, [&](const Cut& cut) { measure_patch(cut); });
    for (Index copies = blocking_.pile / 2; copies > 0; copies /= 2) {
      const Index lanes = copies * channels.span.count;
      kernels.add_floats({all.sums, all.sums + lanes, all.sums, lanes});
      kernels.add_floats({all.squares, all.squares + lanes, all.squares, lanes});
    }
  }

  [[nodiscard]] Write write_kernel(const Cut& cut) const {
    const ImageWriter& writer = *selection_.writer;
    if (cut.way == Way::sparse) return writer.sparse;
    return cut.way == Way::along ? writer.along : writer.down;
  }

  [[nodiscard]] Coefficients coefficients_from(Index lane) const {
    return from_byte(coefficients(), lane * bytes_of(selection_.writer->arithmetic));
  }

  __attribute__((noinline)) void write_patch(const Cut& cut) const {
    const Write kernel = write_kernel(cut);
    if (problem_.needs_finish()) return write_staged(kernel, cut);
    kernel({patch_of(cut), call_.at(kY, cut.first), stride_of(kY, cut), coefficients_from(cut.lane),
            problem_.epilogue.clamp});
  }

  // Floats go to scratch, a piece at a time, and the finishing kernel takes them from the L1 cache.
  __attribute__((noinline)) void write_staged(Write kernel, const Cut& cut) const {
    const Index element_bytes = bytes_of(problem_.type);
    const Patch whole = patch_of(cut);
    float* staged = own_floats(buffers_.staged);
    char* y = call_.at(kY, cut.first);
    const char* residual = call_.residual_at(cut.first);
    const Index y_stride = stride_of(kY, cut);
    const Index residual_stride = stride_of(kResidual, cut);
    const Index most_rows = larger(1, kStagedFloats / cut.cols);
    for (Index row = 0; row < cut.rows; row += most_rows) {
      const Coefficients of_rows = coefficients_from(cut.lane + (cut.way == Way::along ? row * problem_.block : 0));
      Patch piece = whole;
      piece.rows = smaller(most_rows, cut.rows - row);
      for (Index col = 0; col < cut.cols; col += piece.cols) {
        piece.cols = span_at(col, kStagedFloats, cut.cols, kLeastAlong).count;
        piece.x = add_bytes(whole.x, (row * whole.stride + col) * element_bytes);
        kernel({piece, staged, piece.cols, of_rows, kNoClamp});
        selection_.kernels->finish({staged, piece.cols, y + (row * y_stride + col) * element_bytes, y_stride,
                                    residual ? residual + (row * residual_stride + col) * element_bytes : nullptr,
                                    residual_stride, piece.rows, piece.cols, nullptr, problem_.epilogue});
      }
    }
  }

  const Problem& problem_;
  const Selection& selection_;
  const Blocking& blocking_;
  const Buffers& buffers_;
  const Call& call_;
  char* common_;
  char* own_;
  bool in_order_;
};

}  // namespace norm
ARMLET_END_DETAIL
