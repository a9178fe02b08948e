// Runs to the scanlines of a PNG file.
#pragma once

#include "label_map.hpp"
#include "overlap_table.hpp"

namespace cseval {

std::size_t scanline_size(const LabelMap &map, std::size_t pixel_bytes);

// Writes `values[value]` for each pixel, as 8-bit grey, 16-bit grey or RGB for 1, 2 or 3 bytes a
// pixel. Throws std::invalid_argument for a value that `values` lacks.
void write_scanlines(const LabelMap &map, const ValueMap &values, std::size_t pixel_bytes,
                     std::uint8_t *scanlines);

} // namespace cseval
