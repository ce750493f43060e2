// A matrix product to time: its description, its data, and the interfaces through which it can be called.
#pragma once

#include <armlet/context.hpp>
#include <armlet/gemm_options.hpp>

#include "workload.hpp"

namespace bench {

enum class Order { row_major, col_major };
enum class Strides { tight, padded, power_of_two };
enum class Packing { none, left, right };

struct GemmProblem;

struct GemmCalls {
  Call pack;  // empty if nothing is packed ahead
  Call multiply;
};
using GemmInterface = GemmCalls (*)(GemmProblem&);

// The C++ API as armlet::compiled and as the header-only library, the latter for float32 alone.
namespace compiled {
GemmCalls gemm(GemmProblem& problem);
}
namespace header_only {
GemmCalls gemm(GemmProblem& problem);
}
GemmCalls gemm_through_c_abi(GemmProblem& problem);
extern const GemmInterface kGemmThroughDlpack, kGemmThroughCblas;  // null in a build without the adapter

// The defaults are the scoreboard's call: a layer with N x K weights and a bias for each column.
struct GemmSpec {
  size_t m = 0, n = 0, k = 0;
  Packing packing = Packing::right;
  size_t batch = 1, threads = 1;
  Type a_type = Type::f32, b_type = Type::f32, c_type = Type::f32;
  Order a_order = Order::row_major, b_order = Order::col_major, c_order = Order::row_major;
  Strides strides = Strides::tight;
  bool row_bias = false, col_bias = true;
  bool adds_output = false;  // as the residual
  armlet::GemmOptions options{};
  GemmInterface interface = compiled::gemm;
};

// `batch` matrices, one after another.
struct Operand {
  size_t rows, cols;
  ptrdiff_t row_stride, col_stride, batch_stride;
  Buffer buffer;
};

template <class T>
armlet::Matrix<T> view(const Operand& operand) {
  return {operand.buffer.data<T>(), operand.rows, operand.cols, operand.row_stride, operand.col_stride};
}

struct GemmProblem {
  GemmSpec spec;
  Operand a, b, c;
  Buffer row_bias, col_bias;
  armlet::GemmOptions options;  // the spec's, with the biases
  Pool pool;
  armlet::Context context;
};

Workload gemm_workload(const GemmSpec& spec);

// Times the packing of the spec's weights, and checks it by multiplying.
Workload packing_workload(const GemmSpec& spec);

}  // namespace bench
