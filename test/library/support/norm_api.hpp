// The norms' part of api.hpp: each operation on views whose type is a value.
#pragma once

#include "api.hpp"

namespace test {

using armlet::Layout, armlet::NormOptions, armlet::NormPlan, armlet::NormShape;

enum class NormKind { instance, group, layer, rms };

// A matrix is given as the nchw image with a channel for each row, and one row of pixels.
struct NormCall {
  NormKind kind;
  size_t groups;  // of the group norm
  armlet_image x;
  armlet_image y;
};

Status normalise(Context& context, const NormCall& call, const NormOptions& options = {}, Share share = {});
Status prepare(NormPlan& plan, const NormCall& call, const NormOptions& options = {});
Status run_plan(Context& context, const NormPlan& plan, const armlet::NormData& data, Share share = {});

// The view as a member of NormOptions.
armlet::NormInput as_input(NormKind kind, const armlet_image& view);
armlet::Values16 as_values16(Type type, const void* values);

Status instance_norm(Context& context, const NormShape& shape, Type type, const void* x, void* y,
                     const NormOptions& options = {});
Status group_norm(Context& context, const NormShape& shape, size_t groups, Type type, const void* x, void* y,
                  const NormOptions& options = {});
NormOptions norm_defaults();

}  // namespace test
