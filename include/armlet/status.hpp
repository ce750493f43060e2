// What an operation returns. Each checks its arguments before it starts, so a refusal means that nothing was written.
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
    invalid_options_size = ARMLET_INVALID_OPTIONS_SIZE,
    invalid_option = ARMLET_INVALID_OPTION,
    invalid_share = ARMLET_INVALID_SHARE,
    plan_empty = ARMLET_PLAN_EMPTY,
    residual_shape_differs = ARMLET_RESIDUAL_SHAPE_DIFFERS,
    packed_count_differs = ARMLET_PACKED_COUNT_DIFFERS,
    packed_truncated = ARMLET_PACKED_TRUNCATED,
    packed_damaged = ARMLET_PACKED_DAMAGED,
    packed_too_new = ARMLET_PACKED_TOO_NEW,
    packed_needs_repack = ARMLET_PACKED_NEEDS_REPACK,
    memory_too_small = ARMLET_MEMORY_TOO_SMALL,
    memory_misaligned = ARMLET_MEMORY_MISALIGNED,
    invalid_filter_shape = ARMLET_INVALID_FILTER_SHAPE,
    filter_empty = ARMLET_FILTER_EMPTY,
    input_channels_differ = ARMLET_INPUT_CHANNELS_DIFFER,
    kernel_exceeds_input = ARMLET_KERNEL_EXCEEDS_INPUT,
    padding_exceeds_input = ARMLET_PADDING_EXCEEDS_INPUT,
};

ARMLET_END_TYPES
ARMLET_BEGIN_CODE

// For code that cannot name the type, because <X11/Xlib.h> has made `Status` a macro.
inline bool succeeded(Status status) { return status == Status::ok; }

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
    case Status::read_only_output: return "the output is a read-only tensor";
    case Status::invalid_options_size: return "the options' size is wrong: start from the defaults that armlet.h gives";
    case Status::invalid_option: return "an option has an unknown value, or is given both as float and in 16 bits";
    case Status::invalid_share: return "the share's index is not below its count";
    case Status::plan_empty: return "the plan is empty: fill it with prepare";
    case Status::residual_shape_differs: return "the residual's dimensions differ from the output's";
    case Status::packed_count_differs: return "the Packed holds several matrices, but not one for each of the batch";
    case Status::packed_truncated: return "the packed bytes are truncated: there are fewer than their header needs";
    case Status::packed_damaged: return "the bytes are not armlet's packed weights, or their header is damaged";
    case Status::packed_too_new: return "the packed bytes are in the format of a later release of armlet";
    case Status::packed_needs_repack:
      return "the packed bytes are laid out for another device: convert them with repack";
    case Status::memory_too_small: return "the memory is smaller than packed_size asks for";
    case Status::memory_misaligned: return "the memory of packed bytes does not start at a multiple of 4 bytes";
    case Status::invalid_filter_shape: return "the filter has no channels, or a size, stride or dilation of zero";
    case Status::filter_empty: return "the Filter is empty: fill it with pack_filter";
    case Status::input_channels_differ: return "the input does not have the filter's in_channels";
    case Status::kernel_exceeds_input: return "the kernel, with its dilation, is larger than the padded input";
    case Status::padding_exceeds_input: return "the input has too few pixels for the padding to reflect or repeat";
  }
  return "not an armlet status";
}

ARMLET_END_CODE
