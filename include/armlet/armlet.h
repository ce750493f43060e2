// armlet's C ABI, in the armlet::compiled library. Each function is the C form of its namesake in armlet.hpp.
//
// The ABI can grow without breaking a program that is already built: each constant keeps its number, a struct of
// options begins with its own size and gains fields only at its end, and everything else is behind a handle that the
// library both makes and frees.
#ifndef ARMLET_ARMLET_H
#define ARMLET_ARMLET_H

// NOLINTBEGIN(modernize-*): this header is C99.
#include <stddef.h>
#include <stdint.h>

#define ARMLET_VERSION_MAJOR 0
#define ARMLET_VERSION_MINOR 1
#define ARMLET_VERSION_PATCH 0

#ifndef ARMLET_EXPORT
#define ARMLET_EXPORT __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum armlet_status {
  ARMLET_OK = 0,
  ARMLET_INNER_DIMENSIONS_DIFFER = 1,
  ARMLET_OUTPUT_SHAPE_DIFFERS = 2,
  ARMLET_NULL_DATA = 3,
  ARMLET_OUTPUT_OVERLAPS_ITSELF = 4,
  ARMLET_OUTPUT_OVERLAPS_INPUT = 5,
  ARMLET_SIZE_OVERFLOW = 6,
  ARMLET_PACKED_EMPTY = 7,
  ARMLET_PACKED_WRONG_SIDE = 8,
  ARMLET_INVALID_GROUPS = 9,
  ARMLET_INVALID_EPSILON = 10,
  ARMLET_INVALID_CLAMP = 11,
  ARMLET_SCRATCH_TOO_SMALL = 12,
  ARMLET_OUT_OF_MEMORY = 13,
  ARMLET_VARIANT_UNAVAILABLE = 14,
  ARMLET_UNSUPPORTED_TYPE = 15,
  ARMLET_UNSUPPORTED_LAYOUT = 16,
  ARMLET_UNSUPPORTED_DEVICE = 17,
  ARMLET_READ_ONLY_OUTPUT = 18,
  ARMLET_INVALID_OPTIONS_SIZE = 19,
  ARMLET_INVALID_OPTION = 20,
  ARMLET_INVALID_SHARE = 21,
  ARMLET_PLAN_EMPTY = 22,
  ARMLET_RESIDUAL_SHAPE_DIFFERS = 23,
  ARMLET_PACKED_COUNT_DIFFERS = 24,
  ARMLET_PACKED_TRUNCATED = 25,
  ARMLET_PACKED_DAMAGED = 26,
  ARMLET_PACKED_TOO_NEW = 27,
  ARMLET_PACKED_NEEDS_REPACK = 28,
  ARMLET_MEMORY_TOO_SMALL = 29,
  ARMLET_MEMORY_MISALIGNED = 30,
  ARMLET_INVALID_FILTER_SHAPE = 31,
  ARMLET_FILTER_EMPTY = 32,
  ARMLET_INPUT_CHANNELS_DIFFER = 33,
  ARMLET_KERNEL_EXCEEDS_INPUT = 34,
  ARMLET_PADDING_EXCEEDS_INPUT = 35
} armlet_status;

// Arguments and fields hold these constants as int, so that a wrong value is refused instead of undefined.
enum { ARMLET_F32 = 0, ARMLET_F16 = 1, ARMLET_BF16 = 2 };  // a type, or the type of sums
enum { ARMLET_LEFT = 0, ARMLET_RIGHT = 1 };
enum { ARMLET_NCHW = 0, ARMLET_NHWC = 1, ARMLET_NC4HW4 = 2, ARMLET_NC8HW8 = 3 };
enum { ARMLET_SCHEDULE_AUTO = 0, ARMLET_SCHEDULE_OUT_OF_ORDER = 1, ARMLET_SCHEDULE_IN_ORDER = 2 };
enum { ARMLET_ACTIVATIONS_EXACT = 0, ARMLET_ACTIVATIONS_ROUNDED = 1 };
enum {
  ARMLET_ACTIVATION_NONE = 0,
  ARMLET_ACTIVATION_LEAKY_RELU = 1,
  ARMLET_ACTIVATION_HARD_SWISH = 2,
  ARMLET_ACTIVATION_SIGMOID = 3,
  ARMLET_ACTIVATION_SILU = 4,
  ARMLET_ACTIVATION_GELU = 5,
  ARMLET_ACTIVATION_GELU_TANH = 6
};
enum {  // A variant's number says nothing of its rank.
  ARMLET_VARIANT_AUTO = 0,
  ARMLET_VARIANT_BF16_BFMMLA = 1,
  ARMLET_VARIANT_BF16_BFDOT = 2,
  ARMLET_VARIANT_NEON_FHM = 3,
  ARMLET_VARIANT_NEON_FP16 = 4,
  ARMLET_VARIANT_NEON_FMA = 5,
  ARMLET_VARIANT_NEON = 6,
  ARMLET_VARIANT_PORTABLE = 7
};
enum {  // bits of armlet_features()
  ARMLET_FEATURE_NEON = 1,
  ARMLET_FEATURE_FMA = 2,
  ARMLET_FEATURE_FP16 = 4,
  ARMLET_FEATURE_FHM = 8,
  ARMLET_FEATURE_BF16 = 16,
  ARMLET_FEATURE_LSE = 32
};

