// Calls every function of armlet.h from C99, with good input and with bad.
#include <armlet/armlet.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int passed, failed;

static void check(int holds, int line, const char* claim) {
  if (!holds) printf("line %d: %s\n", line, claim);
  ++*(holds ? &passed : &failed);
}
#define CHECK(claim) check((claim) != 0, __LINE__, #claim)

static const float kA[] = {1, 2, 3, 4, 5, 6}, kB[] = {1, 0, 0, 1, 2, 2}, kProduct[] = {7, 8, 16, 17}, kZeros[4] = {0};
static const int kBadConstants[] = {-1, 99};

static armlet_matrix matrix(const float* data, size_t rows, size_t cols) {
  const armlet_matrix view = {ARMLET_F32, data, rows, cols, (ptrdiff_t)cols, 1, 0, NULL};
  return view;
}

static int near(const float* actual, const float* expected) {
  for (int i = 0; i < 4; ++i)
    if (!(fabsf(actual[i] - expected[i]) < 1e-3F)) return 0;
  return 1;
}

static void multiplies(armlet_context* context) {
  float out[4] = {0};
  armlet_matrix a = matrix(kA, 2, 3), c = matrix(out, 2, 2);
  const armlet_matrix b = matrix(kB, 3, 2);
  CHECK(armlet_gemm(context, 1, &a, &b, &c, NULL) == ARMLET_OK && near(out, kProduct));

  armlet_gemm_options options = armlet_gemm_defaults();
  CHECK(options.alpha == 1 && options.beta == 0 && options.clamp_min == -INFINITY && options.clamp_max == INFINITY);
  options.alpha = 2, options.beta = -1, options.col_bias = (const float[]){10, 20}, options.clamp_max = 30;
  a.rows = c.rows = 1, a.batch_stride = 3, c.batch_stride = 2;
  CHECK(armlet_gemm(context, 2, &a, &b, &c, &options) == ARMLET_OK && near(out, (const float[]){17, 28, 26, 30}));
}

static void refuses_bad_products(armlet_context* context) {
  float out[4] = {0};
  const armlet_matrix a = matrix(kA, 2, 3), b = matrix(kB, 3, 2), c = matrix(out, 2, 2);
  const armlet_matrix null = matrix(NULL, 2, 3), square = matrix(kA, 2, 2), row = matrix(out, 1, 2);
  CHECK(armlet_gemm(context, 1, &a, &a, &c, NULL) == ARMLET_INNER_DIMENSIONS_DIFFER);
  CHECK(armlet_gemm(context, 1, &a, &b, &row, NULL) == ARMLET_OUTPUT_SHAPE_DIFFERS);
  CHECK(armlet_gemm(context, 1, &null, &b, &c, NULL) == ARMLET_NULL_DATA);
  CHECK(armlet_gemm(context, 2, &a, &b, &c, NULL) == ARMLET_OUTPUT_OVERLAPS_ITSELF);
  CHECK(armlet_gemm(context, 1, &square, &c, &c, NULL) == ARMLET_OUTPUT_OVERLAPS_INPUT);
  CHECK(armlet_gemm(NULL, 1, &a, &b, &c, NULL) == ARMLET_NULL_DATA);
  CHECK(armlet_gemm(context, 1, NULL, &b, &c, NULL) == ARMLET_NULL_DATA);
  CHECK(armlet_gemm(context, 1, &a, NULL, &c, NULL) == ARMLET_NULL_DATA);
  CHECK(armlet_gemm(context, 1, &a, &b, NULL, NULL) == ARMLET_NULL_DATA);

  armlet_matrix odd = c;
  odd.type = ARMLET_F16;
  CHECK(armlet_gemm(context, 1, &a, &b, &odd, NULL) == ARMLET_UNSUPPORTED_TYPE);
  odd = a, odd.row_stride = PTRDIFF_MAX;
  CHECK(armlet_gemm(context, 1, &odd, &b, &c, NULL) == ARMLET_SIZE_OVERFLOW);
  armlet_gemm_options options = armlet_gemm_defaults();
  options.clamp_min = 1, options.clamp_max = 0;
  CHECK(armlet_gemm(context, 1, &a, &b, &c, &options) == ARMLET_INVALID_CLAMP);
  for (int i = 0; i < 2; ++i) {
    odd = a, odd.type = kBadConstants[i];
    CHECK(armlet_gemm(context, 1, &odd, &b, &c, NULL) == ARMLET_UNSUPPORTED_TYPE);
    options = armlet_gemm_defaults(), options.variant = kBadConstants[i];
    CHECK(armlet_gemm(context, 1, &a, &b, &c, &options) == ARMLET_VARIANT_UNAVAILABLE);
    options = armlet_gemm_defaults(), options.accumulate = kBadConstants[i];
    CHECK(armlet_gemm(context, 1, &a, &b, &c, &options) != ARMLET_OK);
    options = armlet_gemm_defaults(), options.schedule = kBadConstants[i];
    CHECK(armlet_gemm(context, 1, &a, &b, &c, &options) != ARMLET_OK);
  }
  CHECK(near(out, kZeros));
}

