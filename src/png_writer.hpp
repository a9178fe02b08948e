// Encodes runs as the scanlines of a PNG file. The caller compresses them and adds the chunks.
#pragma once

#include "label_map.hpp"
#include "overlap_table.hpp"

namespace cseval {

// Returns how many bytes write_scanlines writes. Throws std::invalid_argument unless `pixel_bytes`
// is 1, 2 or 3.
std::size_t scanline_size(const LabelMap &map, std::size_t pixel_bytes);

// The bytes [begin, end) of the scanlines.
struct Stretch {
  std::size_t begin;
  std::size_t end;
};

// Writes `values[value]` for each pixel. A `pixel_bytes` of 1 gives 8-bit grey, 2 gives 16-bit
// grey, and 3 gives RGB. Throws std::invalid_argument for a value that `values` lacks.
//
// Most rows of a mask are empty. So the scanlines are cut into pieces of `piece` bytes, which must
// be positive, and pieces of 8-bit grey that would be all zeros are left untouched. Returns the
// stretches that were written, in order.
std::vector<Stretch> write_scanlines(const LabelMap &map, const ValueMap &values,
                                     std::size_t pixel_bytes, std::size_t piece,
                                     std::uint8_t *scanlines);

} // namespace cseval
