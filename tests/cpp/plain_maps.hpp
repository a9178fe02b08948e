// Label maps and their overlaps, a pixel at a time.
#pragma once

#include "label_map.hpp"
#include "overlap_table.hpp"
#include "plain_png.hpp"

namespace cseval::test {

// Whether `map` shows `values`, in runs that start at zero, are never empty and end in a sentinel.
bool map_holds(const LabelMap &map, const Values &values);

bool has_dense_run(const LabelMap &map);

// Takes one to three layers.
std::vector<Overlap> plain_overlaps(const std::vector<Values> &layers);

// What a map with the palette `colors` reports for `indices`.
Values through_palette(Values indices, const Bytes &colors);

} // namespace cseval::test
