#include "convolution.hpp"

#include <cstring>
#include <sstream>

namespace test {
namespace {

size_t outputs_along(size_t padded, size_t taps, size_t stride, size_t dilation) {
  return (padded - (taps - 1) * dilation - 1) / stride + 1;
}

// Each axis gets a gap after its run of the faster ones, and may go backwards.
armlet_image with_gaps(armlet_image image, bool wanted) {
  if (!wanted) return image;
  const size_t block = armlet::block_size(static_cast<Layout>(image.layout));
  using Axis = std::pair<ptrdiff_t*, size_t>;
  const Axis channels{&image.channel_stride, (image.channels + block - 1) / block};
  const Axis cols{&image.col_stride, image.width};
  const Axis rows{&image.row_stride, image.height};
  const Axis batch{&image.batch_stride, image.batch};
  const bool is_nhwc = image.layout == ARMLET_NHWC;
  size_t stride = block;
  for (const auto& [field, count] :
       is_nhwc ? std::vector{channels, cols, rows, batch} : std::vector{cols, rows, channels, batch}) {
    if (one_in(stride == block ? 8 : 2)) stride += between(1, 3);
    *field = one_in(8) ? -ptrdiff_t(stride) : ptrdiff_t(stride);
    stride *= count;
  }
  return image;
}

std::vector<double> planes_of(const ImageTensor& tensor) {
  const armlet_image& image = tensor.image;
  const std::vector<double> values = tensor.values();
  std::vector<double> planes;
  for (size_t plane = 0; plane < image.batch * image.channels; ++plane) {
    for (size_t pixel = 0; pixel < image.height * image.width; ++pixel) {
      planes.push_back(values[tensor.index_of(plane / image.channels, plane % image.channels, pixel)]);
    }
  }
  return planes;
}

bool pads_blocks_with_zeros(const ImageTensor& tensor) {
  const armlet_image& image = tensor.image;
  const size_t block = armlet::block_size(static_cast<Layout>(image.layout));
  if (image.channels % block == 0) return true;
  const std::vector<double> values = tensor.values();
  const size_t pixels = image.height * image.width;
  for (size_t channel = image.channels; channel % block != 0; ++channel) {
    for (size_t i = 0; i < image.batch * pixels; ++i) {
      if (values[tensor.index_of(i / pixels, channel, i % pixels)] != 0) return false;
    }
  }
  return true;
}

double any_input(size_t /*channel*/, size_t /*row*/, size_t /*col*/) { return uniform(-1, 1); }

}  // namespace

armlet_image ConvSpec::x(Type type) const {
  return dense_image(type, x_layout, batch, filter.in_channels, height, width);
}

armlet_image ConvSpec::y(Type type) const {
  return dense_image(
      type, y_layout, batch, filter.out_channels,
      outputs_along(padding.top + height + padding.bottom, filter.height, filter.stride_y, filter.dilation_y),
      outputs_along(padding.left + width + padding.right, filter.width, filter.stride_x, filter.dilation_x));
}

ConvSpec same_padding(size_t height, size_t width, size_t in, size_t out, size_t kernel, size_t stride, size_t groups) {
  const size_t half = kernel / 2;
  return {{out, in, kernel, kernel, groups, stride, stride}, height, width, {half, half, half, half}};
}

Convolution::Convolution(Type element, const ConvSpec& sizes, Variant variant, Accumulate sums)
    : type(element),
      spec(sizes),
      x(with_gaps(spec.x(type), spec.has_gaps), Guard::either),
      y(with_gaps(spec.y(type), spec.has_gaps), Guard::either),
      weights(type, spec.filter.out_channels,
              spec.filter.in_channels / spec.filter.groups * spec.filter.height * spec.filter.width),
      packing{one_of({WeightOrder::oihw, WeightOrder::ohwi}), sums, variant},
      filter(type) {
  options.padding = spec.padding;
  generate(x, any_input);
  weights.randomise();
}

void Convolution::use_ones(double input) {
  generate(x, [&](size_t, size_t, size_t) { return input; });
  weights.fill(1);
}

void Convolution::use_bias() {
  bias_ = std::make_shared<Tensor>(one_in(2) ? type : Type::f32, 1, spec.filter.out_channels);
  bias_->randomise();
  if (bias_->view.type == Type::f32) {
    options.bias = bias_->floats();
  } else {
    options.bias16 = as_values16(type, bias_->view.data);
  }
}

void Convolution::use_residual(bool in_place) {
  ConvSpec other = spec;
  if (one_in(3)) other.y_layout = kLayouts[between(0, 3)];
  residual_ =
      std::make_shared<ImageTensor>(in_place ? y.image : with_gaps(other.y(type), spec.has_gaps), Guard::either);
  generate(*residual_, any_input);
  adds_in_place_ = in_place;
  options.residual.image = in_place ? y.image : residual_->image;
  options.residual.is_given = true;
}

void Convolution::randomise_epilogue() {
  if (!one_in(4)) use_bias();
  randomise_clamp(options);
  if (one_in(4)) options.activation = one_of({Activation::leaky_relu, Activation::hard_swish, Activation::silu});
  if (one_in(4)) use_residual(!spec.has_gaps && one_in(2));
  options.residual_last = one_in(2);
  options.schedule = one_of({Schedule::in_order, Schedule::out_of_order});
}

Status Convolution::prepare() {
  const Status status = pack_filter(spec.filter, weights, filter, packing);
  return status == Status::ok ? test::prepare(plan, x.image, filter, y.image, options) : status;
}

void Convolution::reset() const {
  std::memset(y.memory.data(), 0xFF, y.memory.size());
  if (adds_in_place_) y.restore(residual_->bytes());
}

ConvData Convolution::data() const {
  return {x.image.data, const_cast<void*>(y.image.data), options.residual.image.data};
}

Status Convolution::run() {
  if (const Status status = prepare(); status != Status::ok) return status;
  reset();
  const GuardedMemory scratch(plan.scratch_size());
  Context context;
  context.use_scratch(scratch.data(), scratch.size());
  return run_plan(context, plan, data());
}

testing::AssertionResult Convolution::is_right() {
  const Status status = run();
  return status == Status::ok ? holds_result()
                              : testing::AssertionFailure() << message(status) << " for " << describe();
}

std::vector<double> Convolution::outputs() const { return planes_of(y); }

std::vector<double> Convolution::weights_as_oihw() const {
  std::vector<double> given = weights.values();
  if (packing.order == WeightOrder::oihw) return given;
  const size_t taps = spec.filter.height * spec.filter.width;
  const size_t depth = weights.view.cols;
  const size_t inputs = depth / taps;
  std::vector<double> ordered(given.size());
  for (size_t i = 0; i < given.size(); ++i) ordered[i - i % depth + i % inputs * taps + i % depth / inputs] = given[i];
  return ordered;
}

std::vector<reference::Expected> Convolution::expected_outputs() const {
  const std::vector<double> inputs = planes_of(x);
  const std::vector<double> kernels = weights_as_oihw();
  const std::vector<double> biases = bias_ ? bias_->values() : std::vector<double>(y.image.channels);
  const std::vector<double> residuals = residual_ ? planes_of(*residual_) : std::vector<double>();
  GemmOptions sums;
  sums.accumulate = packing.accumulate;
  reference::Convolution conv{spec.filter,
                              options.padding,
                              spec.height,
                              spec.width,
                              nullptr,
                              kernels.data(),
                              biases.data(),
                              nullptr,
                              reference::epilogue_of(options),
                              reference::arithmetic_of(type, type, type, sums, filter.state().direct.variant),
                              algorithm() == "winograd"};
  conv.arithmetic.tolerance = tolerance;
  std::vector<reference::Expected> expected;
  for (size_t image = 0; image < spec.batch; ++image) {
    conv.x = inputs.data() + image * (inputs.size() / spec.batch);
    if (residual_) conv.residual = &residuals[expected.size()];
    for (const reference::Expected& output : conv_outputs(conv)) expected.push_back(output);
  }
  return expected;
}

testing::AssertionResult Convolution::holds_result() const {
  const std::vector<double> results = outputs();
  const std::vector<reference::Expected> expected = expected_outputs();
  for (size_t i = 0; i < results.size(); ++i) {
    if (expected[i].admits(results[i], type)) continue;
    return testing::AssertionFailure() << "output " << i << " is " << results[i] << ", not " << expected[i].value
                                       << " within " << expected[i].bound << ", for " << describe();
  }
  if (!y.has_untouched_gaps()) return testing::AssertionFailure() << "a gap was written, for " << describe();
  if (!pads_blocks_with_zeros(y))
    return testing::AssertionFailure() << "the last block is not padded with zeros, for " << describe();
  return testing::AssertionSuccess();
}

std::string Convolution::describe() const {
  const FilterShape& shape = spec.filter;
  const Padding& padding = options.padding;
  std::ostringstream text;
  text << algorithm() << ": " << spec.batch << " of " << spec.height << 'x' << spec.width << ", " << shape.in_channels
       << " to " << shape.out_channels << " channels in " << shape.groups << " groups, kernel " << shape.height << 'x'
       << shape.width << ", strides " << shape.stride_y << ' ' << shape.stride_x << ", dilations " << shape.dilation_y
       << ' ' << shape.dilation_x << ", padding " << padding.top << ' ' << padding.left << ' ' << padding.bottom << ' '
       << padding.right << " of mode " << int(padding.mode) << ", layouts " << int(spec.x_layout) << ' '
       << int(spec.y_layout) << ", gaps " << spec.has_gaps << ", sums " << int(packing.accumulate) << ", activation "
       << int(options.activation) << ", residual " << bool(residual_);
  return text.str();
}

std::vector<Accumulate> OnConvVariant::kinds_of_sums() const {
  if (variant == Variant::neon_fp16 || variant == Variant::neon_fhm) return {Accumulate::f32, Accumulate::f16};
  return {Accumulate::f32};
}

Convolution OnConvVariant::with_random_options(const ConvSpec& spec) const {
  Convolution conv(type, spec, variant, one_of({Accumulate::f32, Accumulate::f16}));
  conv.randomise_epilogue();
  return conv;
}

}  // namespace test
