#include "problems.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace test {
namespace {

using testing::AssertionFailure, testing::AssertionResult, testing::AssertionSuccess;

bool near(double value, double expected, double tolerance) {
  if (std::isnan(expected)) return std::isnan(value);
  return value == expected || (std::isfinite(expected) && std::abs(value - expected) <= tolerance);
}

template <class Options>
double clamp(double value, const Options& options) {
  return std::clamp<double>(value, options.clamp_min, options.clamp_max);
}

template <class Options>
void randomise_clamp(Options& options) {
  if (one_in(4)) options.clamp_min = one_of({0.0F, -0.7F});
  if (one_in(4)) options.clamp_max = one_of({0.0F, 0.9F, 6.0F});
}

double optional(const float* values, size_t index, double otherwise) { return values ? values[index] : otherwise; }

// Most callers force neither the variant nor the schedule, and the library has a shorter path for them.
template <class Options>
Options as_called(Options options, Type type) {
  if (options.schedule == Schedule::automatic && options.variant == selected(type))
    options.variant = Variant::automatic;
  return options;
}

// Runs a problem on each schedule, from the same output.
template <class Problem>
AssertionResult schedules_agree(Problem& problem, Context& context) {
  const Tensor& output = problem.result();
  const std::vector<unsigned char> before = output.bytes();
  std::vector<unsigned char> first;
  for (const Schedule schedule : {Schedule::in_order, Schedule::out_of_order, Schedule::automatic}) {
    output.restore(before);
    problem.options.schedule = schedule;
    if (const Status status = problem.run(context); status != Status::ok) return AssertionFailure() << message(status);
    if (schedule == Schedule::in_order) first = output.bytes();
    if (output.bytes() != first) return AssertionFailure() << "schedule " << int(schedule) << " gives other bits";
  }
  return AssertionSuccess();
}

// Any strides that are allowed: gaps, either direction, and for an input, repeats.
void randomise_strides(View& view, bool is_input) {
  const bool by_rows = !one_in(3);
  ptrdiff_t &inner = by_rows ? view.col_stride : view.row_stride, &outer = by_rows ? view.row_stride : view.col_stride;
  inner = one_of({1, 1, 1, 1, 2, 3});
  outer = inner * ptrdiff_t(by_rows ? view.cols : view.rows) + one_of({0, 0, 1, 3, 8});
  view.batch_stride = outer * ptrdiff_t(by_rows ? view.rows : view.cols) + one_of({0, 5});
  if (is_input && one_in(3)) view.batch_stride = 0;
  for (ptrdiff_t* stride : {&inner, &outer, &view.batch_stride}) {
    if (one_in(8)) *stride = -*stride;
    if (is_input && one_in(16)) *stride = 0;
  }
}

Tensor operand(const ProductSpec& spec, Type type, size_t rows, size_t cols, Order order, bool is_input, bool packed) {
  View view{type, nullptr, rows, cols, ptrdiff_t(cols), 1, ptrdiff_t(rows * cols)};
  if (order == Order::col_major) view.row_stride = 1, view.col_stride = ptrdiff_t(rows);
  if (order == Order::any) randomise_strides(view, is_input);
  if (packed) view.batch_stride = 0;
  Tensor tensor(view, spec.batch, spec.guard);
  return is_input ? tensor.randomise() : tensor;
}

Tensor row(Type type, size_t count, Guard guard) { return {{type, nullptr, 1, count, 0, 1}, 1, guard}; }

bool packs(const ProductSpec& spec, Packing side) { return spec.packing == side || spec.packing == Packing::both; }

std::ostream& operator<<(std::ostream& out, const View& view) {
  return out << name_of(view.type) << " with strides " << view.batch_stride << "," << view.row_stride << ","
             << view.col_stride;
}

size_t block_of(const NormShape& shape) {
  const size_t blocks[] = {1, std::max<size_t>(shape.channels, 1), 4, 8};
  return blocks[static_cast<int>(shape.layout)];
}

size_t image_elements(const NormShape& shape) {
  return (shape.channels + block_of(shape) - 1) / block_of(shape) * block_of(shape) * shape.spatial;
}

}  // namespace

