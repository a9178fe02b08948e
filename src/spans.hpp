// Walks through a map row by row, for code that needs the coordinates of pixels.
#pragma once

#include "label_map.hpp"

#include <algorithm>

namespace cseval {

// The columns [begin, end) of row y, which all hold one value.
struct Span {
  std::uint32_t y;
  std::uint32_t begin;
  std::uint32_t end;
  std::uint32_t value;
};

// Calls `visit` with each span, in reading order. Runs are split at the ends of rows, and every
// dense pixel is a span of its own. If the map has a palette, the values are its entries.
template <class Visit> void for_each_span(const LabelMap &map, Visit visit) {
  const std::uint32_t width = map.width();
  std::uint32_t y = 0;
  for (const Run *run = map.runs(); run != map.runs() + map.run_count(); ++run) {
    const bool is_dense = map.is_dense(run->value);
    for (std::uint32_t at = run->start; at < run[1].start;) {
      y += at == (y + 1) * width ? 1 : 0;
      const std::uint32_t end = is_dense ? at + 1 : std::min(run[1].start, (y + 1) * width);
      const std::uint32_t stored = is_dense ? map.dense_pixels()[at] : run->value;
      const std::uint32_t value = map.palette().empty() ? stored : map.palette().at(stored);
      visit(Span{y, at - y * width, end - y * width, value});
      at = end;
    }
  }
}

} // namespace cseval
