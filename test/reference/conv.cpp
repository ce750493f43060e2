#include "conv.hpp"

#include <algorithm>
#include <cmath>

namespace reference {
namespace {

using armlet::PaddingMode;

// The pixel that a coordinate of the padded input stands for, or `size` for a zero.
size_t source_of(size_t padded, size_t before, size_t size, PaddingMode mode) {
  if (padded >= before && padded - before < size) return padded - before;
  if (mode == PaddingMode::zeros) return size;
  if (mode == PaddingMode::repeat) return padded < before ? 0 : size - 1;
  return padded < before ? before - padded : 2 * (size - 1) - (padded - before);
}

// A value for each pixel of each channel of the padded input.
struct Planes {
  [[nodiscard]] const double* at(size_t channel, size_t row, size_t col) const {
    return &values[(channel * height + row) * width + col];
  }

  size_t height;
  size_t width;
  std::vector<double> values;
};

Planes padded_input(const Convolution& conv) {
  const armlet::Padding& padding = conv.padding;
  Planes padded{padding.top + conv.height + padding.bottom, padding.left + conv.width + padding.right, {}};
  for (size_t line = 0; line < conv.shape.in_channels * padded.height; ++line) {
    const size_t y = source_of(line % padded.height, padding.top, conv.height, padding.mode);
    for (size_t col = 0; col < padded.width; ++col) {
      const size_t x = source_of(col, padding.left, conv.width, padding.mode);
      const bool is_zero = y == conv.height || x == conv.width;
      padded.values.push_back(is_zero ? 0 : conv.x[(line / padded.height * conv.height + y) * conv.width + x]);
    }
  }
  return padded;
}

constexpr size_t kPartSide = 3;

// The largest of the magnitudes from 3 places before each, along one axis, to 3 places beyond a part that starts there.
// An input that is not finite counts for nothing, since its square is computed directly.
std::vector<double> largest_along(const std::vector<double>& values, size_t count, size_t stride) {
  constexpr size_t kReach = 3;
  std::vector<double> largest(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t place = i / stride % count;
    for (size_t near = place - std::min(place, kReach); near < std::min(count, place + kPartSide + kReach); ++near) {
      const double magnitude = std::abs(values[i + near * stride - place * stride]);
      if (magnitude > largest[i] && std::isfinite(magnitude)) largest[i] = magnitude;
    }
  }
  return largest;
}

// The sum of the magnitudes of one 3x3 part of a kernel, and where that part starts in the input.
struct Part {
  double weight;
  size_t offset;
};

std::vector<Part> parts_of(const Convolution& conv, const Planes& input, size_t output) {
  const armlet::FilterShape& shape = conv.shape;
  const size_t down = (shape.height + kPartSide - 1) / kPartSide;
  const size_t across = (shape.width + kPartSide - 1) / kPartSide;
  std::vector<Part> parts(shape.in_channels * down * across);
  const double* weight = conv.weights + output * shape.in_channels * shape.height * shape.width;
  for (size_t channel = 0; channel < shape.in_channels; ++channel) {
    for (size_t tap = 0; tap < shape.height * shape.width; ++tap) {
      const size_t y = tap / shape.width / kPartSide;
      const size_t x = tap % shape.width / kPartSide;
      Part& part = parts[(channel * down + y) * across + x];
      part.weight += std::abs(*weight++);
      part.offset = static_cast<size_t>(input.at(channel, y * kPartSide, x * kPartSide) - input.at(0, 0, 0));
    }
  }
  return parts;
}

double winograd_bound(const std::vector<Part>& parts, const double* largest, double bias,
                      const Arithmetic& arithmetic) {
  constexpr double kAmplification = 205;
  constexpr double kAmplifiedUnderflow = 8000;
  double magnitude = 0;
  double underflows = 0;
  for (const Part& part : parts) {
    magnitude += part.weight * largest[part.offset];
    underflows += 1 + part.weight + largest[part.offset];
  }
  const double relative = compound_error(arithmetic.sums, std::min(static_cast<double>(parts.size()), 256.0) + 40);
  const double worst = relative * (kAmplification * magnitude + std::abs(bias)) +
                       (1 + relative) * kAmplifiedUnderflow * underflows * rounding_error(arithmetic.sums, 0);
  const double typical = (arithmetic.sums == armlet::Type::f16 ? 4e-3 : 2e-6) * (magnitude + std::abs(bias));
  return arithmetic.tolerance == Tolerance::bound ? worst : std::min(worst, typical);
}

// Before the epilogue. `window` has room for one.
Expected direct_sum(const Convolution& conv, const Planes& input, size_t output, size_t row, size_t col,
                    std::vector<double>& window) {
  const armlet::FilterShape& shape = conv.shape;
  const size_t inputs = shape.in_channels / shape.groups;
  const size_t first = output / (shape.out_channels / shape.groups) * inputs;
  double* next = window.data();
  for (size_t channel = first; channel < first + inputs; ++channel) {
    for (size_t y = 0; y < shape.height; ++y) {
      const double* line = input.at(channel, row * shape.stride_y + y * shape.dilation_y, col * shape.stride_x);
      for (size_t x = 0; x < shape.width; ++x) *next++ = line[x * shape.dilation_x];
    }
  }
  Arithmetic unrounded = conv.arithmetic;
  unrounded.output = armlet::Type::f32;
  const Terms terms{
      window.data(), conv.weights + output * window.size(), 1, window.size(), 0, 0, conv.biases[output], 0};
  Expected sum = gemm_element(terms, {}, unrounded);
  constexpr double kForFolding = 1.04;
  sum.bound *= kForFolding;
  return sum;
}

}  // namespace

std::vector<Expected> conv_outputs(const Convolution& conv) {
  const armlet::FilterShape& shape = conv.shape;
  const Planes input = padded_input(conv);
  Planes largest{input.height, input.width, {}};
  if (conv.by_winograd)
    largest.values = largest_along(largest_along(input.values, input.width, 1), input.height, input.width);
  const size_t rows = (input.height - (shape.height - 1) * shape.dilation_y - 1) / shape.stride_y + 1;
  const size_t cols = (input.width - (shape.width - 1) * shape.dilation_x - 1) / shape.stride_x + 1;
  std::vector<double> window(shape.in_channels / shape.groups * shape.height * shape.width);
  std::vector<Expected> outputs;
  for (size_t output = 0; output < shape.out_channels; ++output) {
    const std::vector<Part> parts = conv.by_winograd ? parts_of(conv, input, output) : std::vector<Part>();
    for (size_t pixel = 0; pixel < rows * cols; ++pixel) {
      Expected sum = direct_sum(conv, input, output, pixel / cols, pixel % cols, window);
      if (conv.by_winograd) {
        sum.bound = std::max(sum.bound, winograd_bound(parts, largest.at(0, pixel / cols, pixel % cols),
                                                       conv.biases[output], conv.arithmetic));
      }
      outputs.push_back(
          finished(sum, conv.residual ? conv.residual[outputs.size()] : 0, conv.epilogue, conv.arithmetic.output));
    }
  }
  return outputs;
}

}  // namespace reference
