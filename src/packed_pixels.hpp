// Reads images that have fewer than eight bits for each pixel.
#pragma once

#include "label_map.hpp"

namespace cseval {

// Takes a map whose values are bytes that each pack several pixels of `bits` bits, with the
// leftmost pixel in the highest bits. Returns the map of the pixels.
LabelMap unpacked(const LabelMap &bytes, std::uint32_t width, unsigned bits);

} // namespace cseval