AssertionResult all_near(const std::vector<double>& values, const std::vector<double>& expected, double tolerance) {
  if (values.empty()) return AssertionFailure() << "there are no values";
  for (size_t i = 0; i < values.size(); ++i) {
    const double wanted = expected[i % expected.size()];
    if (!near(values[i], wanted, tolerance))
      return AssertionFailure() << "value " << i << " is " << values[i] << ", not " << wanted;
  }
  return AssertionSuccess();
}

std::vector<Types> combinations(Type type) {
  if (type == Type::f32) return {{type, type, type}};
  return {{type, type, type}, {type, type, Type::f32}, {Type::f32, type, Type::f32}, {type, Type::f32, Type::f32}};
}

Product::Product(const ProductSpec& shape, Variant variant)
    : spec(shape),
      a(operand(spec, spec.types.a, spec.m, spec.k, spec.a, true, packs(spec, Packing::left))),
      b(operand(spec, spec.types.b, spec.k, spec.n, spec.b, true, packs(spec, Packing::right))),
      c(operand(spec, spec.types.c, spec.m, spec.n, spec.c, false, false)),
      row_bias(row(Type::f32, spec.m, spec.guard).randomise()),
      col_bias(row(Type::f32, spec.n, spec.guard).randomise()),
      options(gemm_defaults()) {
  options.variant = variant;
}

void Product::use_biases() { options.row_bias = row_bias.floats(), options.col_bias = col_bias.floats(); }

void Product::use_outer_product() {
  a.generate([&](size_t i) { return i / spec.k % 7 + 1; });
  b.generate([&](size_t i) { return i % spec.n % 5 + 1; });
}

AssertionResult Product::holds_outer_product() const {
  std::vector<double> expected(spec.m * spec.n);
  for (size_t i = 0; i < expected.size(); ++i)
    expected[i] = double((i / spec.n % 7 + 1) * (i % spec.n % 5 + 1) * spec.k);
  return all_near(c.values(), expected) << describe();
}

void Product::randomise_epilogue() {
  if (one_in(3)) options.row_bias = row_bias.floats();
  if (one_in(2)) options.col_bias = col_bias.floats();
  if (one_in(4)) options.alpha = one_of({-1.0F, 0.3F, 0.0F, 5.0F});
  if (one_in(4)) options.beta = one_of({1.0F, -0.6F}), c.randomise();
  randomise_clamp(options);
}

Status Product::run(Context& context) const {
  View left = a, right = b;
  Weights left_weights, right_weights;
  GemmOptions call = as_called(options, spec.types.a == Type::f32 ? spec.types.b : spec.types.a);
  // A Packed brings its variant to the product, and only some variants can pack floats.
  const bool packs_floats = (packs(spec, Packing::left) && spec.types.a == Type::f32) ||
                            (packs(spec, Packing::right) && spec.types.b == Type::f32);
  if (packs_floats && !built(call.variant, Type::f32)) call.variant = Variant::automatic;
  GemmOptions packing = call;
  if (packs_for_other_sums) packing.accumulate = call.accumulate == Accumulate::f16 ? Accumulate::f32 : Accumulate::f16;

  Status status = packs(spec, Packing::left) ? pack(Side::left, left, left_weights, packing) : Status::ok;
  if (status == Status::ok && packs(spec, Packing::right)) status = pack(Side::right, right, right_weights, packing);
  if (status != Status::ok) return status;
  return spec.batch == 1 ? gemm(context, left, right, c, call)
                         : gemm_batched(context, spec.batch, left, right, c, call);
}

AssertionResult Product::is_right(Context& context) {
  for (const Tensor* input : {&a, &b, &row_bias, &col_bias}) input->memory.make_read_only();
  const std::vector<double> before = c.values();
  AssertionResult agree = schedules_agree(*this, context);
  return agree ? holds_result(before) : agree << describe();
}

