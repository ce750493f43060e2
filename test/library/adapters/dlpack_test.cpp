// The DLPack adapter, over the compiled library.
#include <dlpack/dlpack.h>
#include <gtest/gtest.h>

// Debian 12 has DLPack 0.6, so this stands in for what 1.0 adds. HeaderOnlyDlpack takes the header as it is.
#ifndef DLPACK_MAJOR_VERSION
#define DLPACK_MAJOR_VERSION 1
#define DLPACK_FLAG_BITMASK_READ_ONLY 1UL
#define DLPACK_FLAG_BITMASK_IS_COPIED 2UL
struct DLManagedTensorVersioned {
  struct {
    uint32_t major;
    uint32_t minor;
  } version;
  void* manager_ctx;
  void (*deleter)(DLManagedTensorVersioned*);
  uint64_t flags;
  DLTensor dl_tensor;
};
#endif

#include <armlet/dlpack.hpp>
#include <functional>
#include <vector>

namespace {

using armlet::BFloat16;
using armlet::Half;
using armlet::Status;
using Floats = std::vector<float>;
using Sizes = std::vector<int64_t>;
namespace dlpack = armlet::dlpack;

// Owns what a DLTensor points to. Without strides, it is compact.
template <class T = float>
class Array {
 public:
  Array(const Floats& values, Sizes shape, Sizes strides = {}, size_t offset = 0)
      : values_(values.begin(), values.end()), shape_(std::move(shape)), strides_(std::move(strides)) {
    const uint8_t code = std::is_same_v<T, BFloat16> ? kDLBfloat : kDLFloat;
    tensor = {values_.data(),           {kDLCPU, 0},   static_cast<int>(shape_.size()),
              {code, 8 * sizeof(T), 1}, shape_.data(), strides_.empty() ? nullptr : strides_.data(),
              offset * sizeof(T)};
  }
  [[nodiscard]] Floats floats() const { return Floats(values_.begin(), values_.end()); }

  DLTensor tensor{};

 private:
  std::vector<T> values_;
  Sizes shape_, strides_;
};

class Dlpack : public testing::Test {
 protected:
  template <class A, class B, class C>
  Status multiply() {
    const Array<A> left({1, 2, 3, 4, 5, 6}, {2, 3});
    const Array<B> right({1, 0, 0, 1, 2, 2}, {3, 2});
    const Array<C> out(Floats(4), {2, 2});
    const Status status = dlpack::gemm(context, left.tensor, right.tensor, out.tensor);
    EXPECT_EQ(out.floats(), status == Status::ok ? kProduct : Floats(4));
    return status;
  }

