#include "truth_layers.hpp"

#include "layers.hpp"
#include "overlap_table.hpp"

#include <unordered_map>

namespace cseval {

bool labels_follow_instances(const LabelMap &labels, const LabelMap &instances) {
  for (const LabelMap *map : {&labels, &instances}) {
    if (map->dense_pixels() != nullptr || !map->palette().empty() || !map->truth_pairs.empty()) {
      return false;
    }
  }
  // Each run of the labels must start where a run of the instances does. If one starts elsewhere,
  // `label` never moves past it, and so does not arrive at the last run.
  const Run *label = labels.runs();
  const Run *const end = instances.runs() + instances.run_count();
  for (const Run *run = instances.runs(); run != end; ++run) {
    if (CSEVAL_RARE(label[1].start != run->start)) {
      if (label->value != class_of_instance(run->value)) {
        return false;
      }
    } else if ((++label)->value != class_of_instance(run->value)) {
      return false;
    }
  }
  return label + 1 == labels.runs() + labels.run_count();
}

std::optional<LabelMap> combine_truth(const LabelMap &labels, const LabelMap &instances) {
  const Layers layers{&labels, &instances, nullptr};
  check_layers(layers);
  if (labels.dense_pixels() != nullptr || instances.dense_pixels() != nullptr ||
      !instances.palette().empty()) {
    return std::nullopt;
  }
  LabelMap combined(labels.width(), labels.height());
  std::unordered_map<std::uint64_t, std::uint32_t> index_of;
  Run *next = combined.reserve_runs(labels.run_count() + instances.run_count());
  for (Cursor<2> cursor(layers, 0); cursor.offset != combined.area(); cursor.advance()) {
    const std::uint32_t label = cursor.runs[0]->value;
    const std::uint32_t instance = cursor.runs[1]->value;
    const auto [entry, is_new] =
        index_of.try_emplace(std::uint64_t{label} << 32 | instance,
                             static_cast<std::uint32_t>(combined.truth_pairs.size()));
    if (is_new) {
      combined.truth_pairs.emplace_back(
          labels.palette().empty() ? label : labels.palette().at(label), instance);
    }
    *next++ = {cursor.offset, entry->second};
  }
  combined.commit_runs(next);
  combined.shrink();
  return combined;
}

} // namespace cseval