// Sets a clamp to the infinities. They are copied as bits, since -ffast-math makes an infinite constant, argument or
// result undefined.
static inline void armlet_clear_clamp(float* clamp_min, float* clamp_max) {
  const uint32_t minus_infinity = 0xFF800000;
  const uint32_t infinity = 0x7F800000;
  __builtin_memcpy(clamp_min, &minus_infinity, sizeof *clamp_min);
  __builtin_memcpy(clamp_max, &infinity, sizeof *clamp_max);
}

// Contexts and threads.

typedef struct armlet_context armlet_context;

// `run` calls task(argument, i) once for each i below count, on any threads, and returns when all have finished.
typedef struct armlet_executor {
  void (*run)(void* state, void (*task)(void* argument, size_t index), void* argument, size_t count);
  void* state;
  size_t threads;
} armlet_executor;

// The part of a call that one of the caller's threads does. {0, 1} is the whole.
typedef struct armlet_share {
  size_t index;
  size_t count;
} armlet_share;

// Every create function returns null when memory runs out. A null executor keeps the work on the calling thread.
ARMLET_EXPORT armlet_context* armlet_context_create(const armlet_executor* executor);
ARMLET_EXPORT void armlet_context_destroy(armlet_context* context);
ARMLET_EXPORT void armlet_context_use_scratch(armlet_context* context, void* memory, size_t bytes);
ARMLET_EXPORT size_t armlet_scratch_size(size_t threads);

// GEMM.

typedef struct armlet_packed armlet_packed;
typedef struct armlet_gemm_plan armlet_gemm_plan;

// Strides are in elements. An input whose `packed` is set takes everything else from it.
typedef struct armlet_matrix {
  int type;
  const void* data;
  size_t rows;
  size_t cols;
  ptrdiff_t row_stride;
  ptrdiff_t col_stride;
  ptrdiff_t batch_stride;
  const armlet_packed* packed;
} armlet_matrix;

// Start from armlet_gemm_defaults(). Wherever a function takes options, null means the defaults.
typedef struct armlet_gemm_options {
  size_t size;
  float alpha;
  float beta;
  const float* row_bias;
  const float* col_bias;
  float clamp_min;
  float clamp_max;
  int accumulate;
  int variant;
  int schedule;
  int activations;
  int activation;
  float slope;
  const void* row_bias16;  // of the product's 16-bit type
  const void* col_bias16;
  ptrdiff_t row_bias_stride;
  ptrdiff_t col_bias_stride;
  const armlet_matrix* residual;
  size_t residual_last;  // 0 or 1, and as wide as a pointer so that no padding ends the struct
} armlet_gemm_options;

static inline armlet_gemm_options armlet_gemm_defaults(void) {
  armlet_gemm_options options;
  __builtin_memset(&options, 0, sizeof options);
  options.size = sizeof options;
  options.alpha = 1;
  armlet_clear_clamp(&options.clamp_min, &options.clamp_max);
  options.slope = 0.01F;
  return options;
}

// The memory for one run of a plan. What the plan does not use, such as a packed operand's, is ignored. Where one
// operand is packed, the other may always be given as `a`.
typedef struct armlet_gemm_data {
  const void* a;
  const void* b;
  void* c;
  const void* residual;
} armlet_gemm_data;

ARMLET_EXPORT armlet_status armlet_gemm(armlet_context* context, size_t batch, const armlet_matrix* a,
                                        const armlet_matrix* b, const armlet_matrix* c,
                                        const armlet_gemm_options* options);