  const Floats kProduct{7, 8, 16, 17};
  armlet::Context context;
  Array<> a{{1, 2, 3, 4, 5, 6}, {2, 3}}, b{{1, 0, 0, 1, 2, 2}, {3, 2}}, c{Floats(4), {2, 2}};
};

TEST_F(Dlpack, TakesTheTypesThatGemmTakes) {
  for (const Status status :
       {multiply<float, float, float>(), multiply<Half, Half, Half>(), multiply<BFloat16, BFloat16, BFloat16>(),
        multiply<Half, Half, float>(), multiply<float, Half, float>(), multiply<BFloat16, float, float>()})
    EXPECT_EQ(status, Status::ok);
  EXPECT_EQ((multiply<Half, BFloat16, float>()), Status::unsupported_type);
  EXPECT_EQ((multiply<float, float, Half>()), Status::unsupported_type);
}

TEST_F(Dlpack, TakesOnlyTheListedTypes) {
  EXPECT_EQ(dlpack::gemm<Half>(context, a.tensor, b.tensor, c.tensor), Status::unsupported_type);
  EXPECT_EQ((dlpack::gemm<Half, float>(context, a.tensor, b.tensor, c.tensor)), Status::ok);
}

TEST_F(Dlpack, FollowsStridesAndByteOffsets) {
  const Array<> reversed({6, 5, 4, 3, 2, 1}, {2, 3}, {-3, -1}, 5), transposed({9, 1, 0, 2, 0, 1, 2}, {3, 2}, {1, 3}, 1);
  const Array<> padded(Floats(6, 9), {2, 2}, {3, 1}, 1);
  armlet::GemmOptions options;
  options.clamp_max = 16;
  ASSERT_EQ(dlpack::gemm(context, reversed.tensor, transposed.tensor, padded.tensor, options), Status::ok);
  EXPECT_EQ(padded.floats(), (Floats{9, 7, 8, 9, 16, 16}));
}

TEST_F(Dlpack, MultipliesBatchesAndRepeatsASingleMatrix) {
  const Array<> rows({1, 2, 3, 4, 5, 6}, {2, 1, 3}), columns({1, 0, 0, 0, 0, 1}, {2, 3, 1});
  const Array<> single({1, 0, 0, 1, 2, 2}, {1, 3, 2}), dots(Floats(2), {2, 1, 1});
  ASSERT_EQ(dlpack::gemm(context, rows.tensor, columns.tensor, dots.tensor), Status::ok);
  EXPECT_EQ(dots.floats(), (Floats{1, 6}));
  for (const DLTensor& weights : {b.tensor, single.tensor}) {
    const Array<> out(Floats(4), {2, 1, 2});
    ASSERT_EQ(dlpack::gemm(context, rows.tensor, weights, out.tensor), Status::ok);
    EXPECT_EQ(out.floats(), kProduct);
  }
  const Array<> three(Floats(6), {3, 1, 2});
  EXPECT_EQ(dlpack::gemm(context, rows.tensor, b.tensor, three.tensor), Status::output_shape_differs);
}

TEST_F(Dlpack, ViewsWeightsInPlaceForPacking) {
  armlet::Matrix<const float> weights{};
  armlet::Packed<float> packed;
  ASSERT_EQ(dlpack::view(b.tensor, weights), Status::ok);
  EXPECT_EQ(weights.data, b.tensor.data);
  ASSERT_EQ(armlet::pack_right(weights, packed), Status::ok);
  ASSERT_EQ(dlpack::gemm(context, a.tensor, packed, c.tensor), Status::ok);
  EXPECT_EQ(c.floats(), kProduct);
  EXPECT_EQ(dlpack::view(Array<Half>({1}, {1, 1}).tensor, weights), Status::unsupported_type);
  EXPECT_EQ(dlpack::view(Array<>({1}, {1, 1, 1}).tensor, weights), Status::unsupported_layout);
}

TEST_F(Dlpack, TakesPinnedMemoryAndEmptyTensors) {
  a.tensor.device.device_type = kDLCUDAHost;
  EXPECT_EQ(dlpack::gemm(context, a.tensor, b.tensor, c.tensor), Status::ok);
  const Array<> none({}, {0, 3}), out({}, {0, 2}), image({}, {2, 0, 4}, {7, 7, 7});
  EXPECT_EQ(dlpack::gemm(context, none.tensor, b.tensor, out.tensor), Status::ok);
  EXPECT_EQ(dlpack::instance_norm(context, image.tensor, image.tensor), Status::ok);
}

TEST_F(Dlpack, RefusesABadTensorInAnyPlaceAndWritesNothing) {
  Sizes negative{-2, 2}, huge{INT64_MAX, 2};
  const std::pair<std::function<void(DLTensor&)>, Status> faults[] = {
      {[](DLTensor& t) { t.device.device_type = kDLCUDA; }, Status::unsupported_device},
      {[](DLTensor& t) { t.device.device_type = kDLCUDAManaged; }, Status::unsupported_device},
      {[](DLTensor& t) { t.dtype.code = kDLInt; }, Status::unsupported_type},
      {[](DLTensor& t) { t.dtype.bits = 64; }, Status::unsupported_type},
      {[](DLTensor& t) { t.dtype.lanes = 4; }, Status::unsupported_type},
      {[](DLTensor& t) { t.ndim = 1; }, Status::unsupported_layout},
      {[](DLTensor& t) { t.byte_offset = 2; }, Status::unsupported_layout},
      {[&](DLTensor& t) { t.shape = negative.data(); }, Status::unsupported_layout},
      {[&](DLTensor& t) { t.shape = huge.data(); }, Status::size_overflow},
      {[](DLTensor& t) { t.byte_offset = UINT64_MAX - 3; }, Status::size_overflow},
      {[](DLTensor& t) { t.shape = nullptr; }, Status::null_data},
      {[](DLTensor& t) { t.data = nullptr, t.byte_offset = 4; }, Status::null_data}};
  const Array<> x({1, 2, 3, 4}, {2, 2});
  for (const auto& [spoil, refusal] : faults) {
    for (size_t place = 0; place < 3; ++place) {
      DLTensor tensors[] = {x.tensor, x.tensor, c.tensor};
      spoil(tensors[place]);
      EXPECT_EQ(dlpack::gemm(context, tensors[0], tensors[1], tensors[2]), refusal);
      if (place == 0) continue;
      EXPECT_EQ(dlpack::instance_norm(context, tensors[1], tensors[2]), refusal);
    }
  }
  EXPECT_EQ(dlpack::gemm(context, a.tensor, a.tensor, c.tensor), Status::inner_dimensions_differ);
  EXPECT_EQ(dlpack::gemm(context, Array<>({1}, {1, 1, 1, 1}).tensor, b.tensor, c.tensor), Status::unsupported_layout);
  const Array<> far({1}, {2, 3}, {int64_t{1} << 62, 1});  // a stride that 32 bits would cut to 0
  EXPECT_EQ(dlpack::gemm(context, far.tensor, b.tensor, c.tensor), Status::size_overflow);
  EXPECT_EQ(c.floats(), Floats(4));
}

void expect_near(const Floats& actual, const Floats& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t i = 0; i < actual.size(); ++i) EXPECT_NEAR(actual[i], expected[i], 1e-3) << i;
}

