// Scales a map by nearest neighbour, without rebuilding its pixels.
#pragma once

#include "label_map.hpp"

namespace cseval {

// Each new pixel takes the value of the old pixel under its centre. Throws as check_size does.
LabelMap resized(const LabelMap &map, std::size_t width, std::size_t height);

} // namespace cseval
