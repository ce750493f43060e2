// What one thread has in hand while it works on one product, and the block that it is at. The steps of run.hpp pass
// these two along.
#pragma once

#include "decisions.hpp"

ARMLET_BEGIN_DETAIL

struct Work {
  const GemmDecisions& plan;
  Addresses at;
  char* scratch;
  bool in_order;
};

struct Block {
  Span rows;
  Span cols;
  Span depth;
  Index section_row;  // the corner of its section
  Index section_col;
};

ARMLET_END_DETAIL
