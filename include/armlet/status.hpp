// Every operation checks its arguments first: a refusal means that nothing was written.
#pragma once

#include "namespace.hpp"

ARMLET_BEGIN_TYPES

// clang-format off
enum class [[nodiscard]] Status {
    // clang-format on
    ok = ARMLET_OK,
    inner_dimensions_differ = ARMLET_INNER_DIMENSIONS_DIFFER,
    output_shape_differs = ARMLET_OUTPUT_SHAPE_DIFFERS,
    null_data = ARMLET_NULL_DATA,
    output_overlaps_itself = ARMLET_OUTPUT_OVERLAPS_ITSELF,
    output_overlaps_input = ARMLET_OUTPUT_OVERLAPS_INPUT,
    size_overflow = ARMLET_SIZE_OVERFLOW,
    packed_empty = ARMLET_PACKED_EMPTY,
    packed_wrong_side = ARMLET_PACKED_WRONG_SIDE,
    invalid_groups = ARMLET_INVALID_GROUPS,
    invalid_epsilon = ARMLET_INVALID_EPSILON,
    invalid_clamp = ARMLET_INVALID_CLAMP,
    scratch_too_small = ARMLET_SCRATCH_TOO_SMALL,
    out_of_memory = ARMLET_OUT_OF_MEMORY,
    variant_unavailable = ARMLET_VARIANT_UNAVAILABLE,
    unsupported_type = ARMLET_UNSUPPORTED_TYPE,
    unsupported_layout = ARMLET_UNSUPPORTED_LAYOUT,
    unsupported_device = ARMLET_UNSUPPORTED_DEVICE,
    read_only_output = ARMLET_READ_ONLY_OUTPUT,
};

ARMLET_END_TYPES
ARMLET_BEGIN_CODE

inline const char* message(Status status) {
  switch (status) {
    case Status::ok: return "success";
    case Status::inner_dimensions_differ: return "the inner dimensions differ: a needs as many columns as b has rows";
    case Status::output_shape_differs: return "the output's dimensions differ from those that the inputs give";
    case Status::null_data: return "a pointer is null, but what it describes is not empty";
    case Status::output_overlaps_itself: return "the output overlaps itself: its strides give two elements one address";
    case Status::output_overlaps_input: return "the output overlaps an input";
    case Status::size_overflow: return "the sizes and strides overflow the address space";
    case Status::packed_empty: return "the Packed is empty: fill it with pack_left or pack_right";
    case Status::packed_wrong_side:
      return "the Packed was made for the other side: pack_left is for a, pack_right for b";
    case Status::invalid_groups: return "the number of groups is zero or does not divide the channels";
    case Status::invalid_epsilon: return "epsilon is negative or NaN";
    case Status::invalid_clamp: return "clamp_min is greater than clamp_max, or one of them is NaN";
    case Status::scratch_too_small: return "the context was given too little scratch memory: see scratch_size";
    case Status::out_of_memory: return "a memory allocation failed";
    case Status::variant_unavailable: return "the chosen variant does not suit this core, this type or the Packed";
    case Status::unsupported_type: return "the element type, or this combination of types, is not supported";
    case Status::unsupported_layout: return "the layout, rank, strides or side is not one that this operation takes";
    case Status::unsupported_device: return "the tensor is on a device whose memory the CPU cannot address";
    case Status::read_only_output: return "the tensor that would be written is marked as read-only";
  }
  return "not an armlet status";
}

ARMLET_END_CODE