AssertionResult Product::holds_result(const std::vector<double>& before) const {
  const Variant variant = options.variant == Variant::automatic ? selected(Type::f16) : options.variant;
  const bool half_sums = options.accumulate == Accumulate::f16 && spec.types.a == Type::f16 &&
                         spec.types.b == Type::f16 && (variant == Variant::neon_fp16 || variant == Variant::neon_fhm);
  // Below the normal range of Half, a rounding costs up to 2^-25 however small the value.
  const double underflow =
      0x1p-25 * ((spec.types.c == Type::f16) + (half_sums ? std::abs(options.alpha) * double(spec.k) : 0));
  // The roundings of a sum of equal terms all lean one way, so only the worst-case bound holds for it.
  const bool repeats = a.view.col_stride == 0 && b.view.row_stride == 0;
  const double sum_error = std::max(half_sums ? half_sum_error : 2e-6,
                                    repeats ? double(spec.k) * ulp_of(half_sums ? Type::f16 : Type::f32) / 2 : 0);
  const std::vector<double> left = a.values(), right = b.values(), result = c.values();
  for (size_t i = 0; i < result.size(); ++i) {
    const size_t col = i % spec.n, line = i / spec.n, first_right = line / spec.m * spec.k * spec.n + col;
    double sum = 0, magnitude = 0;
    for (size_t step = 0; step < spec.k; ++step) {
      const double term = left[line * spec.k + step] * right[first_right + step * spec.n];
      sum += term, magnitude += std::abs(term);
    }
    sum *= options.alpha, magnitude *= std::abs(options.alpha);
    for (const double term : {options.beta == 0 ? 0 : options.beta * before[i],
                              optional(options.row_bias, line % spec.m, 0), optional(options.col_bias, col, 0)})
      sum += term, magnitude += std::abs(term);
    const double expected = clamp(sum, options);
    const double bound = ulp_of(spec.types.c) * std::abs(expected) + sum_error * magnitude + underflow;
    if (!near(result[i], expected, bound)) {
      return AssertionFailure() << "c[" << line / spec.m << "](" << line % spec.m << ", " << col << ") is " << result[i]
                                << ", not within " << bound << " of " << expected << describe();
    }
  }
  return c.gaps_are_untouched() ? AssertionSuccess() : AssertionFailure() << "a gap in c was written" << describe();
}

std::string Product::describe() const {
  const char* const packings[] = {"nothing", "b", "a", "a and b"};
  std::ostringstream out;
  out << "\n  " << spec.batch << " of M=" << spec.m << " N=" << spec.n << " K=" << spec.k << "; a " << a.view << "; b "
      << b.view << "; c " << c.view << "\n  packs " << packings[static_cast<int>(spec.packing)]
      << (packs_for_other_sums ? " for the other sums" : "") << "; sums "
      << name_of(static_cast<Type>(options.accumulate)) << "; alpha " << options.alpha << "; beta " << options.beta
      << (options.row_bias ? "; row bias" : "") << (options.col_bias ? "; column bias" : "") << "; clamp "
      << options.clamp_min << " to " << options.clamp_max;
  return out.str();
}

Normalisation::Normalisation(Type type, const NormShape& extent, size_t group_count, Variant variant, Guard guard)
    : shape(extent),
      groups(group_count),
      x(row(type, shape.batch * image_elements(shape), guard)),
      y(row(type, x.size(), guard)),
      gamma(row(Type::f32, shape.channels, guard).randomise(-2, 2)),
      beta(row(Type::f32, shape.channels, guard).randomise()),
      options(norm_defaults()),
      block_(block_of(shape)) {
  options.variant = variant;
  // Channels differ, so that statistics from the wrong one show. A large mean takes the kernels' second path.
  const double scale = one_of({0.05, 1.0, 1.0, 30.0}), mean = one_of({0.0, 0.0, 0.5, -8.0});
  generate([&](size_t channel, size_t) {
    return scale * (mean + double(channel % 5) / 8 + uniform(-1, 1) * double(1 + channel % 3));
  });
}

