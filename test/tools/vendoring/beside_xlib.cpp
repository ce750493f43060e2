// Calls armlet in a file that also includes <X11/Xlib.h>, which makes `Status` a macro. With -include, the test puts
// that header and one of armlet's first, in either order.
#include <X11/Xlib.h>

#include <armlet/armlet.hpp>
#include <type_traits>

static_assert(std::is_same_v<Status, decltype(XInitThreads())>, "Xlib keeps its own Status");

const char* multiply_and_normalise(armlet::Context& context, const armlet::Matrix<float>& x,
                                   const armlet::Matrix<float>& y, const armlet::NormShape& shape) {
  auto status = armlet::gemm(context, x, x, y);
  if (armlet::succeeded(status)) status = armlet::instance_norm(context, shape, y.data, y.data);
  return armlet::message(status);
}

#ifdef DLPACK_DLPACK_H_
bool multiply_and_normalise(armlet::Context& context, const DLTensor& x, const DLTensor& y) {
  return armlet::succeeded(armlet::dlpack::gemm<float>(context, x, x, y)) &&
         armlet::succeeded(armlet::dlpack::instance_norm<float>(context, y, y));
}
#endif
