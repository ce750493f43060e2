// The norm's arithmetic between its passes, four channels at a time. Part of algorithms.hpp.
// The arrays are scratch memory with room for a whole last vector, apart from the caller's gamma and beta.

ARMLET_KERNEL inline void add_rows(float* matrix, Index rows, Index cols) {
  for (Index col = 0; col < cols; col += 4) {
    f32x4 total = load<f32x4>(matrix + col);
    for (Index row = 1; row < rows; ++row) total = add(total, load<f32x4>(matrix + row * cols + col));
    store(matrix + col, total);
  }
}

// Comparing bits keeps the meaning of infinity and NaN under -ffast-math.
ARMLET_INLINE i32x4 magnitude(f32x4 vector) { return as<i32x4>(vector) & 0x7FFFFFFF; }
ARMLET_INLINE i32x4 exceeds(f32x4 vector, f32x4 limit) { return magnitude(vector) > as<i32x4>(limit); }
ARMLET_INLINE bool any(i32x4 mask) { return (as<u64x2>(mask)[0] | as<u64x2>(mask)[1]) != 0; }

ARMLET_KERNEL inline bool statistics(const StatisticsJob& shared) {
  const StatisticsJob job = shared;
  const f32x4 inverse_count = splat(job.inverse_count);
  i32x4 doubtful{};
  for (Index at = 0; at < job.groups; at += 4) {
    const Index count = smaller(job.groups - at, 4);
    f32x4 mean = multiply(keep_first<float>(load<f32x4>(job.moments.sums + at), count), inverse_count);
    const f32x4 mean_square = multiply(keep_first<float>(load<f32x4>(job.moments.squares + at), count), inverse_count);
    const f32x4 squared_mean = multiply(mean, mean);
    const f32x4 variance = maximum(subtract(mean_square, squared_mean), f32x4{});
    doubtful |= exceeds(squared_mean, multiply(variance, splat(kMaxSquaredMeanInVariances)));
    doubtful |= exceeds(mean_square, splat(__FLT_MAX__));

    // The floor gives a constant channel its beta even when epsilon is 0.
    const f32x4 gain = job.gain ? load<f32x4>(job.gain + at) : splat(1);
    const f32x4 epsilon = multiply(multiply(splat(job.epsilon), gain), gain);
    store(job.inverse_deviation + at,
          multiply(inverse_sqrt(maximum(add(variance, epsilon), splat(__FLT_MIN__))), gain));
    store(job.mean + at, mean);
  }
  return !any(doubtful);
}

// In half precision, x * scale + offset rounds the scale, the offset and the result, by 2^-11 each. That stays within
// the bound of 2^-9 * (1 + |y|) if the offset is at most 2 and the scale is a normal number.
ARMLET_KERNEL inline bool scaling(const ScalingJob& shared) {
  const ScalingJob job = shared;
  i32x4 needs_float{};
  for (Index at = 0; at < job.channels; at += 4) {
    const Index count = smaller(job.channels - at, 4);
    f32x4 scale = load<f32x4>(job.inverse_deviation + at), beta{};
    if (job.gamma) scale = multiply(scale, load_first<f32x4>(job.gamma + at, count));
    if (job.beta) beta = load_first<f32x4>(job.beta + at, count);
    const f32x4 offset = subtract(beta, multiply(load<f32x4>(job.mean + at), scale));
    const i32x4 unfit = exceeds(offset, splat(2)) | exceeds(scale, splat(0x1p15F)) | ~exceeds(scale, splat(0x1p-14F));
    needs_float |= keep_first<float>(unfit, count);
    store(job.scale + at, keep_first<float>(scale, count));
    store(job.offset + at, keep_first<float>(offset, count));
  }
  return !any(needs_float);
}
