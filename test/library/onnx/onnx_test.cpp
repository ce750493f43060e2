// The conformance vectors that the ONNX project publishes, on each float32 variant.
#include <fstream>
#include <map>

#include "../support/conv_api.hpp"
#include "../support/fixtures.hpp"

namespace test {
namespace {

struct Array {
  std::vector<size_t> shape;
  std::vector<float> values;

  // The last two axes, as a batch of matrices.
  View matrices(bool transposed = false) {
    const size_t rows = shape[shape.size() - 2];
    const size_t cols = shape.back();
    const auto stride = ptrdiff_t(cols);
    const auto batch_stride = ptrdiff_t(rows * cols);
    return transposed ? View{Type::f32, values.data(), cols, rows, 1, stride, batch_stride}
                      : View{Type::f32, values.data(), rows, cols, stride, 1, batch_stride};
  }
};

struct Case {
  std::string name;
  std::string operation;
  float alpha;
  float beta;
  bool transpose_a;
  bool transpose_b;
  float epsilon;
  int axis;            // the first that a layer norm takes together
  FilterShape filter;  // its groups, strides and dilations
  Padding padding;
  std::vector<Array> arrays;  // the inputs, then the output
};

bool read_case(std::istream& in, Case& next) {
  size_t count = 0;
  in >> next.name >> next.operation >> next.alpha >> next.beta >> next.transpose_a >> next.transpose_b >>
      next.epsilon >> next.axis;
  in >> next.filter.groups >> next.filter.stride_y >> next.filter.stride_x >> next.filter.dilation_y >>
      next.filter.dilation_x;
  in >> next.padding.top >> next.padding.left >> next.padding.bottom >> next.padding.right >> count;
  next.arrays.assign(count, {});
  for (Array& array : next.arrays) {
    in >> count;
    array.shape.resize(count);
    size_t elements = 1;
    for (size_t& size : array.shape) in >> size, elements *= size;
    array.values.resize(elements);
    for (float& value : array.values) in >> value;
  }
  return bool(in);
}

Status multiply(Context& context, Case& node, Variant variant, Array& output) {
  const View c = output.matrices();
  GemmOptions options;
  options.variant = variant;
  options.alpha = node.alpha;
  if (node.arrays.size() == 4) {
    const std::vector<float>& bias = node.arrays[2].values;
    if (node.beta == 1 && bias.size() == c.cols) {
      options.col_bias = bias.data();
    } else {
      options.beta = node.beta;
      for (size_t i = 0; i < output.values.size(); ++i) output.values[i] = bias[i % bias.size()];
    }
  }
  return gemm_batched(context, output.values.size() / (c.rows * c.cols), node.arrays[0].matrices(node.transpose_a),
                      node.arrays[1].matrices(node.transpose_b), c, options);
}

Status normalise(Context& context, const Case& node, Variant variant, Array& output) {
  NormOptions options;
  options.variant = variant;
  options.epsilon = node.epsilon;
  options.gamma = node.arrays[1].values.data();
  options.beta = node.arrays[2].values.data();
  if (node.operation == "LayerNormalization") {
    const auto first_axis = size_t(node.axis < 0 ? node.axis + int(output.shape.size()) : node.axis);
    size_t rows = 1;
    for (size_t axis = 0; axis < first_axis; ++axis) rows *= output.shape[axis];
    const armlet_image matrix = dense_rows(Type::f32, rows, output.values.size() / rows);
    NormCall call{NormKind::layer, 0, matrix, matrix};
    call.x.data = node.arrays[0].values.data();
    call.y.data = output.values.data();
    return test::normalise(context, call, options);
  }
  const size_t batch = output.shape[0];
  const size_t channels = output.shape[1];
  return instance_norm(context, {Layout::nchw, batch, channels, output.values.size() / (batch * channels)}, Type::f32,
                       node.arrays[0].values.data(), output.values.data(), options);
}

Status convolve(Context& context, Case& node, Variant variant, Array& output) {
  const auto image = [](Array& array) {
    return untyped(armlet::image(array.values.data(), Layout::nchw, array.shape[0], array.shape[1], array.shape[2],
                                 array.shape[3]));
  };
  Array& weights = node.arrays[1];
  FilterShape shape = node.filter;
  shape.out_channels = weights.shape[0];
  shape.in_channels = weights.shape[1] * shape.groups;
  shape.height = weights.shape[2];
  shape.width = weights.shape[3];
  AnyFilter filter(Type::f32);
  const Status status = pack_filter(shape, weights.matrices(), filter, {WeightOrder::oihw, Accumulate::f32, variant});
  const ConvOptions options{node.padding, node.arrays.size() == 4 ? node.arrays[2].values.data() : nullptr};
  return status == Status::ok ? conv2d(context, image(node.arrays[0]), filter, image(output), options) : status;
}

Status compute(Context& context, Case& node, Variant variant, Array& output) {
  if (node.operation.find("Normalization") != std::string::npos) return normalise(context, node, variant, output);
  return node.operation == "Conv" ? convolve(context, node, variant, output) : multiply(context, node, variant, output);
}

ARMLET_SUITE_FOR(Onnx, Type::f32);

TEST_P(Onnx, PassesTheConformanceVectors) {
  std::ifstream file("onnx-vectors.txt");
  std::map<std::string, int> counts;
  for (Case node; read_case(file, node); ++counts[node.operation]) {
    SCOPED_TRACE(node.name);
    const Array& expected = node.arrays.back();
    Array output{expected.shape, std::vector<float>(expected.values.size(), __builtin_nanf(""))};
    ASSERT_EQ(compute(context, node, variant, output), Status::ok);
    for (size_t i = 0; i < output.values.size(); ++i)  // with the tolerance of ONNX's own test runner
      EXPECT_NEAR(output.values[i], expected.values[i], 1e-7 + 1e-3 * std::abs(expected.values[i]));
  }
  EXPECT_GE(counts["Gemm"], 11);
  EXPECT_GE(counts["Conv"], 17);
  EXPECT_GE(counts["MatMul"], 3);
  EXPECT_GE(counts["InstanceNormalization"], 2);
  EXPECT_GE(counts["LayerNormalization"], 19);
}

}  // namespace
}  // namespace test
