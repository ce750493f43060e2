// The layer and RMS norms of a matrix, bundle by bundle: add the skip, sample, measure, settle and write.
#pragma once

#include "careful.hpp"
#include "row_decisions.hpp"

ARMLET_BEGIN_DETAIL
namespace norm {

class Rows {
 public:
  using Decided = RowDecisions;

  Rows(const RowDecisions& decisions, const Call& call, char* scratch, bool in_order)
      : decisions_(decisions),
        problem_(decisions.problem),
        writer_(*decisions.writer),
        call_(call),
        scratch_(scratch),
        arrays_(*reinterpret_cast<RowArrays*>(scratch)),
        source_(decisions.source()),
        in_order_(in_order) {}

  __attribute__((noinline)) void normalise(Span rows) {
    clear_moments();
    const bool is_long = problem_.width > kSegmentCols;
    if (!is_long && rows.count > 0) find_parameters({0, problem_.width});
    for (Index row = rows.start; row < rows.end(); row += decisions_.bundle_channels) {
      const Span bundle = span_at(row, decisions_.bundle_channels, rows.end());
      if (source_ != kX) add_skip(bundle);
      if (ARMLET_UNLIKELY(problem_.width < kLeastCols)) {
        for (Index i = bundle.start; i < bundle.end(); ++i) normalise_carefully(i);
      } else if (ARMLET_UNLIKELY(is_long)) {
        normalise_long(row);
      } else {
        normalise_bundle(bundle);
      }
    }
  }

 private:
  [[nodiscard]] float* floats(Index offset) const { return reinterpret_cast<float*>(scratch_ + offset); }
  [[nodiscard]] Moments moments() const { return {arrays_.shifts, arrays_.sums, arrays_.squares}; }
  [[nodiscard]] Coefficients coefficients() const { return {arrays_.scales, arrays_.offsets, arrays_.corrections}; }
  [[nodiscard]] Index stride_of(Role role) const { return problem_.operands[role].channel_stride; }

  [[nodiscard]] ARMLET_FORCE_INLINE char* at(Role role, Index row, Index col) const {
    return call_.data[role] + (row * stride_of(role) + col) * bytes_of(problem_.type);
  }

  // In the type of the writer's arithmetic.
  template <class T>
  [[nodiscard]] const void* parameter(const Parameter& given, Span cols, Index room, T otherwise) const {
    if (given.values && given.type == type_of<T>) return static_cast<const T*>(given.values) + cols.start;
    if (given.values) return floats_of(given, cols, decisions_.kernels->widen, floats(room));
    auto* filled = reinterpret_cast<T*>(scratch_ + room);
    for (Index col = 0; col < cols.count; ++col) filled[col] = otherwise;
    return filled;
  }

  template <class T>
  void find_parameters(Span cols, T one) {
    gamma_ = parameter(problem_.gamma, cols, decisions_.gamma, one);
    if (decisions_.writes_beta) beta_ = parameter(problem_.beta, cols, decisions_.beta, T{});
  }

  void find_parameters(Span cols) {
    if (writer_.arithmetic == Type::f16) return find_parameters(cols, Half(1));
    find_parameters(cols, 1.0F);
  }

  // Settling works in whole steps, and stale scratch would raise flags. What an earlier bundle leaves does no harm.
  void clear_moments() const {
    for (Index lane = 0; lane < decisions_.bundle_channels; lane += kStepLanes) clear_step(from_lane(moments(), lane));
  }

  void add_skip(Span rows) const {
    for (Index row = rows.start; row < rows.end(); ++row) {
      decisions_.kernels->add({at(kX, row, 0), at(kSkip, row, 0), at(source_, row, 0), problem_.width});
    }
  }

  void sample(Span rows) const {
    if (!decisions_.centres) return;  // the shifts stay 0
    decisions_.kernels->sample(
        decisions_.sample_job(at(source_, rows.start, 0), rows.count, 1, stride_of(source_), arrays_.shifts));
  }

  void measure(Span rows, Span cols) const {
    const Patch patch{at(source_, rows.start, cols.start), stride_of(source_), rows.count, cols.count, 1, 0, in_order_};
    const Measure kernel = decisions_.centres ? writer_.measure : writer_.measure_squares;
    kernel({patch, moments(), false, nullptr, floats(decisions_.kept)});
  }