TEST_F(Dlpack, FindsTheLayoutOfANormFromTheStrides) {
  const Floats values{1, 3, 3, 1, 1, 3, 3, 1, 0, 0, 8, 8, 8, 0, 0, 8};
  const Array<> planar(values, {2, 2, 2, 2}), planar_out(Floats(17), {2, 2, 2, 2}, {8, 4, 2, 1}, 1);
  ASSERT_EQ(dlpack::instance_norm(context, planar.tensor, planar_out.tensor), Status::ok);
  expect_near(planar_out.floats(), {0, -1, 1, 1, -1, -1, 1, 1, -1, -1, -1, 1, 1, 1, -1, -1, 1});

  const Array<Half> channels_last(values, {2, 2, 1, 2, 2}, {8, 1, 77, 4, 2});
  ASSERT_EQ(dlpack::instance_norm(context, channels_last.tensor, channels_last.tensor), Status::ok);
  expect_near(channels_last.floats(), {-1, 1, 1, -1, -1, 1, 1, -1, -1, -1, 1, 1, 1, -1, -1, 1});

  const Array<> interleaved(Floats(16), {2, 2, 2, 2}, {8, 1, 4, 2}), sliced(values, {1, 2, 2}, {16, 4, 1});
  EXPECT_EQ(dlpack::instance_norm(context, planar.tensor, interleaved.tensor), Status::unsupported_layout);
  EXPECT_EQ(dlpack::instance_norm(context, sliced.tensor, sliced.tensor), Status::unsupported_layout);
  EXPECT_EQ(dlpack::instance_norm(context, planar.tensor, c.tensor), Status::output_shape_differs);
  EXPECT_EQ(dlpack::instance_norm(context, a.tensor, b.tensor), Status::output_shape_differs);
  EXPECT_EQ(dlpack::instance_norm(context, planar.tensor, channels_last.tensor), Status::unsupported_type);
}

TEST_F(Dlpack, NormalisesGroupsWithOptions) {
  const Array<> x({1, 3, 10, 6}, {1, 4});
  const float gamma[] = {1, 2, 3, 4};
  armlet::NormOptions options;
  options.gamma = gamma;
  EXPECT_EQ(dlpack::group_norm(context, 0, x.tensor, x.tensor), Status::invalid_groups);
  ASSERT_EQ(dlpack::group_norm(context, 2, x.tensor, x.tensor, options), Status::ok);
  expect_near(x.floats(), {-1, 2, 3, -4});
}

TEST_F(Dlpack, NormalisesTheRowsOfAMatrix) {
  const Array<> x({1, 3, 99, 0, 4}, {2, 2}, {3, 1});
  const Array<> y(Floats(4), {2, 2});
  ASSERT_EQ(dlpack::layer_norm<float>(context, x.tensor, y.tensor), Status::ok);
  expect_near(y.floats(), {-1, 1, -1, 1});
  ASSERT_EQ(dlpack::rms_norm<float>(context, x.tensor, y.tensor), Status::ok);
  expect_near(y.floats(), {0.4472F, 1.3416F, 0, 1.4142F});
  EXPECT_EQ(dlpack::rms_norm<float>(context, x.tensor, a.tensor), Status::output_shape_differs);
}

