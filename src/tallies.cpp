#include "tallies.hpp"

#include <algorithm>
#include <stdexcept>

namespace cseval {
namespace {

// Returns the label's group, which may be no_group.
std::int32_t group_of(std::uint32_t label, const Grouping &grouping) {
  if (label >= grouping.group_of_label.size()) {
    throw std::invalid_argument("a table holds a value that is no label id");
  }
  return grouping.group_of_label[label];
}

void add_instances(const std::vector<Overlap> &rows, const Grouping &grouping,
                   std::vector<Tally> &tallies) {
  // Rows are sorted by instance, so those of one instance are adjacent.
  for (auto row = rows.begin(); row != rows.end();) {
    const std::uint32_t instance = row->instance;
    const std::uint32_t label = instance / ids_per_class;
    const bool is_counted = instance >= ids_per_class && label < grouping.average_sizes.size() &&
                            grouping.average_sizes[label] != 0;
    const std::int32_t own = is_counted ? group_of(label, grouping) : Grouping::no_group;
    std::uint64_t pixels = 0;
    std::uint64_t hits = 0;
    for (; row != rows.end() && row->instance == instance; ++row) {
      pixels += row->pixels;
      hits += row->pixels * static_cast<std::uint64_t>(group_of(row->pred, grouping) == own);
    }
    if (own != Grouping::no_group) {
      const double size = grouping.average_sizes[label];
      const double weight = size == Grouping::unweighted ? 1 : size / static_cast<double>(pixels);
      tallies[own].true_positives += static_cast<double>(hits) * weight;
      tallies[own].false_negatives += static_cast<double>(pixels - hits) * weight;
    }
  }
}

} // namespace

void add_tallies(const OverlapTable &table, const Grouping &grouping, std::vector<Tally> &tallies) {
  if (grouping.is_evaluated.size() != grouping.group_of_label.size()) {
    throw std::invalid_argument("a grouping needs a group and a flag for every label id");
  }
  for (const std::int32_t group : grouping.group_of_label) {
    if (group != Grouping::no_group && static_cast<std::size_t>(group) >= tallies.size()) {
      throw std::invalid_argument("a label is in a group that has no tally");
    }
  }
  const bool is_by_instance = !grouping.average_sizes.empty();
  // Which sums a row adds to cannot be predicted. So it adds to all of them, and to most adds zero.
  // What belongs to no group goes to a tally that nobody reads.
  Tally unread{};
  const auto tally_of = [&](std::int32_t group) {
    const std::size_t place = std::max(group, 0);
    return select_if_equal(group, Grouping::no_group, &unread, tallies.data() + place);
  };
  for (const Overlap &row : table.rows()) {
    const std::int32_t truth = group_of(row.gt, grouping);
    const std::int32_t predicted = group_of(row.pred, grouping);
    if (grouping.drops_predicted_void && grouping.is_evaluated[row.pred] == 0) {
      continue;
    }
    const std::uint32_t wrong = select_if_equal(truth, predicted, 0U, row.pixels);
    // False positives belong to no instance, so they are never weighted.
    tally_of(predicted)->false_positives +=
        select_if_equal(grouping.is_evaluated[row.gt], 0, 0U, wrong);
    if (!is_by_instance) {
      tally_of(truth)->true_positives += row.pixels - wrong;
      tally_of(truth)->false_negatives += wrong;
    }
  }
  if (is_by_instance) {
    add_instances(table.rows(), grouping, tallies);
  }
}

} // namespace cseval
