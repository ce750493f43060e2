// The conformance vectors that the ONNX project publishes, on each float32 variant.
#include <fstream>
#include <map>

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
  int axis;                   // the first that a layer norm takes together
  std::vector<Array> arrays;  // the inputs, then the output
};

bool read_case(std::istream& in, Case& next) {
  size_t count = 0;
  in >> next.name >> next.operation >> next.alpha >> next.beta >> next.transpose_a >> next.transpose_b >>
      next.epsilon >> next.axis >> count;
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
    const size_t first_axis = size_t(node.axis < 0 ? node.axis + int(output.shape.size()) : node.axis);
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

ARMLET_SUITE_FOR(Onnx, Type::f32);

TEST_P(Onnx, PassesTheConformanceVectors) {
  std::ifstream file("onnx-vectors.txt");
  std::map<std::string, int> counts;
  for (Case node; read_case(file, node); ++counts[node.operation]) {
    SCOPED_TRACE(node.name);
    const Array& expected = node.arrays.back();
    Array output{expected.shape, std::vector<float>(expected.values.size(), __builtin_nanf(""))};
    const bool is_norm = node.operation.find("Normalization") != std::string::npos;
    ASSERT_EQ(is_norm ? normalise(context, node, variant, output) : multiply(context, node, variant, output),
              Status::ok);
    for (size_t i = 0; i < output.values.size(); ++i)  // with the tolerance of ONNX's own test runner
      EXPECT_NEAR(output.values[i], expected.values[i], 1e-7 + 1e-3 * std::abs(expected.values[i]));
  }
  EXPECT_GE(counts["Gemm"], 11);
  EXPECT_GE(counts["MatMul"], 3);
  EXPECT_GE(counts["InstanceNormalization"], 2);
  EXPECT_GE(counts["LayerNormalization"], 19);
}

}  // namespace
}  // namespace test
