// Converts COCO's run-length masks, which go down the columns, to runs, which go along the rows.
#pragma once

#include "label_map.hpp"

#include <string_view>

namespace cseval {

// The numbers of zeros and of ones in turn, starting with zeros. They go down each column, from the
// top left.
using RunLengths = std::vector<std::int64_t>;

// Reads COCO's compressed form. Throws std::invalid_argument for any other text.
RunLengths parse_run_lengths(std::string_view text);

// Returns a map of zeros and ones. Throws std::invalid_argument unless the lengths add up to its
// area.
LabelMap run_lengths_to_runs(const RunLengths &lengths, std::size_t width, std::size_t height);

} // namespace cseval