ARMLET_EXPORT armlet_status armlet_gemm_share(armlet_context* context, size_t batch, const armlet_matrix* a,
                                              const armlet_matrix* b, const armlet_matrix* c,
                                              const armlet_gemm_options* options, armlet_share share);

ARMLET_EXPORT armlet_gemm_plan* armlet_gemm_plan_create(void);
ARMLET_EXPORT void armlet_gemm_plan_destroy(armlet_gemm_plan* plan);
ARMLET_EXPORT const char* armlet_gemm_plan_kernel(const armlet_gemm_plan* plan);
ARMLET_EXPORT size_t armlet_gemm_plan_scratch_size(const armlet_gemm_plan* plan, size_t threads);
ARMLET_EXPORT armlet_status armlet_gemm_prepare(armlet_gemm_plan* plan, size_t batch, const armlet_matrix* a,
                                                const armlet_matrix* b, const armlet_matrix* c,
                                                const armlet_gemm_options* options);
ARMLET_EXPORT armlet_status armlet_gemm_run(armlet_context* context, const armlet_gemm_plan* plan,
                                            const armlet_gemm_data* data, armlet_share share);

// Packed weights. `type` is always that of the packed elements.

typedef struct armlet_pack_options {
  size_t size;
  int side;
  int accumulate;
  int variant;
  int reserved;  // 0
  size_t count;  // of matrices, which lie batch_stride apart
} armlet_pack_options;

static inline armlet_pack_options armlet_pack_defaults(void) {
  const armlet_pack_options options = {sizeof options, ARMLET_RIGHT, ARMLET_F32, ARMLET_VARIANT_AUTO, 0, 1};
  return options;
}

ARMLET_EXPORT armlet_packed* armlet_packed_create(void);
ARMLET_EXPORT void armlet_packed_destroy(armlet_packed* packed);

// pack_left and pack_right, for weights that keep their type.
ARMLET_EXPORT armlet_status armlet_pack(int side, const armlet_matrix* weights, armlet_packed* packed,
                                        const armlet_gemm_options* options);
ARMLET_EXPORT armlet_status armlet_pack_as(int type, const armlet_matrix* weights, armlet_packed* packed,
                                           const armlet_pack_options* options);
ARMLET_EXPORT armlet_status armlet_packed_size(int type, const armlet_matrix* weights, size_t* bytes,
                                               const armlet_pack_options* options);
ARMLET_EXPORT armlet_status armlet_pack_into(int type, void* memory, size_t bytes, const armlet_matrix* weights,
                                             const armlet_pack_options* options);
ARMLET_EXPORT armlet_status armlet_open_packed(int type, const void* memory, size_t bytes, armlet_packed* packed,
                                               const armlet_pack_options* options);
ARMLET_EXPORT armlet_status armlet_repack(int type, const void* memory, size_t bytes, armlet_packed* packed,
                                          const armlet_pack_options* options);
// The stored bytes, or null if there are none.
ARMLET_EXPORT const void* armlet_packed_data(const armlet_packed* packed, size_t* bytes);
// Gives the type and the shape, with `packed` set: an operand for armlet_gemm.
ARMLET_EXPORT armlet_matrix armlet_packed_matrix(const armlet_packed* packed);

// Images. Strides are in elements, and channel_stride leads from one block of channels to the next.

typedef struct armlet_image {
  int type;
  int layout;
  const void* data;
  size_t batch;
  size_t channels;
  size_t height;
  size_t width;
  ptrdiff_t batch_stride;
  ptrdiff_t channel_stride;
  ptrdiff_t row_stride;
  ptrdiff_t col_stride;
} armlet_image;

// An image without gaps. Any stride may be changed afterwards.
ARMLET_EXPORT armlet_image armlet_dense_image(int type, const void* data, int layout, size_t batch, size_t channels,
                                              size_t height, size_t width);

// The norms.

typedef struct armlet_norm_plan armlet_norm_plan;

// A dense image whose pixels are one run.
typedef struct armlet_norm_shape {
  int layout;
  size_t batch;
  size_t channels;
  size_t spatial;
} armlet_norm_shape;

