#include "packed_pixels.hpp"

#include "spans.hpp"

#include <algorithm>

namespace cseval {

LabelMap unpacked(const LabelMap &bytes, std::uint32_t width, unsigned bits) {
  LabelMap map(width, bytes.height());
  map.reserve_runs(2 * bytes.run_count());
  const std::uint32_t per_byte = 8 / bits;
  const std::uint32_t mask = (1U << bits) - 1;
  for_each_span(bytes, [&](const Span &span) {
    const std::uint32_t first = span.begin * per_byte;
    // If the byte repeats one index, the whole span is one run, and its first pixel is enough.
    const bool is_flat = span.value == (span.value & mask) * (255 / mask);
    const std::uint32_t end = is_flat ? first + 1 : std::min(span.end * per_byte, width);
    Run *next = map.reserve_runs(end - first);
    for (std::uint32_t x = first; x < end; ++x) {
      const std::uint32_t index = span.value >> (8 - bits - x * bits % 8) & mask;
      *next = {span.y * width + x, index};
      next += static_cast<std::size_t>(x == 0 || next[-1].value != index);
    }
    map.commit_runs(next);
  });
  map.finish();
  return map;
}

} // namespace cseval
