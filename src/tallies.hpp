// True positives, false positives and false negatives, from which every pixel-level score follows.
#pragma once

#include "overlap_table.hpp"

#include <cstdint>
#include <vector>

namespace cseval {

// Amounts of pixels. A double holds whole numbers exactly up to 2^53, or four billion frames.
struct Tally {
  double true_positives;
  double false_positives;
  double false_negatives;
};

// How labels are joined into the groups that are scored: single classes, or categories.
// Each vector has an entry for every label id.
struct Grouping {
  static constexpr std::int32_t no_group = -1;
  // In place of an average size, this makes each pixel of an instance count once.
  static constexpr double unweighted = -1;

  std::vector<std::int32_t> group_of_label;
  // A prediction on a label that is not evaluated is no false positive.
  std::vector<std::uint8_t> is_evaluated;
  // Empty for IoU. For iIoU, only pixels of instances are true positives or false negatives, and
  // each instance counts as if it had this size. Instances of a label with size 0 are left out.
  std::vector<double> average_sizes;
  // Some benchmarks do not count a pixel at all if it is predicted as a label that is not
  // evaluated.
  bool drops_predicted_void = false;
};

// Adds one frame to `tallies`, which has an entry for each group. The table holds label ids.
// Instances are added one by one, in rising order, so that the sums round as the reference's do.
// Throws std::invalid_argument if a label or a group is out of range.
void add_tallies(const OverlapTable &table, const Grouping &grouping, std::vector<Tally> &tallies);

} // namespace cseval