// Start from armlet_norm_defaults().
typedef struct armlet_norm_options {
  size_t size;
  const float* gamma;
  const float* beta;
  float epsilon;
  float clamp_min;
  float clamp_max;
  int variant;
  int schedule;
  int activation;
  float slope;
  int residual_last;
  const void* gamma16;  // of the 16-bit type of x
  const void* beta16;
  const armlet_image* residual_image;    // for the instance and group norms
  const armlet_matrix* residual_matrix;  // this and the rest are for the layer and RMS norms
  const armlet_matrix* skip;
  const armlet_matrix* sum;
} armlet_norm_options;

static inline armlet_norm_options armlet_norm_defaults(void) {
  armlet_norm_options options;
  __builtin_memset(&options, 0, sizeof options);
  options.size = sizeof options;
  options.epsilon = 1e-5F;
  armlet_clear_clamp(&options.clamp_min, &options.clamp_max);
  options.slope = 0.01F;
  return options;
}

// The memory for one run of a plan. What the plan does not use is ignored.
typedef struct armlet_norm_data {
  const void* x;
  void* y;
  const void* residual;
  const void* skip;
  void* sum;
} armlet_norm_data;

ARMLET_EXPORT armlet_status armlet_instance_norm(armlet_context* context, const armlet_norm_shape* shape, int type,
                                                 const void* x, void* y, const armlet_norm_options* options);
ARMLET_EXPORT armlet_status armlet_group_norm(armlet_context* context, const armlet_norm_shape* shape, size_t groups,
                                              int type, const void* x, void* y, const armlet_norm_options* options);
// With a group for each channel, this is the instance norm.
ARMLET_EXPORT armlet_status armlet_group_norm_image(armlet_context* context, size_t groups, const armlet_image* x,
                                                    const armlet_image* y, const armlet_norm_options* options,
                                                    armlet_share share);
ARMLET_EXPORT armlet_status armlet_layer_norm(armlet_context* context, const armlet_matrix* x, const armlet_matrix* y,
                                              const armlet_norm_options* options, armlet_share share);
ARMLET_EXPORT armlet_status armlet_rms_norm(armlet_context* context, const armlet_matrix* x, const armlet_matrix* y,
                                            const armlet_norm_options* options, armlet_share share);

ARMLET_EXPORT armlet_norm_plan* armlet_norm_plan_create(void);
ARMLET_EXPORT void armlet_norm_plan_destroy(armlet_norm_plan* plan);
ARMLET_EXPORT const char* armlet_norm_plan_kernel(const armlet_norm_plan* plan);
ARMLET_EXPORT size_t armlet_norm_plan_scratch_size(const armlet_norm_plan* plan, size_t threads);
ARMLET_EXPORT armlet_status armlet_group_norm_prepare(armlet_norm_plan* plan, size_t groups, const armlet_image* x,
                                                      const armlet_image* y, const armlet_norm_options* options);
ARMLET_EXPORT armlet_status armlet_layer_norm_prepare(armlet_norm_plan* plan, const armlet_matrix* x,
                                                      const armlet_matrix* y, const armlet_norm_options* options);
ARMLET_EXPORT armlet_status armlet_rms_norm_prepare(armlet_norm_plan* plan, const armlet_matrix* x,
                                                    const armlet_matrix* y, const armlet_norm_options* options);
ARMLET_EXPORT armlet_status armlet_norm_run(armlet_context* context, const armlet_norm_plan* plan,
                                            const armlet_norm_data* data, armlet_share share);

// Convolution. `type` is always that of the filter, which is also that of the images.

typedef struct armlet_filter armlet_filter;
typedef struct armlet_conv_plan armlet_conv_plan;

enum { ARMLET_OIHW = 0, ARMLET_OHWI = 1 };
enum { ARMLET_PAD_ZEROS = 0, ARMLET_PAD_REFLECT = 1, ARMLET_PAD_REPEAT = 2 };
enum { ARMLET_CONV_AUTO = 0, ARMLET_CONV_DIRECT = 1 };

// The channels are those of the images, over all groups. No field may be 0.
typedef struct armlet_filter_shape {
  size_t out_channels;
  size_t in_channels;
  size_t height;
  size_t width;
  size_t groups;
  size_t stride_y;
  size_t stride_x;
  size_t dilation_y;
  size_t dilation_x;
} armlet_filter_shape;

typedef struct armlet_filter_options {
  size_t size;
  int order;
  int accumulate;
  int variant;
  int direct_only;
} armlet_filter_options;

