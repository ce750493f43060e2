// BLAS's sgemm_ and cblas_sgemm on armlet. Each call has its own context, so any number of threads may call at once.
#include <algorithm>
#include <armlet/armlet.hpp>
#include <cstdio>
#include <cstdlib>

// The error handlers of the program or of its other BLAS, if it has any. Defining them here would displace those.
extern "C" {
__attribute__((weak)) void xerbla_(const char* routine, const int* argument, size_t routine_length);
__attribute__((weak)) void cblas_xerbla(int argument, const char* routine, const char* format, ...);
__attribute__((weak)) extern int RowMajorStrg;
}

namespace {

enum class Transpose { no, yes, invalid };

// The arguments of a column-major product.
struct Call {
  Transpose transpose_a, transpose_b;
  int m, n, k;
  float alpha;
  const float* a;
  int lda;
  const float* b;
  int ldb;
  float beta;
  float* c;
  int ldc;
};

// The position of the first bad argument in sgemm_'s list, or 0.
int bad_argument(const Call& call) {
  if (call.transpose_a == Transpose::invalid) return 1;
  if (call.transpose_b == Transpose::invalid) return 2;
  if (call.m < 0) return 3;
  if (call.n < 0) return 4;
  if (call.k < 0) return 5;
  if (call.lda < std::max(1, call.transpose_a == Transpose::yes ? call.k : call.m)) return 8;
  if (call.ldb < std::max(1, call.transpose_b == Transpose::yes ? call.n : call.k)) return 10;
  if (call.ldc < std::max(1, call.m)) return 13;
  return 0;
}

template <class T>
armlet::Matrix<T> view(T* data, int rows, int cols, int leading, Transpose transpose) {
  const auto height = static_cast<size_t>(rows), width = static_cast<size_t>(cols);
  return transpose == Transpose::yes ? armlet::row_major(data, height, width, leading)
                                     : armlet::col_major(data, height, width, leading);
}

void multiply(const Call& call) {
  if ((call.k == 0 || call.alpha == 0) && call.beta == 1) return;
  const auto a = view(call.a, call.m, call.k, call.lda, call.transpose_a);
  const auto b = view(call.b, call.k, call.n, call.ldb, call.transpose_b);
  const auto c = view(call.c, call.m, call.n, call.ldc, Transpose::no);
  armlet::GemmOptions options;
  options.alpha = call.alpha;
  options.beta = call.beta;

  armlet::Context context;
  armlet::Status status = armlet::gemm(context, a, b, c, options);
  // Another BLAS makes no such check, so a program that works with it must not be stopped here.
  if (status == armlet::Status::output_overlaps_input) {
    armlet::Packed<float> a_copy, b_copy;
    status = armlet::pack_left(a, a_copy);
    if (status == armlet::Status::ok) status = armlet::pack_right(b, b_copy);
    if (status == armlet::Status::ok) status = armlet::gemm(context, a_copy, b_copy, c, options);
  }
  // BLAS has no way to report this, and returning would pass off c's old values as the product.
  if (status != armlet::Status::ok) {
    static_cast<void>(std::fprintf(stderr, "armlet: sgemm failed: %s\n", armlet::message(status)));
    std::abort();
  }
}

void complain(const char* routine, int argument) {
  static_cast<void>(std::fprintf(stderr, "armlet: argument %d of %s has an illegal value\n", argument, routine));
}

Transpose from_letter(char letter) {
  if (letter == 'N' || letter == 'n') return Transpose::no;
  return letter == 'T' || letter == 't' || letter == 'C' || letter == 'c' ? Transpose::yes : Transpose::invalid;
}

constexpr int kRowMajor = 101, kColMajor = 102, kNoTrans = 111, kTrans = 112, kConjTrans = 113;

Transpose from_cblas(int value) {
  if (value == kNoTrans) return Transpose::no;
  return value == kTrans || value == kConjTrans ? Transpose::yes : Transpose::invalid;
}

// Exchanges the positions in cblas_sgemm's list of m and n, and of lda and ldb.
int mirrored(int argument) {
  if (argument == 4 || argument == 5) return 9 - argument;
  return argument == 9 || argument == 11 ? 20 - argument : argument;
}

}  // namespace

extern "C" ARMLET_EXPORT void sgemm_(const char* transpose_a, const char* transpose_b, const int* m, const int* n,
                                     const int* k, const float* alpha, const float* a, const int* lda, const float* b,
                                     const int* ldb, const float* beta, float* c, const int* ldc) {
  const Call call{
      from_letter(*transpose_a), from_letter(*transpose_b), *m, *n, *k, *alpha, a, *lda, b, *ldb, *beta, c, *ldc};
  const int argument = bad_argument(call);
  if (argument == 0) return multiply(call);
  if (!xerbla_) return complain("SGEMM", argument);
  xerbla_("SGEMM ", &argument, 6);
}

extern "C" ARMLET_EXPORT void cblas_sgemm(int layout, int transpose_a, int transpose_b, int m, int n, int k,
                                          float alpha, const float* a, int lda, const float* b, int ldb, float beta,
                                          float* c, int ldc) {
  // A row-major a * b is the column-major b * a.
  const Transpose first = from_cblas(transpose_a), second = from_cblas(transpose_b);
  const bool row_major = layout == kRowMajor;
  const Call call = row_major ? Call{second, first, n, m, k, alpha, b, ldb, a, lda, beta, c, ldc}
                              : Call{first, second, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc};
  int argument = bad_argument(call);
  if (!row_major && layout != kColMajor) {
    argument = 1;
  } else if (first == Transpose::invalid || second == Transpose::invalid) {
    argument = first == Transpose::invalid ? 2 : 3;
  } else if (argument != 0) {
    argument = row_major ? mirrored(argument + 1) : argument + 1;
  }
  if (argument == 0) return multiply(call);
  if (!cblas_xerbla) return complain("cblas_sgemm", argument);
  // While netlib's RowMajorStrg is set, its handlers mirror the position that they are given.
  cblas_xerbla(&RowMajorStrg && RowMajorStrg ? mirrored(argument) : argument, "cblas_sgemm", "");
}
