// Decodes the filtered scanlines of a PNG file to runs. png_runs.cpp explains how.
#pragma once

#include "label_map.hpp"
#include "png_chunks.hpp"

#include <optional>

namespace cseval {

// Returns whether decode_scanlines can read this file. It reads 1-, 8- and 16-bit grey, palettes of
// any depth, and 8-bit RGB and RGBA, unless the file is interlaced or animated or has an unusual
// zlib header.
bool is_common_form(const Png &png);

// `scanlines` is the inflated stream of `png`. Returns nothing if the form is not common, or if the
// size or the checksum of the scanlines is not what the file states. Throws std::invalid_argument
// for a row with an unknown filter.
std::optional<LabelMap> decode_scanlines(const Png &png, const std::uint8_t *scanlines,
                                         std::size_t size);

} // namespace cseval