static void packs(armlet_context* context) {
  float out[4] = {0};
  armlet_packed* packed = armlet_packed_create();
  const armlet_matrix a = matrix(kA, 2, 3), b = matrix(kB, 3, 2), c = matrix(out, 2, 2), weights = {.packed = packed};
  CHECK(armlet_gemm(context, 1, &a, &weights, &c, NULL) == ARMLET_PACKED_EMPTY);
  CHECK(armlet_pack(ARMLET_RIGHT, &b, packed, NULL) == ARMLET_OK);
  CHECK(armlet_gemm(context, 1, &a, &weights, &c, NULL) == ARMLET_OK && near(out, kProduct));
  CHECK(armlet_gemm(context, 1, &a, &b, &weights, NULL) != ARMLET_OK);

  memset(out, 0, sizeof out);
  CHECK(armlet_pack(ARMLET_LEFT, &a, packed, NULL) == ARMLET_OK);
  CHECK(armlet_gemm(context, 1, &b, &weights, &c, NULL) == ARMLET_PACKED_WRONG_SIDE);
  armlet_matrix odd = a;
  odd.type = 99;
  CHECK(armlet_pack(ARMLET_LEFT, &odd, packed, NULL) == ARMLET_UNSUPPORTED_TYPE);
  CHECK(armlet_pack(99, &a, packed, NULL) == ARMLET_UNSUPPORTED_LAYOUT);
  CHECK(armlet_pack(ARMLET_LEFT, NULL, packed, NULL) == ARMLET_NULL_DATA);
  CHECK(armlet_pack(ARMLET_LEFT, &a, NULL, NULL) == ARMLET_NULL_DATA);
  CHECK(armlet_gemm(context, 1, &weights, &b, &c, NULL) == ARMLET_OK && near(out, kProduct));
  armlet_packed_destroy(packed);
  armlet_packed_destroy(NULL);
}

