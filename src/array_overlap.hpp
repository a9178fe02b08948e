// The overlap table of arrays, a band at a time, so that memory does not grow with the image.
#pragma once

#include "logits.hpp"
#include "overlap_table.hpp"

#include <optional>
#include <variant>

namespace cseval {

struct FrameArrays {
  ArrayView gt;
  std::variant<ArrayView, LogitsView> pred;
  std::optional<ArrayView> instances;
};

// Uses up to `threads` threads, fewer for small arrays. Throws std::invalid_argument, with a text
// that starts with the name of the array at fault.
OverlapTable count_array_overlaps(FrameArrays arrays, std::size_t threads);

} // namespace cseval
