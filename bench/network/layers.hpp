// A network as its file describes it: one layer to a line, numbered from 1, each taking the output of the one before.
#pragma once

#include <cstddef>
#include <istream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace network {

enum class Operation {
  conv,      // with a bias, and padded by half its kernel
  norm,      // the instance norm, with gamma and beta
  upsample,  // repeats each pixel `stride` times along both axes
};

enum class Rectifier { none, relu, relu6 };

struct Layer {
  Operation operation = Operation::conv;
  size_t channels = 0;
  size_t kernel = 1;
  size_t stride = 1;
  size_t groups = 1;
  Rectifier rectifier = Rectifier::none;
  size_t adds = 0;  // the number of a layer whose output is added before the rectifier, or 0
};

// The columns are op, channels, kernel, stride, groups, activation and adds.
inline Layer parse_layer(const std::string& line, size_t number) {
  const auto refuse = [&] {
    return std::invalid_argument("layer " + std::to_string(number) + " is not valid: " + line);
  };
  std::istringstream fields(line);
  const auto word = [&] {
    std::string field;
    std::getline(fields, field, ',');
    return field;
  };
  const auto count = [&](size_t otherwise) {
    const std::string field = word();
    if (field.find_first_not_of("0123456789") != std::string::npos) throw refuse();
    return field.empty() ? otherwise : std::stoul(field);
  };

  Layer layer;
  const std::string operation = word();
  if (operation == "norm") layer.operation = Operation::norm;
  if (operation == "upsample") layer.operation = Operation::upsample;
  if (operation != "conv" && layer.operation == Operation::conv) throw refuse();
  layer.channels = count(0);
  layer.kernel = count(1);
  layer.stride = count(1);
  layer.groups = count(1);
  const std::string activation = word();
  if (activation == "relu") layer.rectifier = Rectifier::relu;
  if (activation == "relu6") layer.rectifier = Rectifier::relu6;
  if (!activation.empty() && layer.rectifier == Rectifier::none) throw refuse();
  layer.adds = count(0);
  const bool has_zero = layer.channels == 0 || layer.kernel == 0 || layer.stride == 0 || layer.groups == 0;
  const bool has_epilogue = layer.adds != 0 || layer.rectifier != Rectifier::none;
  if (has_zero || layer.adds >= number || (layer.operation == Operation::upsample && has_epilogue)) throw refuse();
  return layer;
}

inline std::vector<Layer> read_layers(std::istream& file) {
  std::vector<Layer> layers;
  std::string line;
  std::getline(file, line);  // the names of the columns
  while (std::getline(file, line)) layers.push_back(parse_layer(line, layers.size() + 1));
  if (layers.empty()) throw std::invalid_argument("the network has no layers");
  return layers;
}

}  // namespace network
