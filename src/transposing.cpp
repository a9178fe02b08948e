#include "transposing.hpp"

#include "rows.hpp"

#include <numeric>

namespace cseval {
namespace {

// Calls visit(x, y, value) for each pixel that starts a run in its column: all of the top row, and
// those that differ from the pixel above.
template <class Visit> void for_each_vertical_change(const Rows<Run> &rows, Visit visit) {
  for (std::uint32_t y = 0; y < rows.size(); ++y) {
    const auto compare = [&](std::uint32_t begin, std::uint32_t end, std::uint32_t above,
                             std::uint32_t value) {
      for (std::uint32_t x = begin; (y == 0 || value != above) && x < end; ++x) {
        visit(x, y, value);
      }
    };
    for_each_overlap(rows[y == 0 ? 0 : y - 1], rows[y], width_of(rows), compare);
  }
}

} // namespace

// The first pass counts the runs of each column, so that the second can put each in its place.
LabelMap transposed(const LabelMap &map) {
  const Rows<Run> rows = rows_of(map, [](std::uint32_t value) { return value; });
  std::vector<std::uint32_t> places(map.width() + 1);
  for_each_vertical_change(rows, [&](std::uint32_t x, auto, auto) { ++places[x + 1]; });
  std::partial_sum(places.begin(), places.end(), places.begin());
  LabelMap result(map.height(), map.width());
  Run *const runs = result.reserve_runs(places.back());
  for_each_vertical_change(rows, [&](std::uint32_t x, std::uint32_t y, std::uint32_t value) {
    runs[places[x]++] = {x * map.height() + y, value};
  });
  result.commit_runs(runs + places.back());
  result.finish();
  return result;
}

} // namespace cseval
