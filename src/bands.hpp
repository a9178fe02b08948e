// Splits every region of a map into its band and its interior.
//
// A pixel is in the interior if all pixels within `distance` of it, across and down, have its
// value. Any other pixel is in the band. For a closed band, all that lies beyond the image counts
// as another value. An open band looks only inside the image.
#pragma once

#include "label_map.hpp"
#include "rows.hpp"

#include <optional>

namespace cseval {

// The value that bands() gives to the interior. Ids, instances and RGB colours are all below it.
constexpr std::uint32_t interior_value = (1U << 30) + 2;

struct BandShape {
  std::uint32_t distance = 0;
  bool is_closed = false;
  // A value that is given no interior, such as a mask's background. That saves the work on it.
  std::optional<std::uint32_t> kept_whole;
};

// Returns, for each row, the columns that hold one value in all rows within `distance` of it. Rows
// beyond the image are not looked at.
Rows<Interval> common_to_neighbours(const Rows<Interval> &rows, std::uint32_t distance);

// Returns the interior of each row. The rows are as RowReader writes them.
Rows<Interval> interiors(const Rows<Run> &rows, const BandShape &shape);

// Returns a map in which the bands keep their values and the interiors have interior_value. If the
// map has a palette, the values are its entries. Throws std::invalid_argument for a map that comes
// from combine_truth.
LabelMap bands(const LabelMap &map, const BandShape &shape);
LabelMap bands(const Rows<Run> &rows, const BandShape &shape);

} // namespace cseval