  // Returns false if no row is hard.
  [[nodiscard]] bool settle(Index rows) const {
    return writer_.settle({moments(), nullptr, nullptr, align_up(rows, kStepLanes), decisions_.inverse_pixels,
                           problem_.epsilon, coefficients(), arrays_.is_hard});
  }

  // `lane` is the place of the first row in the bundle.
  void write(Span rows, Span cols, Index lane) const {
    float* kept = floats(decisions_.kept) + lane * cols.count;
    Patch patch{kept, cols.count, rows.count, cols.count, 1, 0, in_order_};
    if (!writer_.reads_kept) {
      patch.x = at(source_, rows.start, cols.start);
      patch.stride = stride_of(source_);
    }
    char* y = at(kY, rows.start, cols.start);
    const Coefficients of_rows = from_byte(coefficients(), lane * bytes_of(writer_.arithmetic));
    const WriteRows kernel = decisions_.writes_beta ? writer_.write : writer_.scale;
    if (ARMLET_LIKELY(!problem_.needs_finish())) {
      return kernel({{patch, y, stride_of(kY), of_rows, problem_.epilogue.clamp}, gamma_, beta_});
    }
    kernel({{patch, kept, cols.count, of_rows, kNoClamp}, gamma_, beta_});
    const char* residual = problem_.has(kResidual) ? at(kResidual, rows.start, cols.start) : nullptr;
    decisions_.kernels->finish({kept, cols.count, y, stride_of(kY), residual, stride_of(kResidual), rows.count,
                                cols.count, nullptr, problem_.epilogue});
  }

  void normalise_bundle(Span bundle) const {
    const Span cols{0, problem_.width};
    sample(bundle);
    measure(bundle, cols);
    const bool any_is_hard = settle(bundle.count);
    for (Index lane = 0; lane < bundle.count;) {
      const Index hard = ARMLET_UNLIKELY(any_is_hard) ? next_hard(arrays_.is_hard, lane, bundle.count) : bundle.count;
      if (hard > lane) write({bundle.start + lane, hard - lane}, cols, lane);
      if (hard < bundle.count) normalise_carefully(bundle.start + hard);
      lane = hard + 1;
    }
  }

  // The last segment is at least half as long as the others.
  [[nodiscard]] Span segment_at(Index col) const {
    const Index left = problem_.width - col;
    if (left <= kSegmentCols) return {col, left};
    return {col, left < 2 * kSegmentCols ? left / 2 : kSegmentCols};
  }

  // A writer that reads kept floats has each segment measured a second time.
  __attribute__((noinline)) void normalise_long(Index row) {
    Totals totals{};
    sample({row, 1});
    for (Span cols = segment_at(0); cols.count > 0; cols = segment_at(cols.end())) {
      measure({row, 1}, cols);
      totals.sums += static_cast<double>(arrays_.sums[0]);
      totals.squares += static_cast<double>(arrays_.squares[0]);
    }
    arrays_.sums[0] = static_cast<float>(totals.sums);
    arrays_.squares[0] = static_cast<float>(totals.squares);
    if (settle(1) && arrays_.is_hard[0] != 0) return normalise_carefully(row);
    for (Span cols = segment_at(0); cols.count > 0; cols = segment_at(cols.end())) {
      if (writer_.reads_kept) measure({row, 1}, cols);
      find_parameters(cols);
      write({row, 1}, cols, 0);
    }
  }

  __attribute__((noinline, cold)) void normalise_carefully(Index row) const {
    Statistics statistics{};
    if (decisions_.centres) {
      statistics = measure_carefully(call_, source_, 0, {row, 1});
    } else {
      statistics.variance = sum_carefully(call_, source_, 0, {row, 1}, 0).squares / static_cast<double>(problem_.width);
    }
    write_carefully(call_, {source_, 0, row, statistics, true, decisions_.kernels->finish});
  }

  const RowDecisions& decisions_;
  const Problem& problem_;
  const RowWriter& writer_;
  const Call& call_;
  char* scratch_;
  RowArrays& arrays_;
  Role source_;
  bool in_order_;
  const void* gamma_ = nullptr;
  const void* beta_ = nullptr;
};

}  // namespace norm
ARMLET_END_DETAIL
