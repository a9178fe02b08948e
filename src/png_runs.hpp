// Filtered scanlines to runs, without rebuilding the pixels.
#pragma once

#include "label_map.hpp"
#include "png_chunks.hpp"

#include <optional>

namespace cseval {

// Whether decode_scanlines covers this form: 8- and 16-bit grey, and any palette, and 8-bit RGB and
// RGBA, neither interlaced nor animated.
bool is_common_form(const Png &png);

// `scanlines` is the inflated stream of a common form. Returns nothing if its size or checksum is
// not as the file states, and throws std::invalid_argument for an unknown filter.
std::optional<LabelMap> decode_scanlines(const Png &png, const std::uint8_t *scanlines,
                                         std::size_t size);

} // namespace cseval