static inline armlet_filter_options armlet_filter_defaults(void) {
  const armlet_filter_options options = {sizeof options, ARMLET_OIHW, ARMLET_F32, ARMLET_VARIANT_AUTO, 0};
  return options;
}

// Start from armlet_conv_defaults().
typedef struct armlet_conv_options {
  size_t size;
  size_t pad_top;
  size_t pad_left;
  size_t pad_bottom;
  size_t pad_right;
  const float* bias;
  const void* bias16;  // of the filter's 16-bit type
  const armlet_image* residual;
  float clamp_min;
  float clamp_max;
  float slope;
  int activation;
  int residual_last;
  int padding_mode;
  int algorithm;
  int schedule;
} armlet_conv_options;

static inline armlet_conv_options armlet_conv_defaults(void) {
  armlet_conv_options options;
  __builtin_memset(&options, 0, sizeof options);
  options.size = sizeof options;
  armlet_clear_clamp(&options.clamp_min, &options.clamp_max);
  options.slope = 0.01F;
  return options;
}

// The memory for one run of a plan. Without a residual, that pointer is ignored.
typedef struct armlet_conv_data {
  const void* x;
  void* y;
  const void* residual;
} armlet_conv_data;

ARMLET_EXPORT armlet_filter* armlet_filter_create(void);
ARMLET_EXPORT void armlet_filter_destroy(armlet_filter* filter);
ARMLET_EXPORT armlet_status armlet_pack_filter(int type, const armlet_filter_shape* shape, int weights_type,
                                               const void* weights, armlet_filter* filter,
                                               const armlet_filter_options* options);
ARMLET_EXPORT armlet_status armlet_packed_filter_size(int type, const armlet_filter_shape* shape, size_t* bytes,
                                                      const armlet_filter_options* options);
ARMLET_EXPORT armlet_status armlet_pack_filter_into(int type, void* memory, size_t bytes,
                                                    const armlet_filter_shape* shape, int weights_type,
                                                    const void* weights, const armlet_filter_options* options);
ARMLET_EXPORT armlet_status armlet_open_filter(int type, const void* memory, size_t bytes, armlet_filter* filter,
                                               const armlet_filter_options* options);
ARMLET_EXPORT armlet_status armlet_repack_filter(int type, const void* memory, size_t bytes, armlet_filter* filter,
                                                 const armlet_filter_options* options);
// The stored bytes, or null if there are none.
ARMLET_EXPORT const void* armlet_filter_data(const armlet_filter* filter, size_t* bytes);
// All zeros for an empty filter.
ARMLET_EXPORT armlet_filter_shape armlet_filter_shape_of(const armlet_filter* filter);

ARMLET_EXPORT armlet_status armlet_conv2d(armlet_context* context, const armlet_image* x, const armlet_filter* filter,
                                          const armlet_image* y, const armlet_conv_options* options,
                                          armlet_share share);

ARMLET_EXPORT armlet_conv_plan* armlet_conv_plan_create(void);
ARMLET_EXPORT void armlet_conv_plan_destroy(armlet_conv_plan* plan);
ARMLET_EXPORT const char* armlet_conv_plan_kernel(const armlet_conv_plan* plan);
ARMLET_EXPORT size_t armlet_conv_plan_scratch_size(const armlet_conv_plan* plan, size_t threads);
ARMLET_EXPORT armlet_status armlet_conv_prepare(armlet_conv_plan* plan, const armlet_image* x,
                                                const armlet_filter* filter, const armlet_image* y,
                                                const armlet_conv_options* options);
ARMLET_EXPORT armlet_status armlet_conv_run(armlet_context* context, const armlet_conv_plan* plan,
                                            const armlet_conv_data* data, armlet_share share);

// Conversion, and what dispatch chose.

ARMLET_EXPORT armlet_status armlet_convert(int from_type, const void* from, int to_type, void* to, size_t count,
                                           int variant);

ARMLET_EXPORT const char* armlet_message(armlet_status status);
ARMLET_EXPORT unsigned armlet_features(void);
ARMLET_EXPORT const char* armlet_variant_name(int variant);
ARMLET_EXPORT int armlet_is_built(int variant, int type);
ARMLET_EXPORT int armlet_is_available(int variant, int type);
ARMLET_EXPORT int armlet_selected_variant(int type);
ARMLET_EXPORT size_t armlet_dispatch_report(char* text, size_t capacity);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*)

#endif
