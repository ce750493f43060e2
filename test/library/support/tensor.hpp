// Test data of any element type, between guard pages.
#pragma once

#include <memory>
#include <vector>

#include "api.hpp"

namespace test {

// The random numbers of a test depend only on its name and on --gtest_random_seed.
void seed_random(const char* name);
size_t between(size_t least, size_t most);
double uniform(double least, double most);
inline bool one_in(size_t chances) { return between(1, chances) == 1; }
template <class T>
T one_of(std::initializer_list<T> choices) {
  return choices.begin()[between(0, choices.size() - 1)];
}

template <class Options>
void randomise_clamp(Options& options) {
  if (one_in(4)) options.clamp_min = one_of({0.0F, -0.7F});
  if (one_in(4)) options.clamp_max = one_of({0.0F, 0.9F, 6.0F});
}

size_t page_bytes();
const char* name_of(Type type);
size_t bytes_of(Type type);
double ulp_of(Type type);  // of 1

// The end of a buffer that is flush against an unmapped page.
enum class Guard { front, back, either };

// Address space that faults until `allow` opens a part of it.
class Reservation {
 public:
  explicit Reservation(size_t bytes);
  [[nodiscard]] unsigned char* data() const { return pages_.get(); }
  // Takes mprotect's flags, and whole pages.
  void allow(size_t offset, size_t bytes, int access) const;

 private:
  std::shared_ptr<unsigned char> pages_;
};

// Every byte starts as 0xFF, which makes a NaN in each type.
class GuardedMemory {
 public:
  explicit GuardedMemory(size_t bytes, Guard guard = Guard::either);
  [[nodiscard]] unsigned char* data() const { return data_; }
  [[nodiscard]] size_t size() const { return size_; }
  void make_read_only() const;

 private:
  size_t size_;
  size_t usable_;
  Reservation pages_;
  unsigned char* data_;
};

// A batch of matrices. Its memory reaches from the lowest element to the highest, and no further.
class Tensor {
 public:
  // Takes the type, sizes and strides from `shape`.
  Tensor(const View& shape, size_t batch, Guard guard = Guard::either);
  // One row-major matrix.
  Tensor(Type type, size_t rows, size_t cols) : Tensor({type, nullptr, rows, cols, ptrdiff_t(cols), 1}, 1) {}

  operator const View&() const { return view; }
  [[nodiscard]] const float* floats() const { return static_cast<const float*>(view.data); }
  [[nodiscard]] size_t size() const { return batch_ * view.rows * view.cols; }

  // Elements are numbered by matrix, row and column, whatever the strides.
  [[nodiscard]] std::vector<double> values() const;
  template <class Value>
  Tensor& generate(const Value& value_at) {
    size_t index = 0;
    for_each([&](unsigned char* element) { write(element, static_cast<float>(value_at(index++))); });
    return *this;
  }
  Tensor& fill(double value);
  Tensor& randomise(double least = -1, double most = 1);

  [[nodiscard]] std::vector<unsigned char> bytes() const { return {memory.data(), memory.data() + memory.size()}; }
  void restore(const std::vector<unsigned char>& bytes) const;
  [[nodiscard]] bool gaps_are_untouched() const;

  GuardedMemory memory;
  View view;

 private:
  template <class Visit>
  void for_each(const Visit& visit) const {
    const auto element = ptrdiff_t(bytes_of(view.type));
    for (ptrdiff_t matrix = 0; matrix < ptrdiff_t(batch_); ++matrix)
      for (ptrdiff_t row = 0; row < ptrdiff_t(view.rows); ++row)
        for (ptrdiff_t col = 0; col < ptrdiff_t(view.cols); ++col)
          visit(static_cast<unsigned char*>(view.data) +
                (matrix * view.batch_stride + row * view.row_stride + col * view.col_stride) * element);
  }
  void write(unsigned char* element, float value) const;

  size_t batch_;
};

float widen_one(Type type, uint16_t bits);

std::vector<unsigned char> bytes_in(const void* memory, size_t count);
std::vector<unsigned char> stored_bytes(const Weights& weights, Type type);

}  // namespace test
