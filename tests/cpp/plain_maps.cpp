#include "plain_maps.hpp"

#include <algorithm>
#include <map>

namespace cseval::test {

bool map_holds(const LabelMap &map, const Values &values) {
  const Run *runs = map.runs();
  if (runs[0].start != 0 || runs[map.run_count()].start != map.area()) {
    return false;
  }
  for (std::size_t i = 0; i < map.run_count(); ++i) {
    if (runs[i].start >= runs[i + 1].start) {
      return false;
    }
  }
  Values expanded(map.area());
  map.expand(expanded.data());
  return expanded == values;
}

bool has_dense_run(const LabelMap &map) {
  return std::any_of(map.runs(), map.runs() + map.run_count(),
                     [&](const Run &run) { return map.is_dense(run.value); });
}

std::vector<Overlap> plain_overlaps(const std::vector<Values> &layers) {
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>, std::uint32_t> counts;
  for (std::size_t at = 0; at < layers[0].size(); ++at) {
    const auto value = [&](std::size_t i) { return i < layers.size() ? layers[i][at] : 0; };
    ++counts[{value(2), value(0), value(1)}];
  }
  std::vector<Overlap> rows;
  rows.reserve(counts.size());
  for (const auto &[key, pixels] : counts) {
    const auto [instance, gt, pred] = key;
    rows.push_back({gt, pred, instance, pixels});
  }
  return rows;
}

Values through_palette(Values indices, const Bytes &colors) {
  const Values shown = values_of(colors, 3);
  for (std::uint32_t &index : indices) {
    index = (index < shown.size() ? shown[index] : no_color) | index << 24;
  }
  return indices;
}

} // namespace cseval::test