// A struct from a later release is longer, and passes as long as it asks for nothing new.
static void checks_the_size_of_options(armlet_context* context) {
  float out[4] = {0};
  const armlet_matrix a = matrix(kA, 2, 3);
  const armlet_matrix b = matrix(kB, 3, 2);
  const armlet_matrix c = matrix(out, 2, 2);
  const armlet_gemm_options zeroed = {0};
  const armlet_pack_options zeroed_packing = {0};
  armlet_gemm_plan* plan = armlet_gemm_plan_create();
  armlet_packed* packed = armlet_packed_create();
  size_t bytes = 0;
  CHECK(armlet_gemm(context, 1, &a, &b, &c, &zeroed) == ARMLET_INVALID_OPTIONS_SIZE);
  CHECK(armlet_gemm_prepare(plan, 1, &a, &b, &c, &zeroed) == ARMLET_INVALID_OPTIONS_SIZE);
  CHECK(armlet_pack(ARMLET_RIGHT, &b, packed, &zeroed) == ARMLET_INVALID_OPTIONS_SIZE);
  CHECK(armlet_pack_as(ARMLET_F32, &b, packed, &zeroed_packing) == ARMLET_INVALID_OPTIONS_SIZE);
  CHECK(armlet_packed_size(ARMLET_F32, &b, &bytes, &zeroed_packing) == ARMLET_INVALID_OPTIONS_SIZE);
  CHECK(armlet_open_packed(ARMLET_F32, kA, sizeof kA, packed, &zeroed_packing) == ARMLET_INVALID_OPTIONS_SIZE);
  armlet_gemm_plan_destroy(plan);
  armlet_packed_destroy(packed);

  struct {
    armlet_gemm_options known;
    size_t later;
  } longer = {armlet_gemm_defaults(), 1};
  longer.known.size = sizeof longer.known - 1;
  CHECK(armlet_gemm(context, 1, &a, &b, &c, &longer.known) == ARMLET_INVALID_OPTIONS_SIZE);
  longer.known.size = sizeof longer;
  CHECK(armlet_gemm(context, 1, &a, &b, &c, &longer.known) == ARMLET_INVALID_OPTIONS_SIZE && near(out, kZeros));
  longer.later = 0;
  CHECK(armlet_gemm(context, 1, &a, &b, &c, &longer.known) == ARMLET_OK && near(out, kProduct));
}

static void runs_plans_and_shares(armlet_context* context) {
  float out[4] = {0};
  const armlet_matrix a = matrix(NULL, 2, 3);
  const armlet_matrix b = matrix(NULL, 3, 2);
  const armlet_matrix c = matrix(NULL, 2, 2);
  const armlet_gemm_data data = {kA, kB, out, NULL};
  const armlet_share whole = {0, 1};
  armlet_gemm_plan* plan = armlet_gemm_plan_create();
  CHECK(armlet_gemm_run(context, plan, &data, whole) == ARMLET_PLAN_EMPTY && !*armlet_gemm_plan_kernel(plan));
  CHECK(armlet_gemm_prepare(NULL, 1, &a, &b, &c, NULL) == ARMLET_NULL_DATA);
  CHECK(armlet_gemm_prepare(plan, 1, &a, &b, &c, NULL) == ARMLET_OK && *armlet_gemm_plan_kernel(plan));
  CHECK(armlet_gemm_prepare(plan, 1, &a, &a, &c, NULL) == ARMLET_INNER_DIMENSIONS_DIFFER);
  CHECK(armlet_gemm_plan_scratch_size(plan, 2) <= armlet_scratch_size(2));
  CHECK(armlet_gemm_run(NULL, plan, &data, whole) == ARMLET_NULL_DATA);
  CHECK(armlet_gemm_run(context, NULL, &data, whole) == ARMLET_NULL_DATA);
  CHECK(armlet_gemm_run(context, plan, NULL, whole) == ARMLET_NULL_DATA);
  CHECK(armlet_gemm_run(context, plan, &data, (armlet_share){1, 1}) == ARMLET_INVALID_SHARE && near(out, kZeros));
  CHECK(armlet_gemm_run(context, plan, &data, whole) == ARMLET_OK && near(out, kProduct));
  armlet_gemm_plan_destroy(plan);
  armlet_gemm_plan_destroy(NULL);

  memset(out, 0, sizeof out);
  const armlet_matrix operands[] = {matrix(kA, 2, 3), matrix(kB, 3, 2), matrix(out, 2, 2)};
  for (armlet_share share = {0, 3}; share.index < share.count; ++share.index) {
    CHECK(armlet_gemm_share(context, 1, &operands[0], &operands[1], &operands[2], NULL, share) == ARMLET_OK);
  }
  CHECK(near(out, kProduct));
}

