// Times one warm call through the public API and checks sampled outputs. The peers were timed the same way.
//   probe gemm {f32|f16|f16fast|bf16} M N K {packed|per_call}
//   probe norm {f32|f16|bf16} {nchw|nhwc|packed} BATCH CHANNELS SPATIAL
#include <algorithm>
#include <armlet/armlet.hpp>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string>
#include <type_traits>

namespace {

using std::size_t;

uint32_t random_bits() {
  static uint32_t state = 1;
  return (state = state * 1664525 + 1013904223) >> 8;
}

// Values in [-1, 1], repeated from a table of prime length so that filling costs the cycle model little.
template <class T>
T* random_buffer(size_t count) {
  constexpr size_t kPeriod = 4099;
  auto* data = static_cast<T*>(std::aligned_alloc(64, (count * sizeof(T) + 63) / 64 * 64));
  for (size_t i = 0; i < std::min(count, kPeriod); ++i) data[i] = T(static_cast<float>(random_bits()) / (1 << 23) - 1);
  for (size_t i = kPeriod; i < count; i += kPeriod)
    std::memcpy(data + i, data, std::min(kPeriod, count - i) * sizeof(T));
  return data;
}

template <class T>
double widen(T value) {
  return static_cast<float>(value);
}

void require(armlet::Status status) {
  if (status == armlet::Status::ok) return;
  std::printf("refused: %s\n", armlet::message(status));
  std::exit(1);
}

int64_t now() {
  timespec t{};
  clock_gettime(CLOCK_MONOTONIC, &t);
  return int64_t{t.tv_sec} * 1'000'000'000 + t.tv_nsec;
}

template <class Call>
int64_t time_warm(Call call) {
  require(call());
  now();  // warms the clock's own code
  const int64_t start = now();
  const armlet::Status status = call();
  const int64_t end = now();
  require(status);
  return end - start;
}

// The largest error, as a share of the largest expected value.
class Error {
 public:
  void add(double got, double expected) {
    worst_ = std::isnan(got) ? INFINITY : std::max(worst_, std::abs(got - expected));
    scale_ = std::max(scale_, std::abs(expected));
  }
  [[nodiscard]] int report(int64_t ns, double tolerance) const {
    std::printf("ns=%lld err=%.2g\n", static_cast<long long>(ns), worst_ / scale_);
    return worst_ <= tolerance * scale_ ? 0 : 1;
  }

 private:
  double worst_ = 0, scale_ = 0;
};

template <class T>
constexpr double kTolerance = std::is_same_v<T, float>          ? 1e-5
                              : std::is_same_v<T, armlet::Half> ? 1e-3
                                                                : 8e-3;

template <class T>
int gemm(size_t m, size_t n, size_t k, bool pack, armlet::Accumulate accumulate) {
  const T* a = random_buffer<T>(m * k);
  const T* w = random_buffer<T>(n * k);
  T* c = random_buffer<T>(m * n);
  armlet::GemmOptions options;
  options.col_bias = random_buffer<float>(n);
  options.accumulate = accumulate;

  armlet::Context context;
  const auto left = armlet::row_major(a, m, k), right = armlet::row_major(w, n, k).transposed();
  const auto result = armlet::row_major(c, m, n);
  armlet::Packed<T> packed;
  if (pack) require(armlet::pack_right(right, packed, options));
  const int64_t ns = pack ? time_warm([&] { return armlet::gemm(context, left, packed, result, options); })
                          : time_warm([&] { return armlet::gemm(context, left, right, result, options); });

  Error error;
  for (int sample = 0; sample < 64; ++sample) {
    const size_t i = sample ? random_bits() % m : m - 1, j = sample ? random_bits() % n : n - 1;
    double sum = options.col_bias[j];
    for (size_t p = 0; p < k; ++p) sum += widen(a[i * k + p]) * widen(w[j * k + p]);
    error.add(widen(c[i * n + j]), sum);
  }
  return error.report(ns, accumulate == armlet::Accumulate::f16 ? 8e-3 : kTolerance<T>);
}

template <class T>
int norm(const std::string& layout_name, size_t batch, size_t channels, size_t spatial) {
  using armlet::Layout;
  const Layout blocked = std::is_same_v<T, armlet::Half> ? Layout::nc8hw8 : Layout::nc4hw4;
  const Layout layout = layout_name == "nchw" ? Layout::nchw : layout_name == "nhwc" ? Layout::nhwc : blocked;
  const size_t block = layout == Layout::nchw     ? 1
                       : layout == Layout::nhwc   ? channels
                       : layout == Layout::nc4hw4 ? 4
                                                  : 8;
  const size_t blocks = (channels + block - 1) / block, count = batch * blocks * spatial * block;
  const T* x = random_buffer<T>(count);
  T* y = random_buffer<T>(count);
  armlet::NormOptions options;
  auto* gamma = random_buffer<float>(channels);
  for (size_t c = 0; c < channels; ++c) gamma[c] = 1 + gamma[c] / 2;  // the warm-up's output is the timed input
  options.gamma = gamma;
  options.beta = random_buffer<float>(channels);

  armlet::Context context;
  const auto in_place = [&] {
    return armlet::instance_norm(context, {layout, batch, channels, spatial}, y, y, options);
  };
  const int64_t ns = time_warm(in_place);
  std::memcpy(y, x, count * sizeof(T));
  require(in_place());

  Error error;
  for (const size_t channel : {size_t{0}, channels - 1}) {
    const size_t first = ((batch - 1) * blocks + channel / block) * spatial * block + channel % block;
    double sum = 0, squares = 0;
    for (size_t s = 0; s < spatial; ++s) {
      const double value = widen(x[first + s * block]);
      sum += value;
      squares += value * value;
    }
    const auto positions = static_cast<double>(spatial);
    const double mean = sum / positions,
                 scale = options.gamma[channel] / std::sqrt(squares / positions - mean * mean + options.epsilon);
    for (int sample = 0; sample < 32; ++sample) {
      const size_t at = first + (sample ? random_bits() % spatial : spatial - 1) * block;
      error.add(widen(y[at]), (widen(x[at]) - mean) * scale + options.beta[channel]);
    }
  }
  return error.report(ns, 2 * kTolerance<T>);
}

template <class T>
int run(char** argv) {
  const auto number = [&](int index) { return size_t{std::stoul(argv[index])}; };
  if (std::string(argv[1]) == "norm") return norm<T>(argv[3], number(4), number(5), number(6));
  const auto accumulate = std::string(argv[2]) == "f16fast" ? armlet::Accumulate::f16 : armlet::Accumulate::f32;
  return gemm<T>(number(3), number(4), number(5), std::string(argv[6]) == "packed", accumulate);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 7) {
    std::fputs("usage: see the top of probe.cpp\n", stderr);
    return 2;
  }
  const std::string type = argv[2];
  return type == "f32" ? run<float>(argv) : type == "bf16" ? run<armlet::BFloat16>(argv) : run<armlet::Half>(argv);
}
