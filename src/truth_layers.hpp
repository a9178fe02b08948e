// Two ways to count a truth of labels and instances as one layer, which shortens the merge.
#pragma once

#include "label_map.hpp"

#include <optional>

namespace cseval {

// Returns whether every label is the class of the instance at the same pixel. In Cityscapes' own
// truth it is, and the labels can then be left out of the merge.
bool labels_follow_instances(const LabelMap &labels, const LabelMap &instances);

// Merges the labels and the instances into one map, for a truth that is scored many times. Counting
// {combined, pred} gives the same table as {labels, pred, instances}, with one layer less to merge.
// Returns nothing if either map has dense pixels, or if the instances have a palette.
std::optional<LabelMap> combine_truth(const LabelMap &labels, const LabelMap &instances);

} // namespace cseval