static void keeps_narrowed_weights_in_the_callers_memory(armlet_context* context) {
  float out[4] = {0};
  const armlet_matrix a = matrix(kA, 2, 3);
  const armlet_matrix b = matrix(kB, 3, 2);
  const armlet_matrix c = matrix(out, 2, 2);
  size_t bytes = 0;
  CHECK(armlet_packed_size(ARMLET_BF16, &b, NULL, NULL) == ARMLET_NULL_DATA);
  CHECK(armlet_packed_size(99, &b, &bytes, NULL) == ARMLET_UNSUPPORTED_TYPE);
  CHECK(armlet_packed_size(ARMLET_BF16, &b, &bytes, NULL) == ARMLET_OK);
  void* memory = malloc(bytes);
  CHECK(armlet_pack_into(ARMLET_BF16, memory, bytes - 1, &b, NULL) == ARMLET_MEMORY_TOO_SMALL);
  CHECK(armlet_pack_into(ARMLET_BF16, memory, bytes, &b, NULL) == ARMLET_OK);

  armlet_packed* packed = armlet_packed_create();
  size_t held = 1;
  CHECK(armlet_open_packed(ARMLET_F16, memory, bytes, packed, NULL) == ARMLET_UNSUPPORTED_TYPE);
  CHECK(armlet_open_packed(ARMLET_BF16, memory, bytes - 1, packed, NULL) == ARMLET_PACKED_TRUNCATED);
  CHECK(armlet_open_packed(ARMLET_BF16, memory, bytes, NULL, NULL) == ARMLET_NULL_DATA);
  CHECK(armlet_packed_data(packed, &held) == NULL && held == 0);
  CHECK(armlet_open_packed(ARMLET_BF16, memory, bytes, packed, NULL) == ARMLET_OK);
  CHECK(armlet_packed_data(packed, &held) == memory && held == bytes);
  const armlet_matrix weights = armlet_packed_matrix(packed);
  CHECK(weights.type == ARMLET_BF16 && weights.rows == 3 && weights.cols == 2);
  CHECK(armlet_gemm(context, 1, &a, &weights, &c, NULL) == ARMLET_OK && near(out, kProduct));

  CHECK(armlet_repack(ARMLET_BF16, memory, bytes, packed, NULL) == ARMLET_OK);
  CHECK(armlet_packed_data(packed, NULL) != memory && memcmp(armlet_packed_data(packed, NULL), memory, bytes) == 0);
  CHECK(armlet_pack_as(ARMLET_BF16, &b, packed, NULL) == ARMLET_OK);
  CHECK(memcmp(armlet_packed_data(packed, NULL), memory, bytes) == 0);
  armlet_packed_destroy(packed);
  free(memory);
}

static void fuses_an_epilogue(armlet_context* context) {
  float out[4] = {1, 1, 2, 2};
  const uint16_t halves[] = {0x3C00, 0, 0, 0x3C00, 0x4000, 0x4000};  // kB
  const uint16_t minus_twenty_and_zero[] = {0xCD00, 0};
  const armlet_matrix a = matrix(kA, 2, 3);
  const armlet_matrix b = {ARMLET_F16, halves, 3, 2, 2, 1, 0, NULL};
  const armlet_matrix c = matrix(out, 2, 2);
  armlet_gemm_options options = armlet_gemm_defaults();
  options.col_bias16 = minus_twenty_and_zero;
  options.activation = ARMLET_ACTIVATION_LEAKY_RELU;
  options.slope = 0.5F;
  options.residual = &c;
  options.residual_last = 1;
  CHECK(armlet_gemm(context, 1, &a, &b, &c, &options) == ARMLET_OK && near(out, (const float[]){-5.5F, 9, 0, 19}));
  const armlet_matrix floats = matrix(kB, 3, 2);
  CHECK(armlet_gemm(context, 1, &a, &floats, &c, &options) == ARMLET_UNSUPPORTED_TYPE);
}

