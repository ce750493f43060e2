// What is refused, with which Status, and what only looks as if it should be.
#include <algorithm>
#include <set>

#include "support/fixtures.hpp"

namespace test {
namespace {

constexpr float kNanF = __builtin_nanf("");

// Valid arguments in one read-only buffer, so that a refused call faults if it writes.
class BadInput : public Seeded {
 protected:
  BadInput() { memory.memory.make_read_only(); }
  [[nodiscard]] float* at(size_t offset) const { return static_cast<float*>(memory.view.data) + offset; }

  Status multiply(size_t batch = 1) { return gemm_batched(context, batch, a, b, c, options); }
  Status normalise() { return group_norm(context, shape, groups, Type::f32, x, y, norm); }

  // Applies a fault to a copy of an argument for the length of one call.
  template <class T, class Call>
  static Status with(T& argument, const std::common_type_t<T>& faulty, const Call& call) {
    const T valid = argument;
    argument = faulty;
    const Status status = call();
    argument = valid;
    return status;
  }
  template <class T>
  Status gemm_with(T& argument, const std::common_type_t<T>& faulty, size_t batch = 1) {
    return with(argument, faulty, [&] { return multiply(batch); });
  }
  template <class T>
  Status norm_with(T& argument, const std::common_type_t<T>& faulty) {
    return with(argument, faulty, [&] { return normalise(); });
  }

