// Convolution's part of api.hpp: each function on views whose type is a value.
#pragma once

#include <armlet/conv.hpp>

#include "norm_api.hpp"

namespace test {

using armlet::ConvAlgorithm, armlet::ConvData, armlet::ConvOptions, armlet::ConvPlan, armlet::FilterOptions,
    armlet::FilterShape, armlet::Padding, armlet::PaddingMode, armlet::WeightOrder;

// A Filter of each type, of which `type` is in use.
struct AnyFilter {
  explicit AnyFilter(Type element) : type(element) {}

  [[nodiscard]] const armlet::state::Filter& state() const {
    if (type == Type::f32) return f32.state;
    return type == Type::f16 ? f16.state : bf16.state;
  }

  Type type;
  armlet::Filter<float> f32;
  armlet::Filter<armlet::Half> f16;
  armlet::Filter<armlet::BFloat16> bf16;
};

// The weights are floats, or have the filter's type.
Status pack_filter(const FilterShape& shape, const View& weights, AnyFilter& filter, const FilterOptions& options = {});
size_t packed_filter_size(Type type, const FilterShape& shape, const FilterOptions& options = {});
Status pack_filter_into(Type type, void* memory, size_t bytes, const FilterShape& shape, const View& weights,
                        const FilterOptions& options = {});
Status open_filter(const void* memory, size_t bytes, AnyFilter& filter, const FilterOptions& options = {});
Status repack_filter(const void* memory, size_t bytes, AnyFilter& filter, const FilterOptions& options = {});

Status conv2d(Context& context, const armlet_image& x, const AnyFilter& filter, const armlet_image& y,
              const ConvOptions& options = {}, Share share = {});
Status prepare(ConvPlan& plan, const armlet_image& x, const AnyFilter& filter, const armlet_image& y,
               const ConvOptions& options = {});
Status run_plan(Context& context, const ConvPlan& plan, const ConvData& data, Share share = {});

}  // namespace test