TEST_F(Dlpack, TakesWhateverConvertsToATensor) {
  ASSERT_EQ(dlpack::gemm(context, std::cref(a.tensor), b.tensor, std::cref(c.tensor)), Status::ok);
  EXPECT_EQ(c.floats(), kProduct);
  const DLTensor& t = c.tensor;
  ASSERT_EQ(dlpack::group_norm(context, 1, std::cref(t), {t.data, t.device, t.ndim, t.dtype, t.shape, nullptr, 0}),
            Status::ok);
  expect_near(c.floats(), {-1, 1, -1, 1});
}

constexpr uint64_t kReadOnly = DLPACK_FLAG_BITMASK_READ_ONLY;
constexpr uint64_t kCopied = DLPACK_FLAG_BITMASK_IS_COPIED;

DLManagedTensorVersioned versioned(const Array<>& array, uint64_t flags = 0, uint32_t major = 1, uint32_t minor = 0) {
  const auto deleter = [](DLManagedTensorVersioned*) { ADD_FAILURE() << "the tensor is the caller's to delete"; };
  return {{major, minor}, nullptr, deleter, flags, array.tensor};
}

TEST_F(Dlpack, ReadsVersionedTensorsThatAreReadOnlyOrOfALaterMinorVersion) {
  ASSERT_EQ(dlpack::gemm(context, versioned(a, kReadOnly), versioned(b, kReadOnly, 1, 99), versioned(c, kCopied)),
            Status::ok);
  EXPECT_EQ(c.floats(), kProduct);
  const Array<> y(Floats(4), {2, 2});
  ASSERT_EQ(dlpack::group_norm(context, 1, versioned(c, kReadOnly), y.tensor), Status::ok);
  expect_near(y.floats(), {-1, 1, -1, 1});
  ASSERT_EQ(dlpack::instance_norm(context, c.tensor, versioned(y)), Status::ok);
  expect_near(y.floats(), Floats(4));
  armlet::Matrix<const float> weights{};
  ASSERT_EQ(dlpack::view(versioned(b, kReadOnly), weights), Status::ok);
  EXPECT_EQ(weights.data, b.tensor.data);
}

TEST_F(Dlpack, RefusesAReadOnlyOutputAndWritesNothing) {
  const Array<> x({1, 2, 3, 4}, {2, 2});
  for (const uint64_t flags : {kReadOnly, kReadOnly | kCopied}) {
    const DLManagedTensorVersioned output = versioned(x, flags);
    EXPECT_EQ(dlpack::gemm(context, a.tensor, b.tensor, output), Status::read_only_output);
    EXPECT_EQ(dlpack::instance_norm(context, output, output), Status::read_only_output);
    EXPECT_EQ(dlpack::group_norm(context, 1, c.tensor, output), Status::read_only_output);
    armlet::Matrix<float> writable{};
    EXPECT_EQ(dlpack::view(output, writable), Status::read_only_output);
    EXPECT_EQ(writable.data, nullptr);
  }
  EXPECT_EQ(x.floats(), (Floats{1, 2, 3, 4}));
}

TEST_F(Dlpack, RefusesAnotherMajorVersionInAnyPlace) {
  const Array<> x({1, 2, 3, 4}, {2, 2});
  for (const uint32_t major : {0U, 2U}) {
    // The flags of another version mean nothing either.
    const DLManagedTensorVersioned other = versioned(x, kReadOnly, major);
    armlet::Matrix<const float> matrix{};
    for (const Status status :
         {dlpack::gemm(context, other, x.tensor, c.tensor), dlpack::gemm(context, x.tensor, other, c.tensor),
          dlpack::gemm(context, a.tensor, b.tensor, other), dlpack::instance_norm(context, other, c.tensor),
          dlpack::group_norm(context, 1, c.tensor, other), dlpack::view(other, matrix)})
      EXPECT_EQ(status, Status::unsupported_layout);
  }
  EXPECT_EQ(x.floats(), (Floats{1, 2, 3, 4}));
  EXPECT_EQ(c.floats(), Floats(4));
}

}  // namespace
