// Input and output data whose element type is chosen at run time.
#pragma once

#include <armlet/numbers.hpp>
#include <cstddef>
#include <memory>
#include <new>

namespace bench {

using armlet::Type;

// Calls `function` with a value of the C++ type that `type` stands for.
template <class Function>
auto with_type(Type type, Function function) {
  if (type == Type::f16) return function(armlet::Half{});
  if (type == Type::bf16) return function(armlet::BFloat16{});
  return function(float{});
}

constexpr size_t bytes_of(Type type) { return type == Type::f32 ? 4 : 2; }

class Buffer {
 public:
  // Random values within `spread` of `mean`.
  Buffer(Type type, size_t count, unsigned seed, float mean = 0, float spread = 1);

  template <class T = void>
  [[nodiscard]] T* data() const {
    return static_cast<T*>(memory_.get());
  }
  [[nodiscard]] Type type() const { return type_; }
  double operator[](size_t index) const {
    return with_type(type_, [&](auto zero) { return double{static_cast<float>(data<decltype(zero)>()[index])}; });
  }

 private:
  static constexpr std::align_val_t kCacheLine{64};
  static constexpr size_t kSlack = 128;  // XNNPACK reads past the end of its inputs
  struct Free {
    void operator()(void* memory) const { operator delete(memory, kCacheLine); }
  };

  Type type_;
  std::unique_ptr<void, Free> memory_;
};

}  // namespace bench