static void normalises_images_by_plans_and_shares(armlet_context* context) {
  const float x[] = {1, 3, 99, 7, 5};
  float y[4] = {0};
  armlet_image padded = armlet_dense_image(ARMLET_F32, x, ARMLET_NCHW, 1, 2, 1, 2);
  const armlet_image dense = armlet_dense_image(ARMLET_F32, y, ARMLET_NCHW, 1, 2, 1, 2);
  const armlet_image residual = armlet_dense_image(ARMLET_F32, kProduct, ARMLET_NCHW, 1, 2, 1, 2);
  const armlet_norm_options zeroed = {0};
  armlet_norm_options options = armlet_norm_defaults();
  armlet_norm_plan* plan = armlet_norm_plan_create();
  const armlet_norm_data data = {x, y, kProduct, NULL, NULL};
  padded.channel_stride = 3;
  CHECK(armlet_group_norm_image(context, 2, &padded, &dense, &zeroed, (armlet_share){0, 1}) ==
        ARMLET_INVALID_OPTIONS_SIZE);
  CHECK(armlet_group_norm_image(context, 2, &padded, NULL, NULL, (armlet_share){0, 1}) == ARMLET_NULL_DATA);
  CHECK(armlet_group_norm_image(context, 2, &padded, &dense, NULL, (armlet_share){1, 2}) == ARMLET_OK);
  CHECK(near(y, (const float[]){0, 0, 1, -1}));

  CHECK(armlet_norm_run(context, plan, &data, (armlet_share){0, 1}) == ARMLET_PLAN_EMPTY);
  CHECK(armlet_norm_run(context, NULL, &data, (armlet_share){0, 1}) == ARMLET_NULL_DATA);
  options.residual_image = &residual;
  CHECK(armlet_group_norm_prepare(plan, 2, &padded, &dense, &options) == ARMLET_OK);
  CHECK(strcmp(armlet_norm_plan_kernel(plan), "down, staged") == 0);
  CHECK(armlet_norm_plan_scratch_size(plan, 2) > armlet_norm_plan_scratch_size(plan, 1));
  CHECK(armlet_norm_run(context, plan, &data, (armlet_share){0, 1}) == ARMLET_OK);
  CHECK(near(y, (const float[]){6, 9, 17, 16}));
  armlet_norm_plan_destroy(plan);
}

static void normalises_rows(armlet_context* context) {
  const float x[] = {0, 0, 4, 0}, skip[] = {1, 1, 1, 5};
  float y[4] = {0}, sum[4] = {0};
  const armlet_matrix input = matrix(x, 1, 4), output = matrix(y, 1, 4);
  const armlet_matrix skipped = matrix(skip, 1, 4), summed = matrix(sum, 1, 4);
  const armlet_share whole = {0, 1};
  armlet_norm_options options = armlet_norm_defaults();
  armlet_norm_plan* plan = armlet_norm_plan_create();
  const armlet_norm_data data = {x, y, NULL, skip, sum};
  options.skip = &skipped;
  options.sum = &summed;
  CHECK(armlet_layer_norm(NULL, &input, &output, NULL, whole) == ARMLET_NULL_DATA);
  CHECK(armlet_layer_norm(context, &input, &output, &options, whole) == ARMLET_OK);
  CHECK(near(y, (const float[]){-1, -1, 1, 1}) && near(sum, (const float[]){1, 1, 5, 5}));
  CHECK(armlet_rms_norm_prepare(plan, &input, &output, NULL) == ARMLET_OK);
  CHECK(armlet_norm_run(context, plan, &data, whole) == ARMLET_OK && near(y, (const float[]){0, 0, 2, 0}));
  CHECK(armlet_layer_norm_prepare(plan, &input, &output, &options) == ARMLET_OK);
  CHECK(armlet_norm_run(context, plan, &data, whole) == ARMLET_OK && near(y, (const float[]){-1, -1, 1, 1}));
  CHECK(armlet_rms_norm(context, &input, &output, NULL, whole) == ARMLET_OK && near(y, (const float[]){0, 0, 2, 0}));
  armlet_norm_plan_destroy(plan);
}

