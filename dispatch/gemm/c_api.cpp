// The C functions for GEMM and its plans.
#include "../runtime/c_api.hpp"

#include "entry.hpp"

namespace {

namespace detail = armlet::detail;
namespace entry = armlet::detail::entry;
using armlet::GemmPlan;
using armlet::Type;

// Calls `call` with a value of the product's narrowest type, and with its options in full.
template <class Call>
armlet_status with_product(const armlet_matrix* a, const armlet_matrix* b, const armlet_matrix* c,
                           const armlet_gemm_options* given, Call call) {
  if (!a || !b || !c) return ARMLET_NULL_DATA;
  armlet_gemm_options options = armlet_gemm_defaults();
  if (!detail::read_options(given, options)) return ARMLET_INVALID_OPTIONS_SIZE;
  if (c->packed) return ARMLET_UNSUPPORTED_LAYOUT;
  const auto is_empty = [](const armlet_matrix* input) { return input->packed && detail::packed_of(*input)->empty(); };
  if (is_empty(a) || is_empty(b)) return ARMLET_PACKED_EMPTY;
  const auto left = static_cast<Type>(detail::unwrapped(*a).type);
  const auto right = static_cast<Type>(detail::unwrapped(*b).type);
  if (!detail::can_multiply(left, right, static_cast<Type>(c->type))) return ARMLET_UNSUPPORTED_TYPE;
  return detail::with_type(detail::narrowest(left, right), [&](auto narrowest) { return call(narrowest, &options); });
}

const GemmPlan& plan_of(const armlet_gemm_plan* plan) { return *reinterpret_cast<const GemmPlan*>(plan); }

}  // namespace

armlet_status armlet_gemm(armlet_context* context, size_t batch, const armlet_matrix* a, const armlet_matrix* b,
                          const armlet_matrix* c, const armlet_gemm_options* options) {
  return armlet_gemm_share(context, batch, a, b, c, options, {0, 1});
}

armlet_status armlet_gemm_share(armlet_context* context, size_t batch, const armlet_matrix* a, const armlet_matrix* b,
                                const armlet_matrix* c, const armlet_gemm_options* options, armlet_share share) {
  if (!context) return ARMLET_NULL_DATA;
  return with_product(a, b, c, options, [&](auto narrowest, const armlet_gemm_options* full) {
    return entry::gemm_share<decltype(narrowest)>(context, batch, a, b, c, full, share);
  });
}

armlet_gemm_plan* armlet_gemm_plan_create() { return detail::create<GemmPlan, armlet_gemm_plan>(); }
void armlet_gemm_plan_destroy(armlet_gemm_plan* plan) { detail::destroy<GemmPlan>(plan); }
const char* armlet_gemm_plan_kernel(const armlet_gemm_plan* plan) { return plan ? plan_of(plan).kernel() : ""; }

size_t armlet_gemm_plan_scratch_size(const armlet_gemm_plan* plan, size_t threads) {
  return plan ? plan_of(plan).scratch_size(threads) : 0;
}

armlet_status armlet_gemm_prepare(armlet_gemm_plan* plan, size_t batch, const armlet_matrix* a, const armlet_matrix* b,
                                  const armlet_matrix* c, const armlet_gemm_options* options) {
  if (!plan) return ARMLET_NULL_DATA;
  return with_product(a, b, c, options, [&](auto narrowest, const armlet_gemm_options* full) {
    return entry::gemm_prepare<decltype(narrowest)>(plan, batch, a, b, c, full);
  });
}

armlet_status armlet_gemm_run(armlet_context* context, const armlet_gemm_plan* plan, const armlet_gemm_data* data,
                              armlet_share share) {
  if (!context || !plan || !data) return ARMLET_NULL_DATA;
  return static_cast<armlet_status>(entry::gemm_run(context, plan, data, share));
}
