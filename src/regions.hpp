// Finds the area and the bounding box of each value in a map.
#pragma once

#include "label_map.hpp"

namespace cseval {

// All the pixels that hold one value, whether or not they are connected.
struct Region {
  std::uint32_t value;
  std::uint32_t pixels;
  std::uint32_t left;
  std::uint32_t top;
  std::uint32_t right;  // one past the last column
  std::uint32_t bottom; // one past the last row
};

// Returns the regions in rising order of value.
std::vector<Region> find_regions(const LabelMap &map);

} // namespace cseval