static void normalises(armlet_context* context) {
  const float x[] = {1, 3, 3, 1};
  float y[4] = {0};
  armlet_norm_shape shape = {99, 1, 2, 2};
  armlet_norm_options options = armlet_norm_defaults();
  CHECK(options.epsilon == 1e-5F && !options.gamma && !options.beta);
  CHECK(armlet_instance_norm(context, &shape, ARMLET_F32, x, y, NULL) == ARMLET_UNSUPPORTED_LAYOUT);
  shape.layout = ARMLET_NCHW, options.epsilon = -1;
  CHECK(armlet_instance_norm(context, &shape, ARMLET_F32, x, y, &options) == ARMLET_INVALID_EPSILON);
  CHECK(armlet_instance_norm(context, &shape, 99, x, y, NULL) == ARMLET_UNSUPPORTED_TYPE);
  CHECK(armlet_instance_norm(context, &shape, ARMLET_F32, NULL, y, NULL) == ARMLET_NULL_DATA);
  CHECK(armlet_instance_norm(context, NULL, ARMLET_F32, x, y, NULL) == ARMLET_NULL_DATA);
  CHECK(armlet_group_norm(context, NULL, 1, ARMLET_F32, x, y, NULL) == ARMLET_NULL_DATA);
  CHECK(armlet_group_norm(NULL, &shape, 1, ARMLET_F32, x, y, NULL) == ARMLET_NULL_DATA);
  CHECK(armlet_group_norm(context, &shape, 3, ARMLET_F32, x, y, NULL) == ARMLET_INVALID_GROUPS);
  CHECK(near(y, kZeros));

  CHECK(armlet_instance_norm(context, &shape, ARMLET_F32, x, y, NULL) == ARMLET_OK);
  CHECK(near(y, (const float[]){-1, 1, 1, -1}));
  options.epsilon = 0, options.gamma = (const float[]){2, 3}, options.beta = (const float[]){0, 10};
  CHECK(armlet_group_norm(context, &shape, 1, ARMLET_F32, (const float[]){1, 1, 3, 3}, y, &options) == ARMLET_OK);
  CHECK(near(y, (const float[]){-2, -2, 13, 13}));
}

static void converts(void) {
  uint16_t bits[4] = {0};
  float wide[4] = {0};
  CHECK(armlet_convert(ARMLET_F32, kA, ARMLET_F32, wide, 4, ARMLET_VARIANT_AUTO) == ARMLET_UNSUPPORTED_TYPE);
  CHECK(armlet_convert(ARMLET_F32, kA, 99, bits, 4, ARMLET_VARIANT_AUTO) == ARMLET_UNSUPPORTED_TYPE);
  CHECK(armlet_convert(ARMLET_F32, NULL, ARMLET_F16, bits, 4, ARMLET_VARIANT_AUTO) == ARMLET_NULL_DATA);
  CHECK(armlet_convert(ARMLET_F32, kA, ARMLET_F16, bits, 4, 99) == ARMLET_VARIANT_UNAVAILABLE && bits[0] == 0);
  CHECK(armlet_convert(ARMLET_F32, kA, ARMLET_F16, bits, 4, ARMLET_VARIANT_AUTO) == ARMLET_OK && bits[2] == 0x4200);
  CHECK(armlet_convert(ARMLET_F32, kA, ARMLET_BF16, bits, 4, ARMLET_VARIANT_AUTO) == ARMLET_OK && bits[2] == 0x4040);
  CHECK(armlet_convert(ARMLET_BF16, bits, ARMLET_F32, wide, 4, ARMLET_VARIANT_PORTABLE) == ARMLET_OK && near(wide, kA));
}

