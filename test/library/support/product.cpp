#include "product.hpp"

#include <sstream>

namespace test {
namespace {

// Any strides that are allowed: gaps, either direction, and for an input, repeats.
void randomise_strides(View& view, bool is_input) {
  const bool by_rows = !one_in(3);
  ptrdiff_t& inner = by_rows ? view.col_stride : view.row_stride;
  ptrdiff_t& outer = by_rows ? view.row_stride : view.col_stride;
  inner = one_of({1, 1, 1, 1, 2, 3});
  outer = inner * ptrdiff_t(by_rows ? view.cols : view.rows) + one_of({0, 0, 1, 3, 8});
  view.batch_stride = outer * ptrdiff_t(by_rows ? view.rows : view.cols) + one_of({0, 5});
  if (is_input && one_in(3)) view.batch_stride = 0;
  for (ptrdiff_t* stride : {&inner, &outer, &view.batch_stride}) {
    if (one_in(8)) *stride = -*stride;
    if (is_input && one_in(16)) *stride = 0;
  }
}

Tensor operand(const ProductSpec& spec, Type type, size_t rows, size_t cols, Order order, bool is_input) {
  View view{type, nullptr, rows, cols, ptrdiff_t(cols), 1, ptrdiff_t(rows * cols)};
  if (order == Order::col_major) {
    view.row_stride = 1;
    view.col_stride = ptrdiff_t(rows);
  }
  if (order == Order::any) randomise_strides(view, is_input);
  Tensor tensor(view, spec.batch, spec.guard);
  return is_input ? tensor.randomise() : tensor;
}

Tensor random_bias(const ProductSpec& spec, Type type, size_t count, ptrdiff_t batch_stride) {
  return Tensor({type, nullptr, 1, count, 0, 1, batch_stride}, spec.batch, spec.guard).randomise();
}

void point_to_bias(const Tensor& bias, const float*& floats, armlet::Values16& narrow, ptrdiff_t& stride) {
  floats = bias.view.type == Type::f32 ? bias.floats() : nullptr;
  narrow.data = bias.view.type == Type::f32 ? nullptr : bias.view.data;
  narrow.type = bias.view.type;
  stride = bias.view.batch_stride;
}

bool packs(const ProductSpec& spec, Packing side) { return spec.packing == side || spec.packing == Packing::both; }

Status pack_operand(View& operand, size_t batch, PackOptions options, std::shared_ptr<Weights>& weights) {
  options.count = operand.batch_stride == 0 ? 1 : batch;
  options.stride = operand.batch_stride;
  weights = std::make_shared<Weights>();
  const Status status = pack_as(operand.type, operand, *weights, options);
  operand = view_of(*weights, operand.type);
  return status;
}

std::vector<double> values_if(bool is_used, const Tensor& tensor) {
  return is_used ? tensor.values() : std::vector<double>(tensor.size());
}

std::ostream& operator<<(std::ostream& out, const View& view) {
  return out << name_of(view.type) << " with strides " << view.batch_stride << "," << view.row_stride << ","
             << view.col_stride;
}

// The three ways to make a call. The variant of the last is automatic where that means the same.
Status call_in_order(Call call, Context& context) {
  call.options.schedule = Schedule::in_order;
  return call.multiply(context);
}

Status plan_out_of_order(Call call, Context& context) {
  call.options.schedule = Schedule::out_of_order;
  GemmPlan plan;
  const Status status = call.prepare(plan);
  return status == Status::ok ? run_plan(context, plan, call.data()) : status;
}

Status call_by_shares(Call call, Context& context) {
  if (call.options.variant == selected(Types{call.a.type, call.b.type, call.c.type}.narrowest())) {
    call.options.variant = Variant::automatic;
  }
  Status status = Status::ok;
  const size_t count = between(1, 3);
  for (size_t index = count; index-- > 0 && status == Status::ok;) status = call.multiply(context, {index, count});
  return status;
}

}  // namespace

std::vector<Types> combinations(Type type) {
  if (type == Type::f32) return {kFloats};
  return {{type, type, type}, {type, type, Type::f32}, {Type::f32, type, Type::f32}, {type, Type::f32, Type::f32}};
}

Status Call::multiply(Context& context, Share share) const {
  return packing == Status::ok ? gemm_batched(context, batch, a, b, c, options, share) : packing;
}

Status Call::prepare(GemmPlan& plan) const {
  return packing == Status::ok ? test::prepare(plan, batch, a, b, c, options) : packing;
}

Product::Product(const ProductSpec& shape, Variant variant)
    : spec(shape),
      a(operand(spec, spec.types.a, spec.m, spec.k, spec.a, true)),
      b(operand(spec, spec.types.b, spec.k, spec.n, spec.b, true)),
      c(operand(spec, spec.types.c, spec.m, spec.n, spec.c, false)),
      row_bias(random_bias(spec, Type::f32, spec.m, 0)),
      col_bias(random_bias(spec, Type::f32, spec.n, 0)),
      options(gemm_defaults()) {
  options.variant = variant;
}

void Product::use_biases() {
  point_to_bias(row_bias, options.row_bias, options.row_bias16, options.row_bias_stride);
  point_to_bias(col_bias, options.col_bias, options.col_bias16, options.col_bias_stride);
}

void Product::use_biases_for_each(Type type) {
  row_bias = random_bias(spec, type, spec.m, ptrdiff_t(spec.m) * one_of({1, 2, -1}));
  col_bias = random_bias(spec, type, spec.n, ptrdiff_t(spec.n) * one_of({1, 2, -1}));
  use_biases();
}

void Product::use_residual(Order order) {
  residual = operand(spec, spec.types.c, spec.m, spec.n, order, true);
  options.residual = residual_of(*residual);
}

void Product::use_output_as_residual() {
  residual.reset();
  options.residual = residual_of(c.randomise());
}

void Product::randomise_epilogue() {
  if (one_in(3)) options.row_bias = row_bias.floats();
  if (one_in(2)) options.col_bias = col_bias.floats();
  if (one_in(6)) use_biases_for_each(one_of({Type::f32, spec.types.narrowest()}));
  if (one_in(4)) options.alpha = one_of({-1.0F, 0.3F, 0.0F, 5.0F});
  if (one_in(4)) options.beta = one_of({1.0F, -0.6F});
  if (options.beta != 0) c.randomise();
  if (one_in(6)) use_residual(one_of({spec.c, Order::any}));
  if (one_in(12)) use_output_as_residual();
  options.residual_last = one_in(3);
  if (one_in(5)) options.activation = static_cast<Activation>(between(1, size_t(Activation::gelu_tanh)));
  options.slope = one_of({0.01F, -0.5F, 2.0F});
  randomise_clamp(options);
}

void Product::use_outer_product() {
  a.generate([&](size_t i) { return i / spec.k % 7 + 1; });
  b.generate([&](size_t i) { return i % spec.n % 5 + 1; });
}

testing::AssertionResult Product::holds_outer_product() const {
  std::vector<double> wanted(spec.m * spec.n);
  for (size_t i = 0; i < wanted.size(); ++i) wanted[i] = double((i / spec.n % 7 + 1) * (i % spec.n % 5 + 1) * spec.k);
  return all_near(c.values(), wanted) << describe();
}

// A Packed brings its variant to the product, and only some variants can pack floats.
Variant Product::called_variant() const {
  const bool packs_floats = (packs(spec, Packing::left) && spec.types.a == Type::f32) ||
                            (packs(spec, Packing::right) && spec.types.b == Type::f32);
  return packs_floats && !built(options.variant, Type::f32) ? Variant::automatic : options.variant;
}

Call Product::call() const {
  Call call{spec.batch, a, b, c, options, Status::ok, nullptr, nullptr};
  call.options.variant = called_variant();
  const bool for_half_sums = (options.accumulate == Accumulate::f16) != packs_for_other_sums;
  const Accumulate sums = for_half_sums ? Accumulate::f16 : Accumulate::f32;
  if (packs(spec, Packing::left)) {
    call.packing = pack_operand(call.a, spec.batch, {Side::left, sums, called_variant()}, call.left);
  }
  if (packs(spec, Packing::right) && call.packing == Status::ok) {
    call.packing = pack_operand(call.b, spec.batch, {Side::right, sums, called_variant()}, call.right);
  }
  return call;
}

Call Product::call_with(const Weights& weights, Type type) const {
  Call arguments = call();
  (weights.of(type).shape.side == Side::left ? arguments.a : arguments.b) = view_of(weights, type);
  return arguments;
}

testing::AssertionResult Product::is_right(Context& context) const {
  for (const Tensor* input : {&a, &b, &row_bias, &col_bias}) input->memory.make_read_only();
  const std::vector<double> before = c.values();
  const std::vector<unsigned char> bytes_before = c.bytes();
  const Call arguments = call();
  const std::pair<const char*, Status (*)(Call, Context&)> ways[] = {
      {"one in-order call", call_in_order}, {"an out-of-order plan", plan_out_of_order}, {"shares", call_by_shares}};
  std::vector<unsigned char> first;
  for (const auto& [way, multiply] : ways) {
    c.restore(bytes_before);
    const Status status = multiply(arguments, context);
    if (status != Status::ok) return testing::AssertionFailure() << way << ": " << message(status) << describe();
    if (first.empty()) first = c.bytes();
    if (c.bytes() != first) return testing::AssertionFailure() << "other bits from " << way << describe();
  }
  return holds_result(before);
}

std::vector<reference::Expected> Product::expected(const std::vector<double>& before) const {
  const Variant variant = called_variant() == Variant::automatic ? selected(spec.types.narrowest()) : called_variant();
  reference::Arithmetic arithmetic =
      reference::arithmetic_of(spec.types.a, spec.types.b, spec.types.c, options, variant);
  // The roundings of a sum of equal terms all lean one way.
  const bool terms_repeat = a.view.col_stride == 0 && b.view.row_stride == 0;
  if (!terms_repeat) arithmetic.tolerance = tolerance;

  const std::vector<double> left = a.values();
  const std::vector<double> right = b.values();
  const std::vector<double> of_rows = values_if(options.row_bias || options.row_bias16.data, row_bias);
  const std::vector<double> of_cols = values_if(options.col_bias || options.col_bias16.data, col_bias);
  const std::vector<double> residuals = residual ? residual->values() : before;
  std::vector<reference::Expected> all(c.size());
  for (size_t i = 0; i < all.size(); ++i) {
    const size_t col = i % spec.n;
    const size_t line = i / spec.n;
    const size_t matrix = line / spec.m;
    const reference::Terms terms{left.data() + line * spec.k,
                                 spec.k == 0 ? nullptr : &right[matrix * spec.k * spec.n + col],
                                 spec.n,
                                 spec.k,
                                 before.empty() ? kNan : before[i],
                                 of_rows[line],
                                 of_cols[matrix * spec.n + col],
                                 options.residual.is_given ? residuals[i] : 0};
    all[i] = reference::gemm_element(terms, options, arithmetic);
  }
  return all;
}

testing::AssertionResult Product::holds_result(const std::vector<double>& before) const {
  const std::vector<reference::Expected> wanted = expected(before);
  const std::vector<double> results = c.values();
  for (size_t i = 0; i < results.size(); ++i) {
    if (wanted[i].admits(results[i], spec.types.c)) continue;
    const size_t line = i / spec.n;
    return testing::AssertionFailure() << "c[" << line / spec.m << "](" << line % spec.m << ", " << i % spec.n
                                       << ") is " << results[i] << ", not within " << wanted[i].bound << " of "
                                       << wanted[i].value << describe();
  }
  if (!c.gaps_are_untouched()) return testing::AssertionFailure() << "a gap in c was written" << describe();
  return testing::AssertionSuccess();
}

std::string Product::describe() const {
  const char* const packings[] = {"nothing", "b", "a", "a and b"};
  std::ostringstream out;
  out << "\n  " << spec.batch << " of M=" << spec.m << " N=" << spec.n << " K=" << spec.k;
  out << "; a " << a.view << "; b " << b.view << "; c " << c.view;
  out << "\n  packs " << packings[static_cast<int>(spec.packing)];
  if (packs_for_other_sums) out << " for the other sums";
  out << "; sums " << name_of(static_cast<Type>(options.accumulate));
  if (options.activations == Activations::rounded) out << "; rounded activations";
  out << "; alpha " << options.alpha << "; beta " << options.beta;
  if (options.row_bias || options.row_bias16.data) out << "; row bias " << row_bias.view;
  if (options.col_bias || options.col_bias16.data) out << "; column bias " << col_bias.view;
  if (options.residual.is_given) out << "; residual " << (residual ? residual->view : c.view);
  if (options.residual.is_given) out << (residual ? "" : ", in c") << (options.residual_last ? ", last" : "");
  out << "; activation " << int(options.activation) << "; clamp " << options.clamp_min << " to " << options.clamp_max;
  return out.str();
}

}  // namespace test
