// The program of one cell of scripts/matrix. It runs every operation on every variant and schedule against float64, and
// fails if a built variant cannot run. With --old-core, variants that the core lacks are passed over instead.
#include <armlet/armlet.hpp>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <type_traits>
#include <vector>

namespace {

using armlet::Accumulate;
using armlet::Status;
using armlet::Variant;

int failures = 0;

void expect(bool holds, const char* what) {
  if (!holds) std::printf("  WRONG: %s\n", what), ++failures;
}

// Multiples of 1/16 in [-1, 1), which every type holds exactly.
template <class T>
std::vector<T> random_values(size_t count) {
  static uint32_t state = 1;
  std::vector<T> values(count);
  for (T& value : values) {
    state = state * 1664525 + 1013904223;
    value = T(static_cast<float>(state >> 27) / 16 - 1);
  }
  return values;
}

template <class T>
double widen(T value) {
  return static_cast<float>(value);
}

template <class T>
bool is_near(T value, double expected, double slack) {
  constexpr double kUlp[] = {0x1p-23, 0x1p-10, 0x1p-7};
  // -ffast-math lets a comparison with NaN give either answer, so NaN is caught by its bits.
  const bool is_finite = (__builtin_bit_cast(uint32_t, static_cast<float>(value)) & 0x7F800000) != 0x7F800000;
  const double ulp = kUlp[static_cast<int>(armlet::type_of<T>)];
  return is_finite && std::fabs(widen(value) - expected) <= ulp * std::fabs(expected) + slack;
}

// Takes the paths of several threads, the work counter among them, without needing any.
armlet::Context shared_context() {
  const auto run = [](void*, void (*task)(void*, size_t), void* argument, size_t count) {
    for (size_t i = 0; i < count; ++i) task(argument, i);
  };
  return armlet::Context{{run, nullptr, 3}};
}

template <class A, class B, class C>
void check_gemm(size_t m, size_t n, size_t k, armlet::GemmOptions options) {
  const auto a = random_values<A>(m * k);
  const auto b = random_values<B>(k * n);
  const auto before = random_values<C>(m * n);
  const auto bias = random_values<float>(n);
  options.alpha = 0.5F, options.beta = 2, options.col_bias = bias.data(), options.clamp_max = 3;
  const double relative_error = options.accumulate == Accumulate::f16 ? 2e-3 : 2e-6;

  armlet::Context context = shared_context();
  armlet::Packed<B> packed;
  auto direct = before, from_packed = before;
  const auto left = armlet::row_major(a.data(), m, k);
  const auto right = armlet::col_major(b.data(), k, n);
  bool ok = armlet::gemm(context, left, right, armlet::row_major(direct.data(), m, n), options) == Status::ok &&
            armlet::pack_right(right, packed, options) == Status::ok &&
            armlet::gemm(context, left, packed, armlet::row_major(from_packed.data(), m, n), options) == Status::ok;
  const size_t step = m * n < 2000 ? 1 : 97;  // An emulated reference is slow.
  for (size_t i = 0; ok && i < m * n; i += step) {
    double sum = 0, magnitude = 0;
    for (size_t p = 0; p < k; ++p) {
      const double product = widen(a[i / n * k + p]) * widen(b[i % n * k + p]);
      sum += product, magnitude += std::fabs(product);
    }
    const double expected = std::fmin(0.5 * sum + 2 * widen(before[i]) + widen(bias[i % n]), 3);
    const double slack = relative_error * magnitude;
    ok = is_near(direct[i], expected, slack) && is_near(from_packed[i], expected, slack);
  }
  if (!ok) std::printf("  %zu x %zu x %zu, %zu-byte a, %zu-byte c\n", m, n, k, sizeof(A), sizeof(C));
  expect(ok, "gemm");
}

// `block` channels are interleaved. float32 gets a mean that dwarfs the deviation, which -ffast-math must not spoil.
template <class T>
void check_norm(armlet::Layout layout, size_t block, const armlet::NormOptions& options) {
  constexpr size_t kChannels = 24, kSpatial = 77;
  auto x = random_values<T>(kChannels * kSpatial);
  if constexpr (std::is_same_v<T, float>)
    for (float& value : x) value += 256;
  std::vector<T> y(x.size());
  armlet::Context context;
  bool ok = armlet::instance_norm(context, {layout, 1, kChannels, kSpatial}, x.data(), y.data(), options) == Status::ok;
  for (size_t channel = 0; channel < kChannels; ++channel) {
    const auto at = [&](size_t i) { return (channel / block * kSpatial + i) * block + channel % block; };
    double mean = 0, variance = 0;
    for (size_t i = 0; i < kSpatial; ++i) mean += widen(x[at(i)]) / kSpatial;
    for (size_t i = 0; i < kSpatial; ++i) variance += std::pow(widen(x[at(i)]) - mean, 2) / kSpatial;
    for (size_t i = 0; i < kSpatial; ++i)
      ok = ok && is_near(y[at(i)], (widen(x[at(i)]) - mean) / std::sqrt(variance + 1e-5), 3e-4);
  }
  expect(ok, "instance_norm");
}

template <class T>
void check_convert(Variant variant) {
  auto wide = random_values<float>(45);
  for (float& value : wide) value = value / 3 + 2;
  std::vector<T> narrow(wide.size());
  std::vector<float> back(wide.size());
  bool ok = armlet::convert(wide.data(), narrow.data(), wide.size(), variant) == Status::ok &&
            armlet::convert(narrow.data(), back.data(), wide.size(), variant) == Status::ok;
  for (size_t i = 0; i < wide.size(); ++i)
    ok = ok && narrow[i].bits == T(wide[i]).bits && is_near(back[i], widen(narrow[i]), 0);
  expect(ok, "convert");
}

template <class T>
void check_variant(Variant variant) {
  for (const auto schedule : {armlet::Schedule::out_of_order, armlet::Schedule::in_order}) {
    armlet::GemmOptions gemm;
    gemm.variant = variant, gemm.schedule = schedule;
    const size_t shapes[][3] = {{21, 37, 43}, {1, 53, 70}, {35, 1, 70}, {3, 29, 18}, {19, 3, 9}};
    for (const auto& [m, n, k] : shapes) {
      gemm.accumulate = Accumulate::f32;
      check_gemm<T, T, T>(m, n, k, gemm);
      if constexpr (!std::is_same_v<T, float>) {
        check_gemm<T, T, float>(m, n, k, gemm);
        check_gemm<float, T, float>(m, n, k, gemm);
      }
      gemm.accumulate = Accumulate::f16;
      if constexpr (std::is_same_v<T, armlet::Half>) check_gemm<T, T, T>(m, n, k, gemm);
    }
    armlet::NormOptions norm;
    norm.variant = variant, norm.schedule = schedule;
    check_norm<T>(armlet::Layout::nchw, 1, norm);
    check_norm<T>(armlet::Layout::nhwc, 24, norm);
    check_norm<T>(armlet::Layout::nc4hw4, 4, norm);
    check_norm<T>(armlet::Layout::nc8hw8, 8, norm);
  }
  if constexpr (!std::is_same_v<T, float>) check_convert<T>(variant);
}

template <class T>
void check_type(const char* type_name, bool old_core) {
  constexpr armlet::Type kType = armlet::type_of<T>;
  for (const Variant variant : armlet::kVariants) {
    if (!armlet::is_built(variant, kType)) continue;
    const bool available = armlet::is_available(variant, kType);
    std::printf("%s %s %s\n", available ? "ran" : "passed over", type_name, armlet::name(variant));
    expect(available || old_core, "dispatch does not offer a built variant");
    if (available) check_variant<T>(variant);
  }
  std::printf("chose %s %s\n", type_name, armlet::name(armlet::selected_variant(kType)));
  check_variant<T>(Variant::automatic);
}

}  // namespace

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // After a SIGILL, the last line names the variant.
  const bool old_core = argc == 2 && std::strcmp(argv[1], "--old-core") == 0;
  check_type<float>("f32", old_core);
  check_type<armlet::Half>("f16", old_core);
  check_type<armlet::BFloat16>("bf16", old_core);
  check_gemm<float, float, float>(130, 150, 128, {});  // large enough to be shared out
  return failures != 0;
}
