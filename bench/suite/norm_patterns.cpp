// The ways to call the norms, each beside the scoreboard's call at the same shape.
#include "catalogue.hpp"

namespace bench {
namespace {

using armlet::Layout;

void add_family(Suite& suite, const std::string& base, const NormSpec& plain, bool huge) {
  const auto add = [&](const char* suffix, void (*change)(NormSpec&)) {
    NormSpec spec = plain;
    change(spec);
    if (spec.interface) suite.add(base + suffix, [=] { return norm_workload(spec); });
  };
  add("", [](NormSpec& /*plain*/) {});
  add("+out_of_place", [](NormSpec& s) { s.in_place = false; });
  // In place, the warm-up call would take the mean away.
  add("+out_of_place_large_mean", [](NormSpec& s) { s.in_place = false, s.mean = 100; });
  add("+groups_of_2", [](NormSpec& s) { s.channels_per_group = 2; });
  add("+groups_of_12", [](NormSpec& s) { s.channels_per_group = 12; });
  add("+clamp", [](NormSpec& s) { s.options.clamp_min = 0, s.options.clamp_max = 6; });
  if (plain.shape.layout == Layout::nchw) {
    add("+c_abi", [](NormSpec& s) { s.interface = norm_through_c_abi; });
    add("+dlpack", [](NormSpec& s) { s.interface = kNormThroughDlpack; });
    if (plain.type == Type::f32) add("+header_only", [](NormSpec& s) { s.interface = header_only::norm; });
  }
  if (huge) add("+1080p_frame", [](NormSpec& s) { s.shape.channels = 3, s.shape.spatial = size_t{1920} * 1080; });
}

}  // namespace

// The large input and an output fit a 512 KiB cache together, so that a ratio shows the code and not the cache's size.
void add_norm_patterns(Suite& suite, size_t threads, bool huge) {
  for (const auto& [type_name, type] : kTypes)
    for (const auto& [layout_name, layout] : kLayouts)
      for (const NormLayer& layer : {NormLayer{"small", 1, 24, 150}, NormLayer{"large", 1, 48, 1100}})
        add_family(suite, path({"pattern/norm", type_name, layer.name, layout_name}),
                   plain_norm(layer, layout, type, threads), huge && layer.name == "large");
}

}  // namespace bench
