// Builds one map on several threads, each of which makes bands of whole rows.
#pragma once

#include "label_map.hpp"

#include <functional>

namespace cseval {

// Each thread must have at least this much to read. Starting one takes about as long as reading a
// quarter of it.
constexpr std::size_t bytes_per_thread = std::size_t{1} << 20;

// Fills and finishes an empty map with the rows of the image from `first_row` on.
using BandFiller = std::function<void(std::size_t first_row, LabelMap &band)>;

// Calls `fill` for each band, on up to `threads` threads at once, and joins the bands. Whatever
// `fill` throws is thrown on once all threads have ended.
LabelMap map_from_bands(std::size_t width, std::size_t height, std::size_t threads,
                        const BandFiller &fill);

} // namespace cseval
