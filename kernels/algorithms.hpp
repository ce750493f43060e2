// Each algorithm, written once over a few vector operations.
//
// These files have no include guards: portable.hpp and neon.hpp each include them inside a namespace. One copy of a
// template cannot serve both, because on ARMv7 the NEON kernels carry a target attribute that the others must not.
// The includer first defines ARMLET_TARGET, ARMLET_UNROLL and kCompact; arithmetic on f32x4 (add, subtract, multiply,
// minimum, maximum, add_pairs, inverse_sqrt); and load_lowest, hold, copy_of and prefetch.

// clang-format off
#include "lanes.hpp"
#include "formats.hpp"
#include "tile_state.hpp"
#include "feed.hpp"
#include "outer_loop.hpp"
#include "dot_loop.hpp"
#include "tile_store.hpp"
#include "tile.hpp"
#include "tile_sets.hpp"
#include "copy.hpp"
#include "interleave.hpp"
#include "finish.hpp"
#include "norm_rows.hpp"
#include "norm_sweep.hpp"
#include "norm_statistics.hpp"
#include "recipe.hpp"
// clang-format on
