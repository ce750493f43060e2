// A normalisation to time: its description, its data, and the interfaces through which it can be called.
#pragma once

#include <armlet/context.hpp>
#include <armlet/norm_options.hpp>

#include "workload.hpp"

namespace bench {

struct NormProblem;
using NormInterface = Call (*)(NormProblem&);

namespace compiled {
Call norm(NormProblem& problem);
}
namespace header_only {
Call norm(NormProblem& problem);
}
Call norm_through_c_abi(NormProblem& problem);
extern const NormInterface kNormThroughDlpack;  // null in a build without DLPack

// The defaults are the scoreboard's call: an instance norm in place, with gamma and beta.
struct NormSpec {
  armlet::NormShape shape{};
  Type type = Type::f32;
  size_t threads = 1, channels_per_group = 1;
  bool in_place = true;
  float mean = 0;  // of the input, whose deviation is about 0.6
  armlet::NormOptions options{};
  NormInterface interface = compiled::norm;
};

struct NormProblem {
  NormSpec spec;
  size_t groups;
  std::shared_ptr<Buffer> x, y;
  Buffer gamma, beta;
  armlet::NormOptions options;  // the spec's, with gamma and beta
  Pool pool;
  armlet::Context context;
};

Workload norm_workload(const NormSpec& spec);

}  // namespace bench
