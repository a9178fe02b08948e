// Builds the overlap table of arrays in memory. They are converted and counted in bands of
// consecutive pixels, so that the memory needed does not grow with the image.
#pragma once

#include "logits.hpp"
#include "overlap_table.hpp"

#include <optional>
#include <variant>

namespace cseval {

// The arrays of one frame. The prediction holds either ids or logits.
struct FrameArrays {
  ArrayView gt;
  std::variant<ArrayView, LogitsView> pred;
  std::optional<ArrayView> instances;
};

// Uses up to `threads` threads, and fewer for small arrays. Throws std::invalid_argument for arrays
// that cannot be counted. If one array is at fault, the message starts with its name.
OverlapTable count_array_overlaps(FrameArrays arrays, std::size_t threads);

} // namespace cseval
