// The size and place of each value in a map.
#pragma once

#include "label_map.hpp"

namespace cseval {

struct Region {
  std::uint32_t value;
  std::uint32_t pixels;
  std::uint32_t left;
  std::uint32_t top;
  std::uint32_t right; // one past the last column
  std::uint32_t bottom;
};

// By rising value.
std::vector<Region> find_regions(const LabelMap &map);

} // namespace cseval
