#include "normalisation.hpp"

#include <algorithm>
#include <cmath>
#include <reference/activations.hpp>
#include <reference/norm.hpp>
#include <sstream>

namespace test {
namespace {

using testing::AssertionFailure, testing::AssertionResult, testing::AssertionSuccess;

Tensor row(Type type, size_t count, Guard guard) { return {{type, nullptr, 1, count, 0, 1}, 1, guard}; }

size_t block_of(const armlet_image& image) { return armlet::block_size(static_cast<Layout>(image.layout)); }
size_t blocks_of(const armlet_image& image) { return (image.channels + block_of(image) - 1) / block_of(image); }

// In elements, how far the strides of one sign lead away from the first element.
size_t image_reach(const armlet_image& image, ptrdiff_t sign) {
  const auto along = [&](size_t count, ptrdiff_t stride) {
    return (count - 1) * size_t(std::max<ptrdiff_t>(sign * stride, 0));
  };
  return along(image.batch, image.batch_stride) + along(blocks_of(image), image.channel_stride) +
         along(image.height, image.row_stride) + along(image.width, image.col_stride) + along(block_of(image), 1);
}

size_t elements_spanned(const armlet_image& image) {
  if (image.batch * image.channels * image.height * image.width == 0) return 0;
  return image_reach(image, -1) + 1 + image_reach(image, 1);
}

NormCall dense_call(NormKind kind, size_t groups, const armlet_image& view) { return {kind, groups, view, view}; }

double rounded_to(Type type, double value) {
  const auto single = static_cast<float>(value);
  return type == Type::f32 ? single : widen_one(type, narrow_one(type, single));
}

}  // namespace

armlet_image dense_image(Type type, Layout layout, size_t batch, size_t channels, size_t height, size_t width) {
  armlet_image view = untyped(armlet::image<float>(nullptr, layout, batch, channels, height, width));
  view.type = static_cast<int>(type);
  return view;
}

armlet_image dense_rows(Type type, size_t rows, size_t cols) {
  return dense_image(type, Layout::nchw, 1, rows, 1, cols);
}

ImageTensor::ImageTensor(const armlet_image& strides, Guard guard)
    : Tensor(row(static_cast<Type>(strides.type), elements_spanned(strides), guard)), image(strides) {
  image.data = size() == 0 ? nullptr : memory.data() + image_reach(image, -1) * bytes_of(view.type);
}

size_t ImageTensor::index_of(size_t batch_index, size_t channel, size_t pixel) const {
  const size_t block = block_of(image);
  const size_t first = size_t(static_cast<const unsigned char*>(image.data) - memory.data()) / bytes_of(view.type);
  const size_t in_plane = image.height == 1 ? pixel * size_t(image.col_stride)
                                            : pixel / image.width * size_t(image.row_stride) +
                                                  pixel % image.width * size_t(image.col_stride);
  return first + batch_index * size_t(image.batch_stride) + channel / block * size_t(image.channel_stride) +
         channel % block + in_plane;
}

bool ImageTensor::has_untouched_gaps() const {
  const size_t padded_channels = blocks_of(image) * block_of(image);
  const size_t pixels = image.height * image.width;
  if (image.batch * padded_channels * pixels == size()) return true;
  std::vector<unsigned char> copy = bytes();
  for (size_t plane = 0; plane < image.batch * padded_channels; ++plane) {
    for (size_t pixel = 0; pixel < pixels; ++pixel) {
      const size_t index = index_of(plane / padded_channels, plane % padded_channels, pixel);
      std::fill_n(copy.begin() + ptrdiff_t(index * bytes_of(view.type)), bytes_of(view.type), 0xFF);
    }
  }
  return std::all_of(copy.begin(), copy.end(), [](unsigned char byte) { return byte == 0xFF; });
}

Normalisation::Normalisation(const NormCall& views, Variant variant, Guard guard)
    : kind(views.kind),
      shape{static_cast<Layout>(views.x.layout), views.x.batch, views.x.channels, views.x.height * views.x.width},
      groups(views.groups),
      x(views.x, guard),
      y(views.y, guard),
      gamma(row(Type::f32, takes_rows() ? shape.spatial : shape.channels, guard).randomise(-2, 2)),
      beta(row(Type::f32, gamma.size(), guard).randomise()),
      options(norm_defaults()) {
  options.variant = variant;
  // Channels differ, so that statistics from the wrong one show.
  const double scale = one_of({0.05, 1.0, 1.0, 30.0});
  const double mean = one_of({0.0, 0.0, 0.5, -8.0, 100.0});
  generate([&](size_t channel, size_t) {
    return scale * (mean + double(channel % 5) / 8 + uniform(-1, 1) * double(1 + channel % 3));
  });
}

Normalisation::Normalisation(Type type, const NormShape& extent, size_t group_count, Variant variant, Guard guard)
    : Normalisation(dense_call(group_count == 0 ? NormKind::instance : NormKind::group, group_count,
                               dense_image(type, extent.layout, extent.batch, extent.channels, 1, extent.spatial)),
                    variant, guard) {}

Normalisation::Normalisation(Type type, NormKind row_kind, size_t rows, size_t cols, Variant variant, Guard guard)
    : Normalisation(dense_call(row_kind, 0, dense_rows(type, rows, cols)), variant, guard) {}

void Normalisation::use_gamma_and_beta() {
  options.gamma = gamma.floats();
  options.beta = beta.floats();
}

// With the strides of x, which may differ from those of y.
std::shared_ptr<ImageTensor> Normalisation::random_operand() const {
  auto operand = std::make_shared<ImageTensor>(x.image, Guard::either);
  operand->randomise(-2, 2);
  operand->memory.make_read_only();
  return operand;
}

void Normalisation::use_residual() {
  residual_ = random_operand();
  options.residual = as_input(kind, residual_->image);
}

void Normalisation::use_skip(bool keeps_sum) {
  skip_ = random_operand();
  options.skip.given = as_input(kind, skip_->image);
  if (!keeps_sum) return;
  sum_ = std::make_shared<ImageTensor>(y.image, Guard::either);
  options.sum.given = as_input(kind, sum_->image);
}

void Normalisation::randomise_options() {
  if (!one_in(3)) options.gamma = gamma.floats();
  if (!one_in(3)) options.beta = beta.floats();
  if (one_in(4)) options.epsilon = one_of({1e-2F, 1e-9F, 0.0F});
  randomise_clamp(options);
  in_place = one_in(2);
}

// Also rounds the floats, which the check reads.
std::shared_ptr<Tensor> Normalisation::narrowed(Tensor& parameters) const {
  const std::vector<double> values = parameters.values();
  const auto rounded = [&](size_t i) { return rounded_to(x.view.type, values[i]); };
  parameters.generate(rounded);
  return std::make_shared<Tensor>(row(x.view.type, values.size(), Guard::either).generate(rounded));
}

void Normalisation::use_16_bit_parameters() {
  gamma16_ = narrowed(gamma);
  beta16_ = narrowed(beta);
  options.gamma = nullptr;
  options.beta = nullptr;
  options.gamma16 = as_values16(x.view.type, gamma16_->view.data);
  options.beta16 = as_values16(x.view.type, beta16_->view.data);
}

void Normalisation::randomise_epilogue() {
  if (x.view.type != Type::f32 && one_in(2)) use_16_bit_parameters();
  if (one_in(4)) {
    options.beta16 = {};
    options.beta = one_in(2) ? beta.floats() : nullptr;
  }
  if (one_in(2)) options.activation = static_cast<Activation>(between(1, ARMLET_ACTIVATION_GELU_TANH));
  if (one_in(2)) use_residual();
  options.residual_last = one_in(2);
  if (takes_rows() && one_in(2)) use_skip(one_in(2));
}

NormCall Normalisation::call() const { return {kind, groups, in_place ? y.image : x.image, y.image}; }

armlet::NormData Normalisation::data() const {
  const auto data_of = [](const ImageTensor* tensor) {
    return tensor ? const_cast<void*>(tensor->image.data) : nullptr;
  };
  return {call().x.data, data_of(&y), data_of(residual_.get()), data_of(skip_.get()), data_of(sum_.get())};
}

void Normalisation::reset() const {
  std::fill_n(y.memory.data(), y.memory.size(), 0xFF);
  if (!in_place) return;
  const size_t element = bytes_of(x.view.type);
  for (size_t plane = 0; plane < shape.batch * shape.channels; ++plane) {
    for (size_t pixel = 0; pixel < shape.spatial; ++pixel) {
      const size_t from = x.index_of(plane / shape.channels, plane % shape.channels, pixel);
      const size_t to = y.index_of(plane / shape.channels, plane % shape.channels, pixel);
      std::copy_n(x.memory.data() + from * element, element, y.memory.data() + to * element);
    }
  }
}

Status Normalisation::run(Context& context) const {
  if (in_place) reset();
  return normalise(context, call(), options);
}

AssertionResult Normalisation::is_right(Context& context) {
  for (const Tensor* input : std::initializer_list<const Tensor*>{&x, &gamma, &beta}) input->memory.make_read_only();
  std::vector<unsigned char> first;
  for (const Schedule schedule : {Schedule::in_order, Schedule::out_of_order, Schedule::automatic}) {
    options.schedule = schedule;
    reset();
    if (const Status status = run(context); status != Status::ok)
      return AssertionFailure() << message(status) << describe();
    if (schedule == Schedule::in_order) first = y.bytes();
    if (y.bytes() != first)
      return AssertionFailure() << "schedule " << int(schedule) << " gives other bits" << describe();
  }
  if (!y.has_untouched_gaps()) return AssertionFailure() << "a gap in y was written" << describe();
  return holds_result();
}

// x, or x + skip, in the order of x's memory.
std::vector<double> Normalisation::normalised_input() const {
  std::vector<double> input = x.values();
  if (!skip_) return input;
  const std::vector<double> skip = skip_->values();
  for (size_t i = 0; i < input.size(); ++i) input[i] = rounded_to(x.view.type, input[i] + skip[i]);
  return input;
}

AssertionResult Normalisation::holds_result() const {
  const Type type = y.view.type;
  const std::vector<double> input = normalised_input();
  const std::vector<double> result = y.values();
  const std::vector<double> residual = residual_ ? residual_->values() : std::vector<double>(input.size());
  const std::vector<double> sum = sum_ ? sum_->values() : std::vector<double>();
  const bool has_gamma = options.gamma || options.gamma16.data;
  const bool has_beta = options.beta || options.beta16.data;
  const auto arithmetic =
      takes_rows() ? reference::row_arithmetic(type, gamma16_ != nullptr) : reference::image_arithmetic(type);
  const auto centre = kind == NormKind::rms ? reference::Centre::zero : reference::Centre::mean;
  const size_t group_size = kind == NormKind::group ? shape.channels / groups : 1;

  std::vector<double> elements(group_size * shape.spatial);
  for (size_t first = 0; first < shape.batch * shape.channels; first += group_size) {
    const size_t image = first / shape.channels;
    const auto channel_of = [&](size_t i) { return first % shape.channels + i / shape.spatial; };
    const auto input_of = [&](size_t i) { return input[x.index_of(image, channel_of(i), i % shape.spatial)]; };
    std::generate(elements.begin(), elements.end(), [&, i = size_t{0}]() mutable { return input_of(i++); });
    const reference::NormGroup group(elements, options.epsilon, centre);
    for (size_t i = 0; i < elements.size(); ++i) {
      const size_t channel = channel_of(i);
      const size_t pixel = i % shape.spatial;
      const size_t parameter = takes_rows() ? pixel : channel;
      const reference::Expected normalised = group.normalised(elements[i], has_gamma ? gamma.floats()[parameter] : 1,
                                                              has_beta ? beta.floats()[parameter] : 0, arithmetic);
      const reference::Expected expected =
          finished(normalised, residual[x.index_of(image, channel, pixel)], reference::epilogue_of(options), type);
      const size_t at = y.index_of(image, channel, pixel);
      if (expected.admits(result[at], type) && (!sum_ || near(sum[at], elements[i], 0))) continue;
      return AssertionFailure() << "image " << image << ", channel " << channel << ", pixel " << pixel << " is "
                                << result[at] << ", not within " << expected.bound << " of " << expected.value
                                << ", or its sum is wrong" << describe();
    }
  }
  return AssertionSuccess();
}

std::vector<double> Normalisation::output(size_t channel) const {
  const std::vector<double> all = y.values();
  std::vector<double> picked(shape.spatial);
  for (size_t pixel = 0; pixel < shape.spatial; ++pixel) picked[pixel] = all[y.index_of(0, channel, pixel)];
  return picked;
}

std::string Normalisation::describe() const {
  const char* const kinds[] = {"instance", "group", "layer", "rms"};
  const char* const layouts[] = {"nchw", "nhwc", "nc4hw4", "nc8hw8"};
  std::ostringstream out;
  out << "\n  " << kinds[static_cast<int>(kind)] << " norm, " << layouts[static_cast<int>(shape.layout)] << ", batch "
      << shape.batch << ", " << shape.channels << " channels, " << x.image.height << " x " << x.image.width
      << " pixels, " << groups << " groups";
  for (const armlet_image* image : {&x.image, &y.image}) {
    out << "; strides " << image->batch_stride << ' ' << image->channel_stride << ' ' << image->row_stride << ' '
        << image->col_stride;
  }
  out << (in_place ? "; in place" : "") << (options.gamma ? "; gamma" : "") << (options.beta ? "; beta" : "")
      << (gamma16_ ? "; gamma16" : "") << (options.beta16.data ? "; beta16" : "") << (residual_ ? "; residual" : "")
      << (skip_ ? "; skip" : "") << "; activation " << int(options.activation) << "; epsilon " << options.epsilon
      << "; clamp " << options.clamp_min << " to " << options.clamp_max;
  return out.str();
}

}  // namespace test
