#include "regions.hpp"

#include "spans.hpp"

#include <unordered_map>

namespace cseval {

std::vector<Region> find_regions(const LabelMap &map) {
  std::vector<Region> regions;
  std::unordered_map<std::uint32_t, std::size_t> index_of;
  for_each_span(map, [&](const Span &span) {
    const auto [entry, is_new] = index_of.try_emplace(span.value, regions.size());
    if (is_new) {
      regions.push_back({span.value, 0, span.begin, span.y, 0, 0});
    }
    Region &region = regions[entry->second];
    region.pixels += span.end - span.begin;
    region.left = std::min(region.left, span.begin);
    region.right = std::max(region.right, span.end);
    region.bottom = span.y + 1;
  });
  std::sort(regions.begin(), regions.end(),
            [](const Region &a, const Region &b) { return a.value < b.value; });
  return regions;
}

} // namespace cseval