  const Tensor memory{Type::f32, 1, 1000};
  View a{Type::f32, at(0), 4, 5, 5, 1};
  View b{Type::f32, at(100), 5, 6, 6, 1};
  View c{Type::f32, at(200), 4, 6, 6, 1, 24};
  GemmOptions options = gemm_defaults();
  NormShape shape{Layout::nchw, 2, 6, 5};
  size_t groups = 3;
  float* x = at(300);
  float* y = at(400);
  NormOptions norm = norm_defaults();
};

TEST_F(BadInput, DimensionsThatDisagree) {
  EXPECT_EQ(gemm_with(a.cols, 4), Status::inner_dimensions_differ);
  EXPECT_EQ(gemm_with(b.rows, 0), Status::inner_dimensions_differ);
  EXPECT_EQ(gemm_with(c.rows, 3), Status::output_shape_differs);
  EXPECT_EQ(gemm_with(c.cols, 0), Status::output_shape_differs);
  Weights weights;
  ASSERT_EQ(pack(Side::right, b, weights), Status::ok);
  EXPECT_EQ(gemm_with(a.cols, 4), Status::inner_dimensions_differ);
  EXPECT_EQ(gemm_with(c.cols, 5), Status::output_shape_differs);
}

TEST_F(BadInput, NullData) {
  for (View* view : {&a, &b, &c}) EXPECT_EQ(gemm_with(view->data, nullptr), Status::null_data);
  EXPECT_EQ(norm_with(x, nullptr), Status::null_data);
  EXPECT_EQ(norm_with(y, nullptr), Status::null_data);
  EXPECT_EQ(widen(Type::f16, nullptr, y, 1), Status::null_data);
  EXPECT_EQ(narrow(Type::bf16, x, nullptr, 1), Status::null_data);
  Weights weights;
  b.data = nullptr;
  for (const Side side : {Side::left, Side::right}) EXPECT_EQ(pack(side, b, weights), Status::null_data);
  EXPECT_TRUE(weights.f32.empty());
}

TEST_F(BadInput, AnOutputThatOverlapsItself) {
  for (const ptrdiff_t stride : {0, 1, 5, -5})
    EXPECT_EQ(gemm_with(c.row_stride, stride), Status::output_overlaps_itself);
  for (const ptrdiff_t stride : {0, 2}) EXPECT_EQ(gemm_with(c.col_stride, stride), Status::output_overlaps_itself);
  for (const ptrdiff_t stride : {0, 23})
    EXPECT_EQ(gemm_with(c.batch_stride, stride, 2), Status::output_overlaps_itself);
}

TEST_F(BadInput, AnOutputThatOverlapsAnInput) {
  for (const size_t offset : {0U, 19U, 77U, 129U})
    EXPECT_EQ(gemm_with(c.data, at(offset)), Status::output_overlaps_input) << offset;
  EXPECT_EQ(gemm_with(a.batch_stride, 181, 2), Status::output_overlaps_input);
  EXPECT_EQ(gemm_with(options.row_bias, at(197)), Status::output_overlaps_input);
  EXPECT_EQ(gemm_with(options.col_bias, at(223)), Status::output_overlaps_input);
  for (const size_t offset : {241U, 301U, 359U}) EXPECT_EQ(norm_with(y, at(offset)), Status::output_overlaps_input);
  EXPECT_EQ(norm_with(norm.gamma, at(395)), Status::output_overlaps_input);
  EXPECT_EQ(norm_with(norm.beta, at(459)), Status::output_overlaps_input);
  EXPECT_EQ(widen(Type::f16, x, x, 8), Status::output_overlaps_input);
  EXPECT_EQ(narrow(Type::f16, x, x + 7, 8), Status::output_overlaps_input);
}

TEST_F(BadInput, SizesThatOverflow) {
  constexpr size_t kRoot = size_t{1} << sizeof(size_t) * 4;
  for (const ptrdiff_t stride : {PTRDIFF_MAX, PTRDIFF_MIN, PTRDIFF_MAX / 8}) {
    for (View* view : {&a, &b, &c}) {
      EXPECT_EQ(gemm_with(view->row_stride, stride), Status::size_overflow);
      EXPECT_EQ(gemm_with(view->batch_stride, stride, 4), Status::size_overflow);
    }
  }
  EXPECT_EQ(multiply(SIZE_MAX), Status::size_overflow);
  EXPECT_EQ(norm_with(shape, {Layout::nchw, kRoot, 6, kRoot}), Status::size_overflow);
  EXPECT_EQ(norm_with(shape, {Layout::nhwc, 1, 3, SIZE_MAX / 6}), Status::size_overflow);
  EXPECT_EQ(norm_with(shape, {Layout::nc8hw8, 1, SIZE_MAX, 1}), Status::size_overflow);
  EXPECT_EQ(widen(Type::f16, x, y, SIZE_MAX / 2 + 2), Status::size_overflow);
  // One value that repeats takes no memory until it is packed.
  View repeated{Type::f32, x, kRoot, kRoot, 0, 0};
  Weights weights;
  EXPECT_EQ(pack(Side::right, repeated, weights), Status::size_overflow);
}

TEST_F(BadInput, APackedThatIsEmptyOrForTheOtherSide) {
  Weights weights;
  EXPECT_EQ(gemm_with(a.packed, &weights), Status::packed_empty);
  EXPECT_EQ(gemm_with(b.packed, &weights), Status::packed_empty);
  View square{Type::f32, x, 5, 5, 5, 1};
  ASSERT_EQ(pack(Side::right, square, weights), Status::ok);
  EXPECT_EQ(gemm_with(a.packed, &weights), Status::packed_wrong_side);
  ASSERT_EQ(pack(Side::left, square, weights), Status::ok);
  EXPECT_EQ(gemm_with(b.packed, &weights), Status::packed_wrong_side);
  const armlet::Packed<float> thief = std::move(weights.f32);
  EXPECT_EQ(thief.rows(), 5U);
  EXPECT_EQ(gemm_with(a.packed, &weights), Status::packed_empty);
}

TEST_F(BadInput, AResidualOfAnotherShapeOrType) {
  const auto with_residual = [&](const View& residual) { return gemm_with(options.residual, residual_of(residual)); };
  EXPECT_EQ(with_residual({Type::f32, at(500), 3, 6, 6, 1}), Status::residual_shape_differs);
  EXPECT_EQ(with_residual({Type::f32, at(500), 4, 1, 1, 1}), Status::residual_shape_differs);
  EXPECT_EQ(with_residual({Type::f16, at(500), 4, 6, 6, 1}), Status::unsupported_type);
  EXPECT_EQ(with_residual({Type::f32, nullptr, 4, 6, 6, 1}), Status::null_data);
  EXPECT_EQ(with_residual({Type::f32, at(500), 4, 6, PTRDIFF_MAX, 1}), Status::size_overflow);
}

TEST_F(BadInput, AResidualThatOverlapsTheOutputWithoutBeingIt) {
  for (const View& residual : {View{Type::f32, at(201), 4, 6, 6, 1}, View{Type::f32, at(200), 4, 6, 1, 4},
                               View{Type::f32, at(200), 4, 6, 0, 1}}) {
    EXPECT_EQ(gemm_with(options.residual, residual_of(residual)), Status::output_overlaps_input);
  }
  const View first_of_the_batch{Type::f32, at(200), 4, 6, 6, 1, 0};
  EXPECT_EQ(gemm_with(options.residual, residual_of(first_of_the_batch), 2), Status::output_overlaps_input);
}

TEST_F(BadInput, BiasesOfTheWrongTypeOrGivenTwice) {
  const auto* halves = reinterpret_cast<const armlet::Half*>(at(500));
  const auto* bfloats = reinterpret_cast<const armlet::BFloat16*>(at(500));
  EXPECT_EQ(gemm_with(options.col_bias16, halves), Status::unsupported_type);
  b.type = Type::f16;
  EXPECT_EQ(gemm_with(options.row_bias16, bfloats), Status::unsupported_type);
  EXPECT_EQ(gemm_with(options.col_bias16, reinterpret_cast<const armlet::Half*>(at(223))),
            Status::output_overlaps_input);
  options.col_bias = at(600);
  EXPECT_EQ(gemm_with(options.col_bias16, halves), Status::invalid_option);
}

TEST_F(BadInput, ALaterBiasOfABatchThatMeetsTheOutputOrOverflows) {
  options.col_bias = at(500);
  EXPECT_EQ(gemm_with(options.col_bias_stride, -260, 2), Status::output_overlaps_input);
  EXPECT_EQ(gemm_with(options.col_bias_stride, PTRDIFF_MAX, 2), Status::size_overflow);
}

TEST_F(BadInput, AnUnknownActivationOrRounding) {
  for (const int value : {-1, 7}) {
    EXPECT_EQ(gemm_with(options.activation, Activation{value}), Status::invalid_option);
    EXPECT_EQ(gemm_with(options.activations, Activations{value}), Status::invalid_option);
  }
}

TEST_F(BadInput, GroupsThatDoNotDivideTheChannels) {
  for (const size_t count : {0U, 4U, 12U}) EXPECT_EQ(norm_with(groups, count), Status::invalid_groups);
}

TEST_F(BadInput, ANegativeOrNanEpsilon) {
  for (const float epsilon : {-1e-5F, -1e-45F, kNanF, -kNanF})
    EXPECT_EQ(norm_with(norm.epsilon, epsilon), Status::invalid_epsilon);
}

TEST_F(BadInput, AClampThatIsReversedOrNan) {
  for (const auto& [least, most] : {std::pair{1.0F, 0.0F}, {-1.0F, -2.0F}, {kNanF, 0.0F}, {0.0F, kNanF}}) {
    options.clamp_min = norm.clamp_min = least;
    options.clamp_max = norm.clamp_max = most;
    EXPECT_EQ(multiply(), Status::invalid_clamp);
    EXPECT_EQ(normalise(), Status::invalid_clamp);
  }
}

TEST_F(BadInput, AnUnknownLayout) { EXPECT_EQ(norm_with(shape.layout, Layout{4}), Status::unsupported_layout); }

// On an older core, this is what keeps a forced variant from executing an instruction that the core lacks.
TEST_F(BadInput, AVariantThatCannotRun) {
  for (const Type type : kTypes) {
    a.type = b.type = c.type = type;
    for (const int value : {-1, 1, 2, 3, 4, 5, 6, 7, 8}) {
      options.variant = norm.variant = Variant{value};
      if (available(options.variant, type)) continue;
      View weights = b;
      Weights packed;
      EXPECT_EQ(multiply(), Status::variant_unavailable);
      EXPECT_EQ(pack(Side::right, weights, packed, options), Status::variant_unavailable);
      EXPECT_EQ(instance_norm(context, shape, type, x, y, norm), Status::variant_unavailable);
      EXPECT_TRUE(type == Type::f32 || widen(type, x, y, 8, norm.variant) == Status::variant_unavailable);
    }
  }
}

TEST(Messages, NameTheCause) {
  const std::pair<Status, const char*> causes[] = {
      {Status::inner_dimensions_differ, "inner dimensions"},
      {Status::output_shape_differs, "output's dimensions"},
      {Status::null_data, "null"},
      {Status::output_overlaps_itself, "overlaps itself"},
      {Status::output_overlaps_input, "overlaps an input"},
      {Status::size_overflow, "overflow"},
      {Status::packed_empty, "empty"},
      {Status::packed_wrong_side, "other side"},
      {Status::invalid_groups, "groups"},
      {Status::invalid_epsilon, "epsilon"},
      {Status::invalid_clamp, "clamp_min"},
      {Status::scratch_too_small, "scratch"},
      {Status::out_of_memory, "allocation"},
      {Status::variant_unavailable, "variant"},
      {Status::invalid_options_size, "size"},
      {Status::invalid_share, "share"},
      {Status::plan_empty, "prepare"},
      {Status::residual_shape_differs, "residual"},
      {Status::packed_count_differs, "batch"},
      {Status::packed_truncated, "truncated"},
      {Status::packed_damaged, "damaged"},
      {Status::packed_too_new, "later release"},
      {Status::packed_needs_repack, "repack"},
      {Status::memory_too_small, "packed_size"},
      {Status::memory_misaligned, "multiple"},
  };
  for (const auto& [status, cause] : causes) EXPECT_PRED_FORMAT2(testing::IsSubstring, cause, message(status));
}

class OrdinaryInput : public Seeded {};

TEST_F(OrdinaryInput, ALayerWritesIntoTheConcatenationThatItReads) {
  const Product product({{Type::f32, Type::f32, Type::f32}, 9, 7, 5}, Variant::automatic);
  Tensor joined(Type::f32, 9, 12);
  const std::vector<double> a = product.a.values();
  joined.generate([&](size_t i) { return i % 12 < 5 ? a[i / 12 * 5 + i % 12] : 0; });
  auto* data = static_cast<float*>(joined.view.data);
  ASSERT_EQ(gemm(context, {Type::f32, data, 9, 5, 12, 1}, product.b, {Type::f32, data + 5, 9, 7, 12, 1}), Status::ok);
  ASSERT_EQ(product.run(context), Status::ok);
  const std::vector<double> c = product.c.values();
  for (size_t i = 0; i < joined.size(); ++i)
    ASSERT_EQ(data[i], i % 12 < 5 ? a[i / 12 * 5 + i % 12] : c[i / 12 * 7 + i % 12 - 5]) << i;
}

TEST_F(OrdinaryInput, OverlapIsJudgedAsListingEveryElementWould) {
  const auto stride = [](size_t most) { return ptrdiff_t(between(0, 2 * most)) - ptrdiff_t(most); };
  const auto elements = [](const View& view, ptrdiff_t batch) {
    std::set<const float*> all;
    for (ptrdiff_t i = 0; i < batch; ++i)
      for (ptrdiff_t row = 0; row < ptrdiff_t(view.rows); ++row)
        for (ptrdiff_t col = 0; col < ptrdiff_t(view.cols); ++col)
          all.insert(static_cast<float*>(view.data) + i * view.batch_stride + row * view.row_stride +
                     col * view.col_stride);
    return all;
  };
  std::vector<float> buffer(400);
  float zero = 0;
  std::set<Status> seen;
  for (size_t round = 0; round < rounds(300); ++round) {
    const size_t batch = between(1, 3);
    const size_t m = between(1, 4);
    const size_t n = between(1, 4);
    const size_t k = between(1, 4);
    const View c{Type::f32, &buffer[200], m, n, stride(14), stride(4), stride(40)};
    View a{Type::f32, &buffer[between(180, 220)], m, k, c.row_stride, c.col_stride, c.batch_stride};
    if (one_in(2)) a = {Type::f32, a.data, m, k, stride(14), stride(4), stride(40)};
    const auto written = elements(c, ptrdiff_t(batch));
    const auto read = elements(a, ptrdiff_t(batch));
    const bool meet = std::any_of(read.begin(), read.end(), [&](const float* at) { return written.count(at) != 0; });
    const Status expected = written.size() < batch * m * n ? Status::output_overlaps_itself
                            : meet                         ? Status::output_overlaps_input
                                                           : Status::ok;
    const Status status = gemm_batched(context, batch, a, {Type::f32, &zero, k, n, 0, 0}, c);
    ASSERT_EQ(status, expected) << "in round " << round;
    seen.insert(status);
  }
  EXPECT_EQ(seen.size(), 3U);
}

}  // namespace
}  // namespace test
