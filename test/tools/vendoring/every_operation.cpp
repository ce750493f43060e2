// Instantiates every operation, so that scripts/measure-cost can weigh them.
#include <armlet/armlet.hpp>

template <class T>
bool use(armlet::Context& context, const armlet::Matrix<T>& x, const armlet::Matrix<T>& y,
         const armlet::Matrix<float>& wide, const armlet::NormShape& shape, const armlet::GemmOptions& options) {
  constexpr auto kOk = armlet::Status::ok;
  armlet::Packed<T> packed;
  if constexpr (!std::is_same_v<T, float>)
    if (armlet::convert(wide.data, x.data, x.rows) != kOk || armlet::convert(x.data, wide.data, x.rows) != kOk)
      return false;
  return armlet::pack_right(x, packed, options) == kOk && armlet::gemm(context, wide, packed, wide, options) == kOk &&
         armlet::pack_left(x, packed, options) == kOk && armlet::gemm(context, packed, x, y, options) == kOk &&
         armlet::group_norm(context, shape, x.rows, x.data, y.data) == kOk;
}

decltype(&use<float>) use_float = use<float>;
#ifndef FLOAT_ONLY
decltype(&use<armlet::Half>) use_half = use<armlet::Half>;
decltype(&use<armlet::BFloat16>) use_bfloat16 = use<armlet::BFloat16>;
#endif
