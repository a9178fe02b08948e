// Replaces the values of a map, such as label ids by train ids.
#pragma once

#include "label_map.hpp"
#include "overlap_table.hpp"

namespace cseval {

// Returns a map that holds `values[value]` at each pixel. Neighbours that become equal share one
// run, even across rows. Throws std::out_of_range for a value that `values` lacks.
LabelMap renumbered(const LabelMap &map, const ValueMap &values);

} // namespace cseval
