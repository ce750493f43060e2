// The norm's arithmetic between its passes, four channels at a time. Part of algorithms.hpp.
// The arrays are scratch memory with room for a whole last vector, apart from the caller's gamma and beta.

ARMLET_KERNEL inline void add_rows(float* matrix, Index rows, Index cols) {
  for (Index col = 0; col < cols; col += 4) {
    auto total = load<f32x4>(matrix + col);
    for (Index row = 1; row < rows; ++row) total = add(total, load<f32x4>(matrix + row * cols + col));
    store(matrix + col, total);
  }
}

// Comparing bits keeps the meaning of infinity and NaN under -ffast-math. As bits, NaN is the largest.
ARMLET_INLINE u32x4 exceeds(f32x4 magnitude, f32x4 limit) { return as<u32x4>(as<u32x4>(magnitude) > as<u32x4>(limit)); }
ARMLET_INLINE f32x4 magnitude_of(f32x4 vector) { return as<f32x4>(as<u32x4>(vector) & 0x7FFFFFFF); }
ARMLET_INLINE f32x4 without_payload(f32x4 vector) {
  const auto bits = as<u32x4>(vector);
  return as<f32x4>(bits & ~(as<u32x4>((bits & 0x7FFFFFFF) > 0x7F800000) >> 16));
}
ARMLET_INLINE bool any(u32x4 mask) { return (as<u64x2>(mask)[0] | as<u64x2>(mask)[1]) != 0; }

ARMLET_KERNEL inline bool statistics(const StatisticsJob& shared) {
  const StatisticsJob job = shared;
  const f32x4 inverse_count = splat(job.inverse_count), epsilon = splat(job.epsilon);
  store(job.moments.sums + job.groups, f32x4{}), store(job.moments.squares + job.groups, f32x4{});
  u32x4 doubtful{};
  ARMLET_ROLLED for (Index at = 0; at < job.groups; at += 4) {
    const f32x4 mean = multiply(load<f32x4>(job.moments.sums + at), inverse_count), squared_mean = multiply(mean, mean);
    const f32x4 mean_square = multiply(load<f32x4>(job.moments.squares + at), inverse_count);
    doubtful |= exceeds(multiply(squared_mean, splat(1 + 1 / kMaxSquaredMeanInVariances)), mean_square);
    doubtful |= exceeds(mean_square, splat(__FLT_MAX__));

    const f32x4 gain = job.gain ? load<f32x4>(job.gain + at) : epsilon;
    const f32x4 floor = ARMLET_UNLIKELY(job.gain) ? multiply(multiply(epsilon, gain), gain) : epsilon;
    // The smallest float gives a constant channel its beta even when epsilon is 0.
    const f32x4 root = inverse_sqrt(maximum(add(subtract(mean_square, squared_mean), floor), splat(__FLT_MIN__)));
    store(job.inverse_deviation + at, ARMLET_UNLIKELY(job.gain) ? multiply(root, gain) : root);
    store(job.mean + at, mean);
  }
  return !any(doubtful);
}

template <class T>
ARMLET_KERNEL void scaling(const ScalingJob& shared) {
  const ScalingJob job = shared;

  ARMLET_ROLLED for (Index at = 0; at < job.channels; at += 4) {
    const Index count = job.channels - at;
    f32x4 scale = load<f32x4>(job.inverse_deviation + at), beta{};
    if (ARMLET_LIKELY(job.gamma)) scale = multiply(scale, load_first<f32x4>(job.gamma + at, count));
    if (ARMLET_LIKELY(job.beta)) beta = load_first<f32x4>(job.beta + at, count);
    f32x4 offset = subtract(beta, multiply(load<f32x4>(job.mean + at), scale));
    if constexpr (std::is_same_v<T, BFloat16>) scale = without_payload(scale), offset = without_payload(offset);
    store(job.scale + at, scale), store(job.offset + at, offset);
  }
}
