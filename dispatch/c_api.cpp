// The C ABI. It checks what the C++ API's types guarantee, and picks the entry point for the type.
#include <new>

#include "../include/armlet/armlet.hpp"

namespace {

using armlet::Status;
using armlet::Type;
using armlet::Variant;
namespace detail = armlet::detail;
namespace state = armlet::state;

bool is_known(armlet::Schedule schedule) { return static_cast<unsigned>(schedule) <= ARMLET_SCHEDULE_IN_ORDER; }
bool is_known(armlet::Accumulate accumulate) { return static_cast<unsigned>(accumulate) <= ARMLET_F16; }

// Calls `call` with the type as a compile-time constant.
template <class Call>
armlet_status with_type(Type type, Call call) {
  Status status = Status::unsupported_type;
  if (type == Type::f32) status = call(std::integral_constant<Type, Type::f32>{});
  if (type == Type::f16) status = call(std::integral_constant<Type, Type::f16>{});
  if (type == Type::bf16) status = call(std::integral_constant<Type, Type::bf16>{});
  return static_cast<armlet_status>(status);
}

template <class Options, class COptions>
Options options_or_defaults(const COptions* options) {
  return options ? __builtin_bit_cast(Options, *options) : Options{};
}

// malloc, so that the library needs no C++ runtime.
template <class State, class Handle>
Handle* create() {
  void* memory = std::malloc(sizeof(State));
  return memory ? reinterpret_cast<Handle*>(new (memory) State) : nullptr;
}
template <class State, class Handle>
void destroy(Handle* handle) {
  if (handle) reinterpret_cast<State*>(handle)->~State();
  std::free(handle);
}

state::Context& state_of(armlet_context* context) { return *reinterpret_cast<state::Context*>(context); }
Type type_of(const armlet_matrix& matrix) {
  return static_cast<Type>((matrix.packed ? detail::packed_of(matrix)->matrix : matrix).type);
}
bool is_empty_packed(const armlet_matrix& matrix) {
  return matrix.packed && !detail::packed_of(matrix)->memory.start();
}

}  // namespace

armlet_context* armlet_context_create(const armlet_executor* executor) {
  auto* context = create<state::Context, armlet_context>();
  if (context && executor) state_of(context).executor = *executor;
  return context;
}
void armlet_context_destroy(armlet_context* context) { destroy<state::Context>(context); }
void armlet_context_use_scratch(armlet_context* context, void* memory, size_t bytes) {
  if (context) state_of(context).scratch = {memory, memory ? bytes : 0, false};
}
size_t armlet_scratch_size(size_t threads) { return detail::scratch_size(threads); }
armlet_packed* armlet_packed_create() { return create<state::Packed, armlet_packed>(); }
void armlet_packed_destroy(armlet_packed* packed) { destroy<state::Packed>(packed); }

armlet_gemm_options armlet_gemm_defaults() { return __builtin_bit_cast(armlet_gemm_options, armlet::GemmOptions{}); }
armlet_norm_options armlet_norm_defaults() { return __builtin_bit_cast(armlet_norm_options, armlet::NormOptions{}); }

armlet_status armlet_pack(int side, const armlet_matrix* weights, armlet_packed* packed,
                          const armlet_gemm_options* options) {
  if (!weights || !packed) return ARMLET_NULL_DATA;
  if (weights->packed) return ARMLET_UNSUPPORTED_LAYOUT;
  const auto chosen = options_or_defaults<armlet::GemmOptions>(options);
  if (!is_known(chosen.accumulate)) return ARMLET_UNSUPPORTED_TYPE;
  auto& target = *reinterpret_cast<state::Packed*>(packed);
  return with_type(type_of(*weights), [&](auto type) { return detail::pack<type()>(side, *weights, target, chosen); });
}

armlet_status armlet_gemm(armlet_context* context, size_t batch, const armlet_matrix* a, const armlet_matrix* b,
                          const armlet_matrix* c, const armlet_gemm_options* options) {
  if (!context || !a || !b || !c) return ARMLET_NULL_DATA;
  if (c->packed) return ARMLET_UNSUPPORTED_LAYOUT;
  if (is_empty_packed(*a) || is_empty_packed(*b)) return ARMLET_PACKED_EMPTY;
  if (!detail::can_multiply(type_of(*a), type_of(*b), type_of(*c))) return ARMLET_UNSUPPORTED_TYPE;
  const auto chosen = options_or_defaults<armlet::GemmOptions>(options);
  if (!is_known(chosen.accumulate)) return ARMLET_UNSUPPORTED_TYPE;
  if (!is_known(chosen.schedule)) return ARMLET_VARIANT_UNAVAILABLE;
  return with_type(detail::narrowest(type_of(*a), type_of(*b)),
                   [&](auto type) { return detail::gemm<type()>(state_of(context), batch, *a, *b, *c, chosen); });
}

armlet_status armlet_group_norm(armlet_context* context, const armlet_norm_shape* shape, size_t groups, int type,
                                const void* x, void* y, const armlet_norm_options* options) {
  if (!context || !shape) return ARMLET_NULL_DATA;
  const auto chosen = options_or_defaults<armlet::NormOptions>(options);
  if (!is_known(chosen.schedule)) return ARMLET_VARIANT_UNAVAILABLE;
  return with_type(static_cast<Type>(type), [&](auto element) {
    return detail::group_norm<element()>(state_of(context), __builtin_bit_cast(armlet::NormShape, *shape), groups, x, y,
                                         chosen);
  });
}

armlet_status armlet_instance_norm(armlet_context* context, const armlet_norm_shape* shape, int type, const void* x,
                                   void* y, const armlet_norm_options* options) {
  if (!shape) return ARMLET_NULL_DATA;
  return armlet_group_norm(context, shape, detail::instance_groups(__builtin_bit_cast(armlet::NormShape, *shape)), type,
                           x, y, options);
}

armlet_status armlet_convert(int from_type, const void* from, int to_type, void* to, size_t count, int variant) {
  const auto source = static_cast<Type>(from_type), target = static_cast<Type>(to_type);
  if (!detail::can_convert(source, target)) return ARMLET_UNSUPPORTED_TYPE;
  return with_type(detail::narrowest(source, target), [&](auto narrow) {
    return detail::convert<narrow()>(source, from, to, count, static_cast<Variant>(variant));
  });
}

const char* armlet_message(armlet_status status) { return armlet::message(static_cast<Status>(status)); }
unsigned armlet_features() { return detail::feature_bits(); }
const char* armlet_variant_name(int variant) { return detail::variant_name(static_cast<Variant>(variant)); }
int armlet_is_built(int variant, int type) {
  return detail::is_built(static_cast<Variant>(variant), static_cast<Type>(type));
}
int armlet_is_available(int variant, int type) {
  return detail::is_available(static_cast<Variant>(variant), static_cast<Type>(type));
}
int armlet_selected_variant(int type) { return static_cast<int>(detail::selected_variant(static_cast<Type>(type))); }
size_t armlet_dispatch_report(char* text, size_t capacity) { return detail::dispatch_report(text, capacity); }
