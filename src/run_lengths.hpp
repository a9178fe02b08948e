// COCO's run-length masks to runs.
#pragma once

#include "label_map.hpp"

#include <string_view>

namespace cseval {

// The lengths of alternating stretches of zeros and ones, down each column from the top left.
using RunLengths = std::vector<std::int64_t>;

// Reads COCO's compressed form. Throws std::invalid_argument for any other text.
RunLengths parse_run_lengths(std::string_view text);

// A map of zeros and ones. Throws std::invalid_argument unless the lengths cover it exactly.
LabelMap run_lengths_to_runs(const RunLengths &lengths, std::size_t width, std::size_t height);

} // namespace cseval
