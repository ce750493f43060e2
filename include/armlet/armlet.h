// armlet's C ABI, in the armlet::compiled library. Each function is the C form of its namesake in armlet.hpp.
#ifndef ARMLET_ARMLET_H
#define ARMLET_ARMLET_H

// NOLINTBEGIN(modernize-*): this header is C99.
#include <stddef.h>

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
  ARMLET_OK,
  ARMLET_INNER_DIMENSIONS_DIFFER,
  ARMLET_OUTPUT_SHAPE_DIFFERS,
  ARMLET_NULL_DATA,
  ARMLET_OUTPUT_OVERLAPS_ITSELF,
  ARMLET_OUTPUT_OVERLAPS_INPUT,
  ARMLET_SIZE_OVERFLOW,
  ARMLET_PACKED_EMPTY,
  ARMLET_PACKED_WRONG_SIDE,
  ARMLET_INVALID_GROUPS,
  ARMLET_INVALID_EPSILON,
  ARMLET_INVALID_CLAMP,
  ARMLET_SCRATCH_TOO_SMALL,
  ARMLET_OUT_OF_MEMORY,
  ARMLET_VARIANT_UNAVAILABLE,
  ARMLET_UNSUPPORTED_TYPE,
  ARMLET_UNSUPPORTED_LAYOUT,
  ARMLET_UNSUPPORTED_DEVICE,
  ARMLET_READ_ONLY_OUTPUT
} armlet_status;

// Arguments and fields hold these constants as int, so that a wrong value is refused instead of undefined.
enum { ARMLET_F32, ARMLET_F16, ARMLET_BF16 };                                           // type, accumulate
enum { ARMLET_LEFT, ARMLET_RIGHT };                                                     // side
enum { ARMLET_NCHW, ARMLET_NHWC, ARMLET_NC4HW4, ARMLET_NC8HW8 };                        // layout
enum { ARMLET_SCHEDULE_AUTO, ARMLET_SCHEDULE_OUT_OF_ORDER, ARMLET_SCHEDULE_IN_ORDER };  // schedule
enum {                                                                                  // variant
  ARMLET_VARIANT_AUTO,
  ARMLET_VARIANT_BF16_BFMMLA,
  ARMLET_VARIANT_BF16_BFDOT,
  ARMLET_VARIANT_NEON_FHM,
  ARMLET_VARIANT_NEON_FP16,
  ARMLET_VARIANT_NEON_FMA,
  ARMLET_VARIANT_NEON,
  ARMLET_VARIANT_PORTABLE
};
enum {  // bits of armlet_features()
  ARMLET_FEATURE_NEON = 1,
  ARMLET_FEATURE_FMA = 2,
  ARMLET_FEATURE_FP16 = 4,
  ARMLET_FEATURE_FHM = 8,
  ARMLET_FEATURE_BF16 = 16,
  ARMLET_FEATURE_LSE = 32
};

typedef struct armlet_context armlet_context;
typedef struct armlet_packed armlet_packed;

// `run` calls task(argument, i) once for each i below count, on any threads, and returns when all have finished.
typedef struct armlet_executor {
  void (*run)(void* state, void (*task)(void* argument, size_t index), void* argument, size_t count);
  void* state;
  size_t threads;
} armlet_executor;

// Strides are in elements. An input whose `packed` is set takes everything else from it.
typedef struct armlet_matrix {
  int type;
  const void* data;
  size_t rows, cols;
  ptrdiff_t row_stride, col_stride, batch_stride;
  const armlet_packed* packed;
} armlet_matrix;

typedef struct armlet_gemm_options {
  float alpha, beta;
  const float* row_bias;
  const float* col_bias;
  float clamp_min, clamp_max;
  int accumulate, variant, schedule;
} armlet_gemm_options;

typedef struct armlet_norm_shape {
  int layout;
  size_t batch, channels, spatial;
} armlet_norm_shape;

typedef struct armlet_norm_options {
  const float* gamma;
  const float* beta;
  float epsilon, clamp_min, clamp_max;
  int variant, schedule;
} armlet_norm_options;

// The create functions return null when memory runs out. A null executor keeps the work on the calling thread.
ARMLET_EXPORT armlet_context* armlet_context_create(const armlet_executor* executor);
ARMLET_EXPORT void armlet_context_destroy(armlet_context* context);
ARMLET_EXPORT void armlet_context_use_scratch(armlet_context* context, void* memory, size_t bytes);
ARMLET_EXPORT size_t armlet_scratch_size(size_t threads);
ARMLET_EXPORT armlet_packed* armlet_packed_create(void);
ARMLET_EXPORT void armlet_packed_destroy(armlet_packed* packed);

// Null options mean these defaults.
ARMLET_EXPORT armlet_gemm_options armlet_gemm_defaults(void);
ARMLET_EXPORT armlet_norm_options armlet_norm_defaults(void);

ARMLET_EXPORT armlet_status armlet_pack(int side, const armlet_matrix* weights, armlet_packed* packed,
                                        const armlet_gemm_options* options);
ARMLET_EXPORT armlet_status armlet_gemm(armlet_context* context, size_t batch, const armlet_matrix* a,
                                        const armlet_matrix* b, const armlet_matrix* c,
                                        const armlet_gemm_options* options);
ARMLET_EXPORT armlet_status armlet_instance_norm(armlet_context* context, const armlet_norm_shape* shape, int type,
                                                 const void* x, void* y, const armlet_norm_options* options);
ARMLET_EXPORT armlet_status armlet_group_norm(armlet_context* context, const armlet_norm_shape* shape, size_t groups,
                                              int type, const void* x, void* y, const armlet_norm_options* options);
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
