// The norms.
#pragma once

#include "entry.hpp"
#include "options.hpp"
#include "plan.hpp"
#include "status.hpp"
#include "type_rules.hpp"
