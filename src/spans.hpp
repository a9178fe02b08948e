// A map row by row, for code that needs positions.
#pragma once

#include "label_map.hpp"

#include <algorithm>

namespace cseval {

struct Span {
  std::uint32_t y;
  std::uint32_t begin;
  std::uint32_t end;
  std::uint32_t value;
};

// Visits stretches of equal pixels in order. None crosses the end of a row, and values are those
// that a table would report.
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
