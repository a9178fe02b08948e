#include "tallies.hpp"

#include <stdexcept>

namespace cseval {
namespace {

// The tally of the label's group, or null if it is in none.
Tally *tally_of(std::uint32_t label, const Grouping &grouping, std::vector<Tally> &tallies) {
  if (label >= grouping.group_of_label.size()) {
    throw std::invalid_argument("a table holds a value that is no label id");
  }
  const std::int32_t group = grouping.group_of_label[label];
  if (group == Grouping::no_group) {
    return nullptr;
  }
  if (static_cast<std::size_t>(group) >= tallies.size()) {
    throw std::invalid_argument("a label is in a group that has no tally");
  }
  return &tallies[group];
}

void add_instances(const std::vector<Overlap> &rows, const Grouping &grouping,
                   std::vector<Tally> &tallies) {
  // Rows are sorted by instance, so those of one instance are adjacent.
  for (auto row = rows.begin(); row != rows.end();) {
    const std::uint32_t instance = row->instance;
    const std::uint32_t label = instance / ids_per_class;
    const bool is_counted = instance >= ids_per_class && label < grouping.average_sizes.size() &&
                            grouping.average_sizes[label] != 0;
    Tally *own = is_counted ? tally_of(label, grouping, tallies) : nullptr;
    double pixels = 0;
    double hits = 0;
    for (; row != rows.end() && row->instance == instance; ++row) {
      pixels += row->pixels;
      hits += own != nullptr && tally_of(row->pred, grouping, tallies) == own ? row->pixels : 0;
    }
    if (own != nullptr) {
      const double size = grouping.average_sizes[label];
      const double weight = size == Grouping::unweighted ? 1 : size / pixels;
      own->true_positives += hits * weight;
      own->false_negatives += (pixels - hits) * weight;
    }
  }
}

} // namespace

void add_tallies(const OverlapTable &table, const Grouping &grouping, std::vector<Tally> &tallies) {
  if (grouping.is_evaluated.size() != grouping.group_of_label.size()) {
    throw std::invalid_argument("a grouping needs a group and a flag for every label id");
  }
  const bool is_by_instance = !grouping.average_sizes.empty();
  for (const Overlap &row : table.rows()) {
    Tally *truth = tally_of(row.gt, grouping, tallies);
    Tally *predicted = tally_of(row.pred, grouping, tallies);
    if (grouping.drops_predicted_void && grouping.is_evaluated[row.pred] == 0) {
      continue;
    }
    // False positives belong to no instance, so they are never weighted.
    if (predicted != nullptr && predicted != truth && grouping.is_evaluated[row.gt] != 0) {
      predicted->false_positives += row.pixels;
    }
    if (truth != nullptr && !is_by_instance) {
      (predicted == truth ? truth->true_positives : truth->false_negatives) += row.pixels;
    }
  }
  if (is_by_instance) {
    add_instances(table.rows(), grouping, tallies);
  }
}

} // namespace cseval
