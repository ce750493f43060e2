#include "norm.hpp"

#include <reference/activations.hpp>
#include <reference/norm.hpp>

namespace bench {
namespace {

// Every layout is a row of channel blocks, each holding `block` channels for each position.
class Indexer {
 public:
  explicit Indexer(const armlet::NormShape& shape)
      : spatial_(shape.spatial), block_(block_of(shape)), blocks_((shape.channels + block_ - 1) / block_) {}

  size_t operator()(size_t image, size_t channel, size_t position) const {
    return ((image * blocks_ + channel / block_) * spatial_ + position) * block_ + channel % block_;
  }
  [[nodiscard]] size_t step() const { return block_; }

 private:
  static size_t block_of(const armlet::NormShape& shape) {
    if (shape.layout == armlet::Layout::nchw) return 1;
    if (shape.layout == armlet::Layout::nhwc) return shape.channels;
    return shape.layout == armlet::Layout::nc4hw4 ? 4 : 8;
  }

  size_t spatial_, block_, blocks_;
};

void sample_group(const NormProblem& problem, size_t image, size_t group, std::vector<Sample>& samples) {
  const NormSpec& spec = problem.spec;
  const Indexer index(spec.shape);
  const Buffer& x = *problem.x;
  const size_t first_channel = group * spec.channels_per_group;
  std::vector<double> elements;
  for (size_t channel = first_channel; channel < first_channel + spec.channels_per_group; ++channel) {
    const size_t first = index(image, channel, 0);
    for (size_t position = 0; position < spec.shape.spatial; ++position)
      elements.push_back(x[first + position * index.step()]);
  }
  const reference::NormGroup statistics(elements, spec.options.epsilon);

  for (size_t i = 0; i < kSamples / 2; ++i) {
    const size_t channel = first_channel + sample_position(i, 0, spec.channels_per_group);
    const size_t at = index(image, channel, sample_position(i, 1, spec.shape.spatial));
    const auto normalised = statistics.normalised(x[at], problem.gamma[channel], problem.beta[channel],
                                                  reference::image_arithmetic(spec.type));
    const auto expected = reference::finished(normalised, 0, reference::epilogue_of(spec.options), spec.type);
    samples.push_back({at, expected.value, expected.bound});
  }
}

}  // namespace

Workload norm_workload(const NormSpec& spec) {
  const armlet::NormShape& shape = spec.shape;
  const size_t count = Indexer(shape)(shape.batch, 0, 0);
  const auto x = std::make_shared<Buffer>(spec.type, count, 1, spec.mean);
  const Pool pool = make_pool(spec.threads);
  // In place, one call's output is the next one's input, so gamma stays well away from zero.
  const auto problem = std::make_shared<NormProblem>(NormProblem{
      spec, shape.channels / spec.channels_per_group, x,
      spec.in_place ? x : std::make_shared<Buffer>(spec.type, count, 2), Buffer(Type::f32, shape.channels, 3, 1, 0.5F),
      Buffer(Type::f32, shape.channels, 4), spec.options, pool, make_context(pool)});
  problem->options.gamma = problem->gamma.data<float>();
  problem->options.beta = problem->beta.data<float>();

  Workload workload;
  workload.data = problem;
  workload.call = spec.interface(*problem);
  workload.output = problem->y.get();
  sample_group(*problem, 0, 0, workload.samples);
  sample_group(*problem, shape.batch - 1, problem->groups - 1, workload.samples);
  workload.bytes = 2 * static_cast<double>(count * bytes_of(spec.type));
  return workload;
}

}  // namespace bench