static void run_backwards(void* calls, void (*task)(void*, size_t), void* argument, size_t count) {
  ++*(int*)calls;
  while (count > 0) task(argument, --count);
}

static void uses_the_callers_threads_and_memory(void) {
  enum { kSize = 160, kElements = kSize * kSize };
  static float ones[kElements], out[kElements];
  for (int i = 0; i < kElements; ++i) ones[i] = 1;
  const armlet_matrix a = matrix(ones, kSize, kSize), c = matrix(out, kSize, kSize);
  int calls = 0;
  armlet_context* context = armlet_context_create(&(const armlet_executor){run_backwards, &calls, 2});
  const size_t bytes = armlet_scratch_size(2);
  void* scratch = malloc(bytes);

  armlet_context_use_scratch(context, scratch, 1);
  CHECK(armlet_gemm(context, 1, &a, &a, &c, NULL) == ARMLET_SCRATCH_TOO_SMALL && out[0] == 0);
  armlet_context_use_scratch(context, scratch, bytes);
  CHECK(armlet_gemm(context, 1, &a, &a, &c, NULL) == ARMLET_OK && out[0] == kSize && out[kElements - 1] == kSize);
  CHECK(calls > 0);
  armlet_context_destroy(context);
  armlet_context_use_scratch(NULL, scratch, bytes);
  free(scratch);
}

static void describes_itself(void) {
  for (int status = ARMLET_OK; status <= ARMLET_MEMORY_MISALIGNED; ++status)
    CHECK(strcmp(armlet_message((armlet_status)status), armlet_message((armlet_status)(status + 1))) != 0);
  CHECK(strcmp(armlet_variant_name(ARMLET_VARIANT_PORTABLE), "portable") == 0);
  for (int type = ARMLET_F32; type <= ARMLET_BF16; ++type) {
    CHECK(armlet_is_built(ARMLET_VARIANT_PORTABLE, type));
    CHECK(armlet_is_available(armlet_selected_variant(type), type));
  }
  CHECK(!(armlet_features() & ARMLET_FEATURE_NEON) == !armlet_is_available(ARMLET_VARIANT_NEON, ARMLET_F32));
  for (int i = 0; i < 2; ++i) {
    const int bad = kBadConstants[i];
    CHECK(armlet_message((armlet_status)bad) && armlet_variant_name(bad));
    CHECK(!armlet_is_built(bad, ARMLET_F32) && !armlet_is_built(ARMLET_VARIANT_PORTABLE, bad));
    CHECK(!armlet_is_available(bad, ARMLET_F32) && !armlet_is_available(ARMLET_VARIANT_PORTABLE, bad));
    CHECK(!armlet_is_available(armlet_selected_variant(bad), bad));
  }

  char text[4096] = "", cut[8] = "";
  const size_t length = armlet_dispatch_report(NULL, 0);
  CHECK(armlet_dispatch_report(text, sizeof text) == length && strlen(text) == length);
  CHECK(strstr(text, armlet_variant_name(armlet_selected_variant(ARMLET_F32))));
  CHECK(armlet_dispatch_report(cut, sizeof cut) == length && strlen(cut) == sizeof cut - 1);
}

