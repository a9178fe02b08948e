// Oracles for label maps and their overlaps. They work one pixel at a time, so that they are
// plainly right.
#pragma once

#include "label_map.hpp"
#include "overlap_table.hpp"
#include "plain_png.hpp"

namespace cseval::test {

// Returns whether the pixels of `map` are `values` and its runs are well formed: they start at
// offset zero, none is empty, and a sentinel follows the last.
bool map_holds(const LabelMap &map, const Values &values);

bool has_dense_run(const LabelMap &map);

// Returns the rows of the overlap table of one to three layers.
std::vector<Overlap> plain_overlaps(const std::vector<Values> &layers);

// Returns the values that a map with the palette `colors` reports for `indices`.
Values through_palette(Values indices, const Bytes &colors);

} // namespace cseval::test
