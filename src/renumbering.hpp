// A map with other values.
#pragma once

#include "label_map.hpp"
#include "overlap_table.hpp"

namespace cseval {

// Neighbours that become equal share one run, even across rows. Throws std::out_of_range for a
// value that `values` lacks.
LabelMap renumbered(const LabelMap &map, const ValueMap &values);

} // namespace cseval
