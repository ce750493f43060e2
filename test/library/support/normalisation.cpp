#include "normalisation.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace test {
namespace {

using testing::AssertionFailure, testing::AssertionResult, testing::AssertionSuccess;

template <class Options>
double clamp(double value, const Options& options) {
  return std::clamp<double>(value, options.clamp_min, options.clamp_max);
}

double optional(const float* values, size_t index, double otherwise) { return values ? values[index] : otherwise; }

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

Tensor row(Type type, size_t count, Guard guard) { return {{type, nullptr, 1, count, 0, 1}, 1, guard}; }

size_t block_of(const NormShape& shape) {
  const size_t blocks[] = {1, std::max<size_t>(shape.channels, 1), 4, 8};
  return blocks[static_cast<int>(shape.layout)];
}

size_t image_elements(const NormShape& shape) {
  return (shape.channels + block_of(shape) - 1) / block_of(shape) * block_of(shape) * shape.spatial;
}

}  // namespace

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
  const NormOptions call = options;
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
