// Packing and the bulk conversions, each beside a memcpy of the same weights.
#include <armlet/armlet.hpp>
#include <cstring>
#include <utility>

#include "catalogue.hpp"

namespace bench {
namespace {

using Copy = armlet::Status (*)(const Buffer& from, const Buffer& to, size_t count);

armlet::Status copy_bytes(const Buffer& from, const Buffer& to, size_t count) {
  std::memcpy(to.data(), from.data(), count * bytes_of(from.type()));
  return armlet::Status::ok;
}

template <class From, class To>
armlet::Status convert(const Buffer& from, const Buffer& to, size_t count) {
  return armlet::convert(from.data<const From>(), to.data<To>(), count);
}

Workload copy_workload(Copy copy, Type from, Type to, size_t count) {
  const auto buffers = std::make_shared<std::pair<Buffer, Buffer>>(Buffer(from, count, 1), Buffer(to, count, 2));
  Workload workload;
  workload.call = [=] { return copy(buffers->first, buffers->second, count); };
  workload.output = &buffers->second;
  for (size_t i = 0; i < kSamples; ++i) {
    const size_t index = sample_position(i, 0, count);
    const auto value = static_cast<float>(buffers->first[index]);
    const float rounded = with_type(to, [&](auto zero) { return static_cast<float>(decltype(zero)(value)); });
    workload.samples.push_back({index, rounded, 0});
  }
  workload.bytes = static_cast<double>(count * (bytes_of(from) + bytes_of(to)));
  return workload;
}

template <class T>
void add_conversions(Suite& suite, const std::string& base, size_t count) {
  constexpr Type kType = armlet::type_of<T>;
  suite.add(base + "+convert_to_f32", [=] { return copy_workload(convert<T, float>, kType, Type::f32, count); });
  suite.add(base + "+convert_from_f32", [=] { return copy_workload(convert<float, T>, Type::f32, kType, count); });
}

void add_family(Suite& suite, const std::string& base, const GemmSpec& plain) {
  const size_t count = plain.n * plain.k;
  suite.add(base, [=] { return copy_workload(copy_bytes, plain.b_type, plain.b_type, count); });
  const auto add_packing = [&](const char* suffix, Packing side, Order order) {
    GemmSpec spec = plain;
    spec.packing = side;
    (side == Packing::left ? spec.a_order : spec.b_order) = order;
    if (side == Packing::left) std::swap(spec.m, spec.n);
    suite.add(base + suffix, [=] { return packing_workload(spec); });
  };
  add_packing("+pack_right_col_major", Packing::right, Order::col_major);
  add_packing("+pack_right_row_major", Packing::right, Order::row_major);
  add_packing("+pack_left_row_major", Packing::left, Order::row_major);
  add_packing("+pack_left_col_major", Packing::left, Order::col_major);
  if (plain.b_type == Type::f16) add_conversions<armlet::Half>(suite, base, count);
  if (plain.b_type == Type::bf16) add_conversions<armlet::BFloat16>(suite, base, count);
}

}  // namespace

void add_copy_patterns(Suite& suite) {
  for (const auto& [type_name, type] : kTypes)
    for (const GemmLayer& layer :
         {GemmLayer{"small", 1, 40, 56, Weights::packed}, GemmLayer{"large", 1, 200, 264, Weights::packed}})
      add_family(suite, path({"pattern/copy", type_name, layer.name, "memcpy"}), plain_gemm(layer, type, 1));
}

}  // namespace bench
