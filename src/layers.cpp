#include "layers.hpp"

#include <algorithm>
#include <stdexcept>

namespace cseval {

void check_layers(const Layers &layers) {
  if (layers[0] == nullptr || (layers[1] == nullptr && layers[2] != nullptr)) {
    throw std::invalid_argument("instances need a prediction, and a prediction needs the truth");
  }
  for (const LabelMap *layer : layers) {
    if (layer != nullptr &&
        (layer->width() != layers[0]->width() || layer->height() != layers[0]->height())) {
      throw std::invalid_argument("the images differ in size");
    }
  }
}

CSEVAL_NOINLINE const Run *run_at(const LabelMap &map, std::uint32_t offset) {
  const auto starts_later = [](std::uint32_t at, const Run &run) { return at < run.start; };
  return std::upper_bound(map.runs(), map.runs() + map.run_count(), offset, starts_later) - 1;
}

} // namespace cseval