size_t Normalisation::first_of(size_t image, size_t channel) const {
  return image * image_elements(shape) + channel / block_ * block_ * shape.spatial + channel % block_;
}

void Normalisation::use_gamma_and_beta() { options.gamma = gamma.floats(), options.beta = beta.floats(); }

void Normalisation::randomise_options() {
  if (!one_in(3)) options.gamma = gamma.floats();
  if (!one_in(3)) options.beta = beta.floats();
  if (one_in(4)) options.epsilon = one_of({1e-2F, 1e-9F});
  randomise_clamp(options);
  in_place = one_in(2);
}

Status Normalisation::run(Context& context) const {
  if (in_place) y.restore(x.bytes());
  const NormOptions call = as_called(options, x.view.type);
  const void* input = in_place ? y.view.data : x.view.data;
  return groups == 0 ? instance_norm(context, shape, x.view.type, input, y.view.data, call)
                     : group_norm(context, shape, groups, x.view.type, input, y.view.data, call);
}

AssertionResult Normalisation::is_right(Context& context) {
  for (const Tensor* input : {&x, &gamma, &beta}) input->memory.make_read_only();
  AssertionResult agree = schedules_agree(*this, context);
  return agree ? holds_result() : agree << describe();
}

AssertionResult Normalisation::holds_result() const {
  const std::vector<double> input = x.values(), result = y.values();
  const size_t group_size = groups == 0 ? 1 : shape.channels / groups;
  for (size_t first = 0; first < shape.batch * shape.channels; first += group_size) {
    const size_t image = first / shape.channels, first_channel = first % shape.channels;
    const auto average = [&](const auto& term) {
      double sum = 0;
      for (size_t channel = first_channel; channel < first_channel + group_size; ++channel)
        for (size_t pixel = 0, at = first_of(image, channel); pixel < shape.spatial; ++pixel, at += block_)
          sum += term(input[at]);
      return sum / double(group_size * shape.spatial);
    };
    const double mean = average([](double value) { return value; });
    const double variance = average([&](double value) { return (value - mean) * (value - mean); });
    for (size_t channel = first_channel; channel < first_channel + group_size; ++channel) {
      const double scale = optional(options.gamma, channel, 1) / std::sqrt(variance + options.epsilon);
      const double loss_in_mean = 0x1p-23 * std::abs(mean * scale), relative = 2 * ulp_of(y.view.type) + 5e-5;
      for (size_t pixel = 0, at = first_of(image, channel); pixel < shape.spatial; ++pixel, at += block_) {
        const double expected = clamp((input[at] - mean) * scale + optional(options.beta, channel, 0), options);
        const double bound = relative * (1 + std::abs(expected)) + loss_in_mean;
        if (near(result[at], expected, bound)) continue;
        return AssertionFailure() << "image " << image << ", channel " << channel << ", pixel " << pixel << " is "
                                  << result[at] << ", not within " << bound << " of " << expected << " (mean " << mean
                                  << ", variance " << variance << ")" << describe();
      }
    }
  }
  return AssertionSuccess();
}

std::vector<double> Normalisation::output(size_t channel) const {
  const std::vector<double> all = y.values();
  std::vector<double> picked(shape.spatial);
  for (size_t pixel = 0, at = first_of(0, channel); pixel < shape.spatial; ++pixel, at += block_)
    picked[pixel] = all[at];
  return picked;
}

std::string Normalisation::describe() const {
  const char* const layouts[] = {"nchw", "nhwc", "nc4hw4", "nc8hw8"};
  std::ostringstream out;
  out << "\n  " << layouts[static_cast<int>(shape.layout)] << ", batch " << shape.batch << ", " << shape.channels
      << " channels, " << shape.spatial << " pixels, " << groups << " groups" << (in_place ? "; in place" : "")
      << (options.gamma ? "; gamma" : "") << (options.beta ? "; beta" : "") << "; epsilon " << options.epsilon
      << "; clamp " << options.clamp_min << " to " << options.clamp_max;
  return out.str();
}

}  // namespace test
