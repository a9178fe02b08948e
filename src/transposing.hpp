// Swaps the rows and columns of a map, without rebuilding its pixels.
#pragma once

#include "label_map.hpp"

namespace cseval {

// The work grows with the length of the horizontal borders in `map`. A palette is dropped.
LabelMap transposed(const LabelMap &map);

} // namespace cseval
