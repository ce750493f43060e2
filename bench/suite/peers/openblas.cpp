// OpenBLAS is loaded at run time, because armlet's BLAS adapter defines the same names.
#include <dlfcn.h>

#include "../cblas.hpp"
#include "peers.hpp"

namespace bench {
namespace {

template <class Function>
Function* find(const char* name) {
  static void* const library = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
  return library != nullptr ? reinterpret_cast<Function*>(dlsym(library, name)) : nullptr;
}

GemmCalls openblas_gemm(GemmProblem& problem) {
  find<void(int)>("openblas_set_num_threads")(static_cast<int>(problem.spec.threads));
  return call_sgemm(find<Sgemm>("cblas_sgemm"), problem);
}

}  // namespace

GemmInterface openblas() { return find<Sgemm>("cblas_sgemm") ? openblas_gemm : nullptr; }

}  // namespace bench