// A 3x3 kernel of ones on a padded 2x2 image gives the sum of the image four times.
static void convolves(armlet_context* context) {
  const float ones[9] = {1, 1, 1, 1, 1, 1, 1, 1, 1}, sums[4] = {10, 10, 10, 10};
  const armlet_filter_shape shape = {1, 1, 3, 3, 1, 1, 1, 1, 1};
  float out[4] = {0};
  const armlet_image x = armlet_dense_image(ARMLET_F32, kA, ARMLET_NCHW, 1, 1, 2, 2);
  armlet_image y = armlet_dense_image(ARMLET_F32, out, ARMLET_NHWC, 1, 1, 2, 2);
  armlet_conv_options options = armlet_conv_defaults();
  options.pad_top = options.pad_left = options.pad_bottom = options.pad_right = 1;
  const armlet_share whole = {0, 1};
  armlet_filter* filter = armlet_filter_create();
  CHECK(armlet_conv2d(context, &x, filter, &y, &options, whole) == ARMLET_FILTER_EMPTY);
  CHECK(!armlet_filter_data(filter, NULL) && armlet_filter_shape_of(filter).height == 0);
  CHECK(armlet_pack_filter(ARMLET_F32, &shape, ARMLET_F16, ones, filter, NULL) == ARMLET_UNSUPPORTED_TYPE);
  CHECK(armlet_pack_filter(ARMLET_F32, NULL, ARMLET_F32, ones, filter, NULL) == ARMLET_NULL_DATA);
  CHECK(armlet_pack_filter(ARMLET_F32, &shape, ARMLET_F32, ones, filter, NULL) == ARMLET_OK);
  CHECK(armlet_filter_shape_of(filter).height == 3);
  CHECK(armlet_conv2d(context, &x, filter, &y, NULL, whole) == ARMLET_KERNEL_EXCEEDS_INPUT);
  CHECK(armlet_conv2d(NULL, &x, filter, &y, &options, whole) == ARMLET_NULL_DATA);
  CHECK(armlet_conv2d(context, &x, filter, &y, &options, whole) == ARMLET_OK && near(out, sums));

  const armlet_filter_options packing = armlet_filter_defaults();
  size_t bytes = 0, stored = 0;
  CHECK(armlet_packed_filter_size(ARMLET_F32, &shape, &bytes, &packing) == ARMLET_OK);
  void* memory = malloc(bytes);
  CHECK(armlet_pack_filter_into(ARMLET_F32, memory, bytes, &shape, ARMLET_F32, ones, &packing) == ARMLET_OK);
  CHECK(armlet_repack_filter(ARMLET_F32, memory, bytes, filter, NULL) == ARMLET_OK);
  CHECK(armlet_open_filter(ARMLET_F32, memory, bytes, filter, NULL) == ARMLET_OK);
  CHECK(armlet_filter_data(filter, &stored) == memory && stored == bytes);

  armlet_conv_plan* plan = armlet_conv_plan_create();
  const armlet_conv_data data = {kA, out, NULL};
  CHECK(armlet_conv_run(context, plan, &data, whole) == ARMLET_PLAN_EMPTY);
  CHECK(armlet_conv_prepare(plan, &x, filter, &y, &options) == ARMLET_OK && *armlet_conv_plan_kernel(plan));
  CHECK(armlet_conv_plan_scratch_size(plan, 1) <= armlet_scratch_size(1));
  memset(out, 0, sizeof out);
  CHECK(armlet_conv_run(context, plan, &data, whole) == ARMLET_OK && near(out, sums));
  y.type = ARMLET_F16;
  CHECK(armlet_conv_prepare(plan, &x, filter, &y, &options) == ARMLET_UNSUPPORTED_TYPE);
  options.size = 0;
  CHECK(armlet_conv_prepare(plan, &x, filter, &y, &options) == ARMLET_INVALID_OPTIONS_SIZE);
  armlet_conv_plan_destroy(plan);
  armlet_filter_destroy(filter);
  free(memory);
}

int main(void) {
  armlet_context* context = armlet_context_create(NULL);
  multiplies(context);
  refuses_bad_products(context);
  packs(context);
  checks_the_size_of_options(context);
  runs_plans_and_shares(context);
  keeps_narrowed_weights_in_the_callers_memory(context);
  fuses_an_epilogue(context);
  normalises(context);
  normalises_images_by_plans_and_shares(context);
  normalises_rows(context);
  convolves(context);
  armlet_context_destroy(context);
  armlet_context_destroy(NULL);
  converts();
  uses_the_callers_threads_and_memory();
  describes_itself();
  printf("%d passed, %d failed\n", passed, failed);
  return failed != 0;
}
