#include "buffer.hpp"

#include <algorithm>
#include <random>

namespace bench {

Buffer::Buffer(Type type, size_t count, unsigned seed, float mean, float spread)
    : type_(type), memory_(operator new(kSlack + bytes_of(type) * count, kCacheLine)) {
  // The values repeat with a prime period, so that filling costs the cycle model little.
  constexpr size_t kPeriod = 1021;
  std::minstd_rand random(seed);
  std::uniform_real_distribution<float> uniform(mean - spread, mean + spread);
  with_type(type, [&](auto zero) {
    using T = decltype(zero);
    T* values = data<T>();
    std::generate_n(values, std::min(count, kPeriod), [&] { return T(uniform(random)); });
    for (size_t i = kPeriod; i < count; i += kPeriod) std::copy_n(values, std::min(kPeriod, count - i), values + i);
  });
}

}  // namespace bench
