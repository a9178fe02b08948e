#include "resizing.hpp"

#include "rows.hpp"

namespace cseval {

LabelMap resized(const LabelMap &map, std::size_t width, std::size_t height) {
  LabelMap result(width, height);
  result.copy_palette(map);
  // For each old column, and for the end of the row, the first new column whose centre is not to
  // the left of it.
  const std::size_t old_width = map.width();
  std::vector<std::uint32_t> new_column(old_width + 1);
  for (std::size_t x = 0; x <= old_width; ++x) {
    new_column[x] = static_cast<std::uint32_t>((2 * width * x + old_width - 1) / (2 * old_width));
  }
  const Rows<Run> rows = rows_of(map, [](std::uint32_t value) { return value; });
  for (std::size_t y = 0; y < height; ++y) {
    const std::size_t old_y = (2 * y + 1) * map.height() / (2 * height);
    const auto row_start = static_cast<std::uint32_t>(y * width);
    Run *next = result.reserve_runs(rows.length(old_y));
    for (const Run *run = rows[old_y]; run->start != old_width; ++run) {
      // A run that lies between two centres vanishes, and the next one takes its place.
      *next = {row_start + new_column[run->start], run->value};
      next += new_column[run->start] != new_column[run[1].start] ? 1 : 0;
    }
    result.commit_runs(next);
  }
  result.finish();
  return result;
}

} // namespace cseval
