// Shares the work on one image among threads, which take it in bands.
#pragma once

#include "label_map.hpp"

#include <functional>

namespace cseval {

// Each thread must have at least this much to read. Starting one takes about as long as reading a
// quarter of it.
constexpr std::size_t bytes_per_thread = std::size_t{1} << 20;

// Calls work(0) on this thread, and work(1) to work(threads - 1) on new ones. The system may refuse
// to start some, so each call must go on until no band is left. Whatever `work` throws is thrown on
// once all threads have ended.
void run_on_threads(std::size_t threads, const std::function<void(std::size_t)> &work);

// Fills and finishes an empty map with the rows of the image from `first_row` on.
using BandFiller = std::function<void(std::size_t first_row, LabelMap &band)>;

// Calls `fill` for each band, on up to `threads` threads at once, and joins the bands.
LabelMap map_from_bands(std::size_t width, std::size_t height, std::size_t threads,
                        const BandFiller &fill);

} // namespace cseval
