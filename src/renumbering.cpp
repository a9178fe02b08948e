#include "renumbering.hpp"

#include "spans.hpp"

namespace cseval {

LabelMap renumbered(const LabelMap &map, const ValueMap &values) {
  LabelMap result(map.width(), map.height());
  for_each_span(map, [&](const Span &span) {
    const std::uint32_t value = values.at(span.value);
    Run *const next = result.reserve_runs(1);
    if (result.run_count() == 0 || next[-1].value != value) {
      *next = {span.y * map.width() + span.begin, value};
      result.commit_runs(next + 1);
    }
  });
  result.shrink();
  return result;
}

} // namespace cseval
