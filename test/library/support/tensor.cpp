#include "tensor.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>

namespace test {
namespace {

std::mt19937 engine;

void require(bool succeeded, const char* call) {
  if (succeeded) return;
  std::perror(call);
  std::abort();
}

// In elements, how far the strides of one sign lead away from the first element.
size_t reach(const View& view, size_t batch, ptrdiff_t sign) {
  const auto along = [&](size_t count, ptrdiff_t stride) {
    return (count - 1) * size_t(std::max<ptrdiff_t>(sign * stride, 0));
  };
  return along(batch, view.batch_stride) + along(view.rows, view.row_stride) + along(view.cols, view.col_stride);
}

size_t span_bytes(const View& view, size_t batch) {
  if (batch * view.rows * view.cols == 0) return 0;
  return (reach(view, batch, -1) + 1 + reach(view, batch, 1)) * bytes_of(view.type);
}

}  // namespace

void seed_random(const char* name) {
  const std::string text = name + std::to_string(testing::GTEST_FLAG(random_seed));
  std::seed_seq seed(text.begin(), text.end());
  engine.seed(seed);
}

// The standard distributions differ from one C++ library to the next.
size_t between(size_t least, size_t most) { return least + engine() % (most - least + 1); }
double uniform(double least, double most) { return least + (most - least) * double(engine() >> 8) * 0x1p-24; }

size_t page_bytes() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }
const char* name_of(Type type) { return type == Type::f32 ? "f32" : type == Type::f16 ? "f16" : "bf16"; }
size_t bytes_of(Type type) { return type == Type::f32 ? 4 : 2; }
double ulp_of(Type type) { return type == Type::f32 ? 0x1p-23 : type == Type::f16 ? 0x1p-10 : 0x1p-7; }

float widen_one(Type type, uint16_t bits) {
  return type == Type::f16 ? float(__builtin_bit_cast(armlet::Half, bits))
                           : float(__builtin_bit_cast(armlet::BFloat16, bits));
}

std::vector<unsigned char> bytes_in(const void* memory, size_t count) {
  const auto* start = static_cast<const unsigned char*>(memory);
  return {start, start + count};
}

std::vector<unsigned char> stored_bytes(const Weights& weights, Type type) {
  return bytes_in(weights.of(type).stored, weights.of(type).stored_bytes);
}

Reservation::Reservation(size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(pages != MAP_FAILED, "mmap");
  pages_.reset(static_cast<unsigned char*>(pages), [bytes](void* start) { munmap(start, bytes); });
}

void Reservation::allow(size_t offset, size_t bytes, int access) const {
  require(bytes == 0 || mprotect(data() + offset, bytes, access) == 0, "mprotect");
}

GuardedMemory::GuardedMemory(size_t bytes, Guard guard)
    : size_(bytes),
      usable_((bytes + page_bytes() - 1) / page_bytes() * page_bytes()),
      pages_(usable_ + 2 * page_bytes()),
      data_(pages_.data() + page_bytes()) {
  pages_.allow(page_bytes(), usable_, PROT_READ | PROT_WRITE);
  std::memset(data_, 0xFF, usable_);
  if (guard == Guard::back || (guard == Guard::either && !one_in(3))) data_ += usable_ - bytes;
}

void GuardedMemory::make_read_only() const { pages_.allow(page_bytes(), usable_, PROT_READ); }

Tensor::Tensor(const View& shape, size_t batch, Guard guard)
    : memory(span_bytes(shape, batch), guard), view(shape), batch_(batch) {
  view.data = size() == 0 ? nullptr : memory.data() + reach(view, batch, -1) * bytes_of(view.type);
}

void Tensor::write(unsigned char* element, float value) const {
  if (view.type == Type::f32) {
    std::memcpy(element, &value, 4);
  } else {
    const uint16_t bits = view.type == Type::f16 ? armlet::Half(value).bits : armlet::BFloat16(value).bits;
    std::memcpy(element, &bits, 2);
  }
}

std::vector<double> Tensor::values() const {
  std::vector<double> all;
  all.reserve(size());
  for_each([&](const void* element) {
    all.push_back(view.type == Type::f32 ? *static_cast<const float*>(element)
                                         : widen_one(view.type, *static_cast<const uint16_t*>(element)));
  });
  return all;
}

Tensor& Tensor::fill(double value) {
  return generate([&](size_t) { return value; });
}

Tensor& Tensor::randomise(double least, double most) {
  return generate([&](size_t) { return uniform(least, most); });
}

void Tensor::restore(const std::vector<unsigned char>& bytes) const {
  std::copy(bytes.begin(), bytes.end(), memory.data());
}

bool Tensor::gaps_are_untouched() const {
  std::vector<unsigned char> copy = bytes();
  for_each(
      [&](const unsigned char* at) { std::fill_n(copy.begin() + (at - memory.data()), bytes_of(view.type), 0xFF); });
  return std::all_of(copy.begin(), copy.end(), [](unsigned char byte) { return byte == 0xFF; });
}

}  // namespace test
